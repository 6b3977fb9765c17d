#include "engine/fusion/early_stores.h"

#include "base/error.h"
#include "engine/fusion/drafts.h"

enum { LEAST_SHRINKING = 8 }; /* a value is worth storing if it has so many times fewer elements */

static int64_t size_of(const ga_view *view)
{
    return ga_layout_size(&view->layout);
}

static int64_t count_results(const ga_node *node)
{
    const ga_box all = ga_box_of(node->rank, node->shape);
    return ga_box_size(&all);
}

/* The core that a view's largest operands lead to, or NULL. */
static const ga_node *nearest_core(const ga_view *view)
{
    while (view && ga_view_has_core(view)) {
        const ga_node *node = view->node;
        if (ga_node_is_core(node))
            return node;
        view = NULL;
        for (const ga_view *input = node->inputs; input < node->inputs + node->input_count; input++)
            if (ga_view_has_core(input) &&
                (!view || count_results(input->node) > count_results(view->node)))
                view = input;
    }
    return NULL;
}

/* Whether the results of a reduction's parts can be reduced in the same way, in their own dtype. */
static bool works_in_parts(const ga_node *node)
{
    const ga_reducer reducer = node->reduce.reducer;
    return node->dtype == node->reduce.accumulator &&
           (reducer == GA_REDUCER_SUM || reducer == GA_REDUCER_MEAN || reducer == GA_REDUCER_MIN ||
            reducer == GA_REDUCER_MAX);
}

/* The axes of the rows that `core` works on, if they are only some of the reduced ones; or 0. */
static ga_axes find_row_axes(const ga_node *node, const ga_node *core, ga_early_stores kind)
{
    if (!core || core->rank != node->rank || !works_in_parts(node))
        return 0;
    ga_axes axes = ga_core_axes(core);
    const ga_node *before = kind == GA_STORE_PLANE_RESULTS ? nearest_core(core->inputs) : NULL;
    if (before && before->rank == node->rank)
        axes |= ga_core_axes(before);
    return axes & ~node->reduce.axes || axes == node->reduce.axes ? 0 : axes;
}

static bool is_early(const ga_graph *graph, const ga_view *view)
{
    return view->source == GA_SOURCE_NODE && ga_address_find(&graph->early, view->node) >= 0;
}

ga_status ga_store_early(ga_graph *graph, ga_early_stores kind, const ga_view *use,
                         const ga_view **replacement)
{
    const ga_node *node = use->node;
    const ga_view *operand = node->inputs;
    if (kind == GA_STORE_NOTHING_EARLY || is_early(graph, use) || is_early(graph, operand) ||
        size_of(operand) < LEAST_SHRINKING * count_results(node))
        return GA_OK;
    if (kind == GA_STORE_REDUCTIONS)
        return ga_address_add(&graph->early, node);

    /* An operand that is small already is stored as a copy, since other work may need it too. */
    const ga_node *core = nearest_core(operand);
    const bool is_small = core && size_of(core->inputs) >= LEAST_SHRINKING * size_of(operand);
    const ga_axes rows = is_small ? 0 : find_row_axes(node, core, kind);
    if (!is_small && !rows)
        return GA_OK;
    const ga_view *stored = is_small ? cast_view(&graph->arena, operand, operand->dtype)
                                     : reduced_like(&graph->arena, node, operand, rows);
    *replacement = reduced_like(&graph->arena, node, stored, node->reduce.axes & ~rows);
    return *replacement ? ga_address_add(&graph->early, stored->node) : GA_ERR_MEMORY;
}
