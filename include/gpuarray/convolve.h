/* Convolution and correlation, with the meaning of SciPy's fftconvolve and correlate. `out`
 * is GA_NEW, GA_LAZY or an array of exactly the result's shape, and may overlap the inputs.
 *
 * The inputs have the same number of axes. The result is complex if either is, and is in double if
 * ga_fft would transform either in double. Two arrays of integers or bools give the exact sums,
 * each rounded once to that float. Otherwise the errors depend on the method. */
#pragma once

#include <gpuarray/error.h>

#define GA_MAX_EXACT_TERMS (1 << 29) /* products in one sum of a convolution of integers */

/* What is kept of an axis on which `a` has extent n, and `b` has m. */
typedef enum ga_convolve_mode {
    GA_CONVOLVE_FULL, /* all n + m - 1 elements */
    GA_CONVOLVE_SAME, /* the middle n */

    /* The |n - m| + 1 that need no padding. One input must be at least as long as the other on
     * every axis where neither extent is 1. */
    GA_CONVOLVE_VALID,
} ga_convolve_mode;

typedef enum ga_convolve_method {
    /* Direct if the smaller input is short: at most 64 elements along one axis, or 256 over two
     * or three axes. */
    GA_CONVOLVE_AUTO,

    /* Over at most three axes. In f32, a result's error is within 1e-6 of the sum of its terms'
     * magnitudes, and a NaN or an infinity reaches only the results that it is a term of. */
    GA_CONVOLVE_DIRECT,

    /* Errors are relative to the largest values nearby, and a NaN or an infinity may spread as far
     * as the whole result. */
    GA_CONVOLVE_FFT,
} ga_convolve_method;

typedef struct ga_convolve_opts {
    size_t struct_size;
    ga_convolve_mode mode;

    /* GA_DEFAULT_AXES is all. One that is empty in either input is empty in the result. The other
     * axes broadcast, in every mode. */
    ga_ints axes;

    ga_convolve_method method;
} ga_convolve_opts;

/* A literal: it dies with its block. NULL options are the defaults. */
#define GA_CONVOLVE_OPTS(...) GA_OPTS_(ga_convolve_opts, __VA_ARGS__)

GA_API ga_array *ga_convolve(ga_array *out, const ga_array *a, const ga_array *b,
                             const ga_convolve_opts *opts);

/* The convolution of `a` with the conjugate of `b`, reversed along the axes. */
GA_API ga_array *ga_correlate(ga_array *out, const ga_array *a, const ga_array *b,
                              const ga_convolve_opts *opts);
