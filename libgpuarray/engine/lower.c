#include "engine/lower.h"

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "engine/blueprint.h"
#include "engine/fft/rewrite.h"
#include "engine/hardware.h"

/* A stage stops growing well inside its arrays, as its core adds to them. */
enum {
    MOST_STREAMS = 24,
    MOST_INSTRUCTIONS = 256,
    MOST_NUMBERS = 64,
    STREAM_COST = 8, /* in instructions */
    MOST_INTERLEAVED = 8,
};

int ga_lowering_stop(ga_lowering *lowering, ga_status status)
{
    lowering->status = status;
    return GA_NONE;
}

static int cut_at(ga_lowering *lowering, const ga_node *node)
{
    lowering->cut = node;
    return GA_NONE;
}

static int cost_of(const ga_stage *stage)
{
    return stage->instruction_count + STREAM_COST * stage->stream_count;
}

/* Allows for what planning may add: streams for faults, splits, masks and tables, and axes for
 * cells, folds and digits. */
static int64_t estimate_argument_bytes(const ga_stage *stage)
{
    enum { WORD = 8, ADDED_AXES = 2, ADDED_STREAMS = 2, FFT_STREAMS = 3, ADDED_WORDS = 3 };
    const bool transforms =
        stage->core_count > 0 && stage->cores[stage->core_count - 1].node->kind == GA_NODE_FFT;
    const int64_t axes = stage->rank + ADDED_AXES;
    const int64_t streams = stage->stream_count + ADDED_STREAMS + (transforms ? FFT_STREAMS : 0);

    /* A stream has a pointer and a start besides its strides. */
    int64_t words = streams * (2 + axes) + axes + GA_MAX_COUNTS + ADDED_WORDS;
    for (int value = 0; value < stage->instruction_count; value++)
        if (stage->instructions[value].kind == GA_DO_NUMBER)
            words += ga_divide_up(ga_dtype_bytes(ga_stage_dtype(stage, value)), WORD);
    return words * WORD;
}

static bool is_too_large(const ga_lowering *lowering)
{
    const ga_stage *stage = lowering->stage;
    const int64_t most_bytes =
        ga_lesser(lowering->planner->traits->max_parameter_bytes, GA_MAX_ARGUMENT_BYTES);
    const bool is_least = stage->stream_count <= 2 && stage->number_count <= 4;
    return stage->stream_count > MOST_STREAMS || stage->instruction_count > MOST_INSTRUCTIONS ||
           stage->number_count > MOST_NUMBERS || lowering->lowered_count > MOST_INSTRUCTIONS ||
           (!is_least && estimate_argument_bytes(stage) > most_bytes);
}

/* A stage that has grown too large gives up a large finished part, or else the part in hand. */
static int check_size(ga_lowering *lowering, int value)
{
    if (value == GA_NONE || !is_too_large(lowering))
        return value;
    const bool can_cut_current = lowering->current && lowering->current != lowering->root;
    if (lowering->costliest &&
        (!can_cut_current || 4 * lowering->greatest_cost >= cost_of(lowering->stage)))
        return cut_at(lowering, lowering->costliest);
    return can_cut_current ? cut_at(lowering, lowering->current) : value;
}

static int read_memory(ga_stage *stage, const ga_stream *stream, const ga_position *at)
{
    const int index = ga_stage_share_stream(stage, stream);
    if (at->computed == GA_NONE)
        return ga_stage_read(stage, index);
    return ga_stage_emit(stage, GA_DO_READ_AT, stream->dtype, index, &at->computed, 1);
}

static __attribute__((noinline)) int read_buffer(const ga_lowering *lowering, const ga_view *view,
                                                 const ga_position *at)
{
    const ga_view *out = lowering->planner->job->out;
    const int slot = ga_slot_of(lowering->planner->bindings, view);
    ga_stream stream = ga_position_stream(at, (ga_memory){GA_MEMORY_BOUND, slot}, view->dtype);
    stream.overlaps_out =
        slot == 0 && ga_layouts_may_overlap(&view->layout, ga_dtype_bytes(view->dtype),
                                            &out->layout, ga_dtype_bytes(out->dtype));
    return read_memory(lowering->stage, &stream, at);
}

static int read_number(const ga_lowering *lowering, const ga_view *view)
{
    const int slot = ga_slot_of(lowering->planner->bindings, view);
    if (slot >= 0)
        return ga_stage_number_at(lowering->stage, view->dtype, slot);
    return ga_stage_constant(lowering->stage, view->dtype,
                             ga_value_load(view->dtype, &view->number));
}

/* Not inlined, to keep its stream off the stack of the recursion. */
static __attribute__((noinline)) int read_noted(ga_lowering *lowering, const ga_node *node,
                                                ga_dtype dtype, const ga_position *at)
{
    const ga_node_note *note = ga_planner_note(lowering->planner, node);
    ga_stream stream = ga_position_stream(at, note->memory, dtype);
    stream.offset += note->offset;
    return read_memory(lowering->stage, &stream, at);
}

static int read_materialised(ga_lowering *lowering, const ga_node *node, ga_dtype dtype,
                             const ga_position *at)
{
    /* It would be computed twice. */
    for (int k = 0; k < lowering->stage->core_count; k++)
        if (lowering->stage->cores[k].node == node)
            return cut_at(lowering, node);

    const ga_status status = ga_planner_materialise(lowering->planner, node);
    if (status != GA_OK)
        return ga_lowering_stop(lowering, status);
    return read_noted(lowering, node, dtype, at);
}

static int lower_map(ga_lowering *lowering, const ga_node *node, const ga_position *at)
{
    /* A core's store also runs on lanes that are dropped, so it must check none as an index. */
    const int level = lowering->level;
    if (node->map.op->id == GA_OP_CHECK_INDEX)
        lowering->level = GA_NONE;

    int operands[GA_MAX_OPERANDS];
    for (int k = 0; k < node->input_count; k++) {
        operands[k] =
            ga_lower_view(lowering, &node->inputs[k], at, node->map.signature.operands[k]);
        if (operands[k] == GA_NONE)
            return GA_NONE;
    }
    lowering->level = level;
    return ga_stage_call(lowering->stage, node->map.op, node->dtype, operands, node->input_count);
}

static int lower_gather(ga_lowering *lowering, const ga_node *node, const ga_position *at)
{
    const int position = ga_lower_view(lowering, &node->inputs[1], at, GA_I64);
    if (position == GA_NONE)
        return GA_NONE;
    ga_position *gathered = ga_position_new(&lowering->positions);
    if (gathered)
        gathered->computed = position;
    return ga_lower_view(lowering, &node->inputs[0], gathered, node->dtype);
}

bool ga_concat_is_fused(const ga_node *node)
{
    const int axis = node->concat_axis;
    const int64_t extent = node->inputs[0].layout.shape[axis];
    int64_t bytes = extent * ga_dtype_bytes(node->dtype);
    for (int after = axis + 1; after < node->rank; after++)
        bytes *= node->shape[after];
    for (int k = 0; k < node->input_count; k++)
        if (node->inputs[k].layout.shape[axis] != extent)
            return false;
    return node->input_count <= MOST_INTERLEAVED && bytes < GA_SECTOR_BYTES;
}

/* Of the positions `at` in a concatenation of equal inputs, either which input or where in it. */
static __attribute__((noinline)) ga_position *project(ga_lowering *lowering, const ga_node *node,
                                                      const ga_position *at, bool which)
{
    const ga_layout *input = &node->inputs[0].layout;
    int64_t outer = 1;
    for (int axis = 0; axis < node->concat_axis; axis++)
        outer *= input->shape[axis];
    const int64_t piece = ga_layout_size(input) / outer;
    const ga_layout layout = {
        .rank = 3,
        .shape = {outer, node->input_count, piece},
        .strides = {which ? 0 : piece, which, !which},
    };
    return ga_position_through(&lowering->positions, at, &layout, false);
}

/* Reads every input, and chooses among them. */
static int lower_interleaved(ga_lowering *lowering, const ga_node *node, const ga_position *at)
{
    ga_stage *stage = lowering->stage;
    const ga_position *along = project(lowering, node, at, true);
    const ga_position *rest = project(lowering, node, at, false);
    if (!along)
        return ga_lowering_stop(lowering, GA_ERR_MEMORY);

    const int place = ga_position_value(stage, along);
    int chosen = ga_lower_view(lowering, &node->inputs[0], rest, node->dtype);
    for (int k = 1; k < node->input_count && chosen != GA_NONE; k++) {
        const int input = ga_lower_view(lowering, &node->inputs[k], rest, node->dtype);
        if (input == GA_NONE)
            return GA_NONE;
        const int own_place[] = {place, ga_stage_constant(stage, GA_I64, ga_value_signed(k))};
        const int here = ga_stage_call(stage, ga_op_of(GA_OP_EQUAL), GA_BOOL, own_place, 2);
        chosen = ga_stage_call(stage, ga_op_of(GA_OP_WHERE), node->dtype,
                               (const int[]){here, input, chosen}, 3);
    }
    return chosen;
}

/* Whether a transform's only consumer, such as abs2, would make the smaller temporary. */
static bool is_narrowed(ga_lowering *lowering, const ga_node *node, const ga_node *consumer)
{
    return node->kind == GA_NODE_FFT && consumer && consumer != lowering->root &&
           consumer->kind == GA_NODE_MAP && consumer->input_count == 1 &&
           ga_view_is_whole_node(consumer->inputs) &&
           ga_dtype_bytes(consumer->dtype) < ga_dtype_bytes(node->dtype) &&
           ga_planner_note(lowering->planner, node)->uses <= 1;
}

static int expand_node(ga_lowering *lowering, const ga_node *node, const ga_node *consumer,
                       const ga_position *at)
{
    if (node->kind == GA_NODE_MAP)
        return lower_map(lowering, node, at);
    if (node->kind == GA_NODE_GATHER)
        return lower_gather(lowering, node, at);
    if (node->kind == GA_NODE_CONCAT && ga_concat_is_fused(node))
        return lower_interleaved(lowering, node, at);

    if (node->kind == GA_NODE_FFT && node->fft.staged)
        return read_materialised(lowering, node, node->dtype, at);
    if (node->kind == GA_NODE_FFT) {
        const ga_view *rewritten;
        const ga_status status = ga_fft_rewrite(lowering->planner, node, &rewritten);
        if (status != GA_OK)
            return ga_lowering_stop(lowering, status);
        if (rewritten)
            return ga_lower_view(lowering, rewritten, at, node->dtype);
    }
    int value;
    if (node->kind != GA_NODE_CONCAT && ga_lower_core(lowering, node, at, &value))
        return value;
    if (is_narrowed(lowering, node, consumer))
        return cut_at(lowering, consumer);
    return read_materialised(lowering, node, node->dtype, at);
}

static int lower_node(ga_lowering *lowering, const ga_view *view, const ga_position *at)
{
    const ga_node *node = view->node;
    const ga_node_note *note = ga_planner_note(lowering->planner, node);
    if (!note)
        return ga_lowering_stop(lowering, GA_ERR_MEMORY);
    if (note->memory.kind != GA_MEMORY_NONE || view->dtype != node->dtype ||
        lowering->depth > MOST_INSTRUCTIONS / 2)
        return read_materialised(lowering, node, view->dtype, at);

    for (int k = 0; k < lowering->lowered_count; k++) {
        const ga_lowered_node *known = &lowering->lowered[k];
        if (known->node == node && known->level == lowering->level &&
            ga_position_equal(known->at, at))
            return known->value;
    }

    const ga_node *parent = lowering->current;
    const int cost_before = cost_of(lowering->stage);
    lowering->current = node;
    lowering->depth++;
    const int value = expand_node(lowering, node, parent, at);
    lowering->depth--;
    lowering->current = parent;
    if (value == GA_NONE)
        return GA_NONE;

    const int cost = cost_of(lowering->stage) - cost_before;
    const bool in_memory = ga_planner_note(lowering->planner, node)->memory.kind != GA_MEMORY_NONE;
    if (node != lowering->root && !in_memory && cost >= lowering->greatest_cost) {
        lowering->costliest = node;
        lowering->greatest_cost = cost;
    }
    if (lowering->lowered_count < GA_LENGTH(lowering->lowered))
        lowering->lowered[lowering->lowered_count++] =
            (ga_lowered_node){node, at, lowering->level, value};
    return value;
}

/* The elements of the view's source at these offsets. */
static int lower_source(ga_lowering *lowering, const ga_view *view, const ga_position *offsets,
                        ga_dtype dtype)
{
    if (!offsets)
        return ga_lowering_stop(lowering, GA_ERR_MEMORY);
    int value;
    switch (view->source) {
    case GA_SOURCE_BUFFER:
        value = read_buffer(lowering, view, offsets);
        break;
    case GA_SOURCE_NUMBER:
        value = read_number(lowering, view);
        break;
    case GA_SOURCE_INDEX:
        value = ga_position_value(lowering->stage, offsets);
        break;
    default:
        value = lower_node(lowering, view, offsets);
    }
    return value == GA_NONE ? GA_NONE
                            : check_size(lowering, ga_stage_cast(lowering->stage, value, dtype));
}

int ga_lower_view(ga_lowering *lowering, const ga_view *view, const ga_position *at, ga_dtype dtype)
{
    if (at && view->source != GA_SOURCE_NUMBER)
        at = ga_position_through(&lowering->positions, at, &view->layout, false);
    return lower_source(lowering, view, at, dtype);
}

/* The offsets of a layout of the shape that the stage began with. */
static ga_position *offsets_of(ga_lowering *lowering, const ga_layout *layout)
{
    ga_position *offsets = ga_position_new(&lowering->positions);
    if (!offsets)
        return NULL;
    offsets->offset = layout->offset;
    for (int k = 0, axis = 0; k < layout->rank; k++)
        if (layout->shape[k] != 1)
            offsets->strides[axis++] = layout->strides[k];
    return offsets;
}

static int lower_scatter(ga_lowering *lowering, const ga_target *target, int position, int value)
{
    ga_stage *stage = lowering->stage;
    ga_position *at = ga_position_new(&lowering->positions);
    if (!at)
        return ga_lowering_stop(lowering, GA_ERR_MEMORY);
    const int zero = ga_stage_constant(stage, GA_I64, ga_value_signed(0));
    at->computed = ga_stage_apply(stage, GA_OP_MAXIMUM, position, zero);
    const ga_position *offsets =
        ga_position_through(&lowering->positions, at, &target->layout, false);
    if (!offsets)
        return ga_lowering_stop(lowering, GA_ERR_MEMORY);

    const int operands[] = {position, offsets->computed == GA_NONE ? zero : offsets->computed,
                            value};
    return ga_stage_emit(stage,
                         lowering->planner->job->keep_greatest ? GA_DO_RAISE_AT : GA_DO_WRITE_AT,
                         target->dtype, stage->out, operands, 3);
}

static void begin_stage(ga_stage *stage, const ga_target *target, const ga_layout *space,
                        bool scatters)
{
    memset(stage, 0, offsetof(ga_stage, cores));
    stage->out = ga_stage_add_stream(stage, target->memory, target->dtype);
    ga_stream *out = &stage->streams[stage->out];
    out->offset = target->layout.offset;
    out->gathered = scatters;
    for (int k = 0; k < space->rank; k++) {
        if (space->shape[k] != 1) {
            const int axis = ga_stage_add_axis(stage, space->shape[k], GA_ROLE_KEPT);
            out->strides[axis] = scatters ? 0 : target->layout.strides[k];
        }
    }
}

static void attempt(ga_lowering *lowering, const ga_target *target, const ga_view *value,
                    const ga_view *positions)
{
    ga_stage *stage = lowering->stage;
    begin_stage(stage, target, &value->layout, positions != NULL);
    const ga_position *value_offsets = offsets_of(lowering, &value->layout);
    if (!positions) {
        lowering->root = value->source == GA_SOURCE_NODE ? value->node : NULL;
        stage->result = lower_source(lowering, value, value_offsets, target->dtype);
        return;
    }

    /* No core can scatter. */
    lowering->level = GA_NONE;
    const ga_position *position_offsets = offsets_of(lowering, &positions->layout);
    const int scattered = lower_source(lowering, value, value_offsets, target->dtype);
    const int position = scattered == GA_NONE
                             ? GA_NONE
                             : lower_source(lowering, positions, position_offsets, GA_I64);
    if (position != GA_NONE)
        stage->result = lower_scatter(lowering, target, position, scattered);
}

ga_status ga_lower(ga_planner *planner, const ga_target *target, const ga_view *value,
                   const ga_view *positions, ga_stage *stage)
{
    ga_lowering *lowering = ga_reallocate(NULL, 1, sizeof *lowering);
    if (!lowering)
        return GA_ERR_MEMORY;

    ga_status status;
    do {
        memset(lowering, 0, offsetof(ga_lowering, lowered));
        lowering->planner = planner;
        lowering->stage = lowering->positions.stage = stage;
        attempt(lowering, target, value, positions);
        ga_arena_free(&lowering->positions.arena);
        status = lowering->status;
        if (lowering->cut)
            status = ga_planner_materialise(planner, lowering->cut);
    } while (status == GA_OK && lowering->cut);

    free(lowering);
    if (status == GA_OK && stage->full)
        return ga_fail(GA_ERR_LIMIT, "one operation needs more than %d instructions or %d numbers",
                       GA_MAX_INSTRUCTIONS, GA_MAX_NUMBERS);
    return status;
}
