/* Fusing a reduction, a scan or an FFT into the stage that uses its result. */
#include <math.h>

#include "base/integer.h"
#include "engine/fft/method.h"
#include "engine/lower.h"
#include "engine/reduce/reducer.h"

static bool is_spent(const ga_stage *stage, int axis)
{
    for (int k = 0; k < stage->core_count; k++)
        if (stage->cores[k].node->kind == GA_NODE_FFT && stage->cores[k].output_axis == axis)
            return true;
    return false;
}

/* A core that is broadcast would run once for each copy. */
static bool is_used_once(const ga_stage *stage, const ga_position *at)
{
    for (int axis = 0; axis < stage->rank; axis++)
        if (stage->shape[axis] > 1 && at->strides[axis] == 0 && !is_spent(stage, axis))
            return false;
    return at->computed == GA_NONE;
}

/* Positions in a node's input, from those in the node: place 0 along the axes `across`, and the
 * same place along the others. */
static ga_position *input_position(ga_lowering *lowering, const ga_node *node,
                                   const ga_position *at, ga_axes across, int64_t *input_strides)
{
    ga_layout layout;
    ga_layout_contiguous(&layout, node->rank, node->inputs[0].layout.shape);
    for (int axis = 0; axis < node->rank; axis++) {
        input_strides[axis] = layout.strides[axis];
        layout.shape[axis] = node->shape[axis];
        layout.strides[axis] = across & GA_AXIS_BIT(axis) ? 0 : layout.strides[axis];
    }
    return ga_position_through(&lowering->positions, at, &layout, true);
}

static ga_position *place_along(ga_lowering *lowering, const ga_node *node, const ga_position *at,
                                int along)
{
    ga_layout layout = {.rank = node->rank};
    for (int axis = 0; axis < node->rank; axis++) {
        layout.shape[axis] = node->shape[axis];
        layout.strides[axis] = axis == along;
    }
    return ga_position_through(&lowering->positions, at, &layout, true);
}

/* Finds the one stage axis that steps through a line of the core's output, and through nothing
 * else. It is GA_NONE if only one element of each line is used. */
static bool find_output_axis(const ga_stage *stage, const ga_position *along,
                             const ga_position *rest, int *found)
{
    *found = GA_NONE;
    for (int axis = 0; axis < stage->rank; axis++) {
        if (along->strides[axis] == 0)
            continue;
        if (along->strides[axis] != 1 || rest->strides[axis] != 0 || *found != GA_NONE)
            return false;
        *found = axis;
    }
    return along->computed == GA_NONE && rest->computed == GA_NONE;
}

/* Lowers the core's input. Returns false if the attempt has stopped. */
static bool lower_input(ga_lowering *lowering, ga_core *core, const ga_position *at, ga_dtype dtype)
{
    const ga_view *input = &core->node->inputs[0];
    lowering->level++;
    core->input = ga_layout_size(&input->layout) == 0
                      ? ga_stage_constant(lowering->stage, dtype, ga_value_signed(0))
                      : ga_lower_view(lowering, input, at, dtype);
    lowering->level--;
    return core->input != GA_NONE;
}

static ga_core *add_core(ga_stage *stage, const ga_node *node, ga_dtype dtype)
{
    ga_core *core = &stage->cores[stage->core_count];
    *core = (ga_core){.node = node, .position_stream = GA_NONE};
    core->output = ga_stage_emit(stage, GA_DO_CORE, dtype, stage->core_count++, NULL, 0);
    return core;
}

/* ---- Reductions ---- */

static int divide_by(ga_stage *stage, int value, long double divisor)
{
    const ga_dtype dtype = ga_stage_dtype(stage, value);
    if (!ga_dtype_is_float(dtype))
        value = ga_stage_cast(stage, value, GA_F64);
    const ga_dtype part = ga_dtype_part(ga_stage_dtype(stage, value));
    return ga_stage_apply(stage, GA_OP_DIVIDE, value,
                          ga_stage_constant(stage, part, ga_value_real(divisor)));
}

static int finish_reduction(ga_stage *stage, const ga_reduce_node *reduce, int value, int64_t count)
{
    if (reduce->reducer == GA_REDUCER_MEAN)
        return divide_by(stage, value, (long double)count);
    if (reduce->reducer == GA_REDUCER_VAR || reduce->reducer == GA_REDUCER_STD)
        value = divide_by(stage, value, fmaxl((long double)count - reduce->correction, 0));
    return reduce->reducer == GA_REDUCER_STD ? ga_stage_apply(stage, GA_OP_SQRT, value, GA_NONE)
                                             : value;
}

static int lower_reduction(ga_lowering *lowering, const ga_node *node, ga_position *from,
                           const int64_t *input_strides)
{
    ga_stage *stage = lowering->stage;
    const ga_reduce_node *reduce = &node->reduce;
    const bool finds = reduce->reducer == GA_REDUCER_ARGMIN || reduce->reducer == GA_REDUCER_ARGMAX;
    const bool spreads = reduce->reducer == GA_REDUCER_VAR || reduce->reducer == GA_REDUCER_STD;
    ga_core *core = add_core(stage, node,
                             finds     ? GA_I64
                             : spreads ? ga_dtype_part(reduce->accumulator)
                                       : reduce->accumulator);
    if (finds)
        core->position_stream = ga_stage_add_count(stage);

    int64_t count = 1;
    for (int axis = node->rank - 1; axis >= 0; axis--) {
        const int64_t extent = node->inputs[0].layout.shape[axis];
        if (!(reduce->axes & GA_AXIS_BIT(axis)) || extent == 1)
            continue;
        const int added = ga_stage_add_axis(stage, extent, GA_ROLE_REDUCED);
        from->strides[added] = input_strides[axis];
        if (finds)
            stage->streams[core->position_stream].strides[added] = count;
        count *= extent;
    }
    core->reduced_count = count;
    if (!lower_input(lowering, core, from, reduce->accumulator))
        return GA_NONE;
    return finish_reduction(stage, reduce, core->output, count);
}

/* ---- Scans ---- */

static int lower_scan(ga_lowering *lowering, const ga_node *node, const ga_position *at, int axis)
{
    ga_core *core = add_core(lowering->stage, node, node->reduce.accumulator);
    core->input_axis = core->output_axis = axis;
    core->reduced_count = lowering->stage->shape[axis];
    return lower_input(lowering, core, at, node->reduce.accumulator) ? core->output : GA_NONE;
}

/* ---- FFTs ---- */

/* A sum of floats can take its terms straight from a transform's registers. */
static bool can_fold(const ga_lowering *lowering, const ga_node *node, int output_axis)
{
    const ga_stage *stage = lowering->stage;
    const ga_reduce_node *reduce = &stage->cores[0].node->reduce;
    return ga_reducer_sums_floats(reduce) && ga_stage_size(stage, GA_ROLE_REDUCED) > 1 &&
           (output_axis == GA_NONE || stage->roles[output_axis] == GA_ROLE_KEPT) &&
           ga_fft_fits_one_sweep(lowering->planner->traits, node);
}

/* Whether the second transform can take its points where the first leaves them. */
static bool can_precede(const ga_stage *stage, const ga_node *node, int output_axis,
                        int64_t first_output)
{
    const ga_core *second = &stage->cores[stage->core_count - 1];
    const ga_fft_node *a = &node->fft, *b = &second->node->fft;
    const bool both_complex = !ga_fft_is_real(a) && !ga_fft_is_real(b);
    const bool real_round_trip = a->transform == GA_TRANSFORM_REAL_FORWARD &&
                                 b->transform == GA_TRANSFORM_REAL_INVERSE && !a->packed &&
                                 !b->packed;
    const bool is_only = stage->core_count == 1 || stage->cores[0].node->kind != GA_NODE_FFT;
    return is_only && stage->core_count < GA_MAX_CORES && (both_complex || real_round_trip) &&
           a->length == b->length &&
           ga_dtype_part(node->dtype) == ga_dtype_part(second->node->dtype) &&
           output_axis == second->input_axis && first_output == 0;
}

static bool can_take_fft(const ga_lowering *lowering, const ga_node *node, int output_axis,
                         int64_t first_output)
{
    const ga_stage *stage = lowering->stage;
    if (stage->core_count == 0)
        return true;
    const ga_node_kind consumer = stage->cores[stage->core_count - 1].node->kind;
    if (consumer == GA_NODE_REDUCE)
        return can_fold(lowering, node, output_axis);
    return consumer == GA_NODE_FFT && can_precede(stage, node, output_axis, first_output);
}

static int scale_by(ga_stage *stage, int value, double factor)
{
    if (factor == 1)
        return value;
    const ga_dtype part = ga_dtype_part(ga_stage_dtype(stage, value));
    return ga_stage_apply(stage, GA_OP_MULTIPLY, value,
                          ga_stage_constant(stage, part, ga_value_real(factor)));
}

/* Kernels only transform forwards: an inverse is a forward transform between conjugations. */
static int lower_fft(ga_lowering *lowering, const ga_node *node, ga_position *from,
                     int64_t input_stride, int output_axis, int64_t first_output)
{
    ga_stage *stage = lowering->stage;
    const ga_fft_node *fft = &node->fft;
    const ga_dtype part = ga_dtype_part(node->dtype);
    const bool real_input = fft->transform == GA_TRANSFORM_REAL_FORWARD;

    ga_core *core = add_core(stage, node, node->dtype);
    const int64_t given = node->inputs[0].layout.shape[fft->axis];
    const int64_t taken = ga_clamped(given, 1, ga_fft_input_count(fft));
    core->output_axis = output_axis;
    core->first_output = first_output;
    core->input_axis = ga_stage_add_axis(stage, taken, GA_ROLE_POINT);
    from->strides[core->input_axis] = taken > 1 ? input_stride : 0;
    if (!lower_input(lowering, core, from, real_input ? part : ga_dtype_complex(part)))
        return GA_NONE;

    int value = core->output;
    if (ga_transform_is_inverse(fft->transform))
        core->input = ga_stage_apply(stage, GA_OP_CONJ, core->input, GA_NONE);
    if (fft->transform == GA_TRANSFORM_INVERSE)
        value = ga_stage_apply(stage, GA_OP_CONJ, value, GA_NONE);

    /* Tangling gives the pairs' spectrum, whose inverse sums only half as many points. */
    const bool tangles = fft->transform == GA_TRANSFORM_REAL_INVERSE && !fft->packed;
    return scale_by(stage, value, fft->scale * (tangles ? 2 : 1));
}

/* ---- Any of them ---- */

static ga_axes axes_of(const ga_node *node)
{
    return node->kind == GA_NODE_FFT ? GA_AXIS_BIT(node->fft.axis) : node->reduce.axes;
}

static bool lower_along_line(ga_lowering *lowering, const ga_node *node, const ga_position *at,
                             ga_position *from, const int64_t *input_strides, int *value)
{
    ga_stage *stage = lowering->stage;
    const int node_axis = __builtin_ctz(axes_of(node));
    const ga_position *along = place_along(lowering, node, at, node_axis);
    if (!along) {
        *value = ga_lowering_stop(lowering, GA_ERR_MEMORY);
        return true;
    }

    int axis;
    if (!find_output_axis(stage, along, from, &axis))
        return false;
    if (node->kind == GA_NODE_FFT ? !can_take_fft(lowering, node, axis, along->offset)
                                  : along->offset != 0)
        return false;

    if (axis == GA_NONE)
        axis = ga_stage_add_axis(stage, 1, GA_ROLE_POINT);
    stage->roles[axis] = GA_ROLE_POINT;
    *value = node->kind == GA_NODE_FFT
                 ? lower_fft(lowering, node, from, input_strides[node_axis], axis, along->offset)
                 : lower_scan(lowering, node, at, axis);
    return true;
}

bool ga_lower_core(ga_lowering *lowering, const ga_node *node, const ga_position *at, int *value)
{
    ga_stage *stage = lowering->stage;
    if (lowering->level != stage->core_count ||
        (lowering->level > 0 && node->kind != GA_NODE_FFT) || !is_used_once(stage, at))
        return false;
    int new_axes = 0;
    for (int axis = 0; axis < node->rank; axis++)
        new_axes += axes_of(node) & GA_AXIS_BIT(axis) && node->inputs[0].layout.shape[axis] != 1;
    if (stage->rank + new_axes > GA_MAX_RANK + 1)
        return false;

    int64_t input_strides[GA_MAX_RANK];
    ga_position *from = input_position(lowering, node, at, axes_of(node), input_strides);
    if (from && from->computed != GA_NONE)
        return false;
    if (!from)
        *value = ga_lowering_stop(lowering, GA_ERR_MEMORY);
    else if (node->kind == GA_NODE_REDUCE)
        *value = lower_reduction(lowering, node, from, input_strides);
    else if (!lower_along_line(lowering, node, at, from, input_strides, value))
        return false;

    if (*value != GA_NONE)
        *value = ga_stage_cast(stage, *value, node->dtype);
    return true;
}
