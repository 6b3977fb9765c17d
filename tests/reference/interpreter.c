#include <math.h>

#include "array/fixture.h"
#include "array/ops/elementwise.h"
#include "recipe/draft.h"

ARRAY_SUITE(reference);

#define matrix_of(dtype, rows, ...) array_of(queue, dtype, GA_SHAPE(rows, -1), __VA_ARGS__)

static ga_array *recipe_of(ga_node *draft)
{
    ga_view view;
    ga_view_of_node(&view, draft);
    return ga_handle_new(queue, &view);
}

Test(reference, reads_any_view_of_memory_or_of_a_recipe)
{
    ga_array *a = matrix_of(GA_I32, 2, 0, 1, 2, 3, 4, 5);
    assert_means(ga_slice(a, "::-1, 1:"), "i32 (2, 2)", 4, 5, 1, 2);
    ga_array *sum = ga_add(GA_LAZY, a, ga_slice(a, "1, ::-1"));
    assert_means(ga_reshape(ga_permute(sum, GA_AXES(1, 0)), GA_SHAPE(6)), "i32 (6,)", 5, 8, 5, 8, 5,
                 8);
    assert_ok(ga_reference(NULL, 0, GA_AUTO, ga_slice(sum, "2:")));
}

Test(reference, reinterprets_a_recipes_bytes)
{
    ga_array *z = ga_conj(GA_LAZY, vector_of(queue, GA_C64, 1, 2, 3, 4));
    assert_means(ga_imag_view(z), "f32 (2,)", -2, -4);
    ga_array *x = ga_negative(GA_LAZY, vector_of(queue, GA_F32, 1, -2));
    assert_means(ga_reinterpret(x, GA_U32), "u32 (2,)", 0xbf800000, 0x40000000);
    assert_means(ga_reinterpret(x, GA_C64), "c64 (1,)", -1, 2);
}

Test(reference, rounds_inner_nodes_but_not_a_root_of_floats)
{
    double value;
    ga_array *third = ga_divide(GA_LAZY, vector_of(queue, GA_F32, 1), 3);
    assert_ok(ga_reference(&value, sizeof value, GA_F64, third));
    cr_assert_eq(value, 1.0 / 3);
    assert_ok(ga_reference(&value, sizeof value, GA_F64, ga_positive(GA_LAZY, third)));
    cr_assert_eq(value, 1.0f / 3);
    assert_ok(ga_reference(&value, sizeof value, GA_F64,
                           ga_add(GA_LAZY, vector_of(queue, GA_I8, 127), 1)));
    cr_assert_eq(value, -128);
}

Test(reference, computes_a_shared_node_once_in_the_deepest_recipe)
{
    ga_array *y = vector_of(queue, GA_U64, 1);
    for (int i = 0; i < 50; i++)
        y = ga_add(GA_LAZY, y, y);
    for (int i = 50; i < GA_MAX_RECIPE_NODES; i++)
        y = ga_add(GA_LAZY, y, 1);
    uint64_t value;
    assert_ok(ga_reference(&value, sizeof value, GA_AUTO, y));
    cr_assert_eq(value, ((uint64_t)1 << 50) + GA_MAX_RECIPE_NODES - 50);
}

Test(reference, reduces_and_scans_along_any_axes)
{
    need_fp64();
    ga_array *a = ga_reshape(vector_of(queue, GA_I16, 1, 2, 3, 4, 5, 6, 7, 9), GA_SHAPE(2, 2, 2));
    assert_means(ga_sum(GA_LAZY, a, GA_AXES(0, 2)), "i64 (2,)", 14, 23);
    assert_means(ga_prod(GA_LAZY, a, GA_AXES(1)), "i64 (2, 2)", 3, 8, 35, 54);
    assert_means(ga_mean(GA_LAZY, a, GA_ALL_AXES), "f64 ()", 4.625);
    assert_means(ga_var(GA_LAZY, a, GA_AXES(0, 1)), "f64 (2,)", 5, 6.6875);
    assert_means(ga_std(GA_LAZY, vector_of(queue, GA_C64, 3, 4, -3, -4), GA_ALL_AXES), "f32 ()", 5);
    assert_means(ga_cumulative_sum(GA_LAZY, a, 1), "i64 (2, 2, 2)", 1, 2, 4, 6, 5, 6, 12, 15);
    assert_means(ga_cumulative_prod(GA_LAZY, a, 2), "i64 (2, 2, 2)", 1, 2, 3, 12, 5, 30, 7, 63);
    assert_means(ga_sum(GA_LAZY, vector_of(queue, GA_F64, 1e30, 1, -1e30), GA_ALL_AXES), "f64 ()",
                 1);
    assert_means(ga_sum(GA_LAZY, vector_of(queue, GA_F64, 1, INFINITY, 1), GA_ALL_AXES), "f64 ()",
                 INFINITY);

    ga_array *empty = ga_empty(queue, GA_F32, GA_SHAPE(0));
    assert_means(ga_sum(GA_LAZY, empty, GA_ALL_AXES), "f32 ()", 0);
    assert_means(ga_prod(GA_LAZY, empty, GA_ALL_AXES), "f32 ()", 1);
    assert_means(ga_mean(GA_LAZY, empty, GA_ALL_AXES), "f32 ()", NAN);
}

Test(reference, takes_the_first_nan_or_the_first_of_equal_extremes)
{
    ga_array *a = matrix_of(GA_F32, 2, 2, NAN, 7, NAN, 4, 1, 6, 1);
    assert_means(ga_max(GA_LAZY, a, GA_AXES(1)), "f32 (2,)", NAN, 6);
    assert_means(ga_min(GA_LAZY, a, GA_AXES(1)), "f32 (2,)", NAN, 1);
    assert_means(ga_argmax(GA_LAZY, a, GA_AXES(1)), "i64 (2,)", 1, 2);
    assert_means(ga_argmin(GA_LAZY, a, GA_AXES(1)), "i64 (2,)", 1, 1);
}

Test(reference, gathers_and_joins)
{
    ga_array *turned = ga_permute(matrix_of(GA_F32, 2, 0, 1, 2, 3, 4, 5), GA_AXES(1, 0));
    const ga_view backwards = {GA_SOURCE_INDEX, GA_I64, .layout = {2, 2, {2, 2}, {-1, -1}}};
    ga_node gather = {.kind = GA_NODE_GATHER,
                      .dtype = GA_F32,
                      .rank = 2,
                      .shape = {2, 2},
                      .input_count = 2,
                      .inputs = (ga_view[]){turned->view, backwards},
                      .gather.axis = 0};
    assert_means(recipe_of(&gather), "f32 (2, 2)", 2, 4, 1, 3);

    ga_node concat = {.kind = GA_NODE_CONCAT,
                      .dtype = GA_F32,
                      .rank = 2,
                      .shape = {3, 3},
                      .input_count = 2,
                      .inputs = (ga_view[]){matrix_of(GA_I8, 3, 7, 8, 9)->view, turned->view},
                      .concat_axis = 1};
    assert_means(recipe_of(&concat), "f32 (3, 3)", 7, 0, 3, 8, 1, 4, 9, 2, 5);
}

/* Along the first axis. */
static ga_array *transformed(const ga_array *a, ga_transform transform, int64_t length,
                             double scale)
{
    ga_node node;
    ga_view view;
    ga_layout shape = a->view.layout;
    shape.shape[0] = transform == GA_TRANSFORM_REAL_FORWARD ? length / 2 + 1 : length;
    ga_draft(&node, &view, GA_NODE_FFT, transform == GA_TRANSFORM_REAL_INVERSE ? GA_F64 : GA_C128,
             &shape, &a->view, 1);
    node.fft = (ga_fft_node){transform, .length = length, .scale = scale};
    return recipe_of(&node);
}

Test(reference, transforms_in_each_direction_with_cutting_and_padding)
{
    need_fp64();
    ga_array *impulse = vector_of(queue, GA_I8, 0, 1);
    assert_means(transformed(impulse, GA_TRANSFORM_FORWARD, 4, 1), "c128 (4,)", 1, 0, 0, -1, -1, 0,
                 0, 1);
    assert_means(transformed(impulse, GA_TRANSFORM_INVERSE, 4, 2), "c128 (4,)", 2, 0, 0, 2, -2, 0,
                 0, -2);
    assert_means(
        transformed(vector_of(queue, GA_C64, 1, 0, 0, 1, 9, 0), GA_TRANSFORM_INVERSE, 2, 1),
        "c128 (2,)", 1, 1, 1, -1);

    ga_array *squares = matrix_of(GA_F64, 4, 0, 1, 4, 9, 16, 25, 36, 49);
    assert_means(transformed(squares, GA_TRANSFORM_REAL_FORWARD, 4, 1), "c128 (3, 2)", 56, 0, 84, 0,
                 -16, 32, -24, 40, -24, 0, -32, 0);
    ga_array *half = vector_of(queue, GA_C128, 1, 5, 2, 1, 3, 7);
    assert_means(transformed(half, GA_TRANSFORM_REAL_INVERSE, 4, 0.25), "f64 (4,)", 2, -1, 0, 0);
    assert_means(transformed(half, GA_TRANSFORM_REAL_INVERSE, 3, 1), "f64 (3,)", 5, -1 - sqrt(3),
                 -1 + sqrt(3));
    assert_means(transformed(half, GA_TRANSFORM_REAL_INVERSE, 1, 1), "f64 (1,)", 1);
}

Test(reference, that_fails_says_why_and_leaves_the_data)
{
    int64_t data[2] = {7, 7};
    ga_array *indices = vector_of(queue, GA_I64, -1, -4);
    ga_map_draft check = {.inputs = {indices->view, vector_of(queue, GA_I64, 3)->view}};
    assert_ok(ga_draft_map(&check, ga_op_of(GA_OP_CHECK_INDEX),
                           &(ga_signature){{GA_I64, GA_I64}, GA_I64}));
    ga_reference(data, sizeof data, GA_AUTO, recipe_of(&check.node));
    assert_failed(GA_ERR_BOUNDS, "ga_reference: index -4 is out of bounds for an axis of 3");

    ga_op *own = ga_op_new(GA_OP_DESC(.name = "own", .params = "x", .body = "return x;"));
    ga_reference(data, sizeof data, GA_AUTO, ga_op_apply(GA_LAZY, own, GA_ARGS(indices)));
    assert_failed(GA_ERR_UNSUPPORTED, "own has no host function");
    ga_op_free(own);

    ga_reference(data, sizeof data, GA_I32, indices);
    assert_failed(GA_ERR_ARGUMENT, "takes 8 bytes, but nbytes is 16");
    ga_reference(data, sizeof data, GA_F64, ga_cis(GA_LAZY, indices));
    assert_failed(GA_ERR_DTYPE, "imaginary part");
    cr_assert(data[0] == 7 && data[1] == 7);
}
