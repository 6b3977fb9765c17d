#include "layout/samples.h"

#include "layout/slice.h"

ga_layout packed_layout(ga_ints shape)
{
    ga_layout layout = {0};
    ga_layout_contiguous(&layout, shape.n, shape.v);
    return layout;
}

ga_layout sliced_layout(ga_ints shape, const char *subscript)
{
    ga_layout layout = packed_layout(shape);
    ga_subscript parsed;
    assert_ok(ga_subscript_parse(subscript, &parsed));
    assert_ok(ga_layout_slice(&layout, ga_subscript_ranges(&parsed), GA_BOUNDS_CLAMP));
    return layout;
}

ga_layout random_layout(void)
{
    ga_layout layout = {.offset = random_below(20)};
    for (int64_t axes = random_below(5); axes > 0; axes--) {
        const int64_t extent = 1 + random_below(4), stride = random_below(25) - 12;
        ga_layout_append(&layout, extent, stride);
        if (stride < 0)
            layout.offset -= (extent - 1) * stride;
    }
    return layout;
}

int64_t place_of(const ga_layout *layout, int64_t position)
{
    int64_t place = layout->offset;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        place += position % layout->shape[axis] * layout->strides[axis];
        position /= layout->shape[axis];
    }
    return place;
}

void assert_places_at(const char *file, int line, const ga_layout *layout, const char *shape,
                      ga_ints places)
{
    const ga_shape_string actual = ga_layout_text(layout);
    cr_assert_str_eq(actual.text, shape, "%s:%d: the shape is %s", file, line, actual.text);
    cr_assert_eq(ga_layout_size(layout), places.n, "%s:%d", file, line);
    for (int i = 0; i < places.n; i++)
        cr_assert_eq(place_of(layout, i), places.v[i], "%s:%d: element %d is at %lld", file, line,
                     i, (long long)place_of(layout, i));
}
