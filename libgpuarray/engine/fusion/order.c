#include "engine/fusion/order.h"

#include "base/error.h"
#include "base/memory.h"

/* What a piece does with memory. */
typedef struct access {
    ga_piece piece;
    int read_count;
    int *reads;       /* stored vertices */
    int replaceable;  /* one of those that the piece could write its result over, or GA_NONE */
    bool only_copies; /* that vertex, unchanged */
    ga_outputs overlaps;
    ga_outputs in_place; /* those overlaps that are harmless if the piece writes that output */
    bool is_opened, is_listed;
    int place; /* in the order, once it is listed */
} access;

/* A link in the list of the pieces that write one vertex. */
typedef struct writer {
    access *by;
    struct writer *next;
} writer;

typedef struct usage {
    writer *writers;
    int first_write; /* a place in the order, plus 1 */
    int last_read;
    int output; /* that holds the vertex, plus 1 */
    bool is_placed;
} usage;

typedef struct ordering {
    const ga_lowering_input *input;
    ga_graph *graph;
    usage *usages; /* for each vertex */
    access **sorted;
    int count;
} ordering;

/* ---- Work in place ---- */

static bool feeds_core(const ga_stage *stage, int stream)
{
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++)
        for (int k = 0; k < stage->instructions[core->value].operand_count; k++)
            if (ga_stage_streams_of(stage, GA_NONE, ga_core_operand(stage, core, k)) &
                GA_BIT(stream))
                return true;
    return false;
}

/* Whether each element of a stream is read only by the work that then writes over it, given that
 * it starts where the store does. Emitters promise that all of a row's reads precede its writes. */
static bool is_in_place(const ga_stage *stage, int stream, const ga_store *store)
{
    const ga_stream *read = &stage->streams[stream], *written = &stage->streams[store->stream];
    if (read->gathered || written->gathered ||
        ga_dtype_size(read->dtype) != ga_dtype_size(written->dtype) ||
        memcmp(read->strides, written->strides, (size_t)stage->rank * sizeof *read->strides) != 0)
        return false;

    ga_stage_axes along_lines = 0;
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++)
        along_lines |= core->inputs | core->outputs;
    if (!(along_lines & ga_stream_axes(stage, stream)) && feeds_core(stage, stream))
        return false;
    for (int k = 0; k < stage->store_count && stage->core_count > 0; k++)
        if (&stage->stores[k] != store &&
            ga_stage_streams_of(stage, GA_NONE, stage->stores[k].value) & GA_BIT(stream))
            return false;
    return true;
}

/* For a piece that stores just a vertex, the answer supposes that the vertex lies in the output. */
static bool reads_output_in_place(const ordering *o, const ga_piece *piece, const ga_stage *stage,
                                  int stream, int output)
{
    for (int k = 0; k < piece->count; k++) {
        const ga_target *target = piece->targets[k];
        const int64_t base =
            target->vertex == GA_NONE ? 0 : o->input->job->outputs[output].out->layout.offset;
        if ((target->vertex == GA_NONE ? target->output == output : piece->count == 1) &&
            stage->streams[stream].offset == base + target->layout.offset &&
            is_in_place(stage, stream, &stage->stores[k]))
            return true;
    }
    return false;
}

static bool is_replaceable(const ordering *o, const ga_piece *piece, const ga_stage *stage,
                           int vertex)
{
    const ga_target *target = piece->targets[0];
    const ga_vertex *read = &o->graph->vertices[vertex];
    const ga_node *node = read->node;
    if (piece->count > 1 || target->siblings > 1 || !ga_layout_is_contiguous(&target->layout) ||
        ga_box_size(&read->needed) != ga_layout_size(&target->layout) ||
        (node->kind == GA_NODE_FFT && node->fft.staged))
        return false;
    for (int k = 0; k < stage->stream_count; k++) {
        const ga_stream *stream = &stage->streams[k];
        if (ga_memory_equal(stream->memory, read->memory) &&
            (stream->offset != 0 || stream->dtype != node->dtype ||
             !is_in_place(stage, k, stage->stores)))
            return false;
    }
    return true;
}

static void note_stream(const ordering *o, access *a, const ga_stage *stage, int index)
{
    const ga_stream *stream = &stage->streams[index];
    for (int output = 0; output < o->input->job->count; output++)
        if (stream->overlaps & GA_BIT(output) &&
            !reads_output_in_place(o, &a->piece, stage, index, output))
            a->in_place &= ~GA_BIT(output);
    a->overlaps |= stream->overlaps;

    if (stream->is_written || stream->memory.kind != GA_MEMORY_TEMPORARY)
        return;
    const int vertex = stream->memory.index;
    a->reads[a->read_count++] = vertex;
    if (a->replaceable == GA_NONE && is_replaceable(o, &a->piece, stage, vertex)) {
        a->replaceable = vertex;
        a->only_copies = stage->instruction_count == 1;
    }
}

static ga_status describe_piece(ordering *o, const ga_piece *piece, ga_lowered *lowered, access *a)
{
    const ga_stage *stage = &lowered->stage;
    if (piece->emitter)
        GA_TRY(ga_lower(o->input, piece->targets, piece->count, piece->matches_from_last,
                        GA_MAX_CORES, lowered));
    *a = (access){*piece, .replaceable = GA_NONE, .in_place = ~(ga_outputs)0};
    a->reads = ga_arena_allocate(&o->graph->arena, piece->emitter ? (size_t)stage->stream_count : 1,
                                 sizeof *a->reads);
    writer *links = ga_arena_allocate(&o->graph->arena, (size_t)piece->count, sizeof *links);
    if (!a->reads || !links)
        return GA_ERR_MEMORY;

    if (!piece->emitter)
        a->reads[a->read_count++] = ga_vertex_of(o->graph, piece->targets[0]->value->node->inputs);
    for (int k = 0; piece->emitter && k < stage->stream_count; k++)
        note_stream(o, a, stage, k);
    for (int k = 0; k < piece->count; k++) {
        if (piece->targets[k]->vertex == GA_NONE)
            continue;
        usage *written = &o->usages[piece->targets[k]->vertex];
        links[k] = (writer){a, written->writers};
        written->writers = &links[k];
    }
    return GA_OK;
}

/* ---- Sorting ---- */

static void list_piece(ordering *o, access *a)
{
    for (int k = 0; k < a->read_count; k++)
        o->usages[a->reads[k]].last_read = o->count;
    for (int k = 0; k < a->piece.count; k++) {
        const int vertex = a->piece.targets[k]->vertex;
        if (vertex != GA_NONE && o->usages[vertex].first_write == 0)
            o->usages[vertex].first_write = o->count + 1;
    }
    a->is_listed = true;
    a->place = o->count;
    o->sorted[o->count++] = a;
}

/* Lists what a piece depends on, depth first, so that few temporaries are alive at once. */
static ga_status list_inputs(ordering *o, access *root)
{
    ga_text stack = {0};
    ga_text_append(&stack, (const void *)&root, sizeof(access *));
    while (stack.status == GA_OK && stack.length > 0) {
        access *top = ((access **)(void *)(stack.bytes + stack.length))[-1];
        if (top->is_opened) {
            if (!top->is_listed && top != root)
                list_piece(o, top);
            stack.length -= sizeof(access *);
            continue;
        }
        top->is_opened = true;
        for (int k = top->read_count - 1; k >= 0; k--)
            for (const writer *w = o->usages[top->reads[k]].writers; w; w = w->next)
                if (!w->by->is_opened)
                    ga_text_append(&stack, (const void *)&w->by, sizeof(access *));
    }
    const ga_status status = stack.status;
    ga_text_free(&stack);
    return status;
}

/* If any output overlaps an input, none is written until all the stored vertices are, unless it
 * shares its piece with an early store. */
static ga_status sort_pieces(ordering *o, access *all, int count)
{
    ga_outputs overlaps = 0;
    for (int k = 0; k < count; k++)
        overlaps |= all[k].overlaps;
    for (int round = overlaps ? 0 : 1; round < 2; round++) {
        for (access *a = all; a < all + count; a++) {
            if (ga_piece_stored_vertex(&a->piece) != GA_NONE)
                continue;
            GA_TRY(list_inputs(o, a));
            if (round == 1)
                list_piece(o, a);
        }
    }
    return GA_OK;
}

static ga_outputs outputs_of(const ga_piece *piece)
{
    ga_outputs outputs = 0;
    for (int k = 0; k < piece->count; k++)
        outputs |= piece->targets[k]->vertex == GA_NONE ? GA_BIT(piece->targets[k]->output) : 0;
    return outputs;
}

/* Pieces that early stores have joined can depend on one another in a circle. One of them is then
 * listed before its input is, or is not listed at all. */
static ga_status check_order(const ordering *o, const access *all, int count)
{
    bool is_sound = true;
    for (const access *a = all; a < all + count; a++) {
        is_sound &= a->is_listed || !outputs_of(&a->piece);
        for (int k = 0; k < a->read_count && a->is_listed; k++)
            for (const writer *w = o->usages[a->reads[k]].writers; w; w = w->next)
                is_sound &= w->by->place < a->place;
    }
    return is_sound ? GA_OK
                    : ga_fail(GA_ERR_LIMIT, "the launches depend on one another in a circle");
}

/* ---- Memory for the stored vertices ---- */

/* Whether nothing that overlaps an output is read once a vertex has been written there. */
static bool can_hold(const ordering *o, int output, int vertex)
{
    const usage *use = &o->usages[vertex];
    for (int place = use->first_write - 1; place < o->count; place++) {
        const access *a = o->sorted[place];
        const bool is_only_writer =
            !use->writers->next && use->writers->by == a && a->piece.count == 1;
        if (a->overlaps & GA_BIT(output) && !(is_only_writer && a->in_place & GA_BIT(output)))
            return false;
    }
    return true;
}

/* Puts a piece's replaceable vertex where the piece writes, if that is safe. */
static bool place_in_target(ordering *o, const access *a)
{
    const ga_target *target = a->piece.targets[0];
    ga_vertex *vertex = &o->graph->vertices[a->replaceable];
    usage *use = &o->usages[a->replaceable];
    const int output =
        target->vertex == GA_NONE ? target->output : o->usages[target->vertex].output - 1;
    if (use->is_placed || (output != GA_NONE && !can_hold(o, output, a->replaceable)))
        return false;

    if (target->vertex == GA_NONE) {
        const ga_view *out = o->input->job->outputs[output].out;
        vertex->memory = (ga_memory){GA_MEMORY_BOUND, ga_slot_of(o->input->bindings, out)};
        vertex->offset = out->layout.offset;
    } else {
        vertex->memory = o->graph->vertices[target->vertex].memory;
        vertex->offset = o->graph->vertices[target->vertex].offset;
    }
    use->output = output + 1;
    use->is_placed = true;
    return true;
}

/* A vertex that is an output's whole value lies in that output, and needs no copy. One that is
 * last read by work in place lies where that work writes. The others get temporaries. */
static ga_status place_vertices(ordering *o, ga_plan *plan)
{
    for (int place = 0; place < o->count; place++) {
        access *a = o->sorted[place];
        if (a->only_copies && a->piece.targets[0]->vertex == GA_NONE && place_in_target(o, a)) {
            o->graph->vertices[a->replaceable].is_final = true;
            a->piece.count = 0;
        }
    }
    for (int place = o->count - 1; place >= 0; place--) {
        const access *a = o->sorted[place];
        for (int k = 0; k < a->piece.count; k++) {
            const int index = a->piece.targets[k]->vertex;
            if (index == GA_NONE || o->usages[index].is_placed)
                continue;
            ga_vertex *vertex = &o->graph->vertices[index];
            GA_TRY(ga_plan_add_temporary(plan, ga_box_size(&vertex->needed),
                                         ga_dtype_bytes(vertex->node->dtype), NULL,
                                         &vertex->memory));
            o->usages[index].is_placed = true;
        }
        if (a->piece.count > 0 && a->replaceable != GA_NONE &&
            o->usages[a->replaceable].last_read == place)
            place_in_target(o, a);
    }
    return GA_OK;
}

static ga_outputs find_hazards(const ordering *o)
{
    ga_outputs written = 0, hazards = 0;
    for (int place = 0; place < o->count; place++) {
        const access *a = o->sorted[place];
        const ga_outputs own = outputs_of(&a->piece);
        written |= own;
        if (own == 0)
            hazards |= a->overlaps & written;
        else if (a->overlaps & ~a->in_place & written)
            hazards |= own;
    }
    return hazards;
}

ga_status ga_order(const ga_lowering_input *input, ga_graph *graph, ga_plan *plan, ga_piece *pieces,
                   int *count, ga_outputs *hazards)
{
    ga_arena *arena = &graph->arena;
    ordering o = {input, graph,
                  ga_arena_allocate(arena, (size_t)graph->indices.count, sizeof *o.usages),
                  .sorted = ga_arena_allocate(arena, (size_t)*count, sizeof(access *))};
    access *all = ga_arena_allocate(arena, (size_t)*count, sizeof *all);
    ga_lowered *lowered =
        o.usages && o.sorted && all ? ga_reallocate(NULL, 1, sizeof *lowered) : NULL;
    ga_status status = lowered ? GA_OK : GA_ERR_MEMORY;
    for (int k = 0; k < *count && status == GA_OK; k++)
        status = describe_piece(&o, &pieces[k], lowered, &all[k]);
    free(lowered);
    GA_TRY(status);

    GA_TRY(sort_pieces(&o, all, *count));
    GA_TRY(check_order(&o, all, *count));
    *hazards = find_hazards(&o);
    GA_TRY(place_vertices(&o, plan));
    *count = 0;
    for (int place = 0; place < o.count; place++)
        if (o.sorted[place]->piece.count > 0)
            pieces[(*count)++] = o.sorted[place]->piece;
    return GA_OK;
}
