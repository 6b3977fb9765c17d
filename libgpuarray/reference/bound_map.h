/* The estimate of one element of an elementwise operation. */
#pragma once

#include "recipe/op.h"
#include "reference/estimate.h"

typedef struct ga_operation {
    const ga_op *op; /* it has a host function */
    ga_dtype dtype;  /* of the result */

    /* For each operand, how many elements of the result one of its own is broadcast to. It may be
     * left 0 where that is 1. */
    int64_t repeats[GA_MAX_OPERANDS];
} ga_operation;

/* The value alone, unrounded. */
ga_value ga_operation_value(const ga_operation *operation, const ga_value *operands);

ga_estimate ga_estimate_map(const ga_operation *operation, const ga_estimate *operands);
ga_estimate ga_estimate_cast(ga_dtype to, ga_dtype from, const ga_estimate *x);

/* The bound that a result inherits from two operands' bounds, each already times its slope. */
ga_bound ga_bound_of_pair(const ga_operation *operation, ga_bound a, ga_bound b);

/* The error that an operation may make itself, in epsilons of its result. */
double ga_operation_epsilons(const ga_op *op, bool is_complex);

/* The same as a distance from `value`, which these operands give. */
long double ga_operation_error(const ga_operation *operation, const ga_value *operands,
                               ga_value value);

/* By interval arithmetic, for a result that is not complex. It serves where slopes do not: at
 * jumps, poles and the ends of domains, and for integers. */
ga_estimate ga_estimate_by_intervals(const ga_operation *operation, const ga_estimate *operands,
                                     ga_value value);
