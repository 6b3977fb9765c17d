/* Sorting, order statistics and searching. `out` is GA_NEW, GA_LAZY or an array of exactly the
 * result's shape, and may overlap the inputs.
 *
 * Every sort is stable, and puts NaN last in both directions. 0 and -0 are equal. Complex numbers
 * are ordered by real part and then by imaginary part. Indices are i64. A NaN keeps its sign, but
 * may lose its payload. */
#pragma once

#include <gpuarray/error.h>
#include <gpuarray/operand.h>

#define GA_MAX_SORTED INT32_MAX /* elements in one line */

typedef struct ga_sort_opts {
    size_t struct_size;
    ga_ints axes; /* one; by default the last */
    bool reverse; /* a sort descends, and the top k are the smallest */
} ga_sort_opts;
#define GA_SORT_OPTS(...) GA_OPTS_(ga_sort_opts, __VA_ARGS__)

GA_API ga_array *ga_sort(ga_array *out, const ga_array *a, const ga_sort_opts *opts);
GA_API ga_array *ga_argsort(ga_array *out, const ga_array *a, const ga_sort_opts *opts);

/* The `k` largest of each line, best first, or their indices. `k` is at most the line's length. */
GA_API ga_array *ga_top_k(ga_array *out, const ga_array *a, int64_t k, const ga_sort_opts *opts);
GA_API ga_array *ga_argtop_k(ga_array *out, const ga_array *a, int64_t k, const ga_sort_opts *opts);

/* Over a list of axes, or GA_ALL_AXES. Bools and integers give f64. A NaN among the elements, or no
 * elements, gives NaN. Over the last axes of ga_windows they are running medians and quantiles. */
GA_API ga_array *ga_median(ga_array *out, const ga_array *a, ga_ints axes);

/* NumPy's linear method, for real arrays. `q` is from 0 to 1. The axes of an array `q` come first
 * in the result, and a bad value in it fails the queue's next wait. */
GA_API ga_array *ga_quantile(ga_array *out, const ga_array *a, ga_operand q, ga_ints axes);
#define ga_quantile(out, a, q, axes) ga_quantile(out, a, GA_ONCE_(q), axes)

typedef enum ga_side {
    GA_SIDE_LEFT,  /* before the elements that equal the value */
    GA_SIDE_RIGHT, /* after them */
} ga_side;

/* Where each of `values` belongs in a vector that is in ascending order. If it is not, each result
 * is still from 0 to its length. */
GA_API ga_array *ga_searchsorted(ga_array *out, const ga_array *sorted, const ga_array *values,
                                 ga_side side);
