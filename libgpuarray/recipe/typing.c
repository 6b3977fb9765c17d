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

void ga_rule_fraction(const ga_type *types, int count, ga_signature *signature)
{
    (void)types;
    if (!ga_dtype_is_float(signature->result))
        fill(signature, count, GA_F64);
}

void ga_rule_ratio(const ga_type *types, int count, ga_signature *signature)
{
    ga_rule_fraction(types, count, signature);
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

void ga_rule_phase(const ga_type *types, int count, ga_signature *signature)
{
    if (signature->result == GA_BOOL)
        fill(signature, count, GA_F64);
    ga_rule_floating(types, count, signature);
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

static const char *type_name(ga_type type)
{
    static const char *const numbers[] = {
        [GA_KIND_BOOL] = "a bool",
        [GA_KIND_UNSIGNED] = "an integer",
        [GA_KIND_SIGNED] = "an integer",
        [GA_KIND_REAL] = "a real number",
        [GA_KIND_COMPLEX] = "a complex number",
    };
    return type.weak ? numbers[ga_dtype_kind(type.dtype)] : ga_dtype_name(type.dtype);
}

/* The operands are named only if neither shows where the promoted dtype came from. */
static ga_status fail_undefined(const ga_op *op, const ga_type *types, ga_dtype promoted)
{
    bool is_given = op->arity == 1;
    for (int i = 0; i < op->arity; i++)
        is_given |= !types[i].weak && types[i].dtype == promoted;
    if (is_given)
        return ga_fail(GA_ERR_DTYPE, "%s is not defined for %s", op->name, ga_dtype_name(promoted));
    return ga_fail(GA_ERR_DTYPE, "%s is not defined for %s, which %s and %s promote to", op->name,
                   ga_dtype_name(promoted), type_name(types[0]), type_name(types[1]));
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
