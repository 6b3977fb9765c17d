/* Reductions, with NumPy's results and dtypes. `out` is GA_NEW, GA_LAZY or an array of exactly the
 * result's shape. A recipe is computed inside the reduction that consumes it. A result has the same
 * bits on every run on one device.
 *
 * `axes` are the axes to reduce: a list, or GA_ALL_AXES. GA_DEFAULT_AXES is all of them too. */
#pragma once

#include <gpuarray/error.h>

/* Bools and signed integers give i64 and unsigned ones u64, which wrap. f16 accumulates in f32.
 * Over no elements they are 0 and 1. Only the result of a float product can overflow. */
GA_API ga_array *ga_sum(ga_array *out, const ga_array *a, ga_ints axes);
GA_API ga_array *ga_prod(ga_array *out, const ga_array *a, ga_ints axes);

/* Bools and integers give f64. The variance and deviation are the population's, and are real for
 * complex input. Over no elements they are NaN. */
GA_API ga_array *ga_mean(ga_array *out, const ga_array *a, ga_ints axes);
GA_API ga_array *ga_var(ga_array *out, const ga_array *a, ga_ints axes);
GA_API ga_array *ga_std(ga_array *out, const ga_array *a, ga_ints axes);

/* A NaN wins. Complex numbers are ordered by real part, then by imaginary. The arg forms give the
 * first winner's i64 position, in C order among the reduced axes. No elements is GA_ERR_SHAPE. */
GA_API ga_array *ga_min(ga_array *out, const ga_array *a, ga_ints axes);
GA_API ga_array *ga_max(ga_array *out, const ga_array *a, ga_ints axes);
GA_API ga_array *ga_argmin(ga_array *out, const ga_array *a, ga_ints axes);
GA_API ga_array *ga_argmax(ga_array *out, const ga_array *a, ga_ints axes);

/* Anything but zero is true. They give bool, bool and i64: over no elements false, true and 0. */
GA_API ga_array *ga_any(ga_array *out, const ga_array *a, ga_ints axes);
GA_API ga_array *ga_all(ga_array *out, const ga_array *a, ga_ints axes);
GA_API ga_array *ga_count_nonzero(ga_array *out, const ga_array *a, ga_ints axes);

#define GA_MAX_DIFF_ORDER 16

/* The differences between neighbours along an axis, taken `n` times over, which shortens it by `n`
 * or else empties it. For bools they are whether neighbours differ. */
GA_API ga_array *ga_diff(ga_array *out, const ga_array *a, int n, int axis);

typedef enum ga_reduction {
    GA_REDUCE_SUM,
    GA_REDUCE_PROD,
    GA_REDUCE_MEAN,
    GA_REDUCE_VAR,
    GA_REDUCE_STD,
    GA_REDUCE_MIN,
    GA_REDUCE_MAX,
    GA_REDUCE_ARGMIN,
    GA_REDUCE_ARGMAX,
    GA_REDUCE_ANY,
    GA_REDUCE_ALL,
    GA_REDUCE_COUNT_NONZERO,
} ga_reduction;

typedef struct ga_reduce_opts {
    size_t struct_size;
    ga_ints axes;
    bool keepdims; /* the reduced axes stay, with extent 1 */

    /* What to accumulate in and give: any dtype for sum and prod, and a floating one for mean, var
     * and std. The other reductions take none. */
    ga_dtype dtype;

    double correction; /* var and std divide by max(count - correction, 0): 1 for a sample */
} ga_reduce_opts;
#define GA_REDUCE_OPTS(...) GA_OPTS_(ga_reduce_opts, __VA_ARGS__)

/* The full form of those above. NULL options are the defaults. */
GA_API ga_array *ga_reduce(ga_array *out, ga_reduction op, const ga_array *a,
                           const ga_reduce_opts *opts);

/* Running sums and products along an axis, each of which includes its own element. They have the
 * dtype of ga_sum and the shape of `a`; a 0-d array is taken to have shape (1,). A float sum moves
 * only in the direction of each term, and not at all at a zero. */
GA_API ga_array *ga_cumulative_sum(ga_array *out, const ga_array *a, int axis);
GA_API ga_array *ga_cumulative_prod(ga_array *out, const ga_array *a, int axis);

typedef struct ga_accumulate_opts {
    size_t struct_size;
    int axis;
    ga_dtype dtype; /* what to accumulate in and give */
} ga_accumulate_opts;
#define GA_ACCUMULATE_OPTS(...) GA_OPTS_(ga_accumulate_opts, __VA_ARGS__)

/* Their full form, for GA_REDUCE_SUM or GA_REDUCE_PROD. GA_REDUCE_MIN and GA_REDUCE_MAX give
 * running extremes, in the dtype of `a`, which are NaN from a NaN on. NULL options are the
 * defaults. */
GA_API ga_array *ga_accumulate(ga_array *out, ga_reduction op, const ga_array *a,
                               const ga_accumulate_opts *opts);
