/* The estimates of sums, means, products and variances. */
#include "base/integer.h"
#include "reference/bound_line.h"

/* The kernels compensate their sums, so a term causes an error of at most this many epsilons of its
 * own size, however long the line is. */
enum { SUM_EPSILONS = 12 };

/* A user's kernel may add up plainly, and its error then grows with the length. Where the terms
 * cancel, that is allowed for up to this many. */
enum { PLAIN_TERMS = 4096 };

static long double epsilon_of(const ga_tally *t)
{
    return ga_dtype_is_float(t->how->accumulator) ? ga_working_epsilon(t->how->accumulator) : 0;
}

/* ---- Sums ---- */

/* Equal terms have equal errors, which add up in full, while the errors of different terms mostly
 * cancel. Each sketch adds up errors of that kind: it gives a term's weight a factor from a hash of
 * the term's value, with a mean of 0 and a variance of 1 (Alon, Matias and Szegedy's estimate of
 * the second frequency moment). */
static void add_to_sketches(ga_tally *t, ga_value value, double weight)
{
    const double parts[] = {(double)value.re, (double)value.im};
    uint64_t hash = 0x9e3779b97f4a7c15;
    for (int i = 0; i < GA_LENGTH(parts); i++) {
        uint64_t bits;
        memcpy(&bits, &parts[i], sizeof bits);
        hash = (hash ^ bits ^ bits >> 32) * 0xd6e8feb86659fd93;
        hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
        hash ^= hash >> 32;
    }
    const double deviation_of_a_byte = 73.9;
    for (int k = 0; k < GA_SKETCHES; k++, hash >>= 8)
        t->sketches[k] += weight / deviation_of_a_byte * ((double)(hash & 0xff) - 127.5);
}

static void add_ends(ga_tally *t, const ga_estimate *x)
{
    const bool has_outcomes = ga_estimate_has_outcomes(x);
    const ga_interval hull = ga_outcomes_hull(&x->outcomes);
    const long double low = has_outcomes ? hull.low : x->value.re;
    const long double high = has_outcomes ? hull.high : x->value.re;
    t->has_outcomes |= has_outcomes;
    t->may_be_nan |= x->outcomes.has_nan;
    t->may_be_negative |= low < ga_bound_limit(x->bound);
    t->may_be_positive |= high > -ga_bound_limit(x->bound);
    t->low += low;
    t->high += high;
}

static void add_to_sum(ga_tally *t, const ga_estimate *x, long double size)
{
    add_ends(t, x);
    if (!ga_value_is_finite(x->value))
        return;
    const long double weight =
        x->bound.noise + x->bound.rounding + SUM_EPSILONS * epsilon_of(t) * size;
    t->weight_squares += weight * weight;
    add_to_sketches(t, x->value, (double)weight);
    t->partial_re += x->value.re;
    t->partial_im += x->value.im;
    const long double partial = t->partial_re * t->partial_re + t->partial_im * t->partial_im;
    t->max_partial = partial > t->max_partial ? partial : t->max_partial;
}

/* The part of the terms' weights that does not cancel. */
static long double surviving_part(const ga_tally *t, long double weights)
{
    long double sketch_squares = 0;
    for (int k = 0; k < GA_SKETCHES; k++)
        sketch_squares += (long double)t->sketches[k] * t->sketches[k];
    const long double plain = 4 * (long double)ga_lesser(t->count, PLAIN_TERMS) * epsilon_of(t) *
                              epsilon_of(t) * t->squares;
    const long double random = sqrtl(t->weight_squares + plain + 2 * sketch_squares / GA_SKETCHES);

    /* An error that is proportional to the signal, such as that of a common factor, cancels only as
     * much as the signal does.
     */
    const long double proportional = t->sizes > 0 ? sqrtl(t->max_partial) / t->sizes : 1;
    return fminl((random + GA_BIAS * t->bounds.rounding) / weights + proportional, 1);
}

/* Every use of a sum sees the same error, so its error counts as shared. */
static ga_bound sum_bound(const ga_tally *t)
{
    /* Small whole numbers add up exactly in any order. */
    const bool is_exact =
        !t->has_fraction && ga_bound_limit(t->bounds) == 0 && t->sizes * epsilon_of(t) <= 2;
    const long double own = is_exact ? 0 : SUM_EPSILONS * epsilon_of(t) * t->sizes;
    const long double weights = t->bounds.noise + t->bounds.rounding + own;
    const long double part = weights > 0 ? surviving_part(t, weights) : 0;
    return (ga_bound){(double)(part * t->bounds.noise),
                      .shared = (double)(t->bounds.shared + part * (t->bounds.rounding + own))};
}

static ga_estimate sum_of_outcomes(const ga_tally *t, ga_dtype dtype, ga_value value,
                                   long double divisor)
{
    if (ga_dtype_is_complex(dtype) || isnan(t->low) || isnan(t->high))
        return ga_estimate_unknown(dtype, value);
    const long double limit = ga_bound_limit(sum_bound(t)), own = SUM_EPSILONS * epsilon_of(t);
    long double low = isinf(t->low) ? t->low : t->low - limit - own * fabsl(t->low);
    long double high = isinf(t->high) ? t->high : t->high + limit + own * fabsl(t->high);
    if (!t->may_be_negative)
        low = fmaxl(low, 0);
    if (!t->may_be_positive)
        high = fminl(high, 0);
    if (dtype == GA_BOOL)
        low = fminl(low, 1), high = fminl(high, 1);
    if (!ga_dtype_is_float(dtype) && t->sizes > 0x1p52L)
        return ga_estimate_unknown(dtype, value);

    ga_outcomes outcomes = {.has_nan = t->may_be_nan || (isinf(low) && isinf(high) && low < high)};
    ga_outcomes_add(&outcomes, (double)(low / divisor), (double)(high / divisor));
    return ga_estimate_among(dtype, value, &outcomes);
}

/* A partial sum may overflow where the whole does not. */
static bool may_overflow(const ga_tally *t)
{
    const ga_dtype accumulator = t->how->accumulator;
    return ga_dtype_is_float(accumulator) &&
           t->sizes + ga_bound_limit(t->bounds) > ga_precision_of(accumulator)->greatest;
}

static ga_estimate sum_estimate(const ga_tally *t, ga_dtype dtype, ga_value value)
{
    const bool is_mean = t->how->reducer == GA_REDUCER_MEAN,
               is_complex = ga_dtype_is_complex(dtype);
    const bool has_one_sign = !is_complex && !(t->may_be_negative && t->may_be_positive);
    if (t->has_nan || t->count == 0)
        return ga_estimate_exact(dtype, value);
    if (may_overflow(t) && (is_mean || !has_one_sign))
        return ga_estimate_unknown(dtype, value);
    if (t->has_outcomes)
        return sum_of_outcomes(t, dtype, value, is_mean ? (long double)t->count : 1);
    if (t->has_special || !ga_dtype_is_float(dtype))
        return (is_complex ? ga_estimate_unknown : ga_estimate_exact)(dtype, value);

    ga_bound bound = sum_bound(t);
    if (is_mean) {
        bound = ga_bound_scaled(1 / (double)t->count, bound);
        bound.shared += (double)(4 * epsilon_of(t) * ga_modulus(value));
    }
    return ga_estimate_near(dtype, value, bound);
}

/* ---- Products ---- */

static bool is_power_of_two_on_an_axis(ga_value x)
{
    int exponent;
    return (x.re == 0 || x.im == 0) && fabsl(frexpl(x.re + x.im, &exponent)) == 0.5L;
}

/* Whether the outcomes are 0 and one interval around the value, which is then `rest`. */
static bool is_zero_or_near(const ga_estimate *x, ga_interval *rest)
{
    if (x->outcomes.count != 2 || x->outcomes.has_nan || x->value.re == 0)
        return false;
    const ga_interval zero = x->outcomes.intervals[x->value.re < 0];
    *rest = x->outcomes.intervals[x->value.re > 0];
    return zero.low == 0 && zero.high == 0;
}

static void add_to_product(ga_tally *t, const ga_estimate *x, long double size, double limit)
{
    ga_interval rest;
    if (ga_value_is_finite(x->value) && is_zero_or_near(x, &rest)) {
        t->may_vanish = true;
        limit = (double)fmaxl(rest.high - x->value.re, x->value.re - rest.low);
    }
    t->may_be_zero |= limit > 0 && !(limit < size);
    if (size + limit == 0 || !ga_value_is_finite(x->value))
        return;
    t->roundings += limit > 0 || !is_power_of_two_on_an_axis(x->value);
    t->log2_of_most += log2((double)size + limit);
    t->relative_error += size > 0 ? (double)(limit / size) : 0;
}

/* The kernels keep exponents apart, so no partial product overflows. The roundings of factors near
 * 1 have a bias, so they are added up in full. */
static ga_estimate product_of_finite_floats(const ga_tally *t, ga_dtype dtype, ga_value value)
{
    const bool is_complex = ga_dtype_is_complex(dtype);
    const bool is_small_and_whole =
        t->limit_squares == 0 && !t->has_fraction && exp2(t->log2_of_most) * epsilon_of(t) <= 1;
    if (is_small_and_whole || (t->roundings == 0 && !t->may_be_zero))
        return ga_estimate_exact(dtype, value);

    const long double size = ga_modulus(value);
    const long double own = (is_complex ? 1.5L : 0.5L) * (long double)t->roundings * epsilon_of(t);
    const long double error = t->may_be_zero ? exp2l(t->log2_of_most) * (2 + expm1l(own))
                                             : size * expm1l(own + t->relative_error);
    const bool overflows = !is_complex && !t->may_be_zero && own + t->relative_error < 0.25 &&
                           size > 2 * ga_precision_of(dtype)->greatest;
    return overflows ? ga_estimate_exact(dtype, value)
                     : ga_estimate_near(dtype, value, (ga_bound){.shared = (double)error});
}

static ga_estimate product_estimate(const ga_tally *t, ga_dtype dtype, ga_value value)
{
    if (t->has_nan || (t->has_zero && !t->has_special && isfinite(t->limit_squares)))
        return ga_estimate_exact(dtype, value);
    if (!ga_dtype_is_float(dtype))
        return (t->limit_squares == 0 ? ga_estimate_exact : ga_estimate_unknown)(dtype, value);
    if (t->has_special) {
        const bool is_sure = !ga_dtype_is_complex(dtype) && !t->may_be_zero && !t->may_vanish;
        return (is_sure ? ga_estimate_exact : ga_estimate_unknown)(dtype, value);
    }
    const ga_estimate product = product_of_finite_floats(t, dtype, value);
    const ga_estimate zero = ga_estimate_exact(dtype, ga_value_real(0));
    return t->may_vanish ? ga_estimate_either(dtype, &product, &zero) : product;
}

/* ---- Variances ---- */

/* The error of a standard deviation is at most that of its terms. */
static ga_estimate variance_estimate(const ga_tally *t, ga_dtype dtype, ga_value value)
{
    const ga_precision *precision = ga_precision_of(t->how->accumulator);
    const long double freedom = (long double)t->count - t->how->correction;
    const bool is_variance = t->how->reducer == GA_REDUCER_VAR;
    const long double deviation = is_variance ? sqrtl(value.re) : value.re;
    if (t->has_nan || t->count == 0 || (t->has_special && isfinite(t->limit_squares)))
        return ga_estimate_exact(dtype, value);
    if (freedom <= 0 || !isfinite(t->limit_squares) ||
        deviation * deviation * freedom > precision->greatest / 4)
        return ga_estimate_unknown(dtype, value);

    const long double inherited = sqrtl(t->limit_squares / freedom);
    const long double own =
        precision->epsilon * (SUM_EPSILONS * deviation + 2 * sqrtl(t->squares / freedom)) +
        sqrtl(precision->least_normal);
    const long double moved = inherited + own;
    if (4 * moved < deviation) {
        const long double slope = is_variance ? 2 * deviation + moved : 1;
        const long double noise =
            t->bounds.noise > 0 ? inherited * t->bounds.noise / ga_bound_limit(t->bounds) : 0;
        return ga_estimate_near(
            dtype, value,
            (ga_bound){(double)(slope * noise), .shared = (double)(slope * (moved - noise))});
    }
    const long double low = fmaxl(deviation - moved, 0), high = deviation + moved;
    ga_outcomes outcomes = {0};
    ga_outcomes_add(&outcomes, (double)(is_variance ? low * low : low),
                    (double)(is_variance ? high * high : high));
    return ga_estimate_among(dtype, value, &outcomes);
}

/* ---- Any of them ---- */

void ga_tally_add(ga_tally *t, const ga_estimate *x)
{
    const ga_value value = x->value;
    const double limit = ga_bound_limit(ga_estimate_bound(x));
    const long double size = ga_modulus(value);
    t->count++;
    t->bounds = ga_bound_add(t->bounds, 1, x->bound);
    t->limit_squares += (long double)limit * limit;
    t->has_nan |= limit == 0 && ga_value_is_nan(value);
    t->has_zero |= limit == 0 && size == 0;
    if (ga_value_is_finite(value)) {
        t->has_fraction =
            t->has_fraction || value.re != rintl(value.re) || value.im != rintl(value.im);
        t->sizes += size;
        t->squares += size * size;
    } else {
        t->has_special = true;
    }

    if (t->how->reducer == GA_REDUCER_PROD)
        add_to_product(t, x, size, limit);
    else if (t->how->reducer == GA_REDUCER_SUM || t->how->reducer == GA_REDUCER_MEAN)
        add_to_sum(t, x, size);
}

ga_estimate ga_tally_estimate(const ga_tally *t, ga_dtype dtype, ga_value value)
{
    switch (t->how->reducer) {
    case GA_REDUCER_PROD:
        return product_estimate(t, dtype, value);
    case GA_REDUCER_VAR:
    case GA_REDUCER_STD:
        return variance_estimate(t, dtype, value);
    default:
        return sum_estimate(t, dtype, value);
    }
}
