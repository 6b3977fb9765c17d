#include "array/formula/fold.h"

#include <math.h>

#include "base/error.h"
#include "base/integer.h"
#include "recipe/host.h"
#include "recipe/typing.h"

static bool is_bitwise_logic(ga_op_id id)
{
    return id == GA_OP_BITWISE_AND || id == GA_OP_BITWISE_OR || id == GA_OP_BITWISE_XOR;
}

/* Python has one integer type, which bools join in arithmetic; and 2 ** -1 is a float. */
static ga_type python_type(const ga_op *op, const ga_operand *operand, const ga_host_operands *in)
{
    const ga_dtype dtype = ga_operand_type(operand).dtype;
    if (ga_dtype_is_float(dtype) ||
        (dtype == GA_BOOL && (is_bitwise_logic(op->id) || op->id == GA_OP_WHERE)))
        return (ga_type){dtype, true};
    return (ga_type){op->id == GA_OP_POW && in->b.re < 0 ? GA_F64 : GA_I64, true};
}

static bool is_zero(ga_value x)
{
    return x.re == 0 && x.im == 0;
}

static ga_status check_domain(ga_op_id id, const ga_host_operands *in)
{
    const bool divides = id == GA_OP_DIVIDE || id == GA_OP_FLOOR_DIVIDE || id == GA_OP_REMAINDER;
    if ((divides && is_zero(in->b)) || (id == GA_OP_POW && is_zero(in->a) && in->b.re < 0))
        return ga_fail(GA_ERR_ARGUMENT, "a number is divided by zero");
    if ((id == GA_OP_BITWISE_LEFT_SHIFT || id == GA_OP_BITWISE_RIGHT_SHIFT) && in->b.re < 0)
        return ga_fail(GA_ERR_ARGUMENT, "a number is shifted by the negative count %.0Lf",
                       in->b.re);
    return GA_OK;
}

/* A host function gives an integer result modulo 2^64. This gives its sign and rough size. */
static long double unwrapped(const ga_op *op, const ga_host_operands *in)
{
    const long double a = in->a.re, b = in->b.re;
    if (is_bitwise_logic(op->id)) {
        const ga_host_operands signs = {.a = ga_value_bool(a < 0), .b = ga_value_bool(b < 0)};
        return (long double)op->host(in).bits - 0x1p64L * op->host(&signs).re;
    }
    switch (op->id) {
    case GA_OP_BITWISE_INVERT:
        return -a - 1;
    case GA_OP_BITWISE_LEFT_SHIFT:
        return ldexpl(a, (int)fminl(b, 128));
    case GA_OP_BITWISE_RIGHT_SHIFT:
        return a;
    case GA_OP_RECIPROCAL:
        return op->host(in).re;
    default: {
        ga_host_operands reals = *in;
        reals.a.kind = reals.b.kind = reals.c.kind = GA_KIND_REAL;
        return op->host(&reals).re;
    }
    }
}

static ga_status fold_integer(const ga_op *op, const ga_host_operands *in, ga_operand *result)
{
    const long double size = unwrapped(op, in);
    if (size < -0x1p63L || size >= 0x1p64L)
        return ga_fail(GA_ERR_LIMIT, "the integer result of %s does not fit 64 bits", op->name);
    const uint64_t bits = op->host(in).bits;
    *result = size < 0 ? ga_operand_int((int64_t)bits) : ga_operand_uint(bits);
    return GA_OK;
}

ga_status ga_fold(const ga_op *op, const ga_operand *operands, ga_operand *result)
{
    ga_host_operands in = {0};
    ga_value *const values[] = {&in.a, &in.b, &in.c};
    ga_type types[GA_LENGTH(values)];
    const int arity = (int)ga_lesser(op->arity, GA_LENGTH(values));
    for (int i = 0; i < arity; i++)
        *values[i] = ga_operand_value(&operands[i]);
    for (int i = 0; i < arity; i++)
        types[i] = python_type(op, &operands[i], &in);

    /* A negative number to a fractional power is complex. */
    if (op->id == GA_OP_POW && in.a.re < 0 && isfinite(in.a.re) && in.b.re > floorl(in.b.re))
        types[0].dtype = GA_C128;

    ga_signature signature;
    GA_TRY(ga_op_signature(op, types, &signature));
    GA_TRY(check_domain(op->id, &in));
    in.result = signature.result;

    /* Integers keep their 65 bits among themselves, and compare exactly with floats. */
    for (int i = 0; i < arity && op->rule != ga_rule_comparison; i++)
        if (signature.operands[i] != GA_I64 || values[i]->kind == GA_KIND_BOOL)
            *values[i] = ga_value_cast(signature.operands[i], *values[i]);
    if (in.result == GA_I64)
        return fold_integer(op, &in, result);

    const ga_value value = op->host(&in);
    if (in.result == GA_BOOL)
        *result = ga_operand_bool(value.bits);
    else if (in.result == GA_F64)
        *result = ga_operand_real((double)value.re);
    else
        *result = ga_operand_complex((double)value.re, (double)value.im);
    return GA_OK;
}
