#include "array/ops/elementwise.h"

#include <inttypes.h>
#include <string.h>

#include <gpuarray/elementwise.h>

#include "array/submit.h"
#include "base/error.h"
#include "layout/shape.h"
#include "recipe/typing.h"

/* ---- Where a number's value matters, and not only its type ---- */

/* Whether the operand is a weak integer outside the range of an integer dtype. */
static bool overflows(const ga_operand *operand, ga_dtype dtype)
{
    const bool is_integer = operand->kind == GA_OPERAND_INT || operand->kind == GA_OPERAND_UINT;
    return is_integer && operand->dtype == GA_AUTO && ga_dtype_is_integer(dtype) &&
           !ga_value_fits(dtype, ga_operand_value(operand));
}

/* A comparison such as u8 < 300 is valid, so a number out of range keeps its 64 bits. */
static ga_status widen_comparison(const ga_op *op, const ga_operand *operands, ga_type *types,
                                  ga_signature *signature)
{
    if (!overflows(&operands[0], signature->operands[0]) &&
        !overflows(&operands[1], signature->operands[1]))
        return GA_OK;
    types[0].weak = types[1].weak = false;
    return ga_op_signature(op, types, signature);
}

/* A bound that lies beyond the dtype's range clips nothing. */
static void clamp_bounds(ga_operand *bounds, ga_dtype dtype)
{
    if (overflows(&bounds[0], dtype) && ga_operand_value(&bounds[0]).re < 0)
        bounds[0] = ga_operand_int(ga_dtype_lowest(dtype));
    if (overflows(&bounds[1], dtype) && ga_operand_value(&bounds[1]).re > 0)
        bounds[1] = ga_operand_uint(ga_dtype_highest(dtype));
}

/* Refuses what NumPy refuses, and turns the commonest power, the square, into a multiplication. */
static ga_status settle_power(const ga_op **op, const ga_operand *exponent, ga_signature *signature)
{
    if (ga_array_in(exponent))
        return GA_OK;
    const ga_dtype given = ga_operand_type(exponent).dtype;
    const ga_value value = ga_value_cast(given, ga_operand_value(exponent));
    if (ga_dtype_is_integer(signature->result) && value.re < 0)
        return ga_fail(GA_ERR_ARGUMENT,
                       "integers cannot be raised to the negative power %" PRId64
                       ": make one of the two a float",
                       (int64_t)value.bits);
    if (value.re == 2 && value.im == 0 && exponent->dtype == GA_AUTO) {
        *op = ga_op_of(GA_OP_SQUARE);
        signature->operands[1] = GA_AUTO;
    }
    return GA_OK;
}

ga_status ga_draft_operation(ga_map_draft *draft, const ga_op *op, const ga_operand *operands)
{
    ga_type types[GA_MAX_OPERANDS] = {0};
    for (int i = 0; i < op->arity; i++)
        types[i] = ga_operand_type(&operands[i]);
    ga_signature signature;
    GA_TRY(ga_op_signature(op, types, &signature));

    ga_operand clamped[3];
    if (op->rule == ga_rule_comparison) {
        GA_TRY(widen_comparison(op, operands, types, &signature));
    } else if (op->id == GA_OP_POW) {
        GA_TRY(settle_power(&op, &operands[1], &signature));
    } else if (op->id == GA_OP_CLIP) {
        operands = memcpy(clamped, operands, sizeof clamped);
        clamp_bounds(&clamped[1], signature.result);
    }

    for (int i = 0; i < op->arity; i++)
        GA_TRY(ga_operand_view(&draft->inputs[i], &operands[i], signature.operands[i]));
    return ga_draft_map(draft, op, &signature);
}

ga_array *ga_elementwise(ga_array *out, const ga_op *op, const ga_operand *operands)
{
    static const char *const names[GA_MAX_OPERANDS] = {
        "operand 1", "operand 2", "operand 3", "operand 4",
        "operand 5", "operand 6", "operand 7", "operand 8",
    };
    const ga_array *arrays[GA_MAX_OPERANDS];
    for (int i = 0; i < op->arity; i++) {
        if (ga_operand_check(&operands[i], names[i]) != GA_OK)
            return NULL;
        arrays[i] = ga_array_in(&operands[i]);
    }

    ga_map_draft draft;
    if (ga_draft_operation(&draft, op, operands) != GA_OK)
        return NULL;
    return ga_submit(out, &draft.result, GA_CASTING_SAME_KIND, arrays, op->arity);
}

/* ---- The public functions, one for each row of the table ---- */

#define PARAMETERS_1 const ga_array *a
#define PARAMETERS_2 ga_operand a, ga_operand b
#define PARAMETERS_3 ga_operand a, ga_operand b, ga_operand c
#define OPERANDS_1 ga_operand_array(a)
#define OPERANDS_2 a, b
#define OPERANDS_3 a, b, c

#define PUBLIC_FUNCTION(ID, name, arity, ...)                                               \
    ga_array *(ga_##name)(ga_array * out, PARAMETERS_##arity)                               \
    {                                                                                       \
        GA_ENTER();                                                                         \
        return ga_elementwise(out, ga_op_of(GA_OP_##ID), (ga_operand[]){OPERANDS_##arity}); \
    }
GA_EACH_OP(PUBLIC_FUNCTION)
