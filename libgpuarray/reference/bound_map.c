/* The bound of an elementwise operation: how far its operands' errors can move the result, plus
 * the error that it may make itself. */
#include "recipe/user_op.h"
#include "reference/bound.h"

typedef struct element {
    const ga_node *node;
    const ga_estimate *operands; /* not all exact, and none unbounded */
    ga_value value;
    bool is_complex; /* an operand or the result is */
} element;

typedef long double spread_rule(const element *e);

/* ---- Errors that come in ---- */

/* For functions whose slope is at most 1. */
static long double summed(const element *e)
{
    long double sum = 0;
    for (int i = 0; i < e->node->map.op->arity; i++)
        sum += e->operands[i].bound;
    return sum;
}

/* Complex numbers are ordered by their real parts, so the choice between two can jump. */
static long double extreme(const element *e)
{
    return e->is_complex ? INFINITY : summed(e);
}

/* A value with a part that is not finite would have to be matched in its other part too. */
static long double paired(const element *e)
{
    return ga_value_is_finite(e->value) ? summed(e) : INFINITY;
}

static long double unmoved(const element *e)
{
    (void)e;
    return 0;
}

static long double compared(const element *e)
{
    return fabsl(e->operands[0].value.re - e->operands[1].value.re) <= summed(e);
}

static long double product(const element *e)
{
    const ga_estimate a = e->operands[0], b = e->operands[e->node->map.op->arity - 1];
    return ga_modulus(a.value) * b.bound + (ga_modulus(b.value) + b.bound) * a.bound;
}

static long double quotient(const element *e)
{
    const int last = e->node->map.op->arity - 1;
    const ga_estimate divisor = e->operands[last];
    const long double least = ga_modulus(divisor.value) - divisor.bound;
    if (least <= 0 || divisor.value.kind < GA_KIND_REAL)
        return INFINITY;
    return ((last ? e->operands[0].bound : 0) + ga_modulus(e->value) * divisor.bound) / least;
}

static long double wrapped(const element *e)
{
    const ga_estimate a = e->operands[0], b = e->operands[1];
    const long double period = fabsl(b.value.re), rest = fabsl(e->value.re);
    const long double shift = a.bound + 2 * (fabsl(a.value.re) / period + 1) * b.bound;
    if (a.value.kind < GA_KIND_REAL || !(shift < rest && rest + shift < period))
        return INFINITY;
    return shift;
}

/* How far the result moves as one operand goes a step either way. */
static long double movement(const element *e, int moved, long double re, long double im)
{
    ga_value values[GA_MAX_OPERANDS];
    for (int i = 0; i < e->node->map.op->arity; i++)
        values[i] = e->operands[i].value;
    long double most = 0;
    for (int way = -1; way <= 1; way += 2) {
        values[moved].re = e->operands[moved].value.re + way * re;
        values[moved].im = e->operands[moved].value.im + way * im;
        most = fmaxl(most, ga_distance(ga_map_on_host(e->node, values), e->value));
    }
    return most;
}

/* For functions that go one way between their jumps. Each operand moves far enough to stand for
 * all of them moving at once. */
static long double probed(const element *e)
{
    const int arity = e->node->map.op->arity;
    long double sum = 0;
    for (int i = 0; i < arity; i++) {
        const ga_estimate x = e->operands[i];
        if (x.bound == 0)
            continue;
        if (x.value.kind < GA_KIND_REAL)
            return INFINITY;
        sum += movement(e, i, arity * x.bound, 0);
        if (x.value.kind == GA_KIND_COMPLEX)
            sum += movement(e, i, 0, arity * x.bound);
    }
    return sum;
}

/* A large movement may hide a pole, a cut or a whole period between the probes. */
static long double smooth(const element *e)
{
    const long double moved = probed(e);
    return moved > fmaxl(ga_modulus(e->value), 1) / 8 ? INFINITY : 2 * moved;
}

static bool may_be_zero(ga_estimate x)
{
    return x.bound > 0 && ga_modulus(x.value) <= 2 * x.bound;
}

static long double singular_at_zero(const element *e)
{
    return may_be_zero(e->operands[0]) ? INFINITY : smooth(e);
}

static long double floored_quotient(const element *e)
{
    return may_be_zero(e->operands[1]) ? INFINITY : probed(e);
}

static long double sinusoid(const element *e)
{
    return e->is_complex ? smooth(e) : summed(e);
}

/* ---- The operations ---- */

/* Epsilons of the result. OpenCL allows its worst real functions 16 ULPs. */
enum { REAL_FUNCTION = 16, COMPLEX_FUNCTION = 32 };

typedef struct rule {
    spread_rule *spread;
    int real_epsilons, complex_epsilons;
} rule;

#define FUNCTION(spread)                        \
    {                                           \
        spread, REAL_FUNCTION, COMPLEX_FUNCTION \
    }

static const rule *rule_of(ga_op_id id)
{
    static const rule others = FUNCTION(smooth);
    static const rule rules[GA_OP_END] = {
        [GA_OP_ABS] = {summed, 0, 4},
        [GA_OP_ABS2] = {product, 1, 2},
        [GA_OP_ADD] = {summed, 1, 1},
        [GA_OP_ANGLE] = FUNCTION(singular_at_zero),
        [GA_OP_CEIL] = {probed, 0, 0},
        [GA_OP_CIS] = FUNCTION(summed),
        [GA_OP_CLIP] = {extreme, 0, 0},
        [GA_OP_COMPLEX] = {paired, 0, 0},
        [GA_OP_CONJ] = {summed, 0, 0},
        [GA_OP_COPYSIGN] = {probed, 0, 0},
        [GA_OP_COS] = FUNCTION(sinusoid),
        [GA_OP_DIVIDE] = {quotient, 3, 8},
        [GA_OP_EQUAL] = {compared, 0, 0},
        [GA_OP_FLOOR] = {probed, 0, 0},
        [GA_OP_FLOOR_DIVIDE] = {floored_quotient, 4, 0},
        [GA_OP_GREATER] = {compared, 0, 0},
        [GA_OP_GREATER_EQUAL] = {compared, 0, 0},
        [GA_OP_HYPOT] = FUNCTION(summed),
        [GA_OP_IMAG] = {summed, 0, 0},
        [GA_OP_ISFINITE] = {unmoved, 0, 0},
        [GA_OP_ISINF] = {unmoved, 0, 0},
        [GA_OP_ISNAN] = {unmoved, 0, 0},
        [GA_OP_LESS] = {compared, 0, 0},
        [GA_OP_LESS_EQUAL] = {compared, 0, 0},
        [GA_OP_LOG] = FUNCTION(singular_at_zero),
        [GA_OP_LOG10] = FUNCTION(singular_at_zero),
        [GA_OP_LOG2] = FUNCTION(singular_at_zero),
        [GA_OP_LOGADDEXP] = FUNCTION(summed),
        [GA_OP_MAXIMUM] = {extreme, 0, 0},
        [GA_OP_MINIMUM] = {extreme, 0, 0},
        [GA_OP_MULTIPLY] = {product, 1, 2},
        [GA_OP_NEGATIVE] = {summed, 0, 0},
        [GA_OP_NEXTAFTER] = {probed, 0, 0},
        [GA_OP_NOT_EQUAL] = {compared, 0, 0},
        [GA_OP_POSITIVE] = {summed, 0, 0},
        [GA_OP_POW] = FUNCTION(singular_at_zero),
        [GA_OP_REAL] = {summed, 0, 0},
        [GA_OP_RECIPROCAL] = {quotient, 3, 8},
        [GA_OP_REMAINDER] = {wrapped, 1, 0},
        [GA_OP_ROUND] = {probed, 0, 0},
        [GA_OP_SIGN] = {singular_at_zero, 0, 8},
        [GA_OP_SIGNBIT] = {probed, 0, 0},
        [GA_OP_SIN] = FUNCTION(sinusoid),
        [GA_OP_SQUARE] = {product, 1, 2},
        [GA_OP_SUBTRACT] = {summed, 1, 1},
        [GA_OP_TRUNC] = {probed, 0, 0},
    };
    return rules[id].spread ? &rules[id] : &others;
}

/* ---- Errors that are made here ---- */

/* Whether a sum or a real product needs no rounding, so that fusing it changes nothing. */
static bool is_exact(const element *e)
{
    const ga_op *op = e->node->map.op;
    const bool adds = op->id == GA_OP_ADD || op->id == GA_OP_SUBTRACT;
    if (!adds && (rule_of(op->id)->spread != product || e->is_complex))
        return false;
    if (ga_distance(ga_value_cast(e->node->dtype, e->value), e->value) > 0)
        return false;
    /* Long double has already rounded a product of doubles. */
    return adds || fma((double)e->operands[0].value.re, (double)e->operands[op->arity - 1].value.re,
                       -(double)e->value.re) == 0;
}

/* The size that an operation's own error is in proportion to. */
static long double error_scale(const element *e)
{
    const ga_op *op = e->node->map.op;
    const ga_estimate *x = e->operands;
    long double size = ga_modulus(e->value);
    if (op->id == GA_OP_LOGADDEXP)
        return size + 1;
    if (op->id == GA_OP_POW && e->is_complex && size > 0 && ga_modulus(x[0].value) > 0)
        return size * (1 + ga_modulus(x[1].value) * (1 + fabsl(logl(ga_modulus(x[0].value)))));
    for (int i = 0; op->id == GA_OP_USER && i < op->arity; i++)
        if (x[i].value.kind >= GA_KIND_REAL && ga_value_is_finite(x[i].value))
            size = fmaxl(size, ga_modulus(x[i].value));
    return size;
}

static long double own_error(const element *e)
{
    const ga_op *op = e->node->map.op;
    const rule *r = rule_of(op->id);
    double epsilons = e->is_complex ? r->complex_epsilons : r->real_epsilons;
    if (op->id == GA_OP_USER && ga_user_op_of(op)->epsilons > 0)
        epsilons = ga_user_op_of(op)->epsilons;
    if (epsilons == 0 || !ga_dtype_is_float(e->node->dtype))
        return 0;
    /* Which parts of a complex result are infinite, and which NaN, depends on the method. */
    if (!ga_value_is_finite(e->value))
        return e->is_complex ? INFINITY : 0;
    return is_exact(e) ? 0 : epsilons * ga_working_epsilon(e->node->dtype) * error_scale(e);
}

static long double chosen(const ga_estimate *operands)
{
    const ga_estimate yes = operands[1], no = operands[2];
    if (operands[0].bound == 0)
        return operands[0].value.bits ? yes.bound : no.bound;
    return ga_distance(yes.value, no.value) + fmaxl(yes.bound, no.bound);
}

/* No rule says which sign a computed NaN has. */
static bool reads_sign_of_nan(const ga_op *op, const ga_estimate *operands)
{
    return (op->id == GA_OP_SIGNBIT || op->id == GA_OP_COPYSIGN) &&
           isnan(operands[op->arity - 1].value.re);
}

double ga_bound_map(const ga_node *node, const ga_estimate *operands, ga_value value)
{
    const ga_op *op = node->map.op;
    if (op->id == GA_OP_CAST)
        return node->map.signature.operands[0] == node->dtype
                   ? (double)operands->bound
                   : ga_bound_cast(node->dtype, *operands);
    if (op->id == GA_OP_WHERE)
        return ga_bound_stored(node->dtype, (ga_estimate){value, chosen(operands)});

    element e = {node, operands, value, ga_dtype_is_complex(node->dtype)};
    for (int i = 0; i < op->arity; i++)
        e.is_complex |= operands[i].value.kind == GA_KIND_COMPLEX;
    long double bound = reads_sign_of_nan(op, operands) ? INFINITY : summed(&e);
    if (bound > 0 && isfinite(bound))
        bound = rule_of(op->id)->spread(&e);
    return ga_bound_stored(node->dtype, (ga_estimate){value, bound + own_error(&e)});
}
