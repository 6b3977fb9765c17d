#include "layout/rearrange.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"

void ga_layout_drop_axes(ga_layout *layout, ga_axes axes)
{
    const int rank = layout->rank;
    layout->rank = 0;
    for (int axis = 0; axis < rank; axis++)
        if (!(axes & GA_AXIS_BIT(axis)))
            ga_layout_append(layout, layout->shape[axis], layout->strides[axis]);
}

void ga_layout_insert(ga_layout *layout, int axis, int64_t extent, int64_t stride)
{
    for (int later = layout->rank++; later > axis; later--) {
        layout->shape[later] = layout->shape[later - 1];
        layout->strides[later] = layout->strides[later - 1];
    }
    layout->shape[axis] = extent;
    layout->strides[axis] = stride;
}

void ga_layout_narrow(ga_layout *layout, int axis, int64_t start, int64_t count)
{
    if (count > 0)
        layout->offset += start * layout->strides[axis];
    layout->shape[axis] = count;
}

ga_status ga_layout_permute(ga_layout *layout, ga_ints axes)
{
    const ga_layout old = *layout;
    ga_axis_list order;
    GA_TRY(ga_axes_resolve(axes, old.rank, ga_every_axis(old.rank), &order));
    if (order.count != old.rank)
        return ga_fail(GA_ERR_SHAPE, "axes %s are not a permutation of the %d axes of shape %s",
                       ga_shape_text(axes.n, axes.v).text, old.rank, ga_layout_text(&old).text);
    layout->rank = 0;
    for (int i = 0; i < old.rank; i++) {
        const int axis = order.axes[axes.v ? i : old.rank - 1 - i];
        ga_layout_append(layout, old.shape[axis], old.strides[axis]);
    }
    return GA_OK;
}

ga_status ga_layout_squeeze(ga_layout *layout, ga_ints axes)
{
    ga_axis_list list;
    GA_TRY(ga_axes_resolve(axes, layout->rank, ga_every_axis(layout->rank), &list));
    ga_axes dropped = 0;
    for (int i = 0; i < list.count; i++) {
        if (layout->shape[list.axes[i]] == 1)
            dropped |= GA_AXIS_BIT(list.axes[i]);
        else if (axes.v)
            return ga_fail(GA_ERR_SHAPE, "axis %d of shape %s does not have extent 1", list.axes[i],
                           ga_layout_text(layout).text);
    }
    ga_layout_drop_axes(layout, dropped);
    return GA_OK;
}

ga_status ga_layout_expand(ga_layout *layout, ga_ints axes)
{
    GA_TRY(ga_ints_check(axes, "the list of axes"));
    const ga_layout old = *layout;
    const int rank = old.rank + axes.n;
    GA_TRY(ga_rank_check(rank));
    ga_axis_list added;
    GA_TRY(ga_axes_resolve(axes, rank, 0, &added));
    layout->rank = 0;
    for (int to = 0, from = 0; to < rank; to++) {
        if (added.set & GA_AXIS_BIT(to)) {
            ga_layout_append(layout, 1, 0);
        } else {
            ga_layout_append(layout, old.shape[from], old.strides[from]);
            from++;
        }
    }
    return GA_OK;
}

ga_status ga_layout_flip(ga_layout *layout, ga_ints axes)
{
    ga_axis_list list;
    GA_TRY(ga_axes_resolve(axes, layout->rank, ga_every_axis(layout->rank), &list));
    for (int i = 0; i < list.count; i++) {
        const int axis = list.axes[i];
        layout->offset += ga_larger(layout->shape[axis] - 1, 0) * layout->strides[axis];
        layout->strides[axis] = -layout->strides[axis];
    }
    return GA_OK;
}

ga_status ga_layout_windows(ga_layout *layout, int64_t axis, int64_t length, int64_t hop)
{
    int along;
    GA_TRY(ga_axis_resolve(axis, layout->rank, &along));
    GA_TRY(ga_rank_check(layout->rank + 1));
    if (length < 0 || hop < 1)
        return ga_fail(GA_ERR_ARGUMENT,
                       "windows need a length of 0 or more and a hop of 1 or more, not %" PRId64
                       " and %" PRId64,
                       length, hop);
    if (length > layout->shape[along])
        return ga_fail(GA_ERR_SHAPE, "a window of %" PRId64 " is longer than axis %d of shape %s",
                       length, along, ga_layout_text(layout).text);

    ga_layout_append(layout, length, layout->strides[along]);
    layout->shape[along] = (layout->shape[along] - length) / hop + 1;
    if (layout->shape[along] > 1) /* else the hop may be large enough to overflow */
        layout->strides[along] *= hop;
    return ga_shape_check(ga_layout_shape(layout));
}

ga_status ga_layout_diagonal(ga_layout *layout, int64_t offset, int64_t row_axis,
                             int64_t column_axis)
{
    ga_axis_list list;
    GA_TRY(ga_axes_resolve(GA_AXES(row_axis, column_axis), layout->rank, 0, &list));
    const int row = list.axes[0], column = list.axes[1];
    offset = ga_clamped(offset, -layout->shape[row], layout->shape[column]);
    const int64_t first_row = ga_larger(-offset, 0), first_column = ga_larger(offset, 0);
    const int64_t length =
        ga_lesser(layout->shape[row] - first_row, layout->shape[column] - first_column);
    const int64_t stride = length > 1 ? layout->strides[row] + layout->strides[column] : 1;

    ga_layout_narrow(layout, row, first_row, length);
    ga_layout_narrow(layout, column, first_column, length);
    ga_layout_drop_axes(layout, list.set);
    ga_layout_append(layout, length, stride);
    return GA_OK;
}

/* Whether a non-empty view, whose strides and offset may be anything, stays in a layout's span. */
static bool stays_within(const ga_layout *layout, ga_ints shape, ga_ints strides, int64_t offset)
{
    if (ga_layout_size(layout) == 0)
        return false;
    int64_t low, high;
    ga_layout_span(layout, &low, &high);
    if (offset < low - layout->offset || offset > high - layout->offset)
        return false;

    int64_t room_below = layout->offset + offset - low, room_above = high - layout->offset - offset;
    for (int axis = 0; axis < shape.n; axis++) {
        int64_t reach;
        if (__builtin_mul_overflow(shape.v[axis] - 1, strides.v[axis], &reach) ||
            reach < -room_below || reach > room_above)
            return false;
        *(reach < 0 ? &room_below : &room_above) -= ga_magnitude(reach);
    }
    return true;
}

ga_status ga_layout_restride(ga_layout *layout, ga_ints shape, ga_ints strides, int64_t offset)
{
    GA_TRY(ga_shape_check(shape));
    GA_TRY(ga_ints_check(strides, "the list of strides"));
    if (strides.n != shape.n)
        return ga_fail(GA_ERR_SHAPE, "shape %s and strides %s differ in length",
                       ga_shape_text(shape.n, shape.v).text,
                       ga_shape_text(strides.n, strides.v).text);

    ga_layout result;
    ga_layout_contiguous(&result, shape.n, shape.v);
    if (ga_layout_size(&result) > 0) {
        if (!stays_within(layout, shape, strides, offset))
            return ga_fail(GA_ERR_BOUNDS,
                           "shape %s with strides %s from offset %" PRId64
                           " reaches outside the array, of shape %s and strides %s",
                           ga_layout_text(&result).text, ga_shape_text(strides.n, strides.v).text,
                           offset, ga_layout_text(layout).text,
                           ga_shape_text(layout->rank, layout->strides).text);
        result.offset = layout->offset + offset;
        for (int axis = 0; axis < shape.n; axis++)
            if (shape.v[axis] > 1) /* the other strides are unchecked, and never used */
                result.strides[axis] = strides.v[axis];
    }
    *layout = result;
    return GA_OK;
}

ga_layout ga_layout_line_starts(const ga_layout *layout, ga_axes axes, const int64_t *shape)
{
    ga_layout starts = {.offset = layout->offset};
    for (int axis = 0; axis < layout->rank; axis++) {
        const bool stays = axes & GA_AXIS_BIT(axis) || layout->shape[axis] == 1;
        ga_layout_append(&starts, shape[axis], stays ? 0 : layout->strides[axis]);
    }
    return starts;
}
