/* Oracles for the Fourier transforms. They need no Criterion, so plain programs use them too. An
 * error is a relative L2 norm, and is NaN if a call failed. */
#pragma once

#include <complex.h>

#include <gpuarray/gpuarray.h>

#include "recipe/node.h"

#define FOURIER_COUNT (GA_TRANSFORM_REAL_INVERSE + 1)

/* The public function of each ga_transform. */
extern const struct fourier_call {
    const char *name;
    ga_array *(*run)(ga_array *out, const ga_array *a, const ga_fft_opts *opts);
} fourier_calls[FOURIER_COUNT];

/* The error that a transform along one axis may have. */
double fourier_limit(ga_dtype dtype, int64_t length);

bool has_small_primes_only(int64_t length);

/* Of `result`, against FFTW's transform of `input` in long double. The options must name the axes.
 * A wrong shape gives NaN. */
double error_against_fftw(const ga_array *result, ga_transform transform, const ga_array *input,
                          const ga_fft_opts *opts);

/* Of `result`, against the host reference's value of `recipe`. */
double error_against_reference(const ga_array *result, const ga_array *recipe);

double relative_error(const double complex *got, const double complex *wanted, int64_t count);

/* ---- One length, in all four transforms ---- */

/* Rows of signals and their spectra: noise and what FFTW makes of it, or, where that would be slow,
 * tones and impulses, whose spectrum has a closed form. */
typedef struct fourier_pair {
    int64_t rows, length;
    double complex *signal, *spectrum; /* NULL if memory ran out */
} fourier_pair;

fourier_pair make_pair(int64_t rows, int64_t length);
void free_pair(fourier_pair *pair);

/* Makes each signal an impulse at 1, and so each spectrum exp(-2 pi i k / n). */
void fill_with_impulses(const fourier_pair *pair);

typedef struct fourier_trial {
    ga_transform transform;
    ga_dtype precision; /* f32 or f64 */
    bool in_columns;    /* the pair's rows lie side by side in memory */
    ga_fft_engine engine;
} fourier_trial;

/* Transforms one side of the pair, and compares the result with the other. */
double error_on_pair(ga_queue *queue, const fourier_pair *pair, fourier_trial trial);
