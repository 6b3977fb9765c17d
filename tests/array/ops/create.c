#include "array/fixture.h"
#include "runtime/queue/queue_private.h"

ARRAY_SUITE(create);

Test(create, fills_arrays_of_any_rank)
{
    need_fp64();
    ga_array *a = ga_full(queue, GA_I32, GA_SHAPE(2, 1), 7.9);
    assert_array(a, "i32 (2, 1)", 7, 7);
    assert_array(ga_zeros_like(a), "i32 (2, 1)", 0, 0);
    assert_array(ga_ones_like(ga_copy(GA_LAZY, a)), "i32 (2, 1)", 1, 1);
    assert_array(ga_full_like(a, -3), "i32 (2, 1)", -3, -3);
    assert_array(ga_zeros(queue, GA_I32, GA_SHAPE_0D), "i32 ()", 0);
    assert_array(ga_full(queue, GA_AUTO, GA_SHAPE(2, 2), a), "i32 (2, 2)", 7, 7, 7, 7);
    assert_array(ga_ones(queue, GA_C64, GA_SHAPE(2)), "c64 (2,)", 1, 0, 1, 0);
    assert_form(ga_full(queue, GA_AUTO, GA_SHAPE(3, 0), 1.5), "f64 (3, 0)");
}

Test(create, refuses_what_cannot_exist_at_once)
{
    const int64_t big = (int64_t)1 << 32;
    assert_refused(ga_zeros(queue, GA_U8, GA_SHAPE(big, big)), GA_ERR_LIMIT, "ga_zeros: shape");
    assert_refused(ga_ones(queue, GA_U8, GA_SHAPE(-1, -1)), GA_ERR_SHAPE, "negative");
    assert_refused(ga_empty(queue, (ga_dtype)99, GA_SHAPE(1)), GA_ERR_DTYPE, "99");
    assert_refused(ga_empty(NULL, GA_U8, GA_SHAPE(1)), GA_ERR_ARGUMENT, "q is NULL");
    assert_refused(ga_full(queue, GA_U8, GA_SHAPE(1), 300), GA_ERR_DTYPE, "300 does not fit u8");
    assert_refused(ga_from_host(queue, GA_U8, GA_SHAPE(1), NULL), GA_ERR_ARGUMENT, "data is NULL");
    cr_assert_null(ga_empty(queue, GA_C64, GA_SHAPE(GA_MAX_SIZE)));
    ga_clear_error();
    cr_assert_eq(ga_counter(queue, GA_COUNT_BYTES_IN_USE), 0);
}

Test(create, counts_ranges_as_numpy_does)
{
    assert_means(ga_arange(GA_LAZY, queue, GA_AUTO, 5, -2, -3), "i64 (3,)", 5, 2, -1);
    assert_means(ga_arange(GA_LAZY, queue, GA_AUTO, 1, 1.3, 0.1), "f64 (4,)", 1, 1.1, 1.2, 1.3);
    assert_means(ga_arange(GA_LAZY, queue, GA_U8, 255, 0, -100), "u8 (3,)", 255, 155, 55);
    assert_means(ga_arange(GA_LAZY, queue, GA_I32, -3, 3, 1.5), "i32 (4,)", -3, -1, 1, 3);
    assert_means(ga_arange(GA_LAZY, queue, GA_C64, 0, 1, 0.5), "c64 (2,)", 0, 0, 0.5, 0);
    assert_means(ga_arange(GA_LAZY, queue, GA_F32, 0, 1, 1e300), "f32 (1,)", 0);
    assert_form(ga_arange(GA_NEW, queue, GA_U8, 3, -3, 1), "u8 (0,)");

    uint64_t top[2];
    ga_array *highest = ga_arange(GA_LAZY, queue, GA_U64, UINT64_MAX, UINT64_MAX - 2, -1);
    assert_ok(ga_reference(top, sizeof top, GA_U64, highest));
    cr_assert(top[0] == UINT64_MAX && top[1] == UINT64_MAX - 1);

    assert_refused(ga_arange(GA_NEW, queue, GA_I32, 0, 1, 0), GA_ERR_ARGUMENT, "step is 0");
    assert_refused(ga_arange(GA_NEW, queue, GA_F32, 0, NAN, 1), GA_ERR_ARGUMENT, "stop is not");
    assert_refused(ga_arange(GA_NEW, queue, GA_F32, 0, 1e30, 1), GA_ERR_LIMIT, "2^58");
    assert_refused(ga_arange(GA_NEW, queue, GA_U8, 0, 257, 1), GA_ERR_DTYPE, "0 to 256");
}

Test(create, spaces_values_as_numpy_does)
{
    assert_means(ga_linspace(GA_LAZY, queue, GA_AUTO, 2, 3, 3, true), "f64 (3,)", 2, 2.5, 3);
    assert_means(ga_linspace(GA_LAZY, queue, GA_F16, 2, 3, 2, false), "f16 (2,)", 2, 2.5);
    assert_means(ga_linspace(GA_LAZY, queue, GA_F32, 2, 3, 1, true), "f32 (1,)", 2);
    assert_means(ga_linspace(GA_LAZY, queue, GA_I8, -1, 2, 3, true), "i8 (3,)", -1, 0, 2);
    assert_means(ga_linspace(GA_LAZY, queue, GA_I8, 1, -2, 3, true), "i8 (3,)", 1, -1, -2);
    assert_form(ga_linspace(GA_NEW, queue, GA_F32, 2, 3, 0, true), "f32 (0,)");
    assert_refused(ga_linspace(GA_NEW, queue, GA_F32, 2, 3, -1, true), GA_ERR_SHAPE, "negative");
}

Test(create, makes_sequences_in_one_launch_without_fp64)
{
    FOR_EACH_STYLE (q) {
        q->traits.has_fp64 = false;
        new_launches();
        assert_array(ga_arange(GA_NEW, q, GA_I32, 7, 0, -2), "i32 (4,)", 7, 5, 3, 1);
        assert_array(ga_arange(GA_NEW, q, GA_F32, 1, 2, 0.25), "f32 (4,)", 1, 1.25, 1.5, 1.75);
        assert_array(ga_eye(GA_NEW, q, GA_F32, 3, 2, -1), "f32 (3, 2)", 0, 0, 1, 0, 0, 1);
        double *line = numbers_in(ga_linspace(GA_NEW, q, GA_F32, -0.7, 0.1, 1001, true));
        cr_assert(line[0] == -0.7F && line[1000] == 0.1F && fabs(line[500] + 0.3) < 1e-7);
        free(line);
        cr_assert_eq(new_launches(), 4);
    }
}
