#include "array/ops/gather.h"

#include <gpuarray/elementwise.h>

#include "array/ops/compose.h"
#include "layout/shape.h"
#include "recipe/draft.h"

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

/* Only a transform or a scan gains from knowing the rotation. Without one it stays out of the node,
 * so that all shifts share a plan. */
ga_array *ga_rotated(const ga_array *a, int axis, int64_t shift)
{
    if (!a)
        return NULL;
    const ga_layout *layout = &a->view.layout;
    const int64_t rest = layout->shape[axis] - shift;
    ga_array *k = ga_counting(a->queue, 0, layout->shape[axis], layout->rank - 1 - axis);
    ga_array *moves = ga_where(GA_LAZY, ga_less(GA_LAZY, k, shift), rest, -shift);
    return gather(a, ga_add(GA_LAZY, k, moves),
                  (ga_gather_node){axis, ga_view_has_core(&a->view) ? rest : 0});
}
