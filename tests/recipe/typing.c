#include "recipe/typing.h"
#include "base/integer.h"
#include "support/support.h"

enum { WEAK = 16 }; /* added to a dtype */

static ga_status signature_of(ga_op_id id, const int *given, ga_signature *signature)
{
    ga_type types[3];
    for (int i = 0; i < 3; i++)
        types[i] = (ga_type){given[i] % WEAK, given[i] >= WEAK};
    return ga_op_signature(ga_op_of(id), types, signature);
}

Test(typing, chooses_the_dtypes_that_numpy_does)
{
    static const struct {
        ga_op_id id;
        int given[3];
        ga_signature wanted;
    } cases[] = {
        {GA_OP_ADD, {GA_BOOL, GA_BOOL}, {{GA_BOOL, GA_BOOL}, GA_BOOL}},
        {GA_OP_ADD, {GA_BOOL, WEAK + GA_I64}, {{GA_I64, GA_I64}, GA_I64}},
        {GA_OP_ADD, {GA_U8, WEAK + GA_I64}, {{GA_U8, GA_U8}, GA_U8}},
        {GA_OP_ADD, {GA_I64, GA_U64}, {{GA_F64, GA_F64}, GA_F64}},
        {GA_OP_ADD, {GA_F16, WEAK + GA_C128}, {{GA_C64, GA_C64}, GA_C64}},
        {GA_OP_ADD, {GA_I8, WEAK + GA_C128}, {{GA_C128, GA_C128}, GA_C128}},
        {GA_OP_MULTIPLY, {GA_F32, WEAK + GA_F64}, {{GA_F32, GA_F32}, GA_F32}},
        {GA_OP_MULTIPLY, {GA_I16, WEAK + GA_F64}, {{GA_F64, GA_F64}, GA_F64}},
        {GA_OP_MULTIPLY, {GA_I16, GA_C64}, {{GA_F32, GA_C64}, GA_C64}},
        {GA_OP_MULTIPLY, {GA_C64, GA_F64}, {{GA_C128, GA_F64}, GA_C128}},
        {GA_OP_DIVIDE, {GA_I8, GA_I8}, {{GA_F64, GA_F64}, GA_F64}},
        {GA_OP_DIVIDE, {GA_C64, WEAK + GA_I64}, {{GA_C64, GA_F32}, GA_C64}},
        {GA_OP_DIVIDE, {GA_F32, GA_C64}, {{GA_C64, GA_C64}, GA_C64}},
        {GA_OP_POW, {GA_BOOL, GA_BOOL}, {{GA_I8, GA_I8}, GA_I8}},
        {GA_OP_SIN, {GA_U8}, {{GA_F16}, GA_F16}},
        {GA_OP_SIN, {GA_I16}, {{GA_F32}, GA_F32}},
        {GA_OP_SIN, {GA_I32}, {{GA_F64}, GA_F64}},
        {GA_OP_ATAN2, {GA_I8, GA_U8}, {{GA_F16, GA_F16}, GA_F16}},
        {GA_OP_ATAN2, {GA_I8, WEAK + GA_I64}, {{GA_F16, GA_F16}, GA_F16}},
        {GA_OP_FLOOR, {GA_I32}, {{GA_I32}, GA_I32}},
        {GA_OP_ABS, {GA_C64}, {{GA_C64}, GA_F32}},
        {GA_OP_ABS2, {GA_C128}, {{GA_C128}, GA_F64}},
        {GA_OP_CIS, {GA_F16}, {{GA_F32}, GA_C64}},
        {GA_OP_CIS, {GA_I32}, {{GA_F64}, GA_C128}},
        {GA_OP_COMPLEX, {GA_I16, GA_I16}, {{GA_F32, GA_F32}, GA_C64}},
        {GA_OP_COMPLEX, {GA_I16, GA_U16}, {{GA_F64, GA_F64}, GA_C128}},
        {GA_OP_COMPLEX, {GA_F16, WEAK + GA_F64}, {{GA_F32, GA_F32}, GA_C64}},
        {GA_OP_ANGLE, {GA_C64}, {{GA_C64}, GA_F32}},
        {GA_OP_ANGLE, {GA_BOOL}, {{GA_F64}, GA_F64}},
        {GA_OP_LESS, {GA_I8, GA_U64}, {{GA_I64, GA_U64}, GA_BOOL}},
        {GA_OP_LESS, {GA_I64, GA_F32}, {{GA_F64, GA_F64}, GA_BOOL}},
        {GA_OP_LOGICAL_AND, {GA_C64, GA_I8}, {{GA_BOOL, GA_BOOL}, GA_BOOL}},
        {GA_OP_WHERE, {GA_F64, GA_I8, WEAK + GA_I64}, {{GA_BOOL, GA_I8, GA_I8}, GA_I8}},
        {GA_OP_CLIP, {GA_I8, GA_U8, GA_F16}, {{GA_F16, GA_F16, GA_F16}, GA_F16}},
    };
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        ga_signature signature;
        assert_ok(signature_of(cases[i].id, cases[i].given, &signature));
        cr_expect_arr_eq(&signature, &cases[i].wanted, sizeof signature, "case %d", i);
    }
}

Test(typing, names_the_dtypes_that_an_operation_is_not_defined_for)
{
    static const struct {
        ga_op_id id;
        int given[3];
        const char *message;
    } cases[] = {
        {GA_OP_SUBTRACT, {GA_BOOL, GA_BOOL}, "subtract is not defined for bool"},
        {GA_OP_FLOOR, {GA_C64}, "floor is not defined for c64"},
        {GA_OP_BITWISE_INVERT, {GA_F32}, "bitwise_invert is not defined for f32"},
        {GA_OP_BITWISE_AND, {GA_I64, GA_U64}, "for f64, which i64 and u64 promote to"},
        {GA_OP_BITWISE_OR, {GA_I8, WEAK + GA_F64}, "which i8 and a real number promote to"},
        {GA_OP_COMPLEX, {GA_C64, GA_F32}, "complex is not defined for c64"},
    };
    silence_errors();
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        cr_assert_eq(signature_of(cases[i].id, cases[i].given, &(ga_signature){0}), GA_ERR_DTYPE);
        assert_failed(GA_ERR_DTYPE, cases[i].message);
    }
}
