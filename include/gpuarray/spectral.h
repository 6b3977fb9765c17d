/* Spectra of a signal's overlapping frames, with the meaning and the defaults of SciPy's stft,
 * istft, welch and csd. `out` is GA_NEW, GA_LAZY or an array of exactly the result's shape, and may
 * overlap the inputs. They work in the precision in which ga_fft would transform the signal,
 * whatever the window's dtype. Axes that the options do not name are a batch. If the signal's axis
 * is empty, ga_stft and ga_welch give an empty array of the signal's shape. What is said here of
 * ga_welch's options holds for ga_csd's too. */
#pragma once

#include <gpuarray/error.h>

/* What is taken away from each frame before it is windowed. */
typedef enum ga_detrend {
    GA_DETREND_DEFAULT, /* ga_stft: none. ga_welch: constant */
    GA_DETREND_NONE,
    GA_DETREND_CONSTANT, /* its mean */
    GA_DETREND_LINEAR,   /* its least-squares line */
} ga_detrend;

typedef enum ga_scaling {
    GA_SCALING_DEFAULT,  /* ga_stft and ga_istft: spectrum. ga_welch: density */
    GA_SCALING_SPECTRUM, /* a tone's bin holds its amplitude; from ga_welch, its power */
    GA_SCALING_DENSITY,  /* from ga_welch, power per unit of `rate`; otherwise its square root */
    GA_SCALING_NONE,     /* plain transforms of the frames times the window, as it is given */
} ga_scaling;

/* What extends the signal by half a frame at each end. */
typedef enum ga_boundary {
    GA_BOUNDARY_DEFAULT, /* ga_stft and ga_istft: zeros. ga_welch: none, and it takes no other */
    GA_BOUNDARY_NONE,
    GA_BOUNDARY_ZEROS, /*  0 0 | 1 2 4 |  0  0 */
    GA_BOUNDARY_EDGE,  /*  1 1 | 1 2 4 |  4  4, SciPy's "constant" */
    GA_BOUNDARY_EVEN,  /*  4 2 | 1 2 4 |  2  1 */
    GA_BOUNDARY_ODD,   /* -2 0 | 1 2 4 |  6  7 */
} ga_boundary;

/* Zero is each field's default. Counts are at most GA_MAX_SIZE. */
typedef struct ga_spectral_opts {
    size_t struct_size;

    /* Real, with one axis. NULL is a periodic Hann window, so check a call that makes this one. */
    const ga_array *window;

    /* Samples in a frame (nperseg), at most the signal's. By default the window's; with no window,
     * 256 or the whole of a shorter signal, and for ga_istft what the count of bins implies. */
    int64_t length;

    int64_t hop; /* from one frame to the next (nperseg - noverlap): half of `length`, rounded up */

    /* The transform's length (nfft), at least `length`. By default it is `length`. For ga_istft it
     * is the count of bins if they are two-sided, and else 2 x (bins - 1), or `length` if that is
     * one more. */
    int64_t n;

    double rate; /* samples to a unit of time (fs), for densities: 1 */

    /* The signal's axis: the last. For ga_istft, the axes of bins and of frames: the last two. */
    ga_ints axes;

    bool two_sided; /* keep the negative frequencies too, as is always done for a complex signal */
    bool unpadded;  /* ga_stft drops a partial last frame, as ga_welch does, and adds no zeros */
    ga_detrend detrend;
    ga_scaling scaling;
    ga_boundary boundary;
} ga_spectral_opts;

/* A literal: it dies with its block. NULL options are the defaults. */
#define GA_SPECTRAL_OPTS(...) GA_OPTS_(ga_spectral_opts, __VA_ARGS__)

/* The short-time Fourier transform. Bins take the place of the signal's axis, and a new last axis
 * counts the frames. Frame k is centred on sample k x hop, or begins there with no boundary. */
GA_API ga_array *ga_stft(ga_array *out, const ga_array *signal, const ga_spectral_opts *opts);

/* The signal whose ga_stft, with these options, is nearest to `spectra`; `detrend` and `unpadded`
 * are not undone. Samples take the place of the frames' axis, and the bins' axis goes. The result
 * is complex if `two_sided` is set, as it must be to get a complex signal back.
 *
 * A sample has no weight if the squares of the windows there sum to 1e-10 of the peak's square, or
 * less. Between the centres of the first and last frames that is GA_ERR_ARGUMENT: at once for the
 * default window or a `hop` past `length`, and otherwise at the queue's next wait, as the device
 * checks your window when it reads it. Beyond those centres, such a sample stays faded. */
GA_API ga_array *ga_istft(ga_array *out, const ga_array *spectra, const ga_spectral_opts *opts);

/* Welch's estimate of the power spectrum: the mean over the frames. Bins take the place of the
 * signal's axis. One-sided bins include the power of their negative frequencies. */
GA_API ga_array *ga_welch(ga_array *out, const ga_array *signal, const ga_spectral_opts *opts);

/* The cross spectrum by the same method: the mean of conj(X) x Y over the frames of the two
 * signals. It is complex, in the greater of their precisions, and two-sided if either is complex.
 *
 * The shorter signal is padded with zeros, but an empty one gives an empty result. The other axes
 * broadcast, and `axes` counts in the shape that they broadcast to. */
GA_API ga_array *ga_csd(ga_array *out, const ga_array *x, const ga_array *y,
                        const ga_spectral_opts *opts);
