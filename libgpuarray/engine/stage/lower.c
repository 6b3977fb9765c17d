/* The walk through the graph, with its leaves and its elementwise nodes. */
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "engine/hardware.h"
#include "engine/stage/lowering.h"

/* A stage stops growing well inside its arrays, as its emitter adds to them. */
enum {
    MOST_STREAMS = 24,
    MOST_INSTRUCTIONS = 256,
    MOST_SCALARS = 64,
    MOST_CORES = 32,
    STREAM_COST = 8, /* in instructions */
};

static const char too_large[] = "one kernel would be too large";

int ga_lowering_cut(ga_lowering *lowering, int vertex, const char *why)
{
    lowering->result->cut = vertex;
    lowering->result->why = why;
    return GA_PENDING;
}

static bool has_stopped(const ga_lowering *lowering)
{
    return lowering->positions.status != GA_OK || lowering->result->cut != GA_NONE ||
           lowering->result->split.vertex != GA_NONE;
}

int ga_lower_offsets(ga_lowering *lowering, const ga_view *view, const ga_position *offsets,
                     ga_dtype dtype)
{
    lowering->request = (ga_request){view, offsets, view->dtype, dtype};
    return GA_PENDING;
}

int ga_lower_view(ga_lowering *lowering, const ga_view *view, const ga_position *at, ga_dtype dtype)
{
    if (view->source != GA_SOURCE_NUMBER)
        at = ga_position_through(&lowering->positions, at, &view->layout);
    return ga_lower_offsets(lowering, view, at, dtype);
}

int ga_lowering_find_axis(ga_lowering *lowering, int64_t extent, ga_stage_axes taken, int preferred)
{
    ga_stage *stage = lowering->stage;
    if (preferred != GA_NONE && stage->shape[preferred] == extent && !(taken & GA_BIT(preferred)))
        return preferred;
    for (int axis = 0; axis < stage->rank; axis++)
        if (stage->shape[axis] == extent && !(taken & GA_BIT(axis)))
            return axis;
    return ga_stage_add_axis(stage, extent, GA_ROLE_REDUCED);
}

/* ---- The size of a stage ---- */

static int cost_of(const ga_stage *stage)
{
    return stage->instruction_count + STREAM_COST * stage->stream_count;
}

/* Axes that are sure to lie along the rows of a row kernel, if the stage is accepted at all. */
static ga_stage_axes find_row_axes(const ga_stage *stage)
{
    ga_stage_axes others = ga_stage_long_axes(stage);
    for (int k = 0; k < stage->store_count && stage->core_count > 0; k++)
        others &= ga_stream_axes(stage, stage->stores[k].stream);
    for (int k = 0; k < stage->core_count; k++)
        others &= stage->cores[k].outer;
    if (stage->core_count > 0 && stage->cores[0].kind == GA_DO_REDUCE)
        others |= stage->cores[0].inputs;
    return (ga_stage_long_axes(stage) & ~others) | ga_stage_axes_with(stage, GA_ROLE_POINT);
}

/* Whether the kernel's indices will fit 32 bits, with room for what an emitter rounds up. */
static bool is_narrow(const ga_stage *stage)
{
    const double limit = 1 << 28;
    bool fits = true;
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++)
        fits &= (double)ga_stage_extent(stage, core->outer | core->inputs) < limit;
    for (int k = 0; k < stage->stream_count; k++)
        fits &= ga_stream_reach(stage, k) < limit;
    return fits;
}

/* Allows for what an emitter may add: streams for faults, partial results, masks and tables, and
 * axes for cells, folds and digits. Along its rows, a kernel knows the strides that are 0 or 1. */
static int64_t estimate_argument_bytes(const ga_stage *stage)
{
    enum { WORD = 8, ADDED_AXES = 2, ADDED_STREAMS = 2, FFT_STREAMS = 3, ADDED_EXTENTS = 11 };
    enum { FILTER_EXTENTS = 36 };
    const ga_stage_axes points = find_row_axes(stage);
    int64_t streams = stage->stream_count + ADDED_STREAMS +
                      (ga_stage_count_cores(stage, GA_DO_FFT) ? FFT_STREAMS : 0);
    for (int k = 1; k < stage->core_count; k++)
        streams += stage->cores[k].kind == GA_DO_REDUCE && stage->cores[k].inputs & ~points;

    const int64_t axes = stage->rank + ADDED_AXES;
    const int64_t extents = axes + ADDED_EXTENTS + ga_stage_count_cores(stage, GA_DO_SHUFFLE) +
                            (ga_stage_count_cores(stage, GA_DO_FILTER) ? FILTER_EXTENTS : 0);
    int64_t strides = streams * (axes - ga_axis_count(points));
    for (int k = 0; k < stage->stream_count; k++)
        strides += ga_axis_count(ga_stream_axes(stage, k) & points);

    /* A stream has a pointer and a start too, and a narrow extent has two numbers to divide by it.
     */
    int64_t words =
        2 * streams + (is_narrow(stage) ? (strides + 3 * extents) / 2 : strides + extents);
    for (int value = 0; value < stage->instruction_count; value++)
        if (stage->instructions[value].kind == GA_DO_SCALAR)
            words += ga_divide_up(ga_dtype_bytes(ga_stage_dtype(stage, value)), WORD);
    return words * WORD;
}

static bool is_too_large(const ga_lowering *lowering)
{
    const ga_stage *stage = lowering->stage;
    const int64_t most_bytes =
        ga_lesser(lowering->input->traits->max_parameter_bytes, GA_MAX_ARGUMENT_BYTES);
    const bool is_least = stage->stream_count <= 2 && stage->scalar_count <= 4;
    return stage->stream_count > MOST_STREAMS || stage->instruction_count > MOST_INSTRUCTIONS ||
           stage->scalar_count > MOST_SCALARS || stage->core_count > MOST_CORES ||
           lowering->result->vertex_count > MOST_INSTRUCTIONS ||
           (!is_least && estimate_argument_bytes(stage) > most_bytes);
}

/* The node halfway down to the one in hand, unless that broadcasts its input and would be larger to
 * store, as the terms of a matrix product are. */
static int middle_vertex(const ga_lowering *lowering)
{
    const ga_frame *frame = &lowering->frames[lowering->depth / 2];
    while (frame + 1 < lowering->frames + lowering->depth &&
           ga_box_size(&lowering->vertices[frame[1].vertex].needed) <
               ga_box_size(&lowering->vertices[frame->vertex].needed))
        frame++;
    return frame->vertex;
}

/* A stage that has grown too large gives up a large finished part, or else the lower half of the
 * part in hand. It would gain nothing from giving up its root. */
static void check_size(ga_lowering *lowering)
{
    if (!is_too_large(lowering))
        return;
    const int current = lowering->depth ? middle_vertex(lowering) : GA_NONE;
    const bool can_cut_current = current != GA_NONE && current != lowering->root;
    if (lowering->costliest != GA_NONE &&
        (!can_cut_current || 4 * lowering->greatest_cost >= cost_of(lowering->stage)))
        ga_lowering_cut(lowering, lowering->costliest, too_large);
    else if (can_cut_current)
        ga_lowering_cut(lowering, current, too_large);
    else
        lowering->result->is_oversized = true;
}

/* ---- Leaves ---- */

static int read_buffer(const ga_lowering *lowering, const ga_view *view, const ga_position *at)
{
    const ga_job *job = lowering->input->job;
    const ga_bindings *bindings = lowering->input->bindings;
    ga_stream array = {{GA_MEMORY_BOUND, ga_slot_of(bindings, view)}, .dtype = view->dtype};
    for (int k = 0; k < job->count && array.memory.index < bindings->output_slots; k++) {
        const ga_view *out = job->outputs[k].out;
        if (ga_slot_of(bindings, out) == array.memory.index &&
            ga_layouts_may_overlap(&view->layout, ga_dtype_bytes(view->dtype), &out->layout,
                                   ga_dtype_bytes(out->dtype)))
            array.overlaps |= GA_BIT(k);
    }
    return ga_position_read(lowering->stage, at, array);
}

static int read_number(const ga_lowering *lowering, const ga_view *view)
{
    const int slot = ga_slot_of(lowering->input->bindings, view);
    if (slot >= 0)
        return ga_stage_scalar_at(lowering->stage, view->dtype, slot);
    return ga_stage_constant(lowering->stage, view->dtype,
                             ga_value_load(view->dtype, &view->number));
}

int ga_lower_stored(ga_lowering *lowering, const ga_frame *frame)
{
    const ga_vertex *vertex = &lowering->vertices[frame->vertex];
    const ga_box *box = &vertex->needed;
    const ga_position *at = frame->at;
    if (memcmp(box->shape, vertex->node->shape, (size_t)box->rank * sizeof *box->shape) != 0) {
        ga_layout in_box;
        ga_layout_contiguous(&in_box, box->rank, box->shape);
        for (int axis = 0; axis < box->rank; axis++) {
            in_box.shape[axis] = vertex->node->shape[axis];
            in_box.offset -= box->start[axis] * in_box.strides[axis];
        }
        at = ga_position_through(&lowering->positions, at, &in_box);
    }
    return ga_position_read(lowering->stage, at,
                            (ga_stream){vertex->memory, frame->dtype, .offset = vertex->offset});
}

/* ---- Nodes ---- */

static bool is_visited_before(const ga_lowering *lowering, const ga_view *a, const ga_view *b)
{
    const int one = ga_vertex_of(lowering->input->graph, a);
    const int other = ga_vertex_of(lowering->input->graph, b);
    if (one == GA_NONE || other == GA_NONE)
        return one != GA_NONE;
    const ga_vertex *x = &lowering->vertices[one], *y = &lowering->vertices[other];
    if (x->priority != y->priority)
        return x->priority > y->priority;
    return x->depth != y->depth ? x->depth > y->depth : x->hash < y->hash;
}

static int lower_map(ga_lowering *lowering, ga_frame *frame)
{
    const ga_node *node = lowering->vertices[frame->vertex].node;
    const int count = node->input_count;
    int order[GA_MAX_OPERANDS] = {0};
    for (int k = 0; k < count; k++) {
        int place = k;
        for (; place > 0 &&
               is_visited_before(lowering, &node->inputs[k], &node->inputs[order[place - 1]]);
             place--)
            order[place] = order[place - 1];
        order[place] = k;
    }
    if (frame->done < count) {
        const int next = order[frame->done];
        return ga_lower_view(lowering, &node->inputs[next], frame->at,
                             node->map.signature.operands[next]);
    }

    int operands[GA_MAX_OPERANDS] = {0};
    for (int k = 0; k < count; k++)
        operands[order[k]] = frame->values[k];
    return ga_stage_call(lowering->stage, node->map.op, node->dtype, operands, count);
}

static int step(ga_lowering *lowering, ga_frame *frame)
{
    static ga_step_function *const functions[] = {
        [GA_NODE_MAP] = lower_map,          [GA_NODE_GATHER] = ga_lower_gather,
        [GA_NODE_CONCAT] = ga_lower_concat, [GA_NODE_REDUCE] = ga_lower_core,
        [GA_NODE_SCAN] = ga_lower_core,     [GA_NODE_FFT] = ga_lower_core,
        [GA_NODE_SORT] = ga_lower_core,     [GA_NODE_FIR] = ga_lower_filter,
        [GA_NODE_IIR] = ga_lower_filter,
    };
    const ga_vertex *vertex = &lowering->vertices[frame->vertex];
    if (frame->dtype != vertex->node->dtype)
        return ga_lower_reinterpreted(lowering, frame);
    if (!vertex->replacement)
        return functions[vertex->node->kind](lowering, frame);
    return frame->done ? frame->values[0]
                       : ga_lower_view(lowering, vertex->replacement, frame->at, frame->dtype);
}

/* Gives the value of a node that is stored or known already, and otherwise opens its frame. */
static int enter(ga_lowering *lowering, const ga_request *request)
{
    const ga_frame frame = {request->view,    ga_vertex_of(lowering->input->graph, request->view),
                            request->offsets, request->dtype,
                            request->wanted,  .cost_before = cost_of(lowering->stage)};
    const bool is_being_stored = lowering->depth == 0 && frame.vertex == lowering->target->vertex;
    if (lowering->vertices[frame.vertex].why_stored && !is_being_stored)
        return ga_lower_stored(lowering, &frame);

    for (int k = 0; k < lowering->result->vertex_count; k++)
        if (lowering->result->vertices[k] == frame.vertex &&
            lowering->known[k].dtype == frame.dtype &&
            ga_position_equal(lowering->known[k].at, frame.at))
            return lowering->known[k].value;
    if (lowering->depth == GA_DEEPEST_STAGE)
        return ga_lowering_cut(lowering, frame.vertex, too_large);
    lowering->frames[lowering->depth++] = frame;
    return GA_PENDING;
}

static void leave(ga_lowering *lowering, int value)
{
    const ga_frame *frame = &lowering->frames[--lowering->depth];
    const int cost = cost_of(lowering->stage) - frame->cost_before;
    if (frame->vertex != lowering->root && cost >= lowering->greatest_cost) {
        lowering->costliest = frame->vertex;
        lowering->greatest_cost = cost;
    }

    ga_lowered *result = lowering->result;
    if (result->vertex_count == GA_LENGTH(result->vertices)) {
        lowering->stage->full = true;
        return;
    }
    lowering->known[result->vertex_count].at = frame->at;
    lowering->known[result->vertex_count].dtype = frame->dtype;
    lowering->known[result->vertex_count].value = value;
    result->vertices[result->vertex_count++] = frame->vertex;
}

static int answer(ga_lowering *lowering, const ga_request *request)
{
    switch (request->view->source) {
    case GA_SOURCE_BUFFER:
        return read_buffer(lowering, request->view, request->offsets);
    case GA_SOURCE_NUMBER:
        return read_number(lowering, request->view);
    case GA_SOURCE_INDEX:
        return ga_position_value(lowering->stage, request->offsets);
    default:
        return enter(lowering, request);
    }
}

/* The value of a view's source at some offsets, or GA_PENDING if lowering has stopped. */
static int evaluate(ga_lowering *lowering, const ga_view *view, const ga_position *offsets,
                    ga_dtype dtype)
{
    int value = ga_lower_offsets(lowering, view, offsets, dtype);
    while (!has_stopped(lowering)) {
        if (value == GA_PENDING) {
            dtype = lowering->request.wanted;
            value = answer(lowering, &lowering->request);
        } else {
            dtype = lowering->frames[lowering->depth - 1].wanted;
            leave(lowering, value);
        }

        if (value != GA_PENDING) {
            value = ga_stage_cast(lowering->stage, value, dtype);
            check_size(lowering);
            if (lowering->depth == 0)
                return has_stopped(lowering) ? GA_PENDING : value;
            ga_frame *consumer = &lowering->frames[lowering->depth - 1];
            consumer->values[consumer->done++] = value;
        }
        if (!has_stopped(lowering))
            value = step(lowering, &lowering->frames[lowering->depth - 1]);
    }
    return GA_PENDING;
}

/* ---- Targets ---- */

/* Gives each of a target's axes one of the stage's. It takes the first target's axes, in their
 * order, where the extents agree. */
static void match_axes(ga_lowering *lowering, const ga_target *target, int first_rank, int *axes)
{
    ga_stage *stage = lowering->stage;
    const ga_layout *space = &target->elements;
    const int direction = lowering->matches_from_last ? -1 : 1;
    ga_stage_axes taken = 0;
    int from = direction > 0 ? 0 : first_rank - 1;
    for (int k = 0; k < space->rank; k++) {
        const int own = direction > 0 ? k : space->rank - 1 - k;
        int axis = from;
        while (axis >= 0 && axis < first_rank && stage->shape[axis] != space->shape[own])
            axis += direction;
        axes[own] = axis >= 0 && axis < first_rank ? axis : GA_NONE;
        if (axes[own] != GA_NONE) {
            taken |= GA_BIT(axis);
            from = axis + direction;
        }
    }
    for (int own = 0; own < space->rank; own++) {
        if (axes[own] == GA_NONE && space->shape[own] != 1) {
            axes[own] = ga_lowering_find_axis(lowering, space->shape[own], taken, GA_NONE);
            stage->roles[axes[own]] = GA_ROLE_KEPT;
            taken |= GA_BIT(axes[own]);
        }
    }
}

static ga_position *offsets_of(ga_lowering *lowering, const ga_layout *layout, const int *axes)
{
    ga_position *offsets = ga_position_new(&lowering->positions);
    offsets->offset = layout->offset;
    for (int k = 0; k < layout->rank; k++)
        if (axes[k] != GA_NONE)
            offsets->strides[axes[k]] = layout->strides[k];
    return offsets;
}

static int add_written_stream(ga_lowering *lowering, const ga_target *target, const int *axes)
{
    ga_stage *stage = lowering->stage;
    int stream;
    if (target->vertex == GA_NONE) {
        const ga_view *out = lowering->input->job->outputs[target->output].out;
        const ga_memory memory = {GA_MEMORY_BOUND, ga_slot_of(lowering->input->bindings, out)};
        stream = ga_stage_add_stream(stage, memory, out->dtype);
    } else {
        const ga_vertex *vertex = &lowering->vertices[target->vertex];
        stream = ga_stage_add_stream(stage, vertex->memory, vertex->node->dtype);
        stage->streams[stream].offset = vertex->offset;
    }

    ga_stream *written = &stage->streams[stream];
    written->is_written = true;
    written->gathered = target->positions != NULL;
    written->offset += target->layout.offset;
    for (int k = 0; k < target->elements.rank && !target->positions; k++)
        if (axes[k] != GA_NONE)
            written->strides[axes[k]] = target->layout.strides[k];
    return stream;
}

static int scatter(ga_lowering *lowering, int stream, int position, int value)
{
    ga_stage *stage = lowering->stage;
    const ga_target *target = lowering->target;
    const ga_dtype dtype = stage->streams[stream].dtype;
    if (target->scatter == GA_DO_ADD_AT)
        return ga_stage_emit(stage, GA_DO_ADD_AT, dtype, stream, (const int[]){position, value}, 2);

    const int zero = ga_stage_constant(stage, GA_I64, ga_value_signed(0));
    ga_position *at = ga_position_new(&lowering->positions);
    const int clamped = ga_stage_apply(stage, GA_OP_MAXIMUM, position, zero);
    ga_position_add_term(stage, at, (ga_term){clamped, GA_NONE, .stride = 1});
    at = ga_position_through(&lowering->positions, at, &target->layout);
    at->offset = 0; /* the stream has it */

    const int operands[] = {position, at->term_count ? ga_position_value(stage, at) : zero, value};
    return ga_stage_emit(stage, target->scatter, dtype, stream, operands, GA_LENGTH(operands));
}

/* A target whose axes are in the stage. */
typedef struct placed_target {
    int axes[GA_MAX_RANK];
    const ga_position *offsets, *position_offsets;
} placed_target;

static void lower_target(ga_lowering *lowering, const ga_target *target,
                         const placed_target *placed, ga_store *store)
{
    lowering->target = target;
    lowering->root =
        target->positions ? GA_NONE : ga_vertex_of(lowering->input->graph, target->value);
    memcpy(lowering->target_axes, placed->axes, sizeof placed->axes);
    store->value = evaluate(lowering, target->value, placed->offsets,
                            lowering->stage->streams[store->stream].dtype);
    if (!target->positions || has_stopped(lowering))
        return;
    store->places = ga_layout_size(&target->layout);
    const int position = evaluate(lowering, target->positions, placed->position_offsets, GA_I64);
    if (!has_stopped(lowering))
        store->value = scatter(lowering, store->stream, position, store->value);
}

static void lower_targets(ga_lowering *lowering, const ga_target *const *targets, int count)
{
    ga_stage *stage = lowering->stage;
    placed_target placed[GA_MAX_STORES] = {0};
    for (int k = 0, first_rank = 0; k < count; k++) {
        const ga_target *target = targets[k];
        match_axes(lowering, target, first_rank, placed[k].axes);
        first_rank = k == 0 ? stage->rank : first_rank;
        placed[k].offsets = offsets_of(lowering, &target->elements, placed[k].axes);
        if (target->positions)
            placed[k].position_offsets =
                offsets_of(lowering, &target->positions->layout, placed[k].axes);
        stage->stores[stage->store_count++] =
            (ga_store){.stream = add_written_stream(lowering, target, placed[k].axes)};
    }
    for (int k = 0; k < count && !has_stopped(lowering); k++)
        lower_target(lowering, targets[k], &placed[k], &stage->stores[k]);
}

ga_status ga_lower(const ga_lowering_input *input, const ga_target *const *targets, int count,
                   bool matches_from_last, int most_cores, ga_lowered *result)
{
    ga_lowering *lowering = ga_reallocate(NULL, 1, sizeof *lowering);
    if (!lowering)
        return GA_ERR_MEMORY;
    memset(lowering, 0, offsetof(ga_lowering, frames));
    memset(result, 0, offsetof(ga_lowered, cores));
    memset(&result->stage, 0, offsetof(ga_stage, stores));
    result->cut = result->split.vertex = GA_NONE;
    lowering->input = input;
    lowering->vertices = input->graph->vertices;
    lowering->result = result;
    lowering->stage = lowering->positions.stage = &result->stage;
    lowering->most_cores = most_cores;
    lowering->matches_from_last = matches_from_last;
    lowering->open_core = lowering->costliest = GA_NONE;

    lower_targets(lowering, targets, count);
    const ga_status status = lowering->positions.status;
    const bool overflows = result->stage.full && !has_stopped(lowering);
    ga_arena_free(&lowering->positions.arena);
    free(lowering);
    if (overflows && count == 1)
        return ga_fail(GA_ERR_LIMIT, "one operation needs more than %d instructions or %d numbers",
                       GA_MAX_INSTRUCTIONS, GA_MAX_SCALARS);
    result->is_oversized |= overflows;
    return status;
}
