#include <gpuarray/opencl.h>

#include "array/fixture.h"

ARRAY_SUITE(view);

Test(view, describes_itself_and_costs_the_device_nothing)
{
    ga_array *a = counted(queue, GA_I16, GA_SHAPE(4, 6));
    const int64_t allocations = ga_counter(queue, GA_COUNT_ALLOCATIONS);
    ga_array *view = ga_permute(ga_slice(a, "%d:, ::%d", 1, -2), GA_ALL_AXES);
    assert_form(view, "i16 (3, 3)");
    cr_assert(ga_strides(view).v[0] == -2 && ga_strides(view).v[1] == 6);
    cr_assert(ga_size(view) == 9 && ga_queue_of(view) == queue);
    cr_assert(ga_is_contiguous(a) && !ga_is_contiguous(view) && !ga_is_recipe(view));
    cr_assert_eq(ga_counter(queue, GA_COUNT_ALLOCATIONS), allocations);
    cr_assert_eq(new_launches(), 0);

    ga_array *recipe = ga_flip(ga_copy(GA_LAZY, a), GA_AXES(0));
    cr_assert(ga_is_recipe(recipe) && !ga_is_writable(recipe));
    assert_refused(ga_strides(recipe).v, GA_ERR_ARGUMENT, "a recipe has no strides");
    assert_refused(ga_slice(a, "%5000d", 0), GA_ERR_LIMIT, "ga_slice: the subscript is longer");
}

Test(view, is_read_only_if_its_elements_may_coincide)
{
    ga_array *a = ga_empty(queue, GA_F32, GA_SHAPE(8));
    cr_assert(ga_is_writable(ga_windows(a, -1, 2, 2)));
    cr_assert(ga_is_writable(ga_windows(a, 0, 8, 1)));
    cr_assert(ga_is_writable(ga_as_strided(a, GA_SHAPE(2, 3), GA_INTS(1, 3), 0)));
    cr_assert(ga_is_writable(ga_diagonal(ga_reshape(a, GA_SHAPE(2, 4)), 0, 0, 1)));

    cr_assert_not(ga_is_writable(ga_windows(a, -1, 3, 2)));
    cr_assert_not(ga_is_writable(ga_as_strided(a, GA_SHAPE(2, 3), GA_INTS(2, 1), 0)));
    ga_array *broadcast = ga_broadcast_to(a, GA_SHAPE(2, 8));
    cr_assert_not(ga_is_writable(ga_slice(broadcast, "0")));
    cr_assert_not(ga_is_writable(ga_on_queue(broadcast, queue)));
    cr_assert_eq(ga_last_status(), GA_OK);
}

static void check_views_of(const ga_array *r24)
{
    assert_array(ga_slice(ga_slice(ga_slice(r24, ":20"), "1::2"), "::-3"), "i32 (4,)", 19, 13, 7,
                 1);
    const ga_range backwards = {GA_RANGE_SLICE, 3, GA_OMITTED, -1};
    assert_array(ga_slice_ranges(r24, (ga_ranges){&backwards, 1}), "i32 (4,)", 3, 2, 1, 0);
    assert_array(ga_windows(ga_slice(r24, ":5"), 0, 3, 2), "i32 (2, 3)", 0, 1, 2, 2, 3, 4);
    assert_array(ga_as_strided(ga_slice(r24, "4:"), GA_SHAPE(2, 2), GA_INTS(5, -2), 2),
                 "i32 (2, 2)", 6, 4, 11, 9);

    const ga_array *matrix = ga_reshape(r24, GA_SHAPE(-1, 6));
    assert_array(ga_diagonal(matrix, 3, 0, 1), "i32 (3,)", 3, 10, 17);
    const ga_array *corner = ga_expand_dims(ga_slice(matrix, "-1, -2:"), GA_AXES(0, 2));
    assert_array(ga_flip(ga_squeeze(corner, GA_AXES(0)), GA_AXES(0)), "i32 (2, 1)", 23, 22);
    assert_array(ga_broadcast_to(corner, GA_SHAPE(1, 2, 2)), "i32 (1, 2, 2)", 22, 22, 23, 23);
}

Test(view, of_an_array_or_a_recipe_has_the_same_elements)
{
    ga_array *a = counted(queue, GA_I32, GA_SHAPE(24));
    check_views_of(a);
    check_views_of(ga_copy(GA_LAZY, a));
}

Test(view, in_any_shape_needs_a_recipe)
{
    FOR_EACH_STYLE (q) {
        ga_array *turned = ga_permute(counted(q, GA_I32, GA_SHAPE(2, 3)), GA_ALL_AXES);
        assert_refused(ga_reshape(turned, GA_SHAPE(6)), GA_ERR_SHAPE, "reshape ga_copy(GA_NEW, a)");
        ga_array *folded = ga_reshape(ga_copy(GA_LAZY, turned), GA_SHAPE(2, 3));
        ga_array *flat = ga_reshape(ga_permute(folded, GA_ALL_AXES), GA_SHAPE(6));
        assert_array(flat, "i32 (6,)", 0, 4, 3, 2, 1, 5);
    }
}

Test(view, takes_interleaved_floats_as_complex_numbers_and_back)
{
    ga_array *floats = counted(queue, GA_F32, GA_SHAPE(6));
    ga_array *iq = ga_reinterpret(floats, GA_C64);
    assert_array(iq, "c64 (3,)", 0, 1, 2, 3, 4, 5);
    assert_array(ga_imag_view(ga_flip(iq, GA_ALL_AXES)), "f32 (3,)", 5, 3, 1);
    ga_copy(ga_real_view(iq), 9);
    assert_array(floats, "f32 (6,)", 9, 1, 9, 3, 9, 5);
    assert_array(ga_imag_view(ga_slice(floats, ":2")), "f32 (2,)", 0, 0);
    assert_refused(ga_reinterpret(ga_slice(floats, "1:5"), GA_C64), GA_ERR_SHAPE, "aligned");

    ga_array *recipe = ga_copy(GA_LAZY, floats);
    ga_array *odd_pairs = ga_reinterpret(ga_slice(recipe, "1:5"), GA_C64);
    assert_array(odd_pairs, "c64 (2,)", 1, 9, 3, 9);
    assert_array(ga_real_view(odd_pairs), "f32 (2,)", 1, 3);
    assert_array(ga_reinterpret(ga_slice(recipe, "1"), GA_I32), "i32 ()", 0x3f800000);
}

Test(view, lends_its_opencl_buffer)
{
    ga_array *a = counted(queue, GA_I32, GA_SHAPE(2, 3));
    size_t offset = 0;
    cl_mem memory = ga_array_cl(ga_slice(a, "1, ::-1"), &offset);
    cr_assert_eq(offset, 5 * sizeof(int32_t));
    const int32_t nine = 9;
    cr_assert_eq(clEnqueueWriteBuffer(ga_queue_cl(queue), memory, CL_TRUE, offset, sizeof nine,
                                      &nine, 0, NULL, NULL),
                 CL_SUCCESS);
    assert_array(a, "i32 (2, 3)", 0, 1, 2, 3, 4, 9);
    assert_refused(ga_array_cl(ga_copy(GA_LAZY, a), NULL), GA_ERR_ARGUMENT, "no buffer");
}
