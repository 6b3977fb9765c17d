/* What a device should give for one element: the reference's value, and how sure that is. A device
 * that computes each operation as well as it should stays inside the estimate, in whatever order it
 * adds and whichever products it fuses. */
#pragma once

#include "reference/bound.h"
#include "reference/outcomes.h"
#include "reference/precision.h"

/* At most one of `bound` and `outcomes` is set, and with neither the value is exact. Only a finite
 * float has a bound. A complex number has outcomes only if it may be anything. */
typedef struct ga_estimate {
    ga_value value;
    ga_bound bound;
    ga_outcomes outcomes;
} ga_estimate;

static inline bool ga_estimate_has_outcomes(const ga_estimate *x)
{
    return !ga_outcomes_are_empty(&x->outcomes);
}

static inline bool ga_estimate_is_exact(const ga_estimate *x)
{
    return ga_bound_limit(x->bound) == 0 && !ga_estimate_has_outcomes(x);
}

/* ---- Making estimates. Each of these rounds the value to `dtype`. ---- */

static inline ga_estimate ga_estimate_exact(ga_dtype dtype, ga_value value)
{
    return (ga_estimate){.value = ga_value_cast(dtype, value)};
}

/* Any value of the dtype. */
ga_estimate ga_estimate_unknown(ga_dtype dtype, ga_value value);

/* For a float dtype. A value that is not exact may also round the other way, or overflow. */
ga_estimate ga_estimate_near(ga_dtype dtype, ga_value value, ga_bound bound);

/* For a dtype that is not complex. The outcomes are rounded too, and integers may wrap. */
ga_estimate ga_estimate_among(ga_dtype dtype, ga_value value, const ga_outcomes *outcomes);

/* What may be either of two estimates. It has the first one's value. */
ga_estimate ga_estimate_either(ga_dtype dtype, const ga_estimate *a, const ga_estimate *b);

/* OpenCL lets a device take a subnormal float for 0, wherever it computes with one or gives one. */
void ga_estimate_allow_flushing(ga_dtype dtype, ga_estimate *x);

/* ---- Each form of an estimate as the other, which may be wider ---- */

/* Of its real part. */
ga_outcomes ga_estimate_outcomes(const ga_estimate *x);

/* It is infinite if an outcome is not finite. */
ga_bound ga_estimate_bound(const ga_estimate *x);

/* Whether every number of the dtype would pass. */
bool ga_outcomes_are_all(ga_dtype dtype, const ga_outcomes *outcomes);
