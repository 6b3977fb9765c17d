#include "reference/estimate.h"

static ga_interval range_of(ga_dtype dtype)
{
    if (ga_dtype_is_float(dtype))
        return (ga_interval){-INFINITY, INFINITY};
    if (dtype == GA_BOOL)
        return (ga_interval){0, 1};
    return (ga_interval){(double)ga_dtype_lowest(dtype), (double)ga_dtype_highest(dtype)};
}

bool ga_outcomes_are_all(ga_dtype dtype, const ga_outcomes *outcomes)
{
    const ga_interval hull = ga_outcomes_hull(outcomes), all = range_of(dtype);
    return hull.low <= all.low && hull.high >= all.high &&
           (outcomes->count == 1 || dtype == GA_BOOL);
}

ga_estimate ga_estimate_unknown(ga_dtype dtype, ga_value value)
{
    ga_estimate x = ga_estimate_exact(dtype, value);
    x.outcomes = dtype == GA_BOOL ? (ga_outcomes){.count = 2, .intervals = {{0, 0}, {1, 1}}}
                                  : (ga_outcomes){.count = 1,
                                                  .has_nan = ga_dtype_is_float(dtype),
                                                  .intervals = {range_of(dtype)}};
    return x;
}

/* Adds an interval, with ends that a double cannot hold moved outwards. */
static void add_outwards(ga_outcomes *outcomes, long double low, long double high)
{
    const double below = (double)low, above = (double)high;
    ga_outcomes_add(outcomes, below > low ? nextafter(below, -INFINITY) : below,
                    above < high ? nextafter(above, INFINITY) : above);
}

ga_outcomes ga_estimate_outcomes(const ga_estimate *x)
{
    if (ga_estimate_has_outcomes(x))
        return x->outcomes;
    ga_outcomes outcomes = {.has_nan = ga_value_is_nan(x->value)};
    const double limit = ga_bound_limit(x->bound);
    if (!outcomes.has_nan)
        add_outwards(&outcomes, x->value.re - limit, x->value.re + limit);
    return outcomes;
}

ga_bound ga_estimate_bound(const ga_estimate *x)
{
    if (!ga_estimate_has_outcomes(x))
        return x->bound;
    if (x->outcomes.has_nan || !ga_value_is_finite(x->value))
        return (ga_bound){.shared = INFINITY};
    const ga_interval hull = ga_outcomes_hull(&x->outcomes);
    return (ga_bound){.shared = (double)fmaxl(hull.high - x->value.re, x->value.re - hull.low)};
}

/* A fused operation may skip the rounding, so the interval keeps what it had. */
static void add_rounded(ga_outcomes *outcomes, ga_dtype dtype, ga_interval v)
{
    const double low = (double)ga_value_cast(dtype, ga_value_real(v.low)).re;
    const double high = (double)ga_value_cast(dtype, ga_value_real(v.high)).re;
    ga_outcomes_add(outcomes, low < v.low ? low : v.low, high > v.high ? high : v.high);
}

/* One outcome is an exact value, and a narrow interval is cheaper to carry as a bound. */
static ga_estimate simplified(ga_estimate x)
{
    const ga_interval hull = ga_outcomes_hull(&x.outcomes);
    if (x.outcomes.count == 0 && ga_value_is_nan(x.value))
        return (ga_estimate){.value = x.value};
    if (x.outcomes.count != 1 || x.outcomes.has_nan)
        return x;
    const bool may_be_other_zero = x.value.kind == GA_KIND_REAL && x.value.re == 0;
    if (hull.low == x.value.re && hull.high == x.value.re && !may_be_other_zero)
        return (ga_estimate){.value = x.value};
    const ga_bound bound = ga_estimate_bound(&x);
    const bool is_narrow = x.value.kind == GA_KIND_REAL && bound.shared < fabsl(x.value.re) / 16;
    return is_narrow ? (ga_estimate){x.value, .bound = bound} : x;
}

ga_estimate ga_estimate_among(ga_dtype dtype, ga_value value, const ga_outcomes *outcomes)
{
    ga_estimate x = ga_estimate_exact(dtype, value);
    if (ga_dtype_is_float(dtype)) {
        x.outcomes.has_nan = outcomes->has_nan;
        for (int i = 0; i < outcomes->count; i++)
            add_rounded(&x.outcomes, dtype, outcomes->intervals[i]);
        return simplified(x);
    }
    const ga_interval hull = ga_outcomes_hull(outcomes), all = range_of(dtype);
    if (hull.low < all.low || hull.high > all.high)
        return ga_estimate_unknown(dtype, value);
    x.outcomes = *outcomes;
    return simplified(x);
}

ga_estimate ga_estimate_near(ga_dtype dtype, ga_value value, ga_bound bound)
{
    const double limit = ga_bound_limit(bound);
    if (limit == 0)
        return ga_estimate_exact(dtype, value);

    const ga_precision *precision = ga_precision_of(dtype);
    const long double size = ga_modulus(value), reach = size + limit;
    if (!isfinite(reach) || (reach > precision->greatest && ga_dtype_is_complex(dtype)))
        return ga_estimate_unknown(dtype, value);

    /* An overflow or an underflow changes the size of a real number, but not its sign. */
    const bool underflows = limit < size && size < 2 * precision->least_kept;
    if (reach > precision->greatest || (underflows && !ga_dtype_is_complex(dtype))) {
        const long double least = underflows ? 0 : size - limit,
                          most = reach + precision->least_kept;
        ga_outcomes outcomes = {0};
        add_outwards(&outcomes, value.re < 0 ? -most : least, value.re < 0 ? -least : most);
        return ga_estimate_among(dtype, value, &outcomes);
    }
    bound.rounding += (double)(precision->epsilon * reach + precision->least_kept);
    return (ga_estimate){ga_value_cast(dtype, value), .bound = bound};
}

static bool is_below(long double x, long double least)
{
    return x != 0 && fabsl(x) < least;
}

void ga_estimate_allow_flushing(ga_dtype dtype, ga_estimate *x)
{
    if (!ga_dtype_is_float(dtype) || dtype == GA_F16)
        return;
    const long double least = ga_precision_of(dtype)->least_normal;
    if (ga_estimate_has_outcomes(x)) {
        if (is_below(ga_outcomes_nearest(&x->outcomes, 0), least))
            ga_outcomes_add(&x->outcomes, 0, 0);
    } else if (!is_below(x->value.re, least) && !is_below(x->value.im, least)) {
        return;
    } else if (!ga_dtype_is_complex(dtype)) {
        x->outcomes = ga_estimate_outcomes(x);
        x->bound = (ga_bound){0};
        ga_outcomes_add(&x->outcomes, 0, 0);
    } else if (ga_value_is_finite(x->value)) {
        x->bound.rounding += (double)(2 * least);
    }
}

ga_estimate ga_estimate_either(ga_dtype dtype, const ga_estimate *a, const ga_estimate *b)
{
    if (ga_dtype_is_complex(dtype)) {
        const long double apart = ga_distance(a->value, b->value);
        const double limit =
            fmax(ga_bound_limit(ga_estimate_bound(a)), ga_bound_limit(ga_estimate_bound(b)));
        return ga_estimate_near(dtype, a->value, (ga_bound){.shared = (double)apart + limit});
    }
    const ga_outcomes of_a = ga_estimate_outcomes(a), of_b = ga_estimate_outcomes(b);
    ga_outcomes both = {0};
    ga_outcomes_join(&both, &of_a);
    ga_outcomes_join(&both, &of_b);
    return ga_estimate_among(dtype, a->value, &both);
}
