/* Reading at indices that lie on the device. */
#include <gpuarray/gpuarray.h>

#include "array/ops/compose.h"
#include "array/ops/gather.h"
#include "array/submit.h"
#include "base/error.h"
#include "layout/shape.h"

static ga_status shape_taken(ga_layout *result, const ga_layout *a, const ga_layout *indices,
                             int along)
{
    GA_TRY(ga_rank_check(a->rank - 1 + indices->rank));
    *result = (ga_layout){0};
    for (int axis = 0; axis < a->rank; axis++) {
        if (axis != along)
            ga_layout_append(result, a->shape[axis], 0);
        for (int i = 0; axis == along && i < indices->rank; i++)
            ga_layout_append(result, indices->shape[i], 0);
    }
    return ga_shape_check(ga_layout_shape(result));
}

/* The indices as coordinates, which are all in bounds. */
static ga_array *coordinates_of(const ga_array *indices, int64_t extent, ga_index_mode mode)
{
    if (!indices)
        return NULL;
    if (mode == GA_INDEX_RAISE)
        return ga_maximum(GA_LAZY, ga_checked_indices(indices, extent), 0);
    const ga_array *wide = ga_wide_indices(indices);
    return mode == GA_INDEX_WRAP ? ga_remainder(GA_LAZY, wide, extent)
                                 : ga_clip(GA_LAZY, wide, 0, extent - 1);
}

static ga_array *take(const ga_array *out, const ga_array *a, const ga_array *indices, int axis,
                      ga_index_mode mode)
{
    if ((unsigned)mode > GA_INDEX_CLIP)
        return ga_fail_null(GA_ERR_ARGUMENT, "%d is not a ga_index_mode", (int)mode);
    ga_layout result;
    if (ga_take_pair(out, &a, "a", &indices, "indices") != GA_OK ||
        ga_axis_resolve(axis, ga_rank(a), &axis) != GA_OK ||
        ga_indices_check(indices, ga_extent(a, axis)) != GA_OK ||
        shape_taken(&result, &a->view.layout, &indices->view.layout, axis) != GA_OK)
        return NULL;
    if (ga_layout_size(&result) == 0)
        return ga_zeros_shaped(a, &result);
    return ga_taken(a, coordinates_of(indices, ga_extent(a, axis), mode), axis);
}

ga_array *ga_take_with_mode(ga_array *out, const ga_array *a, const ga_array *indices, int axis,
                            ga_index_mode mode)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, take(out, a, indices, axis, mode));
}

ga_array *ga_take(ga_array *out, const ga_array *a, const ga_array *indices, int axis)
{
    GA_ENTER();
    return ga_take_with_mode(out, a, indices, axis, GA_INDEX_RAISE);
}

static ga_array *take_along(const ga_array *out, const ga_array *a, const ga_array *indices,
                            int axis)
{
    if (ga_take_pair(out, &a, "a", &indices, "indices") != GA_OK ||
        ga_axis_resolve(axis, ga_rank(a), &axis) != GA_OK ||
        ga_indices_check(indices, ga_extent(a, axis)) != GA_OK)
        return NULL;
    ga_layout result = a->view.layout;
    if (ga_rank(indices) != result.rank)
        return ga_fail_null(GA_ERR_SHAPE, "the indices have %d axes, and the array has %d",
                            ga_rank(indices), result.rank);
    bool fits = true;
    for (int k = 0; k < result.rank && fits; k++) {
        const int64_t extent = ga_extent(indices, k);
        fits = k == axis || extent == 1 || result.shape[k] == 1 || result.shape[k] == extent;
        if (k == axis || extent != 1)
            result.shape[k] = extent;
    }
    if (!fits)
        return ga_fail_null(
            GA_ERR_SHAPE, "indices of shape %s do not match shape %s on the axes other than %d",
            ga_layout_text(&indices->view.layout).text, ga_layout_text(&a->view.layout).text, axis);
    if (ga_shape_check(ga_layout_shape(&result)) != GA_OK)
        return NULL;
    if (ga_layout_size(&result) == 0)
        return ga_zeros_shaped(a, &result);
    return ga_gathered(a, axis, coordinates_of(indices, ga_extent(a, axis), GA_INDEX_RAISE));
}

ga_array *ga_take_along_axis(ga_array *out, const ga_array *a, const ga_array *indices, int axis)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, take_along(out, a, indices, axis));
}
