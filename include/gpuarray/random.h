/* Random numbers from Philox4x32-10, a counter-based generator. It is not for cryptography.
 *
 * These are operations: `out` is GA_NEW, GA_LAZY or an array of the shape, and as recipes they take
 * no memory. A recipe holds its numbers, which have the same bits however it is viewed, fused or
 * run, on any device. They fill the shape in C order. */
#pragma once

#include <gpuarray/error.h>

/* Begin with {seed}. Each seed has a stream of its own, in which the counter numbers blocks of 128
 * bits. A call that succeeds moves it past the blocks that it takes, so the next call differs. */
typedef struct ga_rng {
    uint64_t seed, counter;
} ga_rng;

/* From 0 up to 1, which is never reached: evenly spaced multiples of 2^-11, 2^-24 or 2^-53 for f16,
 * f32 or f64. GA_AUTO gives f64. */
GA_API ga_array *ga_random_uniform(ga_array *out, ga_queue *q, ga_dtype dtype, ga_ints shape,
                                   ga_rng *rng);

/* With mean 0 and variance 1, in any floating dtype. Each part of a complex one has variance 1/2.
 * The tails end at 6.8 deviations, or at 8.7 in double precision. GA_AUTO gives f64. */
GA_API ga_array *ga_random_normal(ga_array *out, ga_queue *q, ga_dtype dtype, ga_ints shape,
                                  ga_rng *rng);

/* From `low` up to `high`, which is never reached, with no bias. They must all fit the dtype, which
 * is an integer or bool. GA_AUTO gives i64. */
GA_API ga_array *ga_random_integers(ga_array *out, ga_queue *q, ga_dtype dtype, ga_ints shape,
                                    int64_t low, int64_t high, ga_rng *rng);
