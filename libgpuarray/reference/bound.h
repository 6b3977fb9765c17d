/* Error bounds, carried beside the reference's values. A device that computes each operation as
 * well as it should gives an element within its bound of the reference's, in whatever order it adds
 * and whichever products it fuses.
 *
 * A bound of 0 asks for the very value, and an infinite one allows anything, NaN too. A value that
 * is not finite must be matched if its bound is finite. A bool that may go either way has 1. */
#pragma once

#include "reference/elements.h"
#include "reference/precision.h"

typedef struct ga_estimate {
    ga_value value;
    long double bound;
} ga_estimate;

/* An element, cast to `dtype`. */
ga_estimate ga_estimate_at(ga_dtype dtype, const ga_host_view *host, int64_t position);

/* The bound after a cast to another dtype. */
double ga_bound_cast(ga_dtype dtype, ga_estimate x);

/* The bound once a result is stored: it may be rounded the other way, wrap or overflow. */
double ga_bound_stored(ga_dtype dtype, ga_estimate x);

/* The epsilon that a float dtype is computed with. */
static inline long double ga_working_epsilon(ga_dtype dtype)
{
    return ga_precision_of(ga_dtype_precision(dtype))->epsilon;
}

/* For one element of a map, whose unrounded value is `value`. */
double ga_bound_map(const ga_node *node, const ga_estimate *operands, ga_value value);

/* These fill the bounds of a result that has its values. */
typedef void ga_bounder(const ga_node *node, const ga_host_view *input,
                        const ga_host_result *result);
ga_bounder ga_bound_reduce, ga_bound_scan, ga_bound_fft;

static inline ga_value ga_result_at(const ga_host_result *result, int64_t position)
{
    return ga_value_load(result->dtype, result->bytes + position * ga_dtype_bytes(result->dtype));
}
