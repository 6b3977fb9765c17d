#include "engine/binding.h"

#include "base/error.h"

static void put(ga_bindings *bindings, int64_t word)
{
    ga_text_append(&bindings->key, &word, sizeof word);
}

/* Several small fields in one word. */
static void put_bytes(ga_bindings *bindings, int a, int b, int c, int d)
{
    put(bindings, (int64_t)a | (int64_t)b << 8 | (int64_t)c << 16 | (int64_t)d << 24);
}

static void put_real(ga_bindings *bindings, double real)
{
    ga_text_append(&bindings->key, &real, sizeof real);
}

/* An output that is yet to be made has no buffer to be known by. */
static const void *buffer_identity(const ga_view *view)
{
    return view->buffer ? (const void *)view->buffer : (const void *)view;
}

int ga_slot_of(const ga_bindings *bindings, const ga_view *view)
{
    if (view->source == GA_SOURCE_NUMBER)
        return ga_address_find(&bindings->number_slots, view);
    return ga_address_find(&bindings->buffer_slots, buffer_identity(view));
}

static ga_status bind_buffer(ga_bindings *bindings, const ga_view *view)
{
    const int64_t start = view->layout.offset * ga_dtype_bytes(view->dtype);
    int slot = ga_slot_of(bindings, view);
    if (slot < 0) {
        const ga_bound_buffer bound = {view->buffer, start & -GA_BASE_ALIGNMENT};
        slot = bindings->buffer_slots.count;
        ga_text_append(&bindings->buffers, &bound, sizeof bound);
        GA_TRY(bindings->buffers.status);
        GA_TRY(ga_address_add(&bindings->buffer_slots, buffer_identity(view)));
    }
    put(bindings, slot);
    put(bindings, start - ga_bound_buffer_at(bindings, slot)->base);
    return GA_OK;
}

static ga_status bind_number(ga_bindings *bindings, const ga_view *view)
{
    ga_text_append(&bindings->numbers, &view->number, sizeof view->number);
    GA_TRY(bindings->numbers.status);
    return ga_address_add(&bindings->number_slots, view);
}

static void put_parameters(ga_bindings *bindings, const ga_node *node)
{
    switch (node->kind) {
    case GA_NODE_MAP:
        put(bindings, (int64_t)ga_op_serial(node->map.op));
        for (int k = 0; k < node->input_count; k++)
            ga_text_append(&bindings->key, &(char){(char)node->map.signature.operands[k]}, 1);
        break;
    case GA_NODE_GATHER:
        put(bindings, node->gather.axis);
        put(bindings, node->gather.rotation);
        break;
    case GA_NODE_TOTALS:
    case GA_NODE_WINNERS:
        put(bindings, node->shape[0]);
        break;
    case GA_NODE_SORT:
        put_bytes(bindings, node->sort.axis, node->sort.descending, node->sort.gives_indices,
                  node->sort.spreads_nan);
        put(bindings, node->sort.first);
        put(bindings, node->shape[node->sort.axis]);
        break;
    case GA_NODE_FIR:
        put(bindings, node->fir.axes);
        put(bindings, node->fir.up);
        put(bindings, node->fir.down);
        ga_text_append(&bindings->key, node->fir.offsets, sizeof node->fir.offsets);
        ga_text_append(&bindings->key, node->shape, (size_t)node->rank * sizeof *node->shape);
        break;
    case GA_NODE_IIR:
        put_bytes(bindings, node->iir.axis, node->iir.sections, node->iir.chunk_bits,
                  node->iir.gives_state);
        break;
    case GA_NODE_CONCAT:
        put(bindings, node->concat_axis);
        break;
    case GA_NODE_REDUCE:
    case GA_NODE_SCAN:
        put_bytes(bindings, (int)node->reduce.reducer, (int)node->reduce.accumulator, 0, 0);
        put(bindings, node->reduce.axes);
        put_real(bindings, node->reduce.correction);
        break;
    case GA_NODE_FFT:
        put_bytes(bindings, (int)node->fft.transform, node->fft.axis, node->fft.by_clfft, 0);
        put(bindings, node->fft.length);
        put_real(bindings, node->fft.scale);
        break;
    }
}

/* A node that is new joins the list of those whose inputs are yet to be bound. */
static ga_status bind_node(ga_bindings *bindings, const ga_node *node, ga_text *pending)
{
    const int known = ga_address_find(&bindings->nodes, node);
    put(bindings, known);
    if (known >= 0)
        return GA_OK;
    ga_text_append(pending, (const void *)&node, sizeof(ga_node *));
    GA_TRY(pending->status);
    return ga_address_add(&bindings->nodes, node);
}

static ga_status bind_view(ga_bindings *bindings, const ga_view *view, ga_text *pending)
{
    const ga_layout *layout = &view->layout;
    put_bytes(bindings, (int)view->source, (int)view->dtype, layout->rank, 0);
    for (int axis = 0; axis < layout->rank; axis++) {
        put(bindings, layout->shape[axis]);
        put(bindings, layout->strides[axis]);
    }

    if (view->source == GA_SOURCE_BUFFER)
        return bind_buffer(bindings, view);
    if (view->source == GA_SOURCE_NUMBER)
        return bind_number(bindings, view);
    put(bindings, layout->offset);
    return view->source == GA_SOURCE_NODE ? bind_node(bindings, view->node, pending) : GA_OK;
}

/* Goes through the graph breadth first. A node's shape follows from its inputs and parameters. */
static ga_status bind_job(ga_bindings *bindings, const ga_job *job, ga_text *pending)
{
    put_bytes(bindings, job->positions != NULL, job->last_wins, job->count, 0);
    for (int k = 0; k < job->count; k++)
        GA_TRY(bind_view(bindings, job->outputs[k].out, pending));
    bindings->output_slots = bindings->buffer_slots.count;
    for (int k = 0; k < job->count; k++)
        GA_TRY(bind_view(bindings, job->outputs[k].value, pending));
    if (job->positions)
        GA_TRY(bind_view(bindings, job->positions, pending));

    for (int next = 0; next < bindings->nodes.count; next++) {
        const ga_node *node;
        memcpy((void *)&node, pending->bytes + (size_t)next * sizeof(ga_node *), sizeof(ga_node *));
        put_bytes(bindings, (int)node->kind, (int)node->dtype, 0, node->input_count);
        put_parameters(bindings, node);
        for (int k = 0; k < node->input_count; k++)
            GA_TRY(bind_view(bindings, &node->inputs[k], pending));
    }
    return bindings->key.status;
}

static void clear_map(ga_address_map *map)
{
    map->count = map->capacity = 0;
    map->table = NULL;
}

ga_status ga_bind(ga_bindings *bindings, const ga_job *job, const void *context_key, size_t size)
{
    bindings->key = GA_TEXT_IN(bindings->key_space);
    bindings->buffers = GA_TEXT_IN(bindings->buffer_space);
    bindings->numbers = GA_TEXT_IN(bindings->number_space);
    clear_map(&bindings->buffer_slots);
    clear_map(&bindings->number_slots);
    clear_map(&bindings->nodes);

    ga_text_append(&bindings->key, context_key, size);
    _Alignas(max_align_t) char pending_space[256];
    ga_text pending = GA_TEXT_IN(pending_space);
    const ga_status status = bind_job(bindings, job, &pending);
    ga_text_free(&pending);
    return status;
}

void ga_bindings_free(ga_bindings *bindings)
{
    ga_text_free(&bindings->key);
    ga_text_free(&bindings->buffers);
    ga_text_free(&bindings->numbers);
    ga_address_map_free(&bindings->buffer_slots);
    ga_address_map_free(&bindings->number_slots);
    ga_address_map_free(&bindings->nodes);
}
