#include <complex.h>

#include "array/fixture.h"

ARRAY_SUITE(elementwise);

/* The device and the host must both give these values. */
#define assert_both(recipe, ...)            \
    do {                                    \
        ga_array *recipe_ = (recipe);       \
        assert_near(recipe_, __VA_ARGS__);  \
        assert_means(recipe_, __VA_ARGS__); \
    } while (0)

Test(elementwise, integer_arithmetic_has_numpys_answers_at_the_edges)
{
    ga_array *a = vector_of(queue, GA_I32, -9, 9, 5, INT32_MIN),
             *b = vector_of(queue, GA_I32, 4, -4, 0, -1);
    assert_both(ga_floor_divide(GA_LAZY, a, b), "i32 (4,)", -3, -3, 0, INT32_MIN);
    assert_both(ga_remainder(GA_LAZY, a, b), "i32 (4,)", 3, -3, 0, 0);
    assert_both(ga_bitwise_left_shift(GA_LAZY, 1, vector_of(queue, GA_I32, 31, 32, -1)), "i32 (3,)",
                INT32_MIN, 0, 0);
    assert_both(ga_bitwise_right_shift(GA_LAZY, vector_of(queue, GA_I32, -8, 8), 32), "i32 (2,)",
                -1, 0);

    ga_array *powers = ga_pow(GA_LAZY, vector_of(queue, GA_I64, 3, 0, 2, -1),
                              vector_of(queue, GA_I64, 39, 0, -1, -3));
    ga_array *answers =
        ga_from_host(queue, GA_I64, GA_SHAPE(4), (int64_t[]){4052555153018976267, 1, 0, -1});
    assert_both(ga_equal(GA_LAZY, powers, answers), "bool (4,)", 1, 1, 1, 1);

    /* The cast saturates the first at 2^63 - 1. */
    assert_both(ga_less(GA_LAZY, vector_of(queue, GA_I64, 0x1p63, -1, 1),
                        vector_of(queue, GA_U64, 0x1p63, 0, 1)),
                "bool (3,)", 1, 1, 0);
}

Test(elementwise, float_arithmetic_keeps_its_range_and_rounds_each_node)
{
    need_fp64();
    assert_both(ga_abs(GA_LAZY, vector_of(queue, GA_C64, 3e30, 4e30, 3e-30, 4e-30)), "f32 (2,)",
                5e30, 5e-30);
    assert_both(ga_divide(GA_LAZY, vector_of(queue, GA_C64, 4e30, 2e30), 1e30 + 1e30 * I),
                "c64 (1,)", 3, -1);
    assert_both(ga_floor_divide(GA_LAZY, vector_of(queue, GA_F64, 1, -1), 0.1), "f64 (2,)", 9, -10);

    ga_array *halves = vector_of(queue, GA_F16, 2048, 1024);
    assert_both(ga_subtract(GA_LAZY, ga_add(GA_LAZY, halves, 1), halves), "f16 (2,)", 0, 1);
}

Test(elementwise, pairs_operands_by_index_and_broadcasts_them)
{
    ga_array *a = ga_reshape(vector_of(queue, GA_F32, 0, 1, 2, 3, 4, 5), GA_SHAPE(2, 3));
    ga_array *by_columns = ga_reshape(vector_of(queue, GA_F32, 0, 3, 1, 4, 2, 5), GA_SHAPE(3, 2));
    assert_array(ga_add(GA_NEW, a, ga_permute(by_columns, GA_AXES(1, 0))), "f32 (2, 3)", 0, 2, 4, 6,
                 8, 10);

    ga_array *column = ga_reshape(vector_of(queue, GA_BOOL, 1, 0), GA_SHAPE(2, 1));
    assert_both(ga_where(GA_LAZY, column, ga_slice(a, "1"), -1), "f32 (2, 3)", 3, 4, 5, -1, -1, -1);

    cr_assert_eq(ga_multiply(a, ga_slice(a, "0"), 2), a);
    assert_array(a, "f32 (2, 3)", 0, 2, 4, 0, 2, 4);
}

Test(elementwise, plain_numbers_are_weak_and_scalars_are_not)
{
    ga_array *samples = vector_of(queue, GA_I16, 3), *bytes = vector_of(queue, GA_U8, 200);
    assert_means(ga_multiply(GA_LAZY, vector_of(queue, GA_F32, 3), 2.0), "f32 (1,)", 6);
    assert_means(ga_multiply(GA_LAZY, samples, 0.5f), "f64 (1,)", 1.5);
    assert_means(ga_multiply(GA_LAZY, samples, ga_scalar(GA_F32, 0.5)), "f32 (1,)", 1.5);
    assert_means(ga_multiply(GA_LAZY, vector_of(queue, GA_F16, 3), (double complex)I), "c64 (1,)",
                 0, 3);
    assert_means(ga_add(GA_LAZY, bytes, 100L), "u8 (1,)", 44);
    assert_means(ga_add(GA_LAZY, bytes, ga_scalar(GA_I16, 300)), "i16 (1,)", 500);
    assert_means(ga_add(GA_LAZY, vector_of(queue, GA_BOOL, 1), (bool)true), "bool (1,)", 1);
    assert_means(ga_add(GA_LAZY, vector_of(queue, GA_U64, 2), UINT64_MAX), "u64 (1,)", 1);
    assert_means(ga_pow(GA_LAZY, samples, 2), "i16 (1,)", 9);
    assert_means(ga_pow(GA_LAZY, samples, 2.0), "f64 (1,)", 9);
}

Test(elementwise, an_integer_out_of_range_is_refused_unless_it_only_compares)
{
    ga_array *bytes = vector_of(queue, GA_U8, 0, 200);
    assert_refused(ga_add(GA_NEW, bytes, 300), GA_ERR_DTYPE,
                   "ga_add: the integer 300 does not fit u8");
    assert_refused(ga_maximum(GA_NEW, bytes, -1), GA_ERR_DTYPE, "the integer -1 does not fit u8");
    assert_refused(ga_add(GA_NEW, bytes, ga_scalar(GA_I8, 128)), GA_ERR_DTYPE,
                   "the integer 128 does not fit i8");
    assert_refused(ga_clip(GA_NEW, bytes, 300, 400), GA_ERR_DTYPE,
                   "the integer 300 does not fit u8");

    assert_means(ga_less(GA_LAZY, bytes, 300), "bool (2,)", 1, 1);
    assert_means(ga_equal(GA_LAZY, -56, bytes), "bool (2,)", 0, 0);
    assert_means(ga_greater(GA_LAZY, vector_of(queue, GA_U64, 0), -1), "bool (1,)", 1);
    assert_means(ga_less(GA_LAZY, vector_of(queue, GA_I64, -1), UINT64_MAX), "bool (1,)", 1);
    assert_means(ga_clip(GA_LAZY, bytes, -1, 300), "u8 (2,)", 0, 200);
    assert_means(ga_divide(GA_LAZY, bytes, 400), "f64 (2,)", 0, 0.5);
}

Test(elementwise, a_bad_call_says_why_and_changes_nothing)
{
    ga_array *a = vector_of(queue, GA_I32, 1, 2, 3);
    assert_refused(ga_add(a, a, vector_of(queue, GA_I32, 1, 2)), GA_ERR_SHAPE,
                   "ga_add: shapes (3,) and (2,) do not broadcast");
    assert_refused(ga_add(ga_slice(a, "None"), a, ga_broadcast_to(a, GA_SHAPE(2, 3))), GA_ERR_SHAPE,
                   "(2, 3)");
    assert_refused(ga_divide(a, a, 2), GA_ERR_DTYPE, "f64");
    assert_refused(ga_pow(a, a, -1), GA_ERR_ARGUMENT, "negative power -1");
    assert_refused(ga_add(GA_NEW, 1, 2), GA_ERR_QUEUE, "no argument is an array");

    assert_refused(ga_abs(a, NULL), GA_ERR_ARGUMENT, "ga_abs: operand 1 is NULL");
    assert_refused(ga_add(a, a, GA_NEW), GA_ERR_ARGUMENT, "operand 2 is GA_NEW or GA_LAZY");
    assert_refused(ga_add(a, a, ga_scalar(GA_F32, a)), GA_ERR_ARGUMENT, "use ga_astype");
    assert_refused(ga_add(a, a, ga_scalar(GA_I32, (double complex)I)), GA_ERR_DTYPE,
                   "a complex number cannot be cast to i32");
    assert_refused(ga_add(a, a, ((ga_operand){.kind = 9})), GA_ERR_ARGUMENT,
                   "unknown operand kind 9");

    assert_refused(ga_abs(a, ga_bitwise_invert(GA_LAZY, vector_of(queue, GA_F32, 1))), GA_ERR_DTYPE,
                   "ga_bitwise_invert: ");
    assert_array(a, "i32 (3,)", 1, 2, 3);
}
