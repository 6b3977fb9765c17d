#include "reference/sharing.h"

#include "reference/host_array.h"

static ga_axes broadcast_axes(const ga_layout *layout)
{
    ga_axes axes = 0;
    for (int axis = 0; axis < layout->rank; axis++)
        axes |= layout->strides[axis] == 0 ? GA_AXIS_BIT(axis) : 0;
    return axes;
}

/* The axes along which the node's slope in one of its inputs is constant. */
static ga_axes axes_of_even_slope(const ga_node *node, int input)
{
    if (node->kind != GA_NODE_MAP)
        return ~(ga_axes)0;
    switch (node->map.op->id) {
    case GA_OP_ADD:
    case GA_OP_CAST:
    case GA_OP_NEGATIVE:
    case GA_OP_SUBTRACT:
        return ~(ga_axes)0;
    case GA_OP_DIVIDE:
        return input == 0 ? broadcast_axes(&node->inputs[1].layout) : 0;
    case GA_OP_MULTIPLY:
        return broadcast_axes(&node->inputs[1 - input].layout);
    default:
        return 0;
    }
}

static ga_axes offset_axes_of(const ga_node *node, int input, const ga_host_array *array)
{
    const ga_view *view = &node->inputs[input];
    const ga_axes broadcast = broadcast_axes(&view->layout);
    const bool divides_by_it =
        node->kind == GA_NODE_MAP && node->map.op->id == GA_OP_DIVIDE && input == 1;
    if (!array->noise || (!array->has_shared && !broadcast) || (divides_by_it && broadcast))
        return ~(ga_axes)0; /* it gives the result no shared error */
    const ga_axes own = ga_view_is_whole_node(view) ? array->sharing.offset_axes : 0;
    return (own | broadcast) & axes_of_even_slope(node, input);
}

ga_sharing ga_sharing_inherited(const ga_node *node, const ga_host_view *inputs)
{
    ga_sharing sharing = {.offset_axes = ~(ga_axes)0};
    bool is_first = true;
    for (int i = 0; i < node->input_count; i++) {
        const ga_host_array *array = &inputs[i].array;
        sharing.offset_axes &= offset_axes_of(node, i, array);
        if (array->has_shared) {
            const bool agrees = is_first || sharing.transform == array->sharing.transform;
            sharing.transform = agrees ? array->sharing.transform : GA_NO_TRANSFORM;
            is_first = false;
        }
    }
    /* Moves and reductions make shared errors of their own. */
    if (node->kind != GA_NODE_MAP && node->kind != GA_NODE_FFT)
        sharing.offset_axes = 0;
    if (node->kind != GA_NODE_FFT && (ga_node_is_core(node) || ga_node_is_scatter(node)))
        sharing.transform = GA_NO_TRANSFORM;
    return sharing;
}
