#include "recipe/node.h"

#include <string.h>

#include "base/address_map.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"

#include "layout/rearrange.h"

typedef struct counted_node {
    ga_node node;
    int64_t earliest;                 /* the least serial number from here down */
    struct counted_node *next_unused; /* while it is being freed */
    ga_view inputs[];
} counted_node;

ga_axes ga_core_axes(const ga_node *node)
{
    if (node->kind == GA_NODE_FFT)
        return GA_AXIS_BIT(node->fft.axis);
    if (node->kind == GA_NODE_SORT)
        return GA_AXIS_BIT(node->sort.axis);
    if (ga_node_is_filter(node))
        return node->kind == GA_NODE_FIR ? node->fir.axes : GA_AXIS_BIT(node->iir.axis);
    if (ga_node_is_scatter(node))
        return GA_AXIS_BIT(0);
    return ga_node_is_core(node) ? node->reduce.axes : 0;
}

ga_layout ga_input_for_box(const ga_node *node, int input, const ga_box *box, int64_t *before)
{
    ga_layout layout = node->inputs[input].layout;
    const bool is_gathered = node->kind == GA_NODE_GATHER && input == 0;
    for (int axis = 0; axis < layout.rank; axis++) {
        const int64_t extent = layout.shape[axis];
        if (ga_node_is_scatter(node) || ga_core_axes(node) & GA_AXIS_BIT(axis) ||
            (is_gathered && (axis == node->gather.axis || extent == 1)))
            continue;
        const bool is_joined = node->kind == GA_NODE_CONCAT && axis == node->concat_axis;
        const int64_t start = box->start[axis] - (is_joined ? *before : 0);
        const int64_t from = ga_clamped(start, 0, extent);
        ga_layout_narrow(&layout, axis, from,
                         ga_clamped(start + box->shape[axis], 0, extent) - from);
        *before += is_joined ? extent : 0;
    }
    return layout;
}

/* Stops early, once there are too many. */
static ga_status collect_inputs(const ga_node *root, ga_address_map *seen)
{
    const ga_node **pending = ga_reallocate(NULL, GA_MAX_RECIPE_NODES + 1, sizeof(ga_node *));
    if (!pending)
        return GA_ERR_MEMORY;
    ga_status status = GA_OK;
    pending[0] = root;
    for (int next = 0; next <= seen->count && status == GA_OK; next++) {
        const ga_node *node = pending[next];
        for (int k = 0; k < node->input_count && status == GA_OK; k++) {
            const ga_view *input = &node->inputs[k];
            if (seen->count < GA_MAX_RECIPE_NODES && input->source == GA_SOURCE_NODE &&
                ga_address_find(seen, input->node) < 0) {
                pending[seen->count + 1] = input->node;
                status = ga_address_add(seen, input->node);
            }
        }
    }
    free((void *)pending);
    return status;
}

/* Two bounds cost nothing: the sum of the inputs' weights, which counts shared nodes again, and the
 * span of the serial numbers, which counts other recipes' nodes. The graph is walked only if both
 * are past the limit. */
static ga_status weigh(const ga_node *node, int *weight, int64_t *earliest)
{
    static _Atomic int64_t serials;
    const int64_t serial = atomic_fetch_add_explicit(&serials, 1, memory_order_relaxed);
    int64_t sum = 1;
    *earliest = serial;
    for (int k = 0; k < node->input_count; k++) {
        if (node->inputs[k].source == GA_SOURCE_NODE) {
            const counted_node *input = (const counted_node *)node->inputs[k].node;
            sum += input->node.weight;
            *earliest = ga_lesser(*earliest, input->earliest);
        }
    }

    int64_t bound = ga_lesser(sum, serial - *earliest + 1);
    if (bound > GA_MAX_RECIPE_NODES) {
        ga_address_map seen = {0};
        const ga_status status = collect_inputs(node, &seen);
        bound = 1 + seen.count;
        ga_address_map_free(&seen);
        GA_TRY(status);
    }
    if (bound > GA_MAX_RECIPE_NODES)
        return ga_fail(GA_ERR_LIMIT,
                       "a recipe is limited to %d operations: run a part of it with GA_NEW",
                       GA_MAX_RECIPE_NODES);
    *weight = (int)bound;
    return GA_OK;
}

ga_node *ga_node_new(const ga_node *draft)
{
    int weight;
    int64_t earliest;
    if (weigh(draft, &weight, &earliest) != GA_OK)
        return NULL;
    const size_t input_bytes = (size_t)draft->input_count * sizeof(ga_view);
    counted_node *counted = ga_allocate(1, sizeof *counted + input_bytes);
    if (!counted)
        return NULL;

    ga_node *node = memcpy(&counted->node, draft, sizeof *node);
    atomic_init(&node->references, 1);
    node->weight = weight;
    counted->earliest = earliest;
    node->inputs = memcpy(counted->inputs, draft->inputs, input_bytes);
    node->has_core = ga_node_is_core(node) || ga_node_is_scatter(node);
    for (int k = 0; k < node->input_count; k++) {
        ga_view_retain(&node->inputs[k]);
        node->has_core |= ga_view_has_core(&node->inputs[k]);
    }
    if (node->kind == GA_NODE_MAP)
        ga_op_retain(node->map.op);
    return node;
}

/* Puts the node on a list if that was its last reference. */
static void drop_reference(ga_node *node, counted_node **unused)
{
    if (!node || atomic_fetch_sub(&node->references, 1) > 1)
        return;
    counted_node *counted = (counted_node *)node;
    counted->next_unused = *unused;
    *unused = counted;
}

void ga_node_release(ga_node *node)
{
    counted_node *unused = NULL;
    drop_reference(node, &unused);
    while (unused) {
        counted_node *freed = unused;
        unused = freed->next_unused;
        for (int k = 0; k < freed->node.input_count; k++) {
            const ga_view *input = &freed->inputs[k];
            if (input->source == GA_SOURCE_NODE)
                drop_reference(input->node, &unused);
            else if (input->source == GA_SOURCE_BUFFER)
                ga_buffer_release(input->buffer);
        }
        if (freed->node.kind == GA_NODE_MAP)
            ga_op_release(freed->node.map.op);
        free(freed);
    }
}

void ga_view_retain(const ga_view *view)
{
    if (view->source == GA_SOURCE_BUFFER)
        ga_buffer_retain(view->buffer);
    else if (view->source == GA_SOURCE_NODE)
        atomic_fetch_add(&view->node->references, 1);
}

void ga_view_release(const ga_view *view)
{
    if (view->source == GA_SOURCE_BUFFER)
        ga_buffer_release(view->buffer);
    else if (view->source == GA_SOURCE_NODE)
        ga_node_release(view->node);
}

void ga_view_of_node(ga_view *view, ga_node *node)
{
    view->source = GA_SOURCE_NODE;
    view->dtype = node->dtype;
    view->node = node;
    ga_layout_contiguous(&view->layout, node->rank, node->shape);
}

bool ga_views_may_overlap(const ga_view *a, const ga_view *b)
{
    return a->buffer == b->buffer && ga_layout_size(&a->layout) > 0 &&
           ga_layout_size(&b->layout) > 0 &&
           ga_layouts_may_overlap(&a->layout, ga_dtype_bytes(a->dtype), &b->layout,
                                  ga_dtype_bytes(b->dtype));
}

bool ga_view_is_whole_node(const ga_view *view)
{
    return view->source == GA_SOURCE_NODE && view->dtype == view->node->dtype &&
           ga_layout_has_shape(&view->layout, view->node->rank, view->node->shape) &&
           ga_layout_is_contiguous(&view->layout);
}
