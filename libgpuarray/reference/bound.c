/* Bounds through views, casts and rounding. */
#include "reference/bound.h"

double ga_bound_stored(ga_dtype dtype, ga_estimate x)
{
    if (x.bound == 0)
        return 0;
    if (dtype == GA_BOOL)
        return 1;
    if (!isfinite(x.bound))
        return INFINITY;
    if (!ga_dtype_is_float(dtype)) {
        const long double whole = ga_value_cast(dtype, x.value).re, bound = ceill(x.bound);
        const bool may_wrap = whole - bound < (long double)ga_dtype_lowest(dtype) ||
                              whole + bound > (long double)ga_dtype_highest(dtype);
        return may_wrap ? INFINITY : (double)bound;
    }
    if (!ga_value_is_finite(x.value))
        return (double)x.bound;

    /* OpenCL lets a device flush subnormal floats to zero, but not halves. */
    const ga_precision *precision = ga_precision_of(dtype);
    const long double least = precision->least_normal * (dtype == GA_F16 ? precision->epsilon : 1);
    const long double reach = ga_modulus(x.value) + x.bound;
    return reach > precision->greatest ? INFINITY
                                       : (double)(x.bound + precision->epsilon * reach + least);
}

double ga_bound_cast(ga_dtype dtype, ga_estimate x)
{
    if (x.bound == 0)
        return 0;
    if (dtype == GA_BOOL)
        return isinf(x.bound) || ga_modulus(x.value) <= x.bound;
    if (ga_dtype_is_float(dtype) || x.value.kind < GA_KIND_REAL || isinf(x.bound))
        return ga_bound_stored(dtype, x);
    const ga_value low = ga_value_cast(dtype, ga_value_real(x.value.re - x.bound));
    const ga_value high = ga_value_cast(dtype, ga_value_real(x.value.re + x.bound));
    return (double)(high.re - low.re);
}

static long double bound_at(const ga_host_view *host, int64_t position)
{
    if (!host->bounds)
        return 0;
    const ga_dtype seen = host->view->dtype, own = host->view->node->dtype;
    if (seen == own)
        return host->bounds[position];

    /* The node's bytes are reinterpreted, which keeps a bound only for complex numbers' parts. */
    const int64_t bytes = ga_dtype_bytes(seen), own_bytes = ga_dtype_bytes(own);
    long double sum = 0;
    for (int64_t at = position * bytes / own_bytes; at * own_bytes < (position + 1) * bytes; at++)
        sum += host->bounds[at];
    return sum == 0 || ga_dtype_part(seen) == ga_dtype_part(own) ? sum : INFINITY;
}

ga_estimate ga_estimate_at(ga_dtype dtype, const ga_host_view *host, int64_t position)
{
    const ga_estimate x = {ga_element_at(host, position), bound_at(host, position)};
    if (dtype == host->stored)
        return x;
    return (ga_estimate){ga_value_cast(dtype, x.value), ga_bound_cast(dtype, x)};
}
