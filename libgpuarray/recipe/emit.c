#include "recipe/emit.h"

#include "base/integer.h"
#include "kernels/embedded.h"
#include "recipe/user_op.h"

#define BIT GA_DTYPE_BIT

enum {
    INTEGERS = BIT(GA_F16) - BIT(GA_BOOL),
    REALS = BIT(GA_F16) | BIT(GA_F32) | BIT(GA_F64),
    COMPLEXES = BIT(GA_C64) | BIT(GA_C128),
};

/* In the order of their dependence. */
static const struct {
    const char *text;
    ga_dtypes dtypes;
} templates[] = {
    {ga_cl_ops_integer, INTEGERS},
    {ga_cl_ops_real, REALS},
    {ga_cl_ops_logarithm, REALS},
    {ga_cl_ops_sine, REALS},
    {ga_cl_ops_scalar, INTEGERS | REALS},
    {ga_cl_ops_complex, COMPLEXES},
    {ga_cl_ops_complex_math, COMPLEXES},
    {ga_cl_ops_unit_root, COMPLEXES},
    {ga_cl_ops_common, INTEGERS | REALS | COMPLEXES},
    {ga_cl_ops_index, BIT(GA_I64)},
    {ga_cl_ops_philox, BIT(GA_U64)},
    {ga_cl_ops_random, REALS | COMPLEXES},
};

/* The prelude defines b8. */
static const char *const opencl_types[GA_DTYPE_END] = {
    [GA_I8] = "char",      [GA_I16] = "short",  [GA_I32] = "int",    [GA_I64] = "long",
    [GA_U8] = "uchar",     [GA_U16] = "ushort", [GA_U32] = "uint",   [GA_U64] = "ulong",
    [GA_F16] = "float",    [GA_F32] = "float",  [GA_F64] = "double", [GA_C64] = "float2",
    [GA_C128] = "double2",
};

const char *ga_device_name_of(ga_dtype dtype)
{
    return dtype == GA_BOOL ? "b8" : ga_dtype_name(dtype);
}

static void instantiate(ga_text *source, ga_dtype dtype)
{
    const char *name = ga_device_name_of(dtype);
    if (dtype != GA_BOOL)
        ga_text_format(source, "typedef %s %s;\n", opencl_types[dtype], name);
    ga_text_format(source, "#define SELF %s\n#define SELF_BITS %d\n#define PART %s\n", name,
                   dtype == GA_BOOL ? 1 : 8 * (int)ga_dtype_size(dtype),
                   ga_device_name_of(ga_dtype_part(dtype)));
    if (dtype != GA_BOOL)
        ga_text_format(source, "#define SELF_BUILTIN %s\n", opencl_types[dtype]);
    for (int i = 0; i < GA_LENGTH(templates); i++)
        if (templates[i].dtypes & BIT(dtype))
            ga_text_add(source, templates[i].text);
    ga_text_add(source, "#undef SELF\n#undef SELF_BITS\n#undef SELF_BUILTIN\n#undef PART\n");
}

void ga_emit_dtypes(ga_text *source, ga_dtypes dtypes)
{
    dtypes |= BIT(GA_BOOL);
    for (ga_dtype dtype = GA_C64; dtype <= GA_C128; dtype++)
        if (dtypes & BIT(dtype))
            dtypes |= BIT(ga_dtype_part(dtype));

    ga_text_add(source, ga_cl_ops_prelude);
    if (dtypes & GA_DTYPES_FP64)
        ga_text_add(source, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                            "#define as_f64 as_double\n");
    for (ga_dtype dtype = GA_BOOL; dtype <= GA_C128; dtype++)
        if (dtypes & BIT(dtype))
            instantiate(source, dtype);
    ga_text_add(source, GA_GENERATED_LINE);
}

/* ---- Calls ---- */

static void emit_real_cast(ga_text *source, ga_dtype to, ga_dtype from, const char *operand)
{
    const ga_dtype part = ga_dtype_part(from);
    if (to == GA_F16)
        ga_text_format(source, "from_half(to_half_%s", part == GA_F64 ? "f64" : "f32");
    else if (ga_dtype_is_integer(to) && ga_dtype_is_float(from))
        ga_text_format(source, "(saturate_%s_%s", ga_device_name_of(to), ga_device_name_of(part));
    else
        ga_text_format(source, "((%s)", ga_device_name_of(to));
    ga_text_format(source, "((%s)%s))", operand, ga_dtype_is_complex(from) ? ".x" : "");
}

static void emit_cast(ga_text *source, ga_dtype to, ga_dtype from, const char *operand)
{
    if (to == from) {
        ga_text_format(source, "(%s)", operand);
    } else if (to == GA_BOOL) {
        ga_text_format(source, "truth_%s(%s)", ga_device_name_of(from), operand);
    } else if (!ga_dtype_is_complex(to)) {
        emit_real_cast(source, to, from, operand);
    } else if (ga_dtype_is_complex(from)) {
        ga_text_format(source, "%s(%s)", to == GA_C64 ? "narrow_c128" : "widen_c64", operand);
    } else {
        ga_text_format(source, "((%s)((%s)(%s), 0))", ga_device_name_of(to),
                       ga_device_name_of(ga_dtype_part(to)), operand);
    }
}

/* The operation's name, and each operand's dtype that is not the one before it. An operation
 * whose operands do not decide its result's dtype is named for that instead. */
static void emit_helper_name(ga_text *source, const ga_op *op, const ga_signature *signature)
{
    ga_text_add(source, op->name);
    if (op->id == GA_OP_UNIT_ROOT || ga_op_is_random(op)) {
        ga_text_format(source, "_%s", ga_device_name_of(signature->result));
        return;
    }
    const int named = op->id == GA_OP_SORT_KEY ? 1 : op->arity;
    for (int i = 0; i < named; i++)
        if (i == 0 || signature->operands[i] != signature->operands[i - 1])
            ga_text_format(source, "_%s", ga_device_name_of(signature->operands[i]));
}

void ga_emit_definition(ga_text *source, const ga_op *op, const ga_signature *signature)
{
    if (op->id == GA_OP_USER)
        ga_user_op_emit_definition(source, ga_user_op_of(op), signature);
}

void ga_emit_call(ga_text *source, const ga_op *op, const ga_signature *signature,
                  const char *const *operands)
{
    if (op->id == GA_OP_CAST) {
        emit_cast(source, signature->result, signature->operands[0], operands[0]);
        return;
    }

    /* Our own helpers round their results themselves. */
    const bool is_users = op->id == GA_OP_USER;
    if (is_users) {
        ga_text_format(source, "fit_%s(", ga_device_name_of(signature->result));
        ga_user_op_emit_name(source, ga_user_op_of(op), signature);
    } else {
        emit_helper_name(source, op, signature);
    }
    ga_text_add(source, ga_op_raises_faults(op) ? "(FAULT, " : "(");
    for (int i = 0; i < op->arity; i++)
        ga_text_format(source, "%s%s", i ? ", " : "", operands[i]);
    ga_text_add(source, is_users ? "))" : ")");
}
