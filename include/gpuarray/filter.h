/* FIR and IIR filters, with the meaning of SciPy's functions of the same names. `out` is GA_NEW,
 * GA_LAZY or an array of exactly the result's shape, and may overlap the inputs.
 *
 * The result is complex if an input is, and is in double if ga_fft would transform an input in
 * double. The sections of an IIR filter do not count as an input. */
#pragma once

#include <gpuarray/error.h>

#define GA_MAX_RATE_FACTOR (1 << 24) /* `up` or `down` */
#define GA_MAX_RESAMPLING (1 << 18)  /* either, in lowest terms, for ga_resample_poly */
#define GA_MAX_SECTIONS 32

/* Zero is each field's default. */
typedef struct ga_filter_opts {
    size_t struct_size;
    ga_ints axes; /* one, by default the last. The others are channels */

    /* An FIR filter puts up - 1 zeros after each sample, and keeps one result in `down`: 1. */
    int64_t up, down;
} ga_filter_opts;

/* A literal: it dies with its block. NULL options are the defaults. */
#define GA_FILTER_OPTS(...) GA_OPTS_(ga_filter_opts, __VA_ARGS__)

/* `taps` is a vector that is not empty. n samples give ((n - 1) * up + taps - 1) / down + 1
 * results, and none give none. Only those are computed. The taps work at the higher rate, where
 * they need a gain of `up` to keep the level. */
GA_API ga_array *ga_upfirdn(ga_array *out, const ga_array *x, const ga_array *taps,
                            const ga_filter_opts *opts);

/* Changes the rate by up / down with no delay, through a Kaiser low-pass filter. n samples give
 * n * up / down results, rounded up. */
GA_API ga_array *ga_resample_poly(ga_array *out, const ga_array *x, const ga_filter_opts *opts);

/* `sos` has six finite numbers for each section: b0, b1, b2, a0, a1, a2, where a0 must be 1. */
GA_API ga_array *ga_sosfilt(ga_array *out, const ga_array *x, const double *sos, int sections,
                            const ga_filter_opts *opts);

/* Designs a filter with as many taps as the real vector `window` has. It passes from `low` to
 * `high`, in units of Nyquist's frequency: a `low` of 0 makes a low-pass, and a `high` of 1 a
 * high-pass, which needs an odd number of taps. The gain is 1 at that end, or else in the middle of
 * the band. */
GA_API ga_array *ga_firwin(ga_array *out, const ga_array *window, double low, double high);

/* ---- Streams ---- */

/* A filter that remembers. Blocks of any lengths, run in turn, give what ga_upfirdn or ga_sosfilt
 * would give for the whole signal: n samples so far give its first n * up / down results, rounded
 * up. A large block goes through a long FIR filter by FFT, with the errors of GA_CONVOLVE_FFT. A
 * filter belongs to no scope, and to one thread at a time. */
typedef struct ga_filter ga_filter;

/* These copy the taps or the sections. */
GA_API ga_filter *ga_filter_fir(const ga_array *taps, const ga_filter_opts *opts);
GA_API ga_filter *ga_filter_sos(const double *sos, int sections, const ga_filter_opts *opts);

/* The block may be a recipe, but `out` cannot be GA_LAZY. The first block settles the channels, the
 * context and the result's dtype. A call that fails leaves the filter as it was. */
GA_API ga_array *ga_filter_run(ga_array *out, ga_filter *filter, const ga_array *block);

/* The length of the result that the next block will give; -1 on failure. */
GA_API int64_t ga_filter_length(const ga_filter *filter, int64_t block_length);

/* The next block is then a first one. Both take NULL. */
GA_API void ga_filter_reset(ga_filter *filter);
GA_API void ga_filter_free(ga_filter *filter);
