#include "layout/samples.h"

TestSuite(shape, .init = silence_errors);

Test(shape, is_refused_if_negative_or_too_large)
{
    const int64_t big = (int64_t)1 << 32, many[GA_MAX_RANK + 1] = {0};
    assert_ok(ga_shape_check(GA_SHAPE_0D));
    assert_ok(ga_shape_check(GA_SHAPE(0, GA_MAX_SIZE)));
    assert_ok(ga_shape_check((ga_ints){many, GA_MAX_RANK}));

    ga_shape_check(GA_SHAPE(big, big));
    assert_failed(GA_ERR_LIMIT, "(4294967296, 4294967296)");
    ga_shape_check(GA_SHAPE(big, 0, big));
    assert_failed(GA_ERR_LIMIT, "2^58");
    ga_shape_check(GA_SHAPE(-1, -1));
    assert_failed(GA_ERR_SHAPE, "(-1, -1)");
    ga_shape_check((ga_ints){many, GA_MAX_RANK + 1});
    assert_failed(GA_ERR_LIMIT, "33 axes");
    ga_shape_check((ga_ints){NULL, 2});
    assert_failed(GA_ERR_ARGUMENT, "NULL");
    ga_shape_check(GA_ALL_AXES);
    assert_failed(GA_ERR_ARGUMENT, "not a list");
}

Test(shape, is_written_as_a_python_tuple)
{
    int64_t longest[GA_MAX_RANK];
    for (int axis = 0; axis < GA_MAX_RANK; axis++)
        longest[axis] = INT64_MIN;
    const ga_shape_string texts[] = {ga_shape_text(0, NULL), ga_shape_text(1, (int64_t[]){5}),
                                     ga_shape_text(GA_MAX_RANK, longest)};
    cr_assert_str_eq(texts[0].text, "()");
    cr_assert_str_eq(texts[1].text, "(5,)");
    cr_assert_eq(strlen(texts[2].text), GA_MAX_RANK * 22);
}

static ga_layout broadcast_together(ga_ints a, ga_ints b)
{
    ga_layout common = packed_layout(a);
    const ga_layout other = packed_layout(b);
    ga_shape_broadcast(&common.rank, common.shape, &other);
    return common;
}

Test(shape, broadcasts_from_the_last_axis)
{
    ga_layout common = broadcast_together(GA_SHAPE(3, 1), GA_SHAPE(2, 1, 4));
    cr_assert(ga_layout_has_shape(&common, 3, (int64_t[]){2, 3, 4}));
    common = broadcast_together(GA_SHAPE(1, 0), GA_SHAPE(1));
    cr_assert(ga_layout_has_shape(&common, 2, (int64_t[]){1, 0}));
    cr_assert_eq(ga_last_status(), GA_OK);

    broadcast_together(GA_SHAPE(3, 4), GA_SHAPE(5));
    assert_failed(GA_ERR_SHAPE, "shapes (3, 4) and (5,) do not broadcast");
    broadcast_together(GA_SHAPE(0), GA_SHAPE(2));
    assert_failed(GA_ERR_SHAPE, "do not broadcast");
    broadcast_together(GA_SHAPE(GA_MAX_SIZE, 1), GA_SHAPE(GA_MAX_SIZE));
    assert_failed(GA_ERR_LIMIT, "2^58");
}

Test(shape, stretches_a_layout_but_never_shrinks_it)
{
    ga_layout column = sliced_layout(GA_SHAPE(2, 3), ":, 1:2");
    assert_ok(ga_layout_broadcast(&column, 3, (int64_t[]){2, 2, 2}));
    assert_places(&column, "(2, 2, 2)", 1, 1, 4, 4, 1, 1, 4, 4);
    ga_layout_broadcast(&column, 3, (int64_t[]){1, 2, 2});
    assert_failed(GA_ERR_SHAPE, "(2, 2, 2) does not broadcast to (1, 2, 2)");
    ga_layout_broadcast(&column, 2, (int64_t[]){2, 2});
    assert_failed(GA_ERR_SHAPE, "does not broadcast");
}

Test(shape, has_axes_that_count_from_either_end)
{
    ga_axis_list list;
    assert_ok(ga_axes_resolve(GA_AXES(-1, 0), 3, 0, &list));
    cr_assert(list.count == 2 && list.axes[0] == 2 && list.axes[1] == 0 && list.set == 5);
    assert_ok(ga_axes_resolve(GA_ALL_AXES, GA_MAX_RANK, 0, &list));
    cr_assert(list.count == GA_MAX_RANK && list.set == UINT32_MAX);
    assert_ok(ga_axes_resolve(GA_DEFAULT_AXES, 3, 4, &list));
    cr_assert(list.count == 1 && list.axes[0] == 2);
    assert_ok(ga_axes_resolve((ga_ints){(int64_t[]){0}, 0}, 3, 4, &list));
    cr_assert_eq(list.count, 0);

    ga_axes_resolve(GA_AXES(1, -2), 3, 0, &list);
    assert_failed(GA_ERR_SHAPE, "axis 1 is repeated in (1, -2)");
    ga_axes_resolve(GA_AXES(-4), 3, 0, &list);
    assert_failed(GA_ERR_SHAPE, "axis -4 is out of range for a 3-d array");
    ga_axes_resolve(GA_AXES((int64_t)1 << 32), 3, 0, &list);
    assert_failed(GA_ERR_SHAPE, "out of range");
}
