#include "layout/reshape.h"

#include "layout/samples.h"

TestSuite(reshape, .init = silence_errors);

static ga_layout random_shape_of_size(int64_t size)
{
    ga_layout layout = {0};
    while (size > 1 || random_below(4) == 0) {
        int64_t extent = 1 + random_below(size);
        while (size % extent != 0)
            extent--;
        ga_layout_append(&layout, layout.rank < 8 ? extent : size, 0);
        size /= layout.shape[layout.rank - 1];
    }
    return layout;
}

static bool reach_the_same(const ga_layout *a, const ga_layout *b)
{
    for (int64_t i = 0; i < ga_layout_size(a); i++)
        if (place_of(a, i) != place_of(b, i))
            return false;
    return true;
}

/* The first step along each axis leaves only one choice of strides. */
static bool has_view(const ga_layout *old, ga_layout view)
{
    view.offset = old->offset;
    int64_t step = 1;
    for (int axis = view.rank - 1; axis >= 0; step *= view.shape[axis--])
        view.strides[axis] = place_of(old, step) - old->offset;
    return reach_the_same(old, &view);
}

Test(reshape, finds_a_view_whenever_there_is_one)
{
    int found = 0, wrong = 0;
    for (int trial = 0; trial < 50000; trial++) {
        ga_layout old = random_layout();
        for (int axis = old.rank - 2; axis >= 0; axis--)
            if (random_below(2))
                old.strides[axis] = old.strides[axis + 1] * old.shape[axis + 1];
        const ga_layout wanted = random_shape_of_size(ga_layout_size(&old));
        ga_layout view = old;
        const bool done = ga_layout_reshape(&view, wanted.rank, wanted.shape);
        found += done;
        wrong += done != has_view(&old, wanted) || !reach_the_same(&old, &view) ||
                 (done && !ga_layout_has_shape(&view, wanted.rank, wanted.shape));
    }
    cr_assert_eq(wrong, 0);
    cr_assert(found > 10000 && found < 45000, "%d", found);
}

Test(reshape, fills_in_one_unknown_extent)
{
    const ga_layout six = packed_layout(GA_SHAPE(2, 3)), none = packed_layout(GA_SHAPE(0, 3));
    int64_t shape[GA_MAX_RANK];
    assert_ok(ga_reshape_resolve(&six, GA_SHAPE(-1, 2), shape));
    cr_assert(shape[0] == 3 && shape[1] == 2);
    assert_ok(ga_reshape_resolve(&none, GA_SHAPE(5, -1), shape));
    cr_assert_eq(shape[1], 0);

    ga_reshape_resolve(&six, GA_SHAPE(-1, -1), shape);
    assert_failed(GA_ERR_SHAPE, "one -1");
    ga_reshape_resolve(&six, GA_SHAPE(4, -1), shape);
    assert_failed(GA_ERR_SHAPE, "cannot reshape (2, 3), of 6 elements, to (4, -1)");
    ga_reshape_resolve(&none, GA_SHAPE(0, -1), shape);
    assert_failed(GA_ERR_SHAPE, "cannot reshape");
    ga_reshape_resolve(&none, GA_SHAPE((int64_t)1 << 32, (int64_t)1 << 32), shape);
    assert_failed(GA_ERR_SHAPE, "cannot reshape");
}

Test(reshape, regroups_bytes_only_along_contiguous_aligned_rows)
{
    ga_layout layout = sliced_layout(GA_SHAPE(2, 6), "::-1, 2:");
    cr_assert(ga_layout_reinterpret(&layout, 4, 8));
    assert_places(&layout, "(2, 2)", 4, 5, 1, 2);
    cr_assert(ga_layout_reinterpret(&layout, 8, 4));
    assert_places(&layout, "(2, 4)", 8, 9, 10, 11, 2, 3, 4, 5);

    ga_layout refused[] = {sliced_layout(GA_SHAPE(4), "::2"), sliced_layout(GA_SHAPE(4), "1:3"),
                           sliced_layout(GA_SHAPE(2, 3), ":, :2")};
    for (int i = 0; i < 3; i++)
        cr_assert_not(ga_layout_reinterpret(&refused[i], 4, 8));

    ga_reinterpret_check((ga_layout[]){packed_layout(GA_SHAPE(3))}, 4, 8);
    assert_failed(GA_ERR_SHAPE, "12 bytes");
    ga_reinterpret_check((ga_layout[]){packed_layout(GA_SHAPE_0D)}, 8, 4);
    assert_failed(GA_ERR_SHAPE, "0-d");
}
