#include "custom/samples.h"

KERNEL_SUITE(arguments);

static void check_views(void)
{
    ga_array *x = counted(queue, GA_F32, GA_SHAPE(6));
    assert_ok(
        ga_launch(sample("axpy"), OVER(2), GA_ARGS(ga_slice(x, "1:3"), 10, ga_slice(x, "4:"))));
    assert_array(x, "f32 (6,)", 0, 41, 52, 3, 4, 5);

    ga_kernel *row_sums = sample("row_sums");
    ga_array *m = counted(queue, GA_F32, GA_SHAPE(3, 4)), *sums = ga_slice(x, ":2");
    assert_ok(ga_launch(row_sums, OVER(2), GA_ARGS(sums, ga_slice(m, "::-2, 1::2"))));
    assert_array(sums, "f32 (2,)", 9 + 11, 1 + 3);
    ga_array *repeated = ga_broadcast_to(ga_slice(m, "1, :"), GA_SHAPE(2, 4));
    assert_ok(ga_launch(row_sums, OVER(2), GA_ARGS(sums, repeated)));
    assert_array(sums, "f32 (2,)", 22, 22);
    assert_ok(ga_launch(row_sums, OVER(2), GA_ARGS(sums, ga_slice(m, ":2, :0"))));
    assert_array(sums, "f32 (2,)", 0, 0);
    assert_ok(ga_launch(row_sums, OVER(2), GA_ARGS(sums, ga_add(GA_LAZY, m, m))));
    assert_array(sums, "f32 (2,)", 12, 44);
}

static void check_names_and_defaults(void)
{
    ga_array *x = vector_of(queue, GA_F32, 1, 2), *y = vector_of(queue, GA_F32, 0, 0);
    ga_kernel *axpy =
        described(.name = "axpy", .source = sample_source, .defaults = GA_NAMED("x, a", x, 100));
    ga_free(x);
    assert_ok(ga_launch(axpy, OVER(2), GA_ARGS(y)));
    assert_array(y, "f32 (2,)", 100, 200);
    assert_ok(ga_launch(axpy, OVER(2, .named = GA_NAMED(" a , y", 0.5, y)), GA_NO_ARGS));
    assert_array(y, "f32 (2,)", 100.5, 201);
    assert_ok(ga_launch(axpy, OVER(2, .named = GA_NAMED("x", vector_of(queue, GA_F32, 3, 4))),
                        GA_ARGS(y)));
    assert_array(y, "f32 (2,)", 400.5, 601);
}

static void check_values(void)
{
    ga_array *out = ga_empty(queue, GA_I64, GA_SHAPE(5));
    assert_ok(ga_launch(sample("numbers"), OVER(1),
                        GA_ARGS(out, -128, ga_scalar(GA_U8, 255), UINT64_MAX, (bool)true,
                                ga_operand_complex(7, 2))));
    assert_array(out, "i64 (5,)", -128, 255, 15, 1, 5);

    const float by[4] = {10, 20, 30, 40};
    ga_array *z = counted(queue, GA_F32, GA_SHAPE(8));
    assert_ok(ga_launch(sample("shift"), OVER(1),
                        GA_ARGS(ga_slice(z, "4:"), ga_host_buffer(by, sizeof by, GA_F32))));
    assert_array(z, "f32 (8,)", 0, 1, 2, 3, 14, 25, 36, 47);
}

static void check_host_buffers(void)
{
    static const float x[] = {1, 2}; /* a write to it would crash */
    float y[] = {10, 20};
    const int64_t in_use = ga_counter(queue, GA_COUNT_BYTES_IN_USE);
    assert_ok(ga_launch(
        sample("axpy"), OVER(2, .queue = queue),
        GA_ARGS(ga_host_buffer(y, sizeof y, GA_F32), 3, ga_host_buffer(x, sizeof x, GA_AUTO))));
    cr_assert(y[0] == 13 && y[1] == 26);

    int32_t rules[][2] = {{1, 0}, {2, 0}}, rule[] = {3, 4};
    assert_ok(ga_launch(sample("apply"), OVER(2, .queue = queue),
                        GA_ARGS(ga_host_buffer(rules, sizeof rules, GA_AUTO),
                                ga_host_buffer(rule, sizeof rule, GA_AUTO))));
    cr_assert(rules[0][0] == 13 && rules[1][0] == 14);
    cr_assert_eq(ga_counter(queue, GA_COUNT_BYTES_IN_USE), in_use);
}

Test(arguments, of_each_kind_arrive)
{
    check_views();
    check_names_and_defaults();
    check_values();
    check_host_buffers();
}

Test(arguments, that_do_not_match_the_parameters_are_refused)
{
    ga_kernel *k = sample("axpy");
    ga_array *x = ga_empty(queue, GA_F32, GA_SHAPE(4));
    assert_launch_fails(k, OVER(4), GA_ARGS(x, 1, x, 1), GA_ERR_ARGUMENT,
                        "ga_launch: axpy takes 3 arguments, not 4");
    assert_launch_fails(k, OVER(4), GA_ARGS(x, 1), GA_ERR_ARGUMENT, "x of axpy is missing");
    assert_launch_fails(k, OVER(4, .named = GA_NAMED("a", 2)), GA_ARGS(x, 1), GA_ERR_ARGUMENT,
                        "a of axpy is given twice");
    assert_launch_fails(k, OVER(4, .named = GA_NAMED("b", 2)), GA_ARGS(x), GA_ERR_ARGUMENT,
                        "axpy(y, a, x) has no parameter b");
    assert_launch_fails(k, OVER(4, .named = GA_NAMED("a, x", 2)), GA_ARGS(x), GA_ERR_ARGUMENT,
                        "not one name for each of 1 values");
    assert_launch_fails(k, OVER(4, .named = GA_NAMED("a", 2, x)), GA_ARGS(x), GA_ERR_ARGUMENT,
                        "not one name for each of 2 values");
    assert_launch_fails(k, OVER(4), GA_ARGS(x, x, x), GA_ERR_ARGUMENT, "must be a number");
    assert_launch_fails(k, OVER(4), GA_ARGS(1, 1, x), GA_ERR_ARGUMENT, "must be an array");
    assert_launch_fails(k, OVER(4), GA_ARGS(x, 1, (ga_array *)NULL), GA_ERR_ARGUMENT, "x is NULL");
    assert_launch_fails(NULL, OVER(4), GA_ARGS(x), GA_ERR_ARGUMENT, "k is NULL");
    assert_launch_fails(sample("apply"), OVER(1), GA_ARGS(x, 1), GA_ERR_ARGUMENT, "a ga_scalar");
    assert_launch_fails(sample("reverse"), OVER(1), GA_ARGS(x, 1.0), GA_ERR_ARGUMENT,
                        "number of its local elements");
    assert_refused(ga_add(GA_NEW, x, ga_host_buffer("", 0, GA_F32)), GA_ERR_ARGUMENT,
                   "only ga_launch");
}

Test(arguments, of_a_wrong_type_or_layout_are_refused_before_any_build)
{
    ga_kernel *k = sample("axpy"), *shift = sample("shift"), *numbers = sample("numbers");
    ga_array *x = ga_empty(queue, GA_F32, GA_SHAPE(8)), *n = ga_empty(queue, GA_I64, GA_SHAPE(8));
    float host[8] = {0};
    assert_launch_fails(k, OVER(4), GA_ARGS(x, 1, n), GA_ERR_DTYPE,
                        "argument x of axpy must be of f32, not i64");
    assert_launch_fails(k, OVER(4), GA_ARGS(x, ga_operand_complex(1, 1), x), GA_ERR_DTYPE,
                        "a of axpy must be of f32, not c128");
    assert_launch_fails(numbers, OVER(1), GA_ARGS(n, 128, 0, 0, (bool)0, 0), GA_ERR_DTYPE,
                        "c of numbers is 128, which does not fit i8");
    assert_launch_fails(numbers, OVER(1), GA_ARGS(n, 0, 0, -1, (bool)0, 0), GA_ERR_DTYPE,
                        "is -1, which does not fit u64");
    assert_launch_fails(numbers, OVER(1), GA_ARGS(n, 0.5, 0, 0, (bool)0, 0), GA_ERR_DTYPE,
                        "must be of i8, not f64");
    assert_launch_fails(k, OVER(4), GA_ARGS(x, 1, ga_slice(x, "::2")), GA_ERR_ARGUMENT,
                        "not contiguous: copy it, or declare the parameter strided(1)");
    assert_launch_fails(k, OVER(4), GA_ARGS(ga_add(GA_LAZY, x, x), 1, x), GA_ERR_ARGUMENT,
                        "y of axpy is a recipe");
    assert_launch_fails(k, OVER(4), GA_ARGS(ga_broadcast_to(x, GA_SHAPE(2, 8)), 1, x),
                        GA_ERR_ARGUMENT, "read-only");
    assert_launch_fails(sample("row_sums"), OVER(1), GA_ARGS(x, x), GA_ERR_SHAPE,
                        "must have rank 2, not 1");
    assert_launch_fails(shift, OVER(1), GA_ARGS(ga_slice(x, "1:"), ga_host_buffer(host, 16, 0)),
                        GA_ERR_ARGUMENT, "begins at byte 4");
    assert_launch_fails(shift, OVER(1), GA_ARGS(x, ga_host_buffer(host, 32, 0)), GA_ERR_ARGUMENT,
                        "not one value");
    assert_launch_fails(k, OVER(1), GA_ARGS(x, 1, ga_host_buffer(host, 7, 0)), GA_ERR_ARGUMENT,
                        "7 bytes, which is no multiple of 4");
    assert_launch_fails(k, OVER(1), GA_ARGS(x, 1, ga_host_buffer(host, 8, GA_I32)), GA_ERR_DTYPE,
                        "not i32");
    assert_launch_fails(k, OVER(1), GA_ARGS(x, 1, ga_host_buffer(NULL, 8, 0)), GA_ERR_ARGUMENT,
                        "8 bytes at NULL");
    assert_launch_fails(sample("reverse"), OVER(1),
                        GA_ARGS(ga_empty(queue, GA_I32, GA_SHAPE(1)), 0), GA_ERR_ARGUMENT,
                        "asks for 0 local elements");
    cr_assert_eq(ga_counter(queue, GA_COUNT_CACHED_KERNELS), 0);
}
