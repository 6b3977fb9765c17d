#include "custom/samples.h"
#include "runtime/queue/queue.h"

KERNEL_SUITE(signature);

#define SCALE                                                                             \
    .name = "scale", .params = "global T *y, global const T *x, T a, U b",                \
    .body = "size_t i = get_global_id(0); y[i] = OF_T(multiply)(a, x[i]) + (T)sizeof b;", \
    .types = GA_ALIASES({"T", GA_AUTO}, {"U", GA_AUTO})

static int64_t programs_made(void)
{
    return ga_counter(queue, GA_COUNT_BUILDS) + ga_counter(queue, GA_COUNT_DISK_HITS);
}

Test(signature, is_built_ahead_if_declared_and_else_at_a_launch)
{
    ga_kernel *declared = described(SCALE, .signatures = "i32, u8; c64, i16");
    assert_ok(ga_kernel_build(declared, queue));
    cr_assert_eq(programs_made(), 2);

    ga_array *n = vector_of(queue, GA_I32, 1, 2), *z = vector_of(queue, GA_C64, 1, 2);
    assert_ok(ga_launch(declared, OVER(2), GA_ARGS(n, n, 10, 0)));
    assert_array(n, "i32 (2,)", 11, 21);
    assert_ok(ga_launch(declared, OVER(1), GA_ARGS(z, z, ga_operand_complex(0, 1), 0)));
    assert_array(z, "c64 (1,)", 0, 3);
    ga_array *f = vector_of(queue, GA_F32, 1, 2);
    assert_launch_fails(declared, OVER(2), GA_ARGS(f, f, 1, 0), GA_ERR_DTYPE,
                        "scale has no signature (T = f32, U = i64), only (T = i32, U = u8), "
                        "(T = c64, U = i16)");

    ga_kernel *open = described(SCALE);
    assert_ok(ga_launch(open, OVER(2), GA_ARGS(n, n, 1, ga_scalar(GA_U8, 0))));
    assert_array(n, "i32 (2,)", 12, 22);
    cr_assert_eq(programs_made(), 2);
    assert_ok(ga_launch(open, OVER(2), GA_ARGS(f, f, 0.5, 0)));
    assert_array(f, "f32 (2,)", 8.5, 9);
    cr_assert_eq(programs_made(), 3);

    ga_kernel *halves = described(.name = "halves", .params = "global T *x",
                                  .body = "vstore_half(vload_half(0, x) + sizeof *x, 0, x);",
                                  .types = GA_ALIASES({"T", GA_AUTO}));
    ga_array *h = vector_of(queue, GA_F16, 1, 0.5);
    assert_ok(ga_launch(halves, OVER(1), GA_ARGS(ga_slice(h, "1:"))));
    assert_array(h, "f16 (2,)", 1, 2.5);
}

Test(signature, that_cannot_be_settled_is_refused)
{
    ga_kernel *k = described(SCALE);
    ga_array *f = ga_empty(queue, GA_F32, GA_SHAPE(1)), *n = ga_empty(queue, GA_I32, GA_SHAPE(1));
    assert_launch_fails(k, OVER(1), GA_ARGS(f, n, 1, 0), GA_ERR_DTYPE, "x of scale must be of f32");
    assert_launch_fails(k, OVER(1), GA_ARGS(n, n, 0.5, 0), GA_ERR_DTYPE,
                        "a of scale must be of i32");
    ga_kernel_build(k, queue);
    assert_failed(GA_ERR_ARGUMENT, "needs `signatures`");

    assert_description_fails(GA_ERR_FORMAT, "2 here", SCALE, .signatures = "f32");
    assert_description_fails(GA_ERR_FORMAT, "2 here", SCALE, .signatures = "f32, f32, f32");
    assert_description_fails(GA_ERR_FORMAT, "\"float\" in", SCALE, .signatures = "f32, float");
    assert_description_fails(GA_ERR_ARGUMENT, "no alias of GA_AUTO", .name = "add",
                             .source = sample_source, .signatures = "f32");
    assert_description_fails(GA_ERR_DTYPE, "no array or number of the generic type T", .name = "k",
                             .params = "local T *t", .body = "",
                             .types = GA_ALIASES({"T", GA_AUTO}));
}

Test(signature, of_doubles_is_refused_by_name_without_fp64)
{
    ((ga_traits *)ga_queue_traits(queue))->has_fp64 = false;
    ga_array *f = ga_empty(queue, GA_F32, GA_SHAPE(1));
    assert_launch_fails(described(SCALE), OVER(1), GA_ARGS(f, f, 1, 0.5), GA_ERR_UNSUPPORTED,
                        "parameter b of scale is f64, which needs fp64");
}
