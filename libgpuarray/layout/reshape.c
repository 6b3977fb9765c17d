#include "layout/reshape.h"

#include <inttypes.h>

#include "base/error.h"

ga_status ga_reshape_resolve(const ga_layout *layout, ga_ints shape, int64_t *resolved)
{
    GA_TRY(ga_ints_check(shape, "the shape"));
    int unknown = -1;
    int64_t known = 1;
    bool overflows = false;
    for (int axis = 0; axis < shape.n; axis++) {
        resolved[axis] = shape.v[axis];
        if (shape.v[axis] == -1 && unknown < 0)
            unknown = axis;
        else if (shape.v[axis] < 0)
            return ga_fail(GA_ERR_SHAPE, "shape %s may have one -1, and no other negative extent",
                           ga_shape_text(shape.n, shape.v).text);
        else
            overflows |= __builtin_mul_overflow(known, shape.v[axis], &known);
    }

    const int64_t size = ga_layout_size(layout);
    if (overflows || (unknown < 0 ? known != size : known == 0 || size % known != 0))
        return ga_fail(GA_ERR_SHAPE, "cannot reshape %s, of %" PRId64 " elements, to %s",
                       ga_layout_text(layout).text, size, ga_shape_text(shape.n, shape.v).text);
    if (unknown >= 0)
        resolved[unknown] = size / known;
    return ga_shape_check((ga_ints){resolved, shape.n});
}

/* Walks both shapes from the end. The old axes are joined into a run of evenly spaced elements for
 * as long as the next new axis does not divide it, and each new axis is split off the run. */
static bool find_strides(const ga_layout *old, ga_layout *regrouped)
{
    int64_t run = 1, stride = 1;
    int from = old->rank - 1;
    for (int to = regrouped->rank - 1; to >= 0; to--) {
        for (; run % regrouped->shape[to] != 0; from--) {
            if (run == 1)
                stride = old->strides[from];
            else if (old->shape[from] != 1 && old->strides[from] != run * stride)
                return false;
            run *= old->shape[from];
        }
        regrouped->strides[to] = stride;
        stride *= regrouped->shape[to];
        run /= regrouped->shape[to];
    }
    return true;
}

bool ga_layout_reshape(ga_layout *layout, int rank, const int64_t *shape)
{
    ga_layout result;
    ga_layout_contiguous(&result, rank, shape);
    result.offset = layout->offset;
    if (!ga_layout_is_contiguous(layout) && !find_strides(layout, &result))
        return false;
    *layout = result;
    return true;
}

ga_status ga_reinterpret_check(const ga_layout *layout, int64_t old_bytes, int64_t new_bytes)
{
    if (old_bytes == new_bytes)
        return GA_OK;
    if (layout->rank == 0)
        return ga_fail(GA_ERR_SHAPE,
                       "a 0-d array cannot go from elements of %" PRId64 " bytes to %" PRId64,
                       old_bytes, new_bytes);

    ga_layout result = *layout;
    const int64_t row_bytes = layout->shape[layout->rank - 1] * old_bytes;
    if (row_bytes % new_bytes != 0)
        return ga_fail(GA_ERR_SHAPE,
                       "the last axis of shape %s holds %" PRId64
                       " bytes, which is not a multiple of %" PRId64,
                       ga_layout_text(layout).text, row_bytes, new_bytes);
    result.shape[result.rank - 1] = row_bytes / new_bytes;
    return ga_shape_check(ga_layout_shape(&result));
}

bool ga_layout_reinterpret(ga_layout *layout, int64_t old_bytes, int64_t new_bytes)
{
    if (old_bytes == new_bytes)
        return true;
    const int last = layout->rank - 1;
    ga_layout result = *layout;
    result.shape[last] = layout->shape[last] * old_bytes / new_bytes;
    if (ga_layout_size(layout) == 0) {
        ga_layout_contiguous(layout, result.rank, result.shape);
        return true;
    }

    if ((layout->shape[last] > 1 && layout->strides[last] != 1) ||
        layout->offset * old_bytes % new_bytes != 0)
        return false;
    result.offset = layout->offset * old_bytes / new_bytes;
    result.strides[last] = 1;
    for (int axis = 0; axis < last; axis++) {
        const int64_t stride_bytes = layout->strides[axis] * old_bytes;
        if (layout->shape[axis] > 1 && stride_bytes % new_bytes != 0)
            return false;
        result.strides[axis] = stride_bytes / new_bytes;
    }
    *layout = result;
    return true;
}

void ga_layout_take_part(ga_layout *layout, int part)
{
    layout->offset = 2 * layout->offset + part;
    for (int axis = 0; axis < layout->rank; axis++)
        layout->strides[axis] *= 2;
}
