/* Lowering reductions, scans, FFTs and sorts. Each is computed once, for whole lines along axes of
 * its own. A consumer that wants a line's elements in any other order reads them through a shuffle.
 */
#include <math.h>

#include "base/integer.h"
#include "engine/fft/method.h"
#include "engine/stage/lowering.h"
#include "layout/rearrange.h"

static int scale(ga_stage *stage, ga_op_id op, int value, long double factor)
{
    const ga_dtype part = ga_dtype_part(ga_stage_dtype(stage, value));
    return ga_stage_apply(stage, op, value, ga_stage_constant(stage, part, ga_value_real(factor)));
}

/* Asks for a core's operand, whose lines start at `offsets`. */
static int lower_operand(ga_lowering *lowering, ga_frame *frame, const ga_position *offsets,
                         ga_dtype dtype)
{
    const ga_view *input = &lowering->vertices[frame->vertex].node->inputs[0];
    static const ga_view zero = {.source = GA_SOURCE_NUMBER, .dtype = GA_BOOL};
    return ga_lower_offsets(lowering, ga_layout_size(&input->layout) ? input : &zero, offsets,
                            dtype);
}

/* An axis for a line of a scan or an FFT, which may not be split from now on. */
static int find_point_axis(ga_lowering *lowering, const ga_core *core, int64_t extent,
                           int preferred)
{
    const ga_stage_axes taken = core->outer | ga_stage_axes_with(lowering->stage, GA_ROLE_SERIAL);
    const int axis = ga_lowering_find_axis(lowering, extent, taken, preferred);
    lowering->stage->roles[axis] = GA_ROLE_POINT;
    return axis;
}

/* ---- Reductions ---- */

static bool finds_position(const ga_reduce_node *reduce)
{
    return reduce->reducer == GA_REDUCER_ARGMIN || reduce->reducer == GA_REDUCER_ARGMAX;
}

static bool finds_variance(const ga_reduce_node *reduce)
{
    return reduce->reducer == GA_REDUCER_VAR || reduce->reducer == GA_REDUCER_STD;
}

static int open_reduction(ga_lowering *lowering, ga_frame *frame, ga_core *core,
                          ga_position *offsets)
{
    const ga_node *node = core->node;
    ga_stage *stage = lowering->stage;
    const ga_layout *input = &node->inputs[0].layout;
    ga_position *ordinal = ga_position_new(&lowering->positions);

    /* If each point of a row has a reduction of its own, its terms lie along no row. */
    const ga_stage_axes points = ga_stage_axes_with(stage, GA_ROLE_POINT);
    const bool is_serial = core->outer & points;
    const ga_stage_axes taken =
        core->outer | (is_serial ? points | ga_stage_axes_with(stage, GA_ROLE_KEPT) : 0);
    core->length = 1;
    for (int axis = 0; axis < node->rank; axis++) {
        if (!(node->reduce.axes & GA_AXIS_BIT(axis)) || input->shape[axis] == 1)
            continue;
        const int own =
            ga_lowering_find_axis(lowering, input->shape[axis], taken | core->inputs, GA_NONE);
        for (int earlier = 0; earlier < stage->rank; earlier++)
            ordinal->strides[earlier] *= input->shape[axis];
        ordinal->strides[own] = 1;
        offsets->strides[own] = input->strides[axis];
        core->inputs |= GA_BIT(own);
        core->length *= input->shape[axis];
    }

    if (is_serial)
        ga_stage_set_roles(stage, core->inputs, GA_ROLE_SERIAL);
    frame->along = ordinal;
    return lower_operand(lowering, frame, offsets, node->reduce.accumulator);
}

static void close_reduction(ga_stage *stage, const ga_frame *frame, ga_core *core)
{
    const ga_reduce_node *reduce = &core->node->reduce;
    if (finds_position(reduce)) {
        const int operands[] = {frame->values[0], ga_position_value(stage, frame->along)};
        ga_stage_finish_core(stage, core, GA_I64, operands, 2);
        return;
    }
    const ga_dtype dtype = reduce->accumulator;
    ga_stage_finish_core(stage, core, finds_variance(reduce) ? ga_dtype_part(dtype) : dtype,
                         frame->values, 1);
}

/* The kernels give a mean's sum, and a variance's sum of squares. */
static int reduction_result(ga_stage *stage, const ga_reduce_node *reduce, int value, int64_t count)
{
    if (reduce->reducer != GA_REDUCER_MEAN && !finds_variance(reduce))
        return value;
    const bool is_float = ga_dtype_is_float(ga_stage_dtype(stage, value));
    const int total = is_float ? value : ga_stage_cast(stage, value, GA_F64);
    const int mean =
        scale(stage, GA_OP_DIVIDE, total, fmaxl((long double)count - reduce->correction, 0));
    return reduce->reducer == GA_REDUCER_STD ? ga_stage_apply(stage, GA_OP_SQRT, mean, GA_NONE)
                                             : mean;
}

/* ---- Scans and FFTs ---- */

static int open_scan(ga_lowering *lowering, ga_frame *frame, ga_core *core, ga_position *offsets)
{
    const ga_node *node = core->node;
    const int along = ga_first_axis(node->reduce.axes);
    core->length = lowering->vertices[frame->vertex].needed.shape[along];
    const int axis = find_point_axis(lowering, core, core->length,
                                     ga_position_only_axis(lowering->stage, frame->along));
    core->inputs = core->outputs = GA_BIT(axis);
    offsets->strides[axis] = node->inputs[0].layout.strides[along];
    return lower_operand(lowering, frame, offsets, node->reduce.accumulator);
}

static int open_fft(ga_lowering *lowering, ga_frame *frame, ga_core *core, ga_position *offsets)
{
    const ga_fft_node *fft = &core->node->fft;
    const ga_layout *input = &core->node->inputs[0].layout;
    const int64_t taken = ga_clamped(input->shape[fft->axis], 1, ga_fft_input_count(fft));
    const int output_axis = find_point_axis(lowering, core, ga_fft_output_count(fft),
                                            ga_position_only_axis(lowering->stage, frame->along));
    const int input_axis = find_point_axis(lowering, core, taken, output_axis);
    core->length = ga_fft_point_count(fft);
    core->takes_twins = ga_fft_takes_twins(fft);
    core->inputs = GA_BIT(input_axis);
    core->outputs = GA_BIT(output_axis);
    offsets->strides[input_axis] = taken > 1 ? input->strides[fft->axis] : 0;

    const ga_dtype part = ga_dtype_part(core->node->dtype);
    const bool is_real = fft->transform == GA_TRANSFORM_REAL_FORWARD;
    return lower_operand(lowering, frame, offsets, is_real ? part : ga_dtype_complex(part));
}

/* Kernels only transform forwards: an inverse is a forward transform between conjugations. */
static void close_fft(ga_stage *stage, const ga_frame *frame, ga_core *core)
{
    int operand = frame->values[0];
    if (ga_transform_is_inverse(core->node->fft.transform))
        operand = ga_stage_apply(stage, GA_OP_CONJ, operand, GA_NONE);
    ga_stage_finish_core(stage, core, core->node->dtype, &operand, 1);
}

static int fft_result(ga_stage *stage, const ga_fft_node *fft, int value)
{
    if (fft->transform == GA_TRANSFORM_INVERSE)
        value = ga_stage_apply(stage, GA_OP_CONJ, value, GA_NONE);

    /* c2r_pre gives the spectrum of the pairs, whose inverse sums only half as many points. */
    const bool is_halved = fft->transform == GA_TRANSFORM_REAL_INVERSE && !ga_fft_takes_twins(fft);
    const double factor = fft->scale * (is_halved ? 2 : 1);
    return factor == 1 ? value : scale(stage, GA_OP_MULTIPLY, value, factor);
}

/* Notes a shuffle's index if it is constant, is affine in one axis, or is a rotation along one. */
static void describe_index(const ga_stage *stage, const ga_position *along, ga_core *shuffle)
{
    const int axis = ga_first_axis(shuffle->outputs);
    const ga_term *term = along->terms;
    if (!ga_position_axes(stage, along) && along->term_count == 0) {
        shuffle->first = along->offset;
        shuffle->step = 1;
    }
    if (ga_axis_count(shuffle->outputs) != 1)
        return;
    if (ga_position_only_axis(stage, along) == axis) {
        shuffle->first = along->offset;
        shuffle->step = along->strides[axis];
    } else if (along->term_count == 1 && term->rotation > 0 && term->stride == 1 &&
               term->extent == shuffle->length && stage->shape[axis] == shuffle->length &&
               ga_value_axes(stage, term->guide) == shuffle->outputs) {
        shuffle->first = term->rotation;
        shuffle->step = 1;
        shuffle->wraps = true;
    }
}

/* The elements of a core's line at the coordinates `along`. */
static int select_elements(ga_stage *stage, const ga_core *core, const ga_position *along)
{
    const int own_axis = ga_first_axis(core->outputs);
    if (ga_position_only_axis(stage, along) == own_axis && along->strides[own_axis] == 1)
        return core->value;

    ga_core *shuffle = ga_stage_add_core(stage, GA_DO_SHUFFLE, core->node);
    shuffle->outer = core->outer;
    shuffle->inputs = core->outputs;
    shuffle->outputs = ga_position_axes(stage, along) & ~core->outer;
    shuffle->length = stage->shape[own_axis];
    ga_stage_set_roles(stage, shuffle->outputs, GA_ROLE_POINT);
    describe_index(stage, along, shuffle);
    const int operands[] = {core->value, ga_position_value(stage, along)};
    return ga_stage_finish_core(stage, shuffle, ga_stage_dtype(stage, core->value), operands, 2);
}

/* ---- Sorts ---- */

/* A sort gives just the results that are needed, in their order, along at most one axis. Returns
 * false if the frame wants them in another way. */
static bool find_result_axis(const ga_lowering *lowering, const ga_frame *frame,
                             ga_stage_axes *axes)
{
    const ga_vertex *vertex = &lowering->vertices[frame->vertex];
    const int64_t count = vertex->needed.shape[vertex->node->sort.axis];
    const int axis = ga_position_only_axis(lowering->stage, frame->along);
    *axes = ga_position_axes(lowering->stage, frame->along);
    if (axis == GA_NONE)
        return count == 1 && !*axes;
    return frame->along->strides[axis] == 1 && lowering->stage->shape[axis] == count;
}

/* A whole line of values lies along the same axis before and after, so it can be sorted in place.
 * Any other has an axis of its own, which may be split to follow a view such as a 2-D window. */
static int open_sort(ga_lowering *lowering, ga_frame *frame, ga_core *core, ga_position *offsets)
{
    ga_stage *stage = lowering->stage;
    const ga_sort_node *sort = &core->node->sort;
    const ga_view *input = core->node->inputs;
    find_result_axis(lowering, frame, &core->outputs);
    ga_stage_set_roles(stage, core->outputs, GA_ROLE_POINT);
    core->length = input->layout.shape[sort->axis];
    core->first = sort->first + frame->along->offset;

    const bool is_whole = core->outputs && ga_stage_extent(stage, core->outputs) == core->length;
    const int axis = is_whole && !sort->gives_indices
                         ? ga_first_axis(core->outputs)
                         : ga_stage_add_axis(stage, core->length, GA_ROLE_REDUCED);
    core->inputs = GA_BIT(axis);
    offsets->strides[axis] = input->layout.strides[sort->axis];
    ga_position *ordinal = ga_position_new(&lowering->positions);
    ordinal->strides[axis] = 1;
    frame->along = ordinal;
    return lower_operand(lowering, frame, offsets, input->dtype);
}

static void close_sort(ga_stage *stage, const ga_frame *frame, ga_core *core)
{
    const int operands[] = {frame->values[0], ga_position_value(stage, frame->along)};
    ga_stage_finish_core(stage, core, core->node->dtype, operands, 2);
}

/* Whether a sort's results are wanted in a way that its kernels do not give. `core` is the sort, if
 * the stage has it already. */
static bool reorders_sort(const ga_lowering *lowering, const ga_frame *frame,
                          const ga_position *line, const ga_core *core)
{
    ga_stage_axes axes;
    return !find_result_axis(lowering, frame, &axes) || line->term_count > 0 ||
           axes & ga_position_axes(lowering->stage, line) || (core && core->outputs != axes);
}

/* ---- Any of them ---- */

/* Whether a reduction or a scan has just one term for each result that is needed. */
static bool has_one_term(const ga_vertex *vertex)
{
    const ga_node *node = vertex->node;
    const int64_t *terms =
        node->kind == GA_NODE_SCAN ? vertex->needed.shape : node->inputs->layout.shape;
    bool one = node->kind == GA_NODE_REDUCE || node->kind == GA_NODE_SCAN;
    for (int axis = 0; axis < node->rank && one; axis++)
        one = !(node->reduce.axes & GA_AXIS_BIT(axis)) || terms[axis] == 1;
    return one;
}

/* That needs no core. A position still depends on the term, which may have an index to check. */
static int lower_one_term(ga_lowering *lowering, const ga_frame *frame, const ga_node *node)
{
    ga_stage *stage = lowering->stage;
    const ga_reduce_node *reduce = &node->reduce;
    if (frame->done == 0)
        return ga_lower_view(lowering, node->inputs, frame->at, reduce->accumulator);
    int value = frame->values[0];
    if (finds_position(reduce) || finds_variance(reduce)) {
        value = finds_position(reduce)
                    ? ga_stage_cast(stage, ga_stage_cast(stage, value, GA_BOOL), GA_I64)
                    : value;
        value = ga_stage_apply(stage, GA_OP_SUBTRACT, value, value);
    }
    if (finds_variance(reduce))
        value = ga_stage_call(stage, ga_op_of(GA_OP_ABS2), ga_dtype_part(reduce->accumulator),
                              &value, 1);
    return ga_stage_cast(stage, reduction_result(stage, reduce, value, 1), node->dtype);
}

static int result_of(ga_lowering *lowering, const ga_frame *frame, const ga_core *core)
{
    ga_stage *stage = lowering->stage;
    if (core->kind == GA_DO_SORT)
        return core->value;
    int value = core->kind == GA_DO_REDUCE
                    ? reduction_result(stage, &core->node->reduce, core->value, core->length)
                    : select_elements(stage, core, frame->along);
    if (core->kind == GA_DO_FFT)
        value = fft_result(stage, &core->node->fft, value);
    return ga_stage_cast(stage, value, core->node->dtype);
}

/* Why a core cannot be computed for these lines, or NULL. */
static const char *check_lines(const ga_stage *stage, const ga_vertex *vertex,
                               const ga_position *line)
{
    int64_t needed_lines = 1;
    for (int axis = 0; axis < vertex->needed.rank; axis++)
        if (!(ga_core_axes(vertex->node) & GA_AXIS_BIT(axis)))
            needed_lines *= vertex->needed.shape[axis];
    if (ga_stage_extent(stage, ga_position_axes(stage, line)) > needed_lines)
        return "its lines would be computed more than once";
    if (vertex->node->kind == GA_NODE_REDUCE && line->term_count > 0)
        return "a reduction's results are reordered";
    return NULL;
}

ga_position *ga_lowering_input_lines(ga_lowering *lowering, const ga_frame *frame, int input)
{
    const ga_node *node = lowering->vertices[frame->vertex].node;
    const ga_layout starts =
        ga_layout_line_starts(&node->inputs[input].layout, ga_core_axes(node), node->shape);
    return ga_position_through(&lowering->positions, frame->at, &starts);
}

const ga_position *ga_lowering_line(ga_lowering *lowering, const ga_frame *frame)
{
    const ga_node *node = lowering->vertices[frame->vertex].node;
    ga_layout whole;
    ga_layout_contiguous(&whole, node->rank, node->shape);
    const ga_layout starts = ga_layout_line_starts(&whole, ga_core_axes(node), node->shape);
    return ga_position_through(&lowering->positions, frame->at, &starts);
}

int ga_lowering_find_core(const ga_lowering *lowering, const ga_frame *frame)
{
    const ga_lowered *result = lowering->result;
    int fused = 0;
    while (fused < result->core_count && result->cores[fused].vertex != frame->vertex)
        fused++;
    return fused;
}

ga_core *ga_lowering_open_core(ga_lowering *lowering, ga_frame *frame, ga_instruction_kind kind,
                               const ga_position *line, ga_position **offsets)
{
    const ga_vertex *vertex = &lowering->vertices[frame->vertex];
    *offsets = ga_lowering_input_lines(lowering, frame, 0);
    const char *why = check_lines(lowering->stage, vertex, line);
    const ga_stage_axes outer = ga_position_axes(lowering->stage, line);
    if (!why && ga_position_axes(lowering->stage, *offsets) & ~outer)
        why = "its lines are read across one another";
    if (why) {
        ga_lowering_cut(lowering, frame->vertex, why);
        return NULL;
    }
    ga_core *core = ga_stage_add_core(lowering->stage, kind, vertex->node);
    core->outer = outer;

    ga_lowered *result = lowering->result;
    frame->first = result->core_count++;
    result->cores[frame->first] = (ga_fused_core){frame->vertex, lowering->open_core};
    lowering->fused[frame->first].line = line;
    lowering->fused[frame->first].core = core;
    lowering->open_core = frame->first;
    return core;
}

static int open_core(ga_lowering *lowering, ga_frame *frame, const ga_position *line)
{
    static const struct {
        ga_instruction_kind kind;
        int (*open)(ga_lowering *lowering, ga_frame *frame, ga_core *core, ga_position *offsets);
    } kinds[] = {
        [GA_NODE_REDUCE] = {GA_DO_REDUCE, open_reduction},
        [GA_NODE_SCAN] = {GA_DO_SCAN, open_scan},
        [GA_NODE_FFT] = {GA_DO_FFT, open_fft},
        [GA_NODE_SORT] = {GA_DO_SORT, open_sort},
    };
    const ga_node_kind kind = lowering->vertices[frame->vertex].node->kind;
    ga_position *offsets;
    ga_core *core = ga_lowering_open_core(lowering, frame, kinds[kind].kind, line, &offsets);
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the table has every kind of core */
    return core ? kinds[kind].open(lowering, frame, core, offsets) : GA_PENDING;
}

static int close_core(ga_lowering *lowering, const ga_frame *frame)
{
    ga_stage *stage = lowering->stage;
    ga_core *core = lowering->fused[frame->first].core;
    lowering->open_core = lowering->result->cores[frame->first].consumer;
    if (core->kind == GA_DO_REDUCE)
        close_reduction(stage, frame, core);
    else if (core->kind == GA_DO_FFT)
        close_fft(stage, frame, core);
    else if (core->kind == GA_DO_SORT)
        close_sort(stage, frame, core);
    else
        ga_stage_finish_core(stage, core, core->node->reduce.accumulator, frame->values, 1);
    return result_of(lowering, frame, core);
}

int ga_lower_core(ga_lowering *lowering, ga_frame *frame)
{
    const ga_vertex *vertex = &lowering->vertices[frame->vertex];
    const ga_node *node = vertex->node;
    const ga_axes axes = ga_core_axes(node);
    if (has_one_term(vertex))
        return lower_one_term(lowering, frame, node);
    if (frame->done > 0)
        return close_core(lowering, frame);

    ga_lowered *result = lowering->result;
    const int fused = ga_lowering_find_core(lowering, frame);
    if (fused == lowering->most_cores) {
        result->has_more_cores = true;
        return ga_lower_stored(lowering, frame);
    }

    const ga_position *line = ga_lowering_line(lowering, frame);
    if (node->kind != GA_NODE_REDUCE)
        frame->along = ga_position_along(&lowering->positions, frame->at, node->rank, node->shape,
                                         ga_first_axis(axes));

    if (node->kind == GA_NODE_SORT &&
        reorders_sort(lowering, frame, line,
                      fused < result->core_count ? lowering->fused[fused].core : NULL))
        return ga_lowering_cut(lowering, frame->vertex, "a sort's results are read out of order");
    if (fused == result->core_count)
        return open_core(lowering, frame, line);
    if (!ga_position_equal(line, lowering->fused[fused].line))
        return ga_lowering_cut(lowering, frame->vertex,
                               "it is read at several of its rows at once");
    return result_of(lowering, frame, lowering->fused[fused].core);
}
