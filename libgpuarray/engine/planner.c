#include "engine/planner.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/memory.h"
#include "engine/fft/method.h"
#include "engine/label.h"
#include "engine/lower.h"
#include "layout/rearrange.h"

ga_node_note *ga_planner_note(ga_planner *planner, const ga_node *node)
{
    const int known = ga_address_find(&planner->noted, node), count = planner->noted.count;
    if (known >= 0)
        return &planner->notes[known];

    ga_node_note *notes = ga_grow(planner->notes, count, sizeof *notes);
    if (!notes)
        return NULL;
    planner->notes = notes;
    notes[count] = (ga_node_note){0};
    return ga_address_add(&planner->noted, node) == GA_OK ? &notes[count] : NULL;
}

/* The stream's stride from point to point, on whichever of the cores' axes it has one. */
static int64_t point_stride(const ga_stage *stage, const ga_stream *stream, int64_t *extent)
{
    *extent = 1;
    for (int axis = 0; axis < stage->rank; axis++) {
        if (stage->roles[axis] == GA_ROLE_POINT && stream->strides[axis]) {
            *extent = stage->shape[axis];
            return stream->strides[axis];
        }
    }
    return 0;
}

/* Whether each element is read only by the work that then writes over it. */
static bool is_in_place(const ga_stage *stage, const ga_stream *stream)
{
    const ga_stream *out = &stage->streams[stage->out];
    if (stream->gathered || out->gathered || stream->offset != out->offset ||
        ga_dtype_size(stream->dtype) != ga_dtype_size(out->dtype))
        return false;
    for (int axis = 0; axis < stage->rank; axis++)
        if (stage->roles[axis] != GA_ROLE_POINT && stream->strides[axis] != out->strides[axis])
            return false;

    int64_t read, written;
    if (point_stride(stage, stream, &read) != point_stride(stage, out, &written) || read != written)
        return false;
    return stage->core_count < 2 || stage->cores[0].node->kind != GA_NODE_REDUCE;
}

static void check_hazards(ga_planner *planner, const ga_stage *stage, const ga_target *target)
{
    const bool writes_out = target->memory.kind == GA_MEMORY_BOUND;
    for (const ga_stream *stream = stage->streams; stream < stage->streams + stage->stream_count;
         stream++) {
        if (stream->overlaps_out && writes_out)
            planner->hazard |= !target->is_whole_out || !is_in_place(stage, stream);
        else if (stream->overlaps_out)
            planner->hazard |= planner->out_written;
    }
    planner->out_written |= writes_out;
}

static ga_status plan_cores(ga_planner *planner, ga_stage *stage)
{
    if (stage->core_count == 0)
        return ga_plan_map(planner, stage);
    switch (stage->cores[stage->core_count - 1].node->kind) {
    case GA_NODE_REDUCE:
        return ga_plan_reduce(planner, stage);
    case GA_NODE_SCAN:
        return ga_plan_scan(planner, stage);
    default:
        return ga_plan_fft(planner, stage);
    }
}

static ga_status plan_stage(ga_planner *planner, const ga_target *target, const ga_view *value,
                            const ga_view *positions)
{
    ga_stage *stage = ga_reallocate(NULL, 1, sizeof *stage);
    if (!stage)
        return GA_ERR_MEMORY;
    ga_status status = ga_lower(planner, target, value, positions, stage);
    if (status == GA_OK) {
        check_hazards(planner, stage, target);
        ga_stage_measure_streams(stage);
        status = plan_cores(planner, stage);
    }
    free(stage);
    return status;
}

/* The node of which the view is all, in order and in `dtype`, if that is yet to be planned. */
static const ga_node *whole_node(ga_planner *planner, const ga_view *view, ga_dtype dtype)
{
    if (!ga_view_is_whole_node(view) || view->dtype != dtype)
        return NULL;
    const ga_node_note *note = ga_planner_note(planner, view->node);
    return note && note->memory.kind == GA_MEMORY_NONE ? view->node : NULL;
}

static bool is_whole_concat(ga_planner *planner, const ga_view *view, ga_dtype dtype)
{
    const ga_node *node = whole_node(planner, view, dtype);
    return node && node->kind == GA_NODE_CONCAT && !ga_concat_is_fused(node);
}

static bool is_native_transform(const ga_node *node)
{
    return node && node->kind == GA_NODE_FFT && !node->fft.by_clfft;
}

/* Whether the view is a transform of one along another axis, which the target could hold first. */
static bool can_transform_in_place(ga_planner *planner, const ga_target *target,
                                   const ga_view *view)
{
    const ga_node *last = whole_node(planner, view, target->dtype);
    if (!is_native_transform(last) || ga_fft_is_real(&last->fft) ||
        (target->memory.kind == GA_MEMORY_BOUND && planner->caution >= GA_WRITE_OUT_LAST))
        return false;
    const ga_node *first = whole_node(planner, last->inputs, target->dtype);
    return is_native_transform(first) && first->fft.axis != last->fft.axis &&
           ga_planner_note(planner, first)->uses == 1 && ga_layout_is_contiguous(&target->layout) &&
           ga_layout_has_shape(&target->layout, first->rank, first->shape);
}

static ga_status plan_into(ga_planner *planner, const ga_target *target, const ga_view *value);

/* Each input goes straight to its place. */
static ga_status plan_concat(ga_planner *planner, const ga_target *target, const ga_node *node)
{
    ga_target *part = ga_arena_duplicate(&planner->arena, target, sizeof *target);
    if (!part)
        return GA_ERR_MEMORY;
    part->is_whole_out = false;

    const int axis = node->concat_axis;
    for (const ga_view *input = node->inputs; input < node->inputs + node->input_count; input++) {
        part->layout.shape[axis] = input->layout.shape[axis];
        GA_TRY(plan_into(planner, part, input));
        part->layout.offset += part->layout.shape[axis] * part->layout.strides[axis];
    }
    return GA_OK;
}

static ga_status plan_in_place(ga_planner *planner, const ga_target *target, const ga_view *value)
{
    const ga_view *first = value->node->inputs;
    GA_TRY(plan_into(planner, target, first));
    ga_node_note *note = ga_planner_note(planner, first->node);
    const ga_node_note before = *note;
    note->memory = target->memory;
    note->offset = target->layout.offset;
    const ga_status status = plan_stage(planner, target, value, NULL);
    *ga_planner_note(planner, first->node) = before;
    return status;
}

static ga_status plan_into(ga_planner *planner, const ga_target *target, const ga_view *value)
{
    if (ga_layout_size(&target->layout) == 0)
        return GA_OK;
    if (is_whole_concat(planner, value, target->dtype))
        return plan_concat(planner, target, value->node);
    if (can_transform_in_place(planner, target, value))
        return plan_in_place(planner, target, value);
    return plan_stage(planner, target, value, NULL);
}

static ga_status plan_temporary(ga_planner *planner, const ga_node *node, ga_memory *memory)
{
    /* Not on the stack, as this recurs. */
    ga_target *target = ga_arena_allocate(&planner->arena, 1, sizeof *target);
    ga_view *whole = ga_arena_allocate(&planner->arena, 1, sizeof *whole);
    if (!target || !whole)
        return GA_ERR_MEMORY;
    ga_view_of_node(whole, (ga_node *)node);
    GA_TRY(ga_plan_add_temporary(planner->plan, ga_layout_size(&whole->layout),
                                 ga_dtype_bytes(node->dtype), memory));
    *target = (ga_target){.memory = *memory, .dtype = node->dtype, .layout = whole->layout};
    return plan_into(planner, target, whole);
}

ga_status ga_planner_materialise(ga_planner *planner, const ga_node *node)
{
    const ga_node_note *note = ga_planner_note(planner, node);
    if (!note)
        return GA_ERR_MEMORY;
    if (note->memory.kind != GA_MEMORY_NONE)
        return GA_OK;

    ga_memory memory;
    const bool staged = node->kind == GA_NODE_FFT && node->fft.staged;
    GA_TRY(staged ? ga_plan_clfft(planner, node, &memory) : plan_temporary(planner, node, &memory));
    ga_planner_note(planner, node)->memory = memory;
    return GA_OK;
}

/* Puts a copy of the view, in a temporary, in its place. */
static ga_status detach(ga_planner *planner, const ga_view **view, ga_dtype dtype)
{
    if (is_whole_concat(planner, *view, dtype))
        return ga_planner_materialise(planner, (*view)->node);

    ga_node *copy = ga_arena_allocate(&planner->arena, 1, sizeof *copy);
    ga_view *whole = ga_arena_allocate(&planner->arena, 1, sizeof *whole);
    if (!copy || !whole)
        return GA_ERR_MEMORY;
    *copy = (ga_node){
        .kind = GA_NODE_MAP,
        .dtype = dtype,
        .rank = (*view)->layout.rank,
        .input_count = 1,
        .inputs = *view,
        .map = {ga_op_of(GA_OP_CAST), {{(*view)->dtype}, dtype}},
    };
    memcpy(copy->shape, (*view)->layout.shape, (size_t)copy->rank * sizeof *copy->shape);
    ga_view_of_node(whole, copy);
    *view = whole;
    return ga_planner_materialise(planner, copy);
}

/* The pool would refuse them too, but only after the plan's kernels had been built. */
static ga_status check_temporaries(const ga_plan *plan, int64_t most_bytes)
{
    for (int k = 0; k < plan->temporary_count; k++)
        if (plan->temporaries[k] > most_bytes)
            return ga_fail(GA_ERR_MEMORY,
                           "the work needs a temporary of %" PRId64
                           " bytes, and the device's largest buffer has %" PRId64,
                           plan->temporaries[k], most_bytes);
    return GA_OK;
}

/* Planning recurs from a node to its inputs, with kilobytes of stack at each level. So a tall graph
 * is first cut into low ones, from the bottom up, and uses are counted on the way. Returns the
 * view's height, or -1 on failure. */
static int cut_tall_parts(ga_planner *planner, const ga_view *view)
{
    enum { TALLEST = 128 };
    if (view->source != GA_SOURCE_NODE)
        return 0;
    const ga_node *node = view->node;
    ga_node_note *note = ga_planner_note(planner, node);
    if (!note)
        return -1;
    note->uses++;
    if (note->height)
        return note->memory.kind == GA_MEMORY_NONE ? note->height : 0;

    int height = 1;
    for (const ga_view *input = node->inputs; input < node->inputs + node->input_count; input++) {
        const int below = cut_tall_parts(planner, input);
        if (below < 0 ||
            (below == TALLEST && ga_planner_materialise(planner, input->node) != GA_OK))
            return -1;
        if (below < TALLEST && below >= height)
            height = below + 1;
    }
    return ga_planner_note(planner, node)->height = height;
}

static ga_status plan_job(ga_planner *planner)
{
    const bool detached = planner->caution == GA_READ_ALL_FIRST;
    const ga_job *job = planner->job;
    const ga_target target = {{GA_MEMORY_BOUND, 0}, job->out->dtype, job->out->layout, true};
    const ga_view *value = job->value, *positions = job->positions;
    if (ga_layout_size(&value->layout) == 0)
        return GA_OK;
    if (cut_tall_parts(planner, value) < 0 || (positions && cut_tall_parts(planner, positions) < 0))
        return ga_last_status();

    if (detached)
        GA_TRY(detach(planner, &value, target.dtype));
    if (detached && positions)
        GA_TRY(detach(planner, &positions, GA_I64));
    GA_TRY(positions ? plan_stage(planner, &target, value, positions)
                     : plan_into(planner, &target, value));
    GA_TRY(check_temporaries(planner->plan, planner->traits->max_buffer_bytes));
    return ga_plan_share_temporaries(planner->plan);
}

ga_status ga_make_plan(const ga_traits *traits, const ga_job *job, const ga_bindings *bindings,
                       ga_plan **plan)
{
    for (ga_caution caution = GA_NO_CAUTION;; caution++) {
        ga_planner planner = {
            .traits = traits, .job = job, .bindings = bindings, .caution = caution};
        planner.plan = *plan = ga_plan_new();
        const ga_status status = *plan ? plan_job(&planner) : GA_ERR_MEMORY;
        ga_arena_free(&planner.arena);
        ga_address_map_free(&planner.noted);
        free(planner.notes);
        if (status == GA_OK && !planner.hazard)
            return GA_OK;
        ga_plan_release(*plan);
        *plan = NULL;
        GA_TRY(status);
    }
}
