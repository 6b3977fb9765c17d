/* Where an operation is smooth, its bound is its operands' bounds times its slopes, plus the error
 * that it may make itself. */
#include "reference/bound_map.h"

#include "recipe/user_op.h"

ga_value ga_operation_value(const ga_operation *operation, const ga_value *operands)
{
    const ga_op *op = operation->op;
    if (op->id == GA_OP_USER)
        return ga_user_op_on_host(ga_user_op_of(op), operands, operation->dtype);
    ga_host_operands in = {.a = operands[0], .result = operation->dtype};
    if (op->arity > 1)
        in.b = operands[1];
    if (op->arity > 2)
        in.c = operands[2];
    if (op->arity > 3)
        in.d = operands[3];
    return op->host(&in);
}

/* ---- Slopes ---- */

typedef struct element {
    const ga_operation *operation;
    int arity;
    const ga_estimate *operands;
    ga_value values[GA_MAX_OPERANDS];
    double limits[GA_MAX_OPERANDS]; /* of the operands' bounds */
    ga_value value;
} element;

/* Gives each operand's slope, or false if the operation is not smooth within their bounds. */
typedef bool slope_rule(const element *e, double *slopes);

static bool unit(const element *e, double *slopes)
{
    for (int i = 0; i < e->arity; i++)
        slopes[i] = 1;
    return true;
}

static bool may_be_zero(const element *e, int operand)
{
    return e->limits[operand] > 0 && ga_modulus(e->values[operand]) <= 4 * e->limits[operand];
}

/* Near 0, a bound would allow these to be negative. */
static bool modulus(const element *e, double *slopes)
{
    return e->value.re > 4 * (e->limits[0] + e->limits[e->arity - 1]) && unit(e, slopes);
}

static bool square(const element *e, double *slopes)
{
    slopes[0] = 2 * (double)ga_modulus(e->values[0]) + e->limits[0];
    return ga_value_is_complex(e->value) || !may_be_zero(e, 0);
}

static bool product(const element *e, double *slopes)
{
    slopes[0] = (double)ga_modulus(e->values[1]) + e->limits[1];
    slopes[1] = (double)ga_modulus(e->values[0]);
    return true;
}

static bool quotient(const element *e, double *slopes)
{
    const int last = e->arity - 1;
    const ga_estimate *divisor = &e->operands[last];
    const long double least = ga_estimate_has_outcomes(divisor)
                                  ? fabsl(ga_outcomes_nearest(&divisor->outcomes, 0))
                                  : ga_modulus(divisor->value) - e->limits[last];
    slopes[0] = (double)(1 / least);
    slopes[last] = (double)(ga_modulus(e->value) / least);
    return least > 0 && (ga_value_is_complex(e->value) || !may_be_zero(e, last));
}

/* How far the result moves as one operand goes a step either way. */
static long double movement(const element *e, int moved, long double re, long double im)
{
    ga_value values[GA_MAX_OPERANDS];
    for (int i = 0; i < e->arity; i++)
        values[i] = e->values[i];
    long double most = 0;
    for (int way = -1; way <= 1; way += 2) {
        values[moved].re = e->values[moved].re + way * re;
        values[moved].im = e->values[moved].im + way * im;
        most = fmaxl(most, ga_distance(ga_operation_value(e->operation, values), e->value));
    }
    return most;
}

/* Each operand moves far enough to stand for all of them moving at once. A large movement may hide
 * a pole, a cut or a whole period. Intervals take over there, but only for the built-in real
 * functions, so the others are given more room, and a margin for small jumps. */
static bool probed(const element *e, double *slopes)
{
    const bool has_no_intervals =
        ga_value_is_complex(e->value) || e->operation->op->id == GA_OP_USER;
    const long double most = fmaxl(ga_modulus(e->value), has_no_intervals) / 8;
    for (int i = 0; i < e->arity; i++) {
        const long double step = (long double)e->arity * e->limits[i];
        slopes[i] = 0;
        if (step == 0)
            continue;
        long double moved = movement(e, i, step, 0);
        if (ga_value_is_complex(e->values[i]))
            moved = fmaxl(moved, movement(e, i, 0, step));
        if (moved > most)
            return false;
        slopes[i] = (double)(has_no_intervals ? 1.25L * moved / e->limits[i] : moved / step);
    }
    return true;
}

static bool singular_at_zero(const element *e, double *slopes)
{
    return !may_be_zero(e, 0) && probed(e, slopes);
}

/* Each operand changes the other's slope, by little unless either may be 0. */
static bool coupled(const element *e, double *slopes)
{
    if (may_be_zero(e, 0) || (e->limits[0] > 0 && may_be_zero(e, 1)) || !probed(e, slopes))
        return false;
    for (int i = 0; i < 2 && e->limits[0] > 0 && e->limits[1] > 0; i++)
        slopes[i] *= 1.5;
    return true;
}

/* The result is one of the operands, unless another comes near it. */
static bool selecting(const element *e, double *slopes)
{
    int winner = 0;
    while (winner < e->arity - 1 && ga_distance(e->values[winner], e->value) > 0)
        winner++;
    bool is_clear = true;
    for (int i = 0; i < e->arity; i++) {
        const double reach = e->limits[i] + e->limits[winner];
        slopes[i] = i == winner;
        is_clear &= i == winner || reach == 0 || fabsl(e->values[i].re - e->value.re) > reach;
    }
    return is_clear;
}

/* A negative base has a real power only at whole exponents, and even a tiny power may be steep. */
static bool power(const element *e, double *slopes)
{
    const bool is_dotted =
        !ga_value_is_complex(e->value) && e->values[0].re < 0 && e->limits[1] > 0;
    return !is_dotted && coupled(e, slopes) &&
           slopes[0] * e->limits[0] + slopes[1] * e->limits[1] <= ga_modulus(e->value) / 2;
}

static bool periodic(const element *e, double *slopes)
{
    return e->limits[0] < 0.125 && probed(e, slopes);
}

static bool sinusoid(const element *e, double *slopes)
{
    return ga_value_is_complex(e->value) ? periodic(e, slopes)
                                         : e->limits[0] < 0.125 && unit(e, slopes);
}

static bool wrapping(const element *e, double *slopes)
{
    const long double period = fabsl(e->values[1].re), rest = fabsl(e->value.re);
    slopes[0] = 1;
    slopes[1] = (double)(fabsl(e->values[0].re) / period + 1);
    const long double shift = e->limits[0] + 2 * slopes[1] * e->limits[1];
    return shift < rest && rest + shift < period;
}

static bool stepping(const element *e, double *slopes)
{
    return ga_value_is_complex(e->value) && probed(e, slopes);
}

/* ---- The operations ---- */

/* Epsilons of the result. OpenCL allows its worst real functions 16 ULPs. */
enum { REAL_FUNCTION = 16, COMPLEX_FUNCTION = 32 };

typedef struct rule {
    slope_rule *slopes;
    int real_epsilons, complex_epsilons;
} rule;

#define FUNCTION(slopes)                        \
    {                                           \
        slopes, REAL_FUNCTION, COMPLEX_FUNCTION \
    }

/* Only operations that can give a float need a rule. */
static const rule *rule_of(ga_op_id id)
{
    static const rule others = FUNCTION(probed);
    static const rule rules[GA_OP_END] = {
        [GA_OP_ABS] = {modulus, 0, 4},
        [GA_OP_ABS2] = {square, 1, 2},
        [GA_OP_ADD] = {unit, 1, 1},
        [GA_OP_ANGLE] = FUNCTION(singular_at_zero),
        [GA_OP_ATAN2] = FUNCTION(coupled),
        [GA_OP_CAST] = {unit, 0, 0},
        [GA_OP_CEIL] = {stepping, 0, 0},
        [GA_OP_CIS] = FUNCTION(unit),
        [GA_OP_CLIP] = {selecting, 0, 0},
        [GA_OP_COMPLEX] = {unit, 0, 0},
        [GA_OP_CONJ] = {unit, 0, 0},
        [GA_OP_COPYSIGN] = {probed, 0, 0},
        [GA_OP_COS] = FUNCTION(sinusoid),
        [GA_OP_DIVIDE] = {quotient, 3, 8},
        [GA_OP_FLOOR] = {stepping, 0, 0},
        [GA_OP_FLOOR_DIVIDE] = {stepping, 4, 0},
        [GA_OP_HYPOT] = FUNCTION(modulus),
        [GA_OP_IMAG] = {unit, 0, 0},
        [GA_OP_LOG] = FUNCTION(singular_at_zero),
        [GA_OP_LOG10] = FUNCTION(singular_at_zero),
        [GA_OP_LOG2] = FUNCTION(singular_at_zero),
        [GA_OP_LOGADDEXP] = FUNCTION(unit),
        [GA_OP_MAXIMUM] = {selecting, 0, 0},
        [GA_OP_MINIMUM] = {selecting, 0, 0},
        [GA_OP_MULTIPLY] = {product, 1, 2},
        [GA_OP_NEGATIVE] = {unit, 0, 0},
        [GA_OP_NEXTAFTER] = {probed, 0, 0},
        [GA_OP_POSITIVE] = {unit, 0, 0},
        [GA_OP_POW] = FUNCTION(power),
        [GA_OP_REAL] = {unit, 0, 0},
        [GA_OP_RECIPROCAL] = {quotient, 3, 8},
        [GA_OP_REMAINDER] = {wrapping, 1, 0},
        [GA_OP_ROUND] = {stepping, 0, 0},
        [GA_OP_SIGN] = {singular_at_zero, 0, 8},
        [GA_OP_SIN] = FUNCTION(sinusoid),
        [GA_OP_SINC] = FUNCTION(periodic),
        [GA_OP_SQRT] = FUNCTION(singular_at_zero),
        [GA_OP_SQUARE] = {square, 1, 2},
        [GA_OP_SUBTRACT] = {unit, 1, 1},
        [GA_OP_TAN] = FUNCTION(periodic),
        [GA_OP_TRUNC] = {stepping, 0, 0},
        [GA_OP_UNIFORM] = {unit, 0, 0},
    };
    return rules[id].slopes ? &rules[id] : &others;
}

/* ---- Errors that are made here ---- */

double ga_operation_epsilons(const ga_op *op, bool is_complex)
{
    if (op->id == GA_OP_USER && ga_user_op_of(op)->epsilons > 0)
        return ga_user_op_of(op)->epsilons;
    return is_complex ? rule_of(op->id)->complex_epsilons : rule_of(op->id)->real_epsilons;
}

static bool has_complex(const ga_op *op, const ga_value *operands, ga_value value)
{
    bool found = ga_value_is_complex(value);
    for (int i = 0; i < op->arity; i++)
        found |= ga_value_is_complex(operands[i]);
    return found;
}

/* Whether a sum or a real product needs no rounding, so that fusing it changes nothing. */
static bool is_exact(const ga_operation *operation, const ga_value *x, ga_value value)
{
    const ga_op *op = operation->op;
    slope_rule *const slopes = rule_of(op->id)->slopes;
    const bool adds = op->id == GA_OP_ADD || op->id == GA_OP_SUBTRACT;
    if (!adds && ((slopes != product && slopes != square) || has_complex(op, x, value)))
        return false;
    if (ga_distance(ga_value_cast(operation->dtype, value), value) > 0)
        return false;
    /* Long double has already rounded a product of doubles. */
    return adds || fma((double)x[0].re, (double)x[op->arity - 1].re, -(double)value.re) == 0;
}

/* The size that an operation's own error is in proportion to. */
static long double error_scale(const ga_op *op, const ga_value *x, ga_value value)
{
    long double size = ga_modulus(value);
    if (op->id == GA_OP_LOGADDEXP)
        return size + 1;
    if (op->id == GA_OP_POW && ga_value_is_complex(value) && size > 0 && ga_modulus(x[0]) > 0)
        return size * (1 + ga_modulus(x[1]) * (1 + fabsl(logl(ga_modulus(x[0])))));
    for (int i = 0; op->id == GA_OP_USER && i < op->arity; i++)
        if (x[i].kind >= GA_KIND_REAL && ga_value_is_finite(x[i]))
            size = fmaxl(size, ga_modulus(x[i]));
    return size;
}

long double ga_operation_error(const ga_operation *operation, const ga_value *operands,
                               ga_value value)
{
    const bool is_complex = has_complex(operation->op, operands, value);
    const double epsilons = ga_operation_epsilons(operation->op, is_complex);
    if (epsilons == 0 || !ga_dtype_is_float(operation->dtype))
        return 0;
    /* Which parts of a complex result are infinite, and which NaN, depends on the method. */
    if (!ga_value_is_finite(value))
        return is_complex ? INFINITY : 0;
    if (is_exact(operation, operands, value))
        return 0;
    return epsilons * ga_working_epsilon(operation->dtype) *
           error_scale(operation->op, operands, value);
}

/* ---- Errors that come in ---- */

/* What is broadcast along a line gives it a shared error. But a noise as small as that of the
 * line's own mean, added up over the line, is no more than the line's own. */
static ga_bound as_broadcast(ga_bound bound, int64_t repeats, ga_bound line)
{
    if (repeats <= 1)
        return bound;
    if (bound.noise * sqrt((double)repeats) > 4 * line.noise)
        return ga_bound_all_shared(bound);
    return (ga_bound){bound.noise, 0, bound.rounding + bound.shared};
}

/* A line that is scaled by an uncertain factor gets an error that follows the signal, as noise may.
 * A known line times such a factor is different. It is usually a fit, such as a trend, which is
 * then subtracted, and its error stays when the signal has gone. */
static ga_bound scaled_by(ga_bound line, ga_bound factor, bool divides)
{
    if (!divides && line.noise == 0)
        return (ga_bound){0, line.rounding + factor.rounding,
                          line.shared + factor.shared + factor.noise};
    return (ga_bound){hypot(line.noise, factor.noise + factor.shared),
                      line.rounding + factor.rounding, line.shared};
}

ga_bound ga_bound_of_pair(const ga_operation *operation, ga_bound a, ga_bound b)
{
    const ga_op_id id = operation->op->id;
    const int64_t *repeats = operation->repeats;
    if (id == GA_OP_MULTIPLY && repeats[0] > repeats[1] && repeats[0] > 1)
        return scaled_by(b, a, false);
    if (id == GA_OP_MULTIPLY || id == GA_OP_DIVIDE)
        return repeats[1] > 1 ? scaled_by(a, b, id == GA_OP_DIVIDE) : ga_bound_add(a, 1, b);
    const ga_bound first = as_broadcast(a, repeats[0], b), second = as_broadcast(b, repeats[1], a);
    ga_bound sum = ga_bound_add(first, 1, second);
    if (id == GA_OP_COMPLEX)
        sum.noise = hypot(first.noise, second.noise);
    return sum;
}

/* Outcomes come as shared bounds, and stay so however they are used. */
static ga_bound inherited_bound(const element *e, const double *slopes)
{
    ga_bound terms[GA_MAX_OPERANDS] = {0}, sum = {0};
    bool is_plain_pair = e->arity == 2;
    for (int i = 0; i < e->arity; i++) {
        if (e->limits[i] > 0)
            terms[i] = ga_bound_scaled(slopes[i], ga_estimate_bound(&e->operands[i]));
        is_plain_pair &= !ga_estimate_has_outcomes(&e->operands[i]);
        sum = ga_bound_add(sum, 1, as_broadcast(terms[i], e->operation->repeats[i], (ga_bound){0}));
    }
    return is_plain_pair ? ga_bound_of_pair(e->operation, terms[0], terms[1]) : sum;
}

/* ---- Estimates ---- */

static ga_estimate with_own_error(const element *e, ga_bound inherited)
{
    const long double own = ga_operation_error(e->operation, e->values, e->value);
    const ga_dtype dtype = e->operation->dtype;
    /* A double may not hold the error of a value that overflows or underflows. */
    if (own > DBL_MAX && isfinite(own) && !ga_dtype_is_complex(dtype))
        return ga_estimate_by_intervals(e->operation, e->operands, e->value);
    inherited.rounding += own > 0 ? fmax((double)own, DBL_TRUE_MIN) : 0;
    return ga_estimate_near(dtype, e->value, inherited);
}

/* Slopes are for finite floats. Outcomes are widened to a bound only for a complex result, which
 * cannot have them. */
static bool has_slopes(const element *e)
{
    bool has = ga_dtype_is_float(e->operation->dtype) && ga_value_is_finite(e->value);
    for (int i = 0; i < e->arity; i++)
        has &= isfinite(e->limits[i]) && ga_value_is_finite(e->values[i]) &&
               (!ga_estimate_has_outcomes(&e->operands[i]) ||
                (ga_dtype_is_complex(e->operation->dtype) && e->operation->op->id != GA_OP_USER));
    return has;
}

/* Only two complex functions are known to stay bounded where they are not smooth. */
static ga_estimate rough_complex(const element *e)
{
    const ga_op_id id = e->operation->op->id;
    const double reach = (double)ga_modulus(e->values[0]) + e->limits[0];
    if (!isfinite(reach) || (id != GA_OP_SQRT && id != GA_OP_SIGN))
        return ga_estimate_unknown(e->operation->dtype, e->value);
    return with_own_error(e, (ga_bound){.shared = id == GA_OP_SQRT ? 2 * sqrt(reach) : 2});
}

static ga_estimate chosen(ga_dtype dtype, const ga_estimate *operands)
{
    const int taken = operands[0].value.bits ? 1 : 2;
    return ga_estimate_is_exact(&operands[0])
               ? operands[taken]
               : ga_estimate_either(dtype, &operands[taken], &operands[3 - taken]);
}

/* No rule says which sign a computed NaN has. */
static bool reads_sign_of_nan(const element *e)
{
    const ga_op_id id = e->operation->op->id;
    return (id == GA_OP_SIGNBIT || id == GA_OP_COPYSIGN) && isnan(e->values[e->arity - 1].re);
}

ga_estimate ga_estimate_map(const ga_operation *operation, const ga_estimate *operands)
{
    if (operation->op->id == GA_OP_WHERE)
        return chosen(operation->dtype, operands);
    if (operation->op->id == GA_OP_STORED || operation->op->id == GA_OP_REQUIRE)
        return operands[0];

    element e = {operation, operation->op->arity, .operands = operands};
    bool are_exact = true;
    for (int i = 0; i < e.arity; i++) {
        e.values[i] = operands[i].value;
        e.limits[i] = ga_bound_limit(ga_estimate_bound(&operands[i]));
        are_exact &= ga_estimate_is_exact(&operands[i]);
    }
    e.value = ga_operation_value(operation, e.values);
    if (are_exact && !reads_sign_of_nan(&e))
        return with_own_error(&e, (ga_bound){0});

    double slopes[GA_MAX_OPERANDS];
    if (!has_slopes(&e) || !rule_of(operation->op->id)->slopes(&e, slopes))
        return ga_dtype_is_complex(operation->dtype)
                   ? rough_complex(&e)
                   : ga_estimate_by_intervals(operation, operands, e.value);
    return with_own_error(&e, inherited_bound(&e, slopes));
}

ga_estimate ga_estimate_cast(ga_dtype to, ga_dtype from, const ga_estimate *x)
{
    ga_estimate cast = *x;
    cast.value = ga_value_cast(to, x->value);
    const bool widens = ga_dtype_is_float(from) && ga_dtype_promote(from, to) == to;
    if (to == from || ga_estimate_is_exact(x) || (widens && !ga_estimate_has_outcomes(x)))
        return cast;
    if (ga_dtype_is_integer(from) && ga_dtype_is_integer(to))
        return ga_estimate_among(to, x->value, &x->outcomes);
    return ga_estimate_map(&(ga_operation){ga_op_of(GA_OP_CAST), .dtype = to}, x);
}
