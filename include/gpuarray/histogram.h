/* Counting all the elements of an array into bins. `out` is GA_NEW, GA_LAZY or a vector with an
 * element for each bin. Counts are i64.
 *
 * A bin's sum of weights has the same bits on every run, and for any order of its terms. Before it
 * is rounded, it errs by less than one rounding of its largest term. */
#pragma once

#include <gpuarray/error.h>

#define GA_MAX_BINS (1 << 28)                  /* of ga_histogram */
#define GA_MAX_BINNED_TERMS ((int64_t)1 << 35) /* float weights, or float values of ga_add_at */

typedef struct ga_histogram_opts {
    size_t struct_size;
    int64_t bins;            /* 0: see each function */
    double low, high;        /* the outer edges of equal bins; the data's extremes if both are 0 */
    const ga_array *edges;   /* in place of those three: a real vector that never falls */
    const ga_array *weights; /* of any dtype. They broadcast to the shape of the data */
} ga_histogram_opts;
#define GA_HISTOGRAM_OPTS(...) GA_OPTS_(ga_histogram_opts, __VA_ARGS__)

/* Of real data, by default in 10 bins. A bin holds its lower edge, and the last its upper one too.
 * NaN and what lies outside are left out. Equal extremes move 0.5 outwards. With weights the result
 * has their dtype. Edges that fall, and extremes that are not finite or give no distinct edges,
 * fail the queue's next wait.
 */
GA_API ga_array *ga_histogram(ga_array *out, const ga_array *a, const ga_histogram_opts *opts);

/* The edges that ga_histogram takes. Equal bins have them in the data's dtype, or in f64 for bools
 * and integers (f32 on a device without fp64). */
GA_API ga_array *ga_histogram_bin_edges(ga_array *out, const ga_array *a,
                                        const ga_histogram_opts *opts);

/* Bin k counts the indices that are k. It takes only `bins` and `weights`. By default there are as
 * many bins as an array `out` has; otherwise the call waits to find the greatest index. An index
 * that has no bin, such as a negative one, adds nothing and fails the queue's next wait.
 *
 * Weights give f64 or c128, as in NumPy. They give single precision for an `out` of no more than
 * that, and on a device without fp64. */
GA_API ga_array *ga_bincount(ga_array *out, const ga_array *indices, const ga_histogram_opts *opts);
