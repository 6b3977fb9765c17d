#include "layout/shape.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"

ga_status ga_rank_check(int64_t rank)
{
    if (rank > GA_MAX_RANK)
        return ga_fail(GA_ERR_LIMIT, "%" PRId64 " axes are more than the limit of %d", rank,
                       GA_MAX_RANK);
    return GA_OK;
}

ga_status ga_ints_check(ga_ints list, const char *what)
{
    if (!list.v && list.n == GA_FAILED_INTS.n)
        return ga_fail_null_argument(what);
    if (list.n < 0 || (list.n > 0 && !list.v))
        return ga_fail(GA_ERR_ARGUMENT, "%s is not a list: it has %d items%s", what, list.n,
                       list.v ? "" : " at NULL");
    return ga_rank_check(list.n);
}

ga_status ga_shape_check(ga_ints shape)
{
    GA_TRY(ga_ints_check(shape, "the shape"));
    int64_t size = 1;
    for (int axis = 0; axis < shape.n; axis++) {
        if (shape.v[axis] < 0)
            return ga_fail(GA_ERR_SHAPE, "shape %s has a negative extent",
                           ga_shape_text(shape.n, shape.v).text);
        if (__builtin_mul_overflow(size, ga_larger(shape.v[axis], 1), &size) || size > GA_MAX_SIZE)
            return ga_fail(GA_ERR_LIMIT, "shape %s is past the limit of 2^58 elements",
                           ga_shape_text(shape.n, shape.v).text);
    }
    return GA_OK;
}

/* The extent of the axis that is `distance` from the end, where a missing axis has 1. */
static int64_t extent_from_end(int rank, const int64_t *shape, int distance)
{
    return distance <= rank ? shape[rank - distance] : 1;
}

ga_status ga_shape_broadcast(int *rank, int64_t *shape, const ga_layout *other)
{
    if (other->rank == 0 || ga_layout_has_shape(other, *rank, shape))
        return GA_OK;

    const int common_rank = *rank > other->rank ? *rank : other->rank;
    int64_t common[GA_MAX_RANK];
    for (int distance = 1; distance <= common_rank; distance++) {
        const int64_t ours = extent_from_end(*rank, shape, distance);
        const int64_t theirs = extent_from_end(other->rank, other->shape, distance);
        if (ours != theirs && ours != 1 && theirs != 1)
            return ga_fail(GA_ERR_SHAPE, "shapes %s and %s do not broadcast",
                           ga_shape_text(*rank, shape).text, ga_layout_text(other).text);
        common[common_rank - distance] = ours == 1 ? theirs : ours;
    }
    *rank = common_rank;
    memcpy(shape, common, (size_t)common_rank * sizeof *shape);
    return ga_shape_check((ga_ints){shape, common_rank});
}

static bool stretches_to(const ga_layout *layout, int rank, const int64_t *shape)
{
    if (layout->rank > rank)
        return false;
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->shape[axis] != 1 && layout->shape[axis] != shape[rank - layout->rank + axis])
            return false;
    return true;
}

ga_status ga_layout_broadcast(ga_layout *layout, int rank, const int64_t *shape)
{
    if (!stretches_to(layout, rank, shape))
        return ga_fail(GA_ERR_SHAPE, "shape %s does not broadcast to %s",
                       ga_layout_text(layout).text, ga_shape_text(rank, shape).text);

    /* From the end, as the axes move that way. */
    for (int to = rank - 1, from = layout->rank - 1; to >= 0; to--, from--) {
        const bool kept = from >= 0 && layout->shape[from] == shape[to];
        layout->strides[to] = kept ? layout->strides[from] : 0;
        layout->shape[to] = shape[to];
    }
    layout->rank = rank;
    return GA_OK;
}

ga_status ga_axis_resolve(int64_t axis, int rank, int *resolved)
{
    if (axis < -rank || axis >= rank)
        return ga_fail(GA_ERR_SHAPE, "axis %" PRId64 " is out of range for a %d-d array", axis,
                       rank);
    *resolved = (int)(axis < 0 ? axis + rank : axis);
    return GA_OK;
}

static void append_axis(ga_axis_list *list, int axis)
{
    list->axes[list->count++] = axis;
    list->set |= GA_AXIS_BIT(axis);
}

ga_status ga_axes_resolve(ga_ints axes, int rank, ga_axes fallback, ga_axis_list *list)
{
    list->count = 0;
    list->set = 0;
    if (!axes.v && (axes.n == 0 || axes.n == GA_ALL_AXES.n)) {
        for (int axis = 0; axis < rank; axis++)
            if (axes.n != 0 || (fallback & GA_AXIS_BIT(axis)))
                append_axis(list, axis);
        return GA_OK;
    }

    GA_TRY(ga_ints_check(axes, "the list of axes"));
    for (int i = 0; i < axes.n; i++) {
        int axis;
        GA_TRY(ga_axis_resolve(axes.v[i], rank, &axis));
        if (list->set & GA_AXIS_BIT(axis))
            return ga_fail(GA_ERR_SHAPE, "axis %d is repeated in %s", axis,
                           ga_shape_text(axes.n, axes.v).text);
        append_axis(list, axis);
    }
    return GA_OK;
}
