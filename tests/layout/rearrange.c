#include "layout/rearrange.h"

#include "layout/samples.h"

static ga_layout layout;

static ga_layout *afresh(ga_ints shape)
{
    layout = packed_layout(shape);
    return &layout;
}

TestSuite(rearrange, .init = silence_errors);

Test(rearrange, permutes_or_reverses_the_axes)
{
    assert_ok(ga_layout_permute(afresh(GA_SHAPE(1, 2, 3)), GA_AXES(-1, 0, 1)));
    assert_places(&layout, "(3, 1, 2)", 0, 3, 1, 4, 2, 5);
    assert_ok(ga_layout_permute(afresh(GA_SHAPE(1, 2, 3)), GA_ALL_AXES));
    assert_places(&layout, "(3, 2, 1)", 0, 3, 1, 4, 2, 5);
    ga_layout_permute(afresh(GA_SHAPE(2, 3)), GA_AXES(1));
    assert_failed(GA_ERR_SHAPE, "not a permutation");
}

Test(rearrange, removes_and_inserts_axes_of_one)
{
    assert_ok(ga_layout_squeeze(afresh(GA_SHAPE(1, 2, 1)), GA_AXES(-1)));
    assert_places(&layout, "(1, 2)", 0, 1);
    assert_ok(ga_layout_squeeze(afresh(GA_SHAPE(1, 2, 1)), GA_ALL_AXES));
    assert_places(&layout, "(2,)", 0, 1);
    assert_ok(ga_layout_expand(&layout, GA_AXES(-1, 0, 1)));
    assert_places(&layout, "(1, 1, 2, 1)", 0, 1);

    ga_layout_squeeze(&layout, GA_AXES(2));
    assert_failed(GA_ERR_SHAPE, "axis 2 of shape (1, 1, 2, 1)");
    ga_layout_expand(afresh(GA_SHAPE(2)), GA_AXES(2));
    assert_failed(GA_ERR_SHAPE, "out of range");
}

Test(rearrange, flips_the_chosen_axes)
{
    assert_ok(ga_layout_flip(afresh(GA_SHAPE(2, 2)), GA_AXES(0)));
    assert_places(&layout, "(2, 2)", 2, 3, 0, 1);
    assert_ok(ga_layout_flip(afresh(GA_SHAPE(2, 2)), GA_DEFAULT_AXES));
    assert_places(&layout, "(2, 2)", 3, 2, 1, 0);
}

Test(rearrange, makes_only_whole_windows)
{
    assert_ok(ga_layout_windows(afresh(GA_SHAPE(8)), 0, 3, 2));
    assert_places(&layout, "(3, 3)", 0, 1, 2, 2, 3, 4, 4, 5, 6);
    assert_ok(ga_layout_windows(afresh(GA_SHAPE(3, 2)), -2, 2, INT64_MAX));
    assert_places(&layout, "(1, 2, 2)", 0, 2, 1, 3);

    ga_layout_windows(afresh(GA_SHAPE(8)), 0, 9, 1);
    assert_failed(GA_ERR_SHAPE, "a window of 9 is longer than axis 0 of shape (8,)");
    ga_layout_windows(afresh(GA_SHAPE(8)), 0, 2, 0);
    assert_failed(GA_ERR_ARGUMENT, "hop");
    ga_layout_windows(afresh(GA_SHAPE(GA_MAX_SIZE)), 0, 1 << 20, 1);
    assert_failed(GA_ERR_LIMIT, "2^58");
}

Test(rearrange, takes_any_diagonal)
{
    assert_ok(ga_layout_diagonal(afresh(GA_SHAPE(3, 4)), 2, 0, 1));
    assert_places(&layout, "(2,)", 2, 7);
    assert_ok(ga_layout_diagonal(afresh(GA_SHAPE(3, 4)), -1, 0, 1));
    assert_places(&layout, "(2,)", 4, 9);
    assert_ok(ga_layout_diagonal(afresh(GA_SHAPE(3, 2, 2)), 1, -1, 0));
    assert_places(&layout, "(2, 2)", 4, 9, 6, 11);
    assert_ok(ga_layout_diagonal(afresh(GA_SHAPE(3, 4)), INT64_MIN, 0, 1));
    cr_assert_eq(layout.shape[0], 0);
    ga_layout_diagonal(afresh(GA_SHAPE(3, 4)), 0, 1, -1);
    assert_failed(GA_ERR_SHAPE, "repeated");
}

static ga_status restride_middle(ga_ints shape, ga_ints strides, int64_t offset)
{
    layout = sliced_layout(GA_SHAPE(10), "2:8");
    return ga_layout_restride(&layout, shape, strides, offset);
}

Test(rearrange, keeps_explicit_strides_within_the_array)
{
    assert_ok(restride_middle(GA_SHAPE(2, 2), GA_INTS(-2, 3), 2));
    assert_places(&layout, "(2, 2)", 4, 7, 2, 5);
    assert_ok(restride_middle(GA_SHAPE(1), GA_INTS(INT64_MIN), 5));
    assert_places(&layout, "(1,)", 7);
    assert_ok(restride_middle(GA_SHAPE(0, 9), GA_INTS(99, 99), 99));

    cr_assert_eq(restride_middle(GA_SHAPE(2, 2), GA_INTS(-2, 3), 1), GA_ERR_BOUNDS);
    cr_assert_eq(restride_middle(GA_SHAPE(2, 2), GA_INTS(3, 3), 0), GA_ERR_BOUNDS);
    cr_assert_eq(restride_middle(GA_SHAPE(5), GA_INTS((int64_t)1 << 62), 0), GA_ERR_BOUNDS);
    cr_assert_eq(restride_middle(GA_SHAPE(2), GA_INTS(INT64_MIN), 0), GA_ERR_BOUNDS);
    cr_assert_eq(restride_middle(GA_SHAPE_0D, GA_SHAPE_0D, INT64_MAX), GA_ERR_BOUNDS);
    cr_assert_eq(restride_middle(GA_SHAPE(2), GA_INTS(1, 1), 0), GA_ERR_SHAPE);
}
