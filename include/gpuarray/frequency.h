/* Around a Fourier transform: the lengths that suit it, and the order and frequencies of its bins.
 * `out` is GA_NEW, GA_LAZY or an array of exactly the result's shape. */
#pragma once

#include <gpuarray/error.h>

/* The least length from `least` up that transforms fast: it has no prime factor above 7, and is
 * even if it is for a `real` transform. `least` is from 0 to GA_MAX_SIZE; -1 on failure. */
GA_API int64_t ga_next_fast_len(int64_t least, bool real);

/* Likewise the least power of two. */
GA_API int64_t ga_next_pow2(int64_t least);

/* Moves frequency 0 to the middle of the axes, and back to the beginning. GA_DEFAULT_AXES is all of
 * them. */
GA_API ga_array *ga_fftshift(ga_array *out, const ga_array *a, ga_ints axes);
GA_API ga_array *ga_ifftshift(ga_array *out, const ga_array *a, ga_ints axes);

/* The frequencies of the bins of ga_fft and of ga_rfft, for `length` samples that are `spacing`
 * apart, in cycles to the unit of `spacing`. The dtype is f16, f32 or f64, which GA_AUTO gives. */
GA_API ga_array *ga_fftfreq(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                            double spacing);
GA_API ga_array *ga_rfftfreq(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                             double spacing);
