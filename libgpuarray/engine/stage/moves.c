/* Lowering the nodes that only move elements. Each changes the position, and asks for its input. */
#include "base/integer.h"
#include "engine/hardware.h"
#include "engine/stage/lowering.h"
#include "layout/rearrange.h"

static int constant(ga_stage *stage, int64_t number)
{
    return ga_stage_constant(stage, GA_I64, ga_value_signed(number));
}

/* place < end ? before : after */
static int choose(ga_stage *stage, int place, int64_t end, int before, int after)
{
    const int operands[] = {place, constant(stage, end)};
    const int is_before = ga_stage_call(stage, ga_op_of(GA_OP_LESS), GA_BOOL, operands, 2);
    return ga_stage_call(stage, ga_op_of(GA_OP_WHERE), ga_stage_dtype(stage, before),
                         (const int[]){is_before, before, after}, 3);
}

/* The offsets in an input with the coordinate 0 on one axis, and on the others the node's own. */
static ga_position *line_starts(ga_lowering *lowering, const ga_frame *frame, const ga_view *input,
                                int axis)
{
    const ga_node *node = lowering->vertices[frame->vertex].node;
    const ga_layout starts = ga_layout_line_starts(&input->layout, GA_AXIS_BIT(axis), node->shape);
    return ga_position_through(&lowering->positions, frame->at, &starts);
}

/* Asks for an input whose coordinate on that axis is a term. */
static int lower_at_term(ga_lowering *lowering, const ga_frame *frame, const ga_view *input,
                         int axis, ga_term term)
{
    const ga_node *node = lowering->vertices[frame->vertex].node;
    ga_position *offsets = line_starts(lowering, frame, input, axis);
    term.stride = input->layout.strides[axis];
    term.extent = input->layout.shape[axis];
    ga_position_add_term(lowering->stage, offsets, term);
    return ga_lower_offsets(lowering, input, offsets, node->dtype);
}

/* ---- Gathers ---- */

/* Where a roll undoes a later one, as ifftshift does fftshift, gives the iota that the later one
 * has rolled. Otherwise gives NULL. */
static const ga_stream *undone_roll(ga_lowering *lowering, const ga_frame *frame,
                                    const ga_node *node)
{
    const ga_stage *stage = lowering->stage;
    const int axis = node->gather.axis;
    if (node->gather.rotation == 0 || frame->at->term_count == 0)
        return NULL;
    const ga_position *along =
        ga_position_along(&lowering->positions, frame->at, node->rank, node->shape, axis);
    const ga_term *later = along->terms;
    int64_t low, high;
    const bool is_only_roll = along->term_count == 1 && later->rotation > 0 && later->stride == 1 &&
                              ga_position_range(stage, along, &low, &high) && low == 0 &&
                              high == later->extent - 1 && later->extent == node->shape[axis];
    return is_only_roll && later->rotation + node->gather.rotation == later->extent
               ? &stage->streams[stage->instructions[later->guide].source]
               : NULL;
}

/* Asks for a gather's input at the coordinates that an iota gives. */
static int lower_at_iota(ga_lowering *lowering, const ga_frame *frame, const ga_node *node,
                         const ga_stream *iota)
{
    const ga_view *input = node->inputs;
    ga_position *offsets = line_starts(lowering, frame, input, node->gather.axis);
    for (int axis = 0; axis < lowering->stage->rank; axis++)
        offsets->strides[axis] += iota->strides[axis] * input->layout.strides[node->gather.axis];
    return ga_lower_offsets(lowering, input, offsets, node->dtype);
}

int ga_lower_gather(ga_lowering *lowering, ga_frame *frame)
{
    ga_stage *stage = lowering->stage;
    const ga_node *node = lowering->vertices[frame->vertex].node;
    const ga_stream *iota = frame->done == 0 ? undone_roll(lowering, frame, node) : NULL;
    if (iota) {
        frame->done = 1; /* it needs no coordinates */
        return lower_at_iota(lowering, frame, node, iota);
    }
    if (frame->done == 0)
        return ga_lower_view(lowering, &node->inputs[1], frame->at, GA_I64);
    if (frame->done == 2)
        return frame->values[1];

    /* Coordinates that are read from memory, or are random, follow no axis. */
    const int axis = node->gather.axis;
    ga_term term = {frame->values[0], GA_NONE, .stride = 1};
    if (ga_stage_main_stream(stage, ga_stage_streams_of(stage, GA_NONE, term.value)) == GA_NONE &&
        !ga_stage_is_random(stage)) {
        const ga_position *along =
            ga_position_along(&lowering->positions, frame->at, node->rank, node->shape, axis);
        term.guide = ga_position_guide(stage, along);
        term.rotation = along->offset == 0 && term.guide != GA_NONE ? node->gather.rotation : 0;
    }
    return lower_at_term(lowering, frame, &node->inputs[0], axis, term);
}

/* ---- Concatenations ----
 *
 * Positions that all lie in one part lead straight into it. Otherwise the target is split where
 * the parts meet, if that is possible. Failing that, a few parts are each read at the nearest of
 * their elements, and the right one is chosen. */

/* Whether equal parts alternate so finely that writing them one by one would waste memory's width.
 */
static bool is_interleaved(const ga_node *node)
{
    const int axis = node->concat_axis;
    const int64_t extent = node->inputs[0].layout.shape[axis];
    int64_t bytes = extent * ga_dtype_bytes(node->dtype);
    for (int after = axis + 1; after < node->rank; after++)
        bytes *= node->shape[after];
    bool interleaved = node->input_count <= GA_MAX_OPERANDS && bytes < GA_SECTOR_BYTES;
    for (int k = 0; k < node->input_count && interleaved; k++)
        interleaved = node->inputs[k].layout.shape[axis] == extent;
    return interleaved;
}

/* The target's axis that is just this one of the stage's. A stage that has a core is not split, as
 * each part would compute it. */
static int find_target_axis(const ga_lowering *lowering, int axis)
{
    const ga_stage *stage = lowering->stage;
    const ga_layout *space = &lowering->target->elements;
    if (axis == GA_NONE || lowering->target->positions || stage->core_count > 0)
        return GA_NONE;
    for (int own = 0; own < space->rank; own++)
        if (lowering->target_axes[own] == axis && space->shape[own] == stage->shape[axis])
            return own;
    return GA_NONE;
}

/* Concatenations on different axes would multiply the targets, so only a few may. */
static bool asks_for_split(ga_lowering *lowering, const ga_frame *frame)
{
    enum { MOST_CROSSED_PARTS = 64 };
    const ga_vertex *vertex = &lowering->vertices[frame->vertex];
    const int axis = ga_position_only_axis(lowering->stage, frame->along);
    const int own = find_target_axis(lowering, axis);
    const int64_t siblings = lowering->target->siblings, parts = frame->last - frame->first + 1;
    bool is_outermost = true;
    for (const ga_frame *outer = lowering->frames; outer < frame; outer++)
        is_outermost &= lowering->vertices[outer->vertex].node->input_count == 1 ||
                        lowering->vertices[outer->vertex].node->kind == GA_NODE_CONCAT;
    if (own == GA_NONE || (vertex->depth == 0 && is_interleaved(vertex->node)) ||
        (siblings > 1 && !is_outermost && siblings * parts > MOST_CROSSED_PARTS))
        return false;
    lowering->result->split =
        (ga_split){frame->vertex, own, frame->along->offset, frame->along->strides[axis]};
    return true;
}

/* Finds the parts that are reached. Returns false if lowering has stopped. */
static bool find_parts(ga_lowering *lowering, ga_frame *frame)
{
    const ga_vertex *vertex = &lowering->vertices[frame->vertex];
    const ga_node *node = vertex->node;
    const int axis = node->concat_axis;
    frame->along =
        ga_position_along(&lowering->positions, frame->at, node->rank, node->shape, axis);

    int64_t low = vertex->needed.start[axis], high = low + vertex->needed.shape[axis] - 1, from, to;
    if (ga_position_range(lowering->stage, frame->along, &from, &to)) {
        low = ga_larger(low, from);
        high = ga_lesser(high, to);
    }
    frame->first = ga_vertex_part_at(vertex, low);
    frame->last = ga_vertex_part_at(vertex, high);
    if (frame->first == frame->last)
        return true;
    if (asks_for_split(lowering, frame))
        return false;

    if (frame->last - frame->first >= GA_MAX_OPERANDS)
        ga_lowering_cut(lowering, frame->vertex, "a join of many parts is not read part by part");
    else if (vertex->depth > 0 &&
             ga_axis_count(ga_position_axes(lowering->stage, frame->along)) > 1)
        ga_lowering_cut(lowering, frame->vertex, "a join is read along several axes at once");
    return lowering->result->cut == GA_NONE;
}

static int lower_only_part(ga_lowering *lowering, const ga_frame *frame)
{
    const ga_vertex *vertex = &lowering->vertices[frame->vertex];
    const ga_node *node = vertex->node;
    const ga_view *part = &node->inputs[frame->first];
    ga_layout extended = ga_layout_line_starts(&part->layout, 0, node->shape);
    extended.offset -= vertex->starts[frame->first] * extended.strides[node->concat_axis];
    return ga_lower_offsets(lowering, part,
                            ga_position_through(&lowering->positions, frame->at, &extended),
                            node->dtype);
}

/* Every part of an interleaving is read at the same position, which stays affine. */
static int lower_interleaved_part(ga_lowering *lowering, const ga_frame *frame, const ga_view *part)
{
    const ga_node *node = lowering->vertices[frame->vertex].node;
    int64_t outer = 1;
    for (int axis = 0; axis < node->concat_axis; axis++)
        outer *= node->shape[axis];
    const int64_t piece = ga_layout_size(&part->layout) / outer;
    const ga_layout in_part = {3, 0, {outer, node->input_count, piece}, {piece, 0, 1}};
    return ga_lower_view(lowering, part,
                         ga_position_through(&lowering->positions, frame->at, &in_part),
                         node->dtype);
}

static int lower_nearest(ga_lowering *lowering, const ga_frame *frame, int index)
{
    ga_stage *stage = lowering->stage;
    const ga_vertex *vertex = &lowering->vertices[frame->vertex];
    const int axis = vertex->node->concat_axis;
    const ga_view *part = &vertex->node->inputs[index];

    /* A part's elements outside the needed box may not be stored, so they are left out. */
    const int64_t start = ga_larger(vertex->starts[index], vertex->needed.start[axis]);
    const int64_t end = ga_lesser(vertex->starts[index + 1],
                                  vertex->needed.start[axis] + vertex->needed.shape[axis]);
    ga_view reached = *part;
    ga_layout_narrow(&reached.layout, axis, start - vertex->starts[index], end - start);

    ga_term term = {GA_NONE, GA_NONE, .stride = 1};
    if (end - start > 1 && part->layout.strides[axis] != 0) {
        const int place = ga_position_value(stage, frame->along);
        const int operands[] = {
            ga_stage_apply(stage, GA_OP_SUBTRACT, place, constant(stage, start)),
            constant(stage, 0), constant(stage, end - start - 1)};
        term.value = ga_stage_call(stage, ga_op_of(GA_OP_CLIP), GA_I64, operands, 3);
        term.guide = ga_position_guide(stage, frame->along);
    }
    lower_at_term(lowering, frame, &reached, axis, term);
    lowering->request.view = part; /* which is how a number is known */
    return GA_PENDING;
}

int ga_lower_concat(ga_lowering *lowering, ga_frame *frame)
{
    const ga_vertex *vertex = &lowering->vertices[frame->vertex];
    const ga_node *node = vertex->node;
    if (frame->done == 0 && !find_parts(lowering, frame))
        return GA_PENDING;

    const int next = frame->first + frame->done;
    if (frame->first == frame->last)
        return frame->done ? frame->values[0] : lower_only_part(lowering, frame);
    const bool is_whole = vertex->needed.shape[node->concat_axis] == node->shape[node->concat_axis];
    if (next <= frame->last && vertex->depth == 0 && is_whole && is_interleaved(node))
        return lower_interleaved_part(lowering, frame, &node->inputs[next]);
    if (next <= frame->last)
        return lower_nearest(lowering, frame, next);

    const int place = ga_position_value(lowering->stage, frame->along);
    int chosen = frame->values[frame->done - 1];
    for (int k = frame->done - 2; k >= 0; k--)
        chosen = choose(lowering->stage, place, vertex->starts[frame->first + k + 1],
                        frame->values[k], chosen);
    return chosen;
}

/* ---- Bytes that are seen as another dtype ---- */

/* Asks for the frame's own node in its own dtype. */
static int lower_itself(ga_lowering *lowering, const ga_frame *frame, const ga_position *at)
{
    const ga_node *node = lowering->vertices[frame->vertex].node;
    lowering->request = (ga_request){frame->view, at, node->dtype, node->dtype};
    return GA_PENDING;
}

static int lower_pair(ga_lowering *lowering, const ga_frame *frame)
{
    if (frame->done == 2)
        return ga_stage_call(lowering->stage, ga_op_of(GA_OP_COMPLEX), frame->dtype, frame->values,
                             2);
    ga_position *part = ga_position_scaled(&lowering->positions, frame->at, 2);
    part->offset += frame->done;
    return lower_itself(lowering, frame, part);
}

static int lower_part(ga_lowering *lowering, const ga_frame *frame)
{
    ga_stage *stage = lowering->stage;
    const int64_t shape[] = {ga_box_size(&lowering->vertices[frame->vertex].needed), 2};
    const ga_position *along =
        ga_position_along(&lowering->positions, frame->at, 2, shape, frame->done);
    if (frame->done == 0)
        return lower_itself(lowering, frame, along);
    return choose(stage, ga_position_value(stage, along), 1,
                  ga_stage_call(stage, ga_op_of(GA_OP_REAL), frame->dtype, frame->values, 1),
                  ga_stage_call(stage, ga_op_of(GA_OP_IMAG), frame->dtype, frame->values, 1));
}

int ga_lower_reinterpreted(ga_lowering *lowering, ga_frame *frame)
{
    const ga_dtype own = lowering->vertices[frame->vertex].node->dtype;
    if (ga_dtype_is_complex(frame->dtype) && ga_dtype_part(frame->dtype) == own)
        return lower_pair(lowering, frame);
    if (ga_dtype_is_complex(own) && ga_dtype_part(own) == frame->dtype)
        return lower_part(lowering, frame);
    return ga_lowering_cut(lowering, frame->vertex, "its bytes are read as another dtype");
}
