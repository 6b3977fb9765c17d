/* The estimates of reductions and scans. */
#pragma once

#include "recipe/node.h"
#include "reference/host_array.h"
#include "reference/walk.h"

/* The elements that make one result. Reading all `count` of them starts the line again. */
typedef struct ga_line {
    const ga_host_view *input;
    ga_dtype accumulator;
    int64_t start, count;
    ga_walk walk; /* from 0 */
} ga_line;

static inline ga_value ga_line_value(ga_line *l)
{
    return ga_value_at(l->accumulator, l->input, l->start + ga_walk_next(&l->walk));
}

static inline ga_estimate ga_line_estimate(ga_line *l)
{
    ga_estimate x = ga_estimate_at(l->accumulator, l->input, l->start + ga_walk_next(&l->walk));
    ga_estimate_allow_flushing(l->accumulator, &x);
    return x;
}

enum { GA_SKETCHES = 8 };

/* What the estimate of a sum, a mean, a product or a variance needs to know of its terms so far.
 * Begin with only `how` set. Sizes count only the terms that are finite. */
typedef struct ga_tally {
    const ga_reduce_node *how;
    int64_t count;
    bool has_fraction, has_special, has_nan, has_zero;
    long double sizes, squares;
    ga_bound bounds;           /* the sum of the terms' bounds */
    long double limit_squares; /* of the terms' bounds, with outcomes widened to bounds */

    /* For sums. A term's weight is the error that it brings and causes, but for its shared bound.
     */
    long double weight_squares, partial_re, partial_im, max_partial;
    double sketches[GA_SKETCHES];
    bool has_outcomes, may_be_nan, may_be_negative, may_be_positive;
    long double low, high; /* the sums of the ends of outcomes, and of the other terms' values */

    /* For products. */
    double relative_error, log2_of_most;
    int64_t roundings; /* the terms that are no power of two on an axis */
    bool may_be_zero;  /* a term's bound reaches 0 */
    bool may_vanish;   /* a term is either near its value or exactly 0, as a subnormal one is */
} ga_tally;

void ga_tally_add(ga_tally *t, const ga_estimate *x);

/* `value` is the result of the terms so far, unrounded. */
ga_estimate ga_tally_estimate(const ga_tally *t, ga_dtype dtype, ga_value value);

/* Stores the estimate of a line's minimum, its maximum, or the place of either. */
ga_status ga_set_extreme(ga_host_array *result, int64_t index, ga_reducer reducer, ga_line *line,
                         ga_value value);
