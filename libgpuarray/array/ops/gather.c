#include "array/ops/gather.h"

#include <gpuarray/gpuarray.h>

#include "array/ops/compose.h"
#include "base/error.h"
#include "base/integer.h"
#include "layout/shape.h"
#include "recipe/draft.h"

ga_status ga_indices_check(const ga_array *indices, int64_t extent)
{
    GA_TRY(ga_handle_check(indices, "indices"));
    if (!ga_dtype_is_integer(indices->view.dtype))
        return ga_fail(GA_ERR_DTYPE, "indices must be integers, not %s",
                       ga_dtype_name(indices->view.dtype));
    if (extent == 0 && ga_layout_size(&indices->view.layout) > 0)
        return ga_fail(GA_ERR_BOUNDS, "every index is out of bounds for an extent of 0");
    return GA_OK;
}

const ga_array *ga_wide_indices(const ga_array *indices)
{
    return indices->view.dtype == GA_U64 ? indices : ga_astype(GA_LAZY, indices, GA_I64);
}

ga_array *ga_checked_indices(const ga_array *indices, int64_t extent)
{
    if (!indices)
        return NULL;
    return ga_internal(GA_OP_CHECK_INDEX, GA_I64, GA_ARGS(ga_wide_indices(indices), extent));
}

static ga_array *gather(const ga_array *a, const ga_array *coordinates, ga_gather_node how)
{
    if (!a || !coordinates)
        return NULL;
    ga_layout result = a->view.layout;
    result.shape[how.axis] = 1;
    ga_view inputs[] = {a->view, coordinates->view};
    if (ga_shape_broadcast(&result.rank, result.shape, &inputs[1].layout) != GA_OK ||
        ga_layout_broadcast(&inputs[1].layout, result.rank, result.shape) != GA_OK)
        return NULL;

    ga_node node;
    ga_view value;
    ga_draft(&node, &value, GA_NODE_GATHER, a->view.dtype, &result, inputs, 2);
    node.gather = how;
    return ga_handle_new(a->queue, &value);
}

ga_array *ga_gathered(const ga_array *a, int axis, const ga_array *coordinates)
{
    return gather(a, coordinates, (ga_gather_node){.axis = axis});
}

/* The gather runs along the coordinates' last axis, so the array gets an axis of extent 1 for each
 * earlier one. */
ga_array *ga_taken(const ga_array *a, const ga_array *coordinates, int axis)
{
    if (!a || !coordinates)
        return NULL;
    const int earlier = (int)ga_larger(coordinates->view.layout.rank - 1, 0);
    ga_view source = a->view, aligned = coordinates->view;
    source.layout.rank = axis;
    while (source.layout.rank < axis + earlier)
        ga_layout_append(&source.layout, 1, 0);
    for (int later = axis; later < a->view.layout.rank; later++) {
        ga_layout_append(&source.layout, a->view.layout.shape[later],
                         a->view.layout.strides[later]);
        if (later > axis)
            ga_layout_append(&aligned.layout, 1, 0);
    }

    ga_array *taken = ga_gathered(ga_handle_new(a->queue, &source), axis + earlier,
                                  ga_handle_new(a->queue, &aligned));
    return coordinates->view.layout.rank == 0 ? ga_squeeze(taken, GA_AXES(axis)) : taken;
}

/* Only a transform, a scan or a stencil gains from knowing the rotation. Otherwise it stays out of
 * the node, so that all shifts share a plan. */
ga_array *ga_rotated(const ga_array *a, int axis, int64_t shift)
{
    if (!a)
        return NULL;
    const ga_layout *layout = &a->view.layout;
    const int64_t rest = layout->shape[axis] - shift;
    ga_array *k = ga_counting(a->queue, 0, layout->shape[axis], layout->rank - 1 - axis);
    ga_array *moves = ga_where(GA_LAZY, ga_less(GA_LAZY, k, shift), rest, -shift);
    const bool is_known =
        ga_view_has_core(&a->view) || ga_lesser(shift, rest) <= GA_MOST_STENCIL_SHIFT;
    return gather(a, ga_add(GA_LAZY, k, moves), (ga_gather_node){axis, is_known ? rest : 0});
}
