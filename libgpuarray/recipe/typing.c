#include "recipe/typing.h"

#include "base/error.h"
#include "recipe/user_op.h"

static void fill(ga_signature *signature, int count, ga_dtype dtype)
{
    for (int i = 0; i < count; i++)
        signature->operands[i] = dtype;
    signature->result = dtype;
}

static void keep_real(const ga_type *types, int at, ga_signature *signature)
{
    if (!ga_dtype_is_complex(types[at].dtype))
        signature->operands[at] = ga_dtype_part(signature->result);
}

void ga_rule_promoted(const ga_type *types, int count, ga_signature *signature)
{
    (void)types;
    fill(signature, count, signature->result);
}

void ga_rule_counting(const ga_type *types, int count, ga_signature *signature)
{
    (void)types;
    fill(signature, count, signature->result == GA_BOOL ? GA_I8 : signature->result);
}

/* Each integer finds its float alone: i8 and u8 meet in f16, though i16 would need f32. */
void ga_rule_floating(const ga_type *types, int count, ga_signature *signature)
{
    if (ga_dtype_is_float(signature->result))
        return;
    ga_dtype dtype = GA_F16;
    for (int i = 0; i < count; i++)
        dtype = ga_dtype_promote(dtype, types[i].weak ? signature->result : types[i].dtype);
    fill(signature, count, dtype);
}

void ga_rule_product(const ga_type *types, int count, ga_signature *signature)
{
    for (int i = 0; i < count; i++)
        keep_real(types, i, signature);
}

void ga_rule_ratio(const ga_type *types, int count, ga_signature *signature)
{
    if (!ga_dtype_is_float(signature->result))
        fill(signature, count, GA_F64);
    keep_real(types, 1, signature);
}

void ga_rule_real_result(const ga_type *types, int count, ga_signature *signature)
{
    (void)types, (void)count;
    signature->result = ga_dtype_part(signature->result);
}

void ga_rule_real_count(const ga_type *types, int count, ga_signature *signature)
{
    ga_rule_counting(types, count, signature);
    ga_rule_real_result(types, count, signature);
}

void ga_rule_complex_result(const ga_type *types, int count, ga_signature *signature)
{
    (void)types;
    fill(signature, count, ga_dtype_promote(signature->result, GA_F32));
    signature->result = ga_dtype_complex(signature->result);
}

void ga_rule_predicate(const ga_type *types, int count, ga_signature *signature)
{
    (void)types, (void)count;
    signature->result = GA_BOOL;
}

void ga_rule_comparison(const ga_type *types, int count, ga_signature *signature)
{
    const bool integers =
        ga_dtype_is_integer(types[0].dtype) && ga_dtype_is_integer(types[1].dtype);
    if (integers && signature->result == GA_F64)
        for (int i = 0; i < count; i++)
            signature->operands[i] = types[i].dtype == GA_U64 ? GA_U64 : GA_I64;
    signature->result = GA_BOOL;
}

void ga_rule_logical(const ga_type *types, int count, ga_signature *signature)
{
    (void)types;
    fill(signature, count, GA_BOOL);
}

void ga_rule_choice(const ga_type *types, int count, ga_signature *signature)
{
    fill(signature, count, ga_types_promote(types + 1, count - 1));
    signature->operands[0] = GA_BOOL;
}

static ga_status fail_undefined(const ga_op *op, const ga_type *types, ga_dtype promoted)
{
    if (op->arity == 1 || (types[0].dtype == promoted && types[1].dtype == promoted))
        return ga_fail(GA_ERR_DTYPE, "%s is not defined for %s", op->name, ga_dtype_name(promoted));
    return ga_fail(GA_ERR_DTYPE, "%s is not defined for %s, which %s and %s promote to", op->name,
                   ga_dtype_name(promoted), ga_dtype_name(types[0].dtype),
                   ga_dtype_name(types[1].dtype));
}

ga_status ga_op_signature(const ga_op *op, const ga_type *types, ga_signature *signature)
{
    *signature = (ga_signature){0};
    if (op->id == GA_OP_USER)
        return ga_user_op_signature(ga_user_op_of(op), types, signature);

    const ga_dtype promoted = ga_types_promote(types, op->arity);
    if (!(op->kinds >> ga_dtype_kind(promoted) & 1))
        return fail_undefined(op, types, promoted);
    fill(signature, op->arity, promoted);
    op->rule(types, op->arity, signature);
    return GA_OK;
}
