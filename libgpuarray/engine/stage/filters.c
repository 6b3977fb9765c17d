/* Lowering FIR and IIR filters. Each input gets axes of its own along the node's filtered ones, and
 * the results must be wanted in their order. */
#include "engine/stage/lowering.h"

static const char out_of_order[] = "a filter's results are read out of order";

/* Finds where each of the node's filtered axes lies in the stage. Returns false unless that is
 * along one axis of its own, or none. */
static bool find_results(ga_lowering *lowering, const ga_frame *frame, const ga_position *line,
                         ga_filtered_axis *filtered)
{
    ga_stage *stage = lowering->stage;
    const ga_node *node = lowering->vertices[frame->vertex].node;
    ga_stage_axes taken = ga_position_axes(stage, line);
    for (ga_axes left = ga_core_axes(node); left; left &= left - 1, filtered++) {
        const ga_position *along = ga_position_along(&lowering->positions, frame->at, node->rank,
                                                     node->shape, ga_first_axis(left));
        const int axis = ga_position_only_axis(stage, along);
        const bool is_one = along->term_count == 0 && !ga_position_axes(stage, along);
        if (!is_one && (axis == GA_NONE || along->strides[axis] != 1 || taken & GA_BIT(axis)))
            return false;
        if (node->kind == GA_NODE_IIR && along->offset != 0)
            return false;
        *filtered = (ga_filtered_axis){is_one ? ga_stage_add_axis(stage, 1, GA_ROLE_POINT) : axis,
                                       .first = along->offset};
        stage->roles[filtered->results] = GA_ROLE_POINT;
        taken |= GA_BIT(filtered->results);
    }
    return line->term_count == 0;
}

/* An IIR filter shares the stage's axes, so that it can work in place, and so that the core of its
 * last state has the same operands. */
static int lower_input(ga_lowering *lowering, ga_core *core, int index, ga_position *offsets)
{
    ga_stage *stage = lowering->stage;
    const ga_view *input = &core->node->inputs[index];
    ga_filtered_axis *filtered = core->filtered;
    for (ga_axes left = ga_core_axes(core->node); left; left &= left - 1, filtered++) {
        const int64_t extent = input->layout.shape[ga_first_axis(left)];
        const int axis = core->node->kind == GA_NODE_IIR
                             ? ga_lowering_find_axis(lowering, extent, core->outer, GA_NONE)
                             : ga_stage_add_axis(stage, extent, GA_ROLE_POINT);
        stage->roles[axis] = GA_ROLE_POINT;
        offsets->strides[axis] = extent > 1 ? input->layout.strides[ga_first_axis(left)] : 0;
        filtered->inputs |= GA_BIT(axis);
        core->inputs |= GA_BIT(axis);
    }
    const ga_dtype dtype = core->node->dtype;
    return ga_lower_offsets(lowering, input, offsets,
                            ga_dtype_is_complex(input->dtype) ? dtype : ga_dtype_part(dtype));
}

static int open_filter(ga_lowering *lowering, ga_frame *frame)
{
    const int fused = ga_lowering_find_core(lowering, frame);
    if (fused == lowering->most_cores) {
        lowering->result->has_more_cores = true;
        return ga_lower_stored(lowering, frame);
    }
    const ga_position *line = ga_lowering_line(lowering, frame);
    ga_filtered_axis filtered[GA_MAX_FIR_AXES] = {0};
    if (fused < lowering->result->core_count || !find_results(lowering, frame, line, filtered))
        return ga_lowering_cut(lowering, frame->vertex, out_of_order);

    ga_position *offsets;
    ga_core *core = ga_lowering_open_core(lowering, frame, GA_DO_FILTER, line, &offsets);
    if (!core)
        return GA_PENDING;
    memcpy(core->filtered, filtered, sizeof filtered);
    for (int k = 0; k < ga_axis_count(ga_core_axes(core->node)); k++)
        core->outputs |= GA_BIT(filtered[k].results);
    return lower_input(lowering, core, 0, offsets);
}

int ga_lower_filter(ga_lowering *lowering, ga_frame *frame)
{
    if (frame->done == 0)
        return open_filter(lowering, frame);
    ga_core *core = lowering->fused[frame->first].core;
    if (frame->done < core->node->input_count)
        return lower_input(lowering, core, frame->done,
                           ga_lowering_input_lines(lowering, frame, frame->done));
    lowering->open_core = lowering->result->cores[frame->first].consumer;
    return ga_stage_finish_core(lowering->stage, core, core->node->dtype, frame->values,
                                frame->done);
}
