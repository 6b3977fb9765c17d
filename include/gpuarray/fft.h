/* Fourier transforms, with the meaning of NumPy's fftn, ifftn, rfftn and irfftn.
 *
 * The input is any view or recipe, and is never changed unless it is also `out`, which must have
 * the result's shape exactly. Any length from 1 up works. Bools, 8- and 16-bit integers and f16 are
 * transformed in float, and wider integers in double.
 *
 * On a driver that the library is not tested on, a context's first transform is preceded by a small
 * test of the kernels. If the driver fails it, the native engine gives GA_ERR_DEVICE. */
#pragma once

#include <gpuarray/error.h>

/* Which direction is divided by the length. GA_NORM_ORTHO divides both by its square root. */
typedef enum ga_fft_norm { GA_NORM_BACKWARD, GA_NORM_ORTHO, GA_NORM_FORWARD } ga_fft_norm;

/* GA_ENGINE_AUTO is the native engine. clFFT fuses with nothing. It takes lengths with no prime
 * factor above 13, up to 2^24 in float and 2^22 in double: any other is GA_ERR_UNSUPPORTED, as is
 * the engine in a library built without it. 2^31 points in one call are GA_ERR_LIMIT. A program may
 * have clFFT plans of its own, but must free the queues and arrays that have used this engine
 * before it calls clfftTeardown. */
typedef enum ga_fft_engine { GA_ENGINE_AUTO, GA_ENGINE_NATIVE, GA_ENGINE_CLFFT } ga_fft_engine;

typedef struct ga_fft_opts {
    size_t struct_size;

    /* None may be repeated. GA_DEFAULT_AXES is the last, or the last as many as `n` has lengths. */
    ga_ints axes;

    /* The transform's length on each axis: the input is cut, or padded with zeros. By default, and
     * for -1, it is the input's extent; but by default 2 x (extent - 1) on ga_irfft's last axis. */
    ga_ints n;

    ga_fft_norm norm;
    ga_fft_engine engine;
} ga_fft_opts;

/* A literal: it dies with its block. NULL options are the defaults. */
#define GA_FFT_OPTS(...) GA_OPTS_(ga_fft_opts, __VA_ARGS__)

GA_API ga_array *ga_fft(ga_array *out, const ga_array *a, const ga_fft_opts *opts);
GA_API ga_array *ga_ifft(ga_array *out, const ga_array *a, const ga_fft_opts *opts);

/* Of real input. The last of the axes keeps only the frequencies 0 to n / 2. On one axis,
 * frequency 0 and Nyquist's are exactly real. */
GA_API ga_array *ga_rfft(ga_array *out, const ga_array *a, const ga_fft_opts *opts);

/* The inverse of ga_rfft. On the last of the axes, it ignores the imaginary parts of frequency 0
 * and of Nyquist's. */
GA_API ga_array *ga_irfft(ga_array *out, const ga_array *a, const ga_fft_opts *opts);
