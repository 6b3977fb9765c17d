/* The FFT core: brings a stage's transforms onto one axis of points, and cuts them into sweeps. */
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "engine/fft/sweep.h"

/* A stage's work as one sweep, which may yet be too long. */
typedef struct problem {
    ga_sweep whole;
    int64_t length;
    int point_axis;
    ga_streams spectral; /* the streams that count frequencies, after a first transform */
} problem;

/* Where an axis holds only some of the `full` elements, a stream counts them for the kernel. */
static ga_sweep_expression mask_expression(ga_stage *stage, int input, int output, int axis,
                                           int64_t first, int64_t full)
{
    ga_sweep_expression expression = {input, output, GA_NONE, stage->shape[axis], false};
    if (stage->shape[axis] < full) {
        expression.mask = ga_stage_add_count(stage);
        stage->streams[expression.mask].strides[axis] = 1;
    }
    for (int k = 0; k < stage->stream_count; k++)
        stage->streams[k].offset -= first * stage->streams[k].strides[axis];
    return expression;
}

/* Each stream moves along at most one of the cores' axes, so one axis can stand for them all. */
static void join_point_axes(ga_stage *stage, problem *p, const int *axes)
{
    const int element_axis = ga_stage_add_axis(stage, 2, GA_ROLE_ELEMENT);
    p->point_axis = ga_stage_add_axis(stage, p->length, GA_ROLE_POINT);
    for (ga_expression_id id = GA_LOAD; id <= GA_STORE; id++) {
        const int axis = axes[id];
        for (int k = 0; k < stage->stream_count && axis != GA_NONE; k++) {
            int64_t *strides = stage->streams[k].strides;
            if (strides[axis] == 0)
                continue;
            strides[element_axis] = strides[axis];
            strides[p->point_axis] = strides[axis] * (1 + p->whole.expressions[id].pairs);
            if (id == (p->whole.twice ? GA_MIDDLE : GA_STORE))
                p->spectral |= GA_STREAM_BIT(k);
        }
        if (axis != GA_NONE) {
            stage->shape[axis] = 1;
            stage->roles[axis] = GA_ROLE_KEPT;
        }
    }
}

static void describe_problem(ga_stage *stage, const ga_core *first, const ga_core *last, problem *p)
{
    const ga_fft_node *opening = &first->node->fft, *closing = &last->node->fft;
    ga_sweep *whole = &p->whole;
    ga_sweep_expression *expressions = whole->expressions;
    p->length = ga_fft_point_count(opening);
    whole->dtype = ga_dtype_complex(first->node->dtype);
    whole->twice = first != last;

    expressions[GA_LOAD] = mask_expression(stage, GA_NONE, first->input, first->input_axis, 0,
                                           ga_fft_input_count(opening));
    if (whole->twice)
        expressions[GA_MIDDLE] = mask_expression(stage, first->output, last->input,
                                                 last->input_axis, 0, ga_fft_output_count(opening));
    expressions[GA_STORE] = mask_expression(stage, last->output, stage->result, last->output_axis,
                                            last->first_output, ga_fft_output_count(closing));
    expressions[GA_LOAD].pairs = opening->transform == GA_TRANSFORM_REAL_FORWARD;
    expressions[GA_STORE].pairs = closing->transform == GA_TRANSFORM_REAL_INVERSE;
    whole->untangle = expressions[GA_LOAD].pairs && !opening->packed;
    whole->tangle = expressions[GA_STORE].pairs && !closing->packed;

    const int axes[] = {first->input_axis, whole->twice ? last->input_axis : GA_NONE,
                        last->output_axis};
    join_point_axes(stage, p, axes);
}

/* ---- Long transforms ----
 *
 * A point's index is written in digits, one for each factor of the length. Each sweep transforms
 * one digit in a temporary, from the highest, and twists it by the digits that remain. The
 * frequency then has the same digits in reverse order. A second transform undoes the sweeps from
 * the last. */

typedef struct digits {
    int count;
    int64_t factors[GA_MAX_SWEEPS];
    int axes[GA_MAX_SWEEPS];
    int temporary; /* a stream */
} digits;

/* Lays the temporary out as the input is: with the rows that are faster than the points inside. */
static ga_status add_temporary(ga_planner *planner, ga_stage *stage, const problem *p,
                               int *temporary)
{
    const int input = ga_sweep_main_stream(stage, &p->whole, GA_LOAD);
    ga_memory memory;
    GA_TRY(ga_plan_add_temporary(planner->plan, ga_stage_size(stage, GA_ROLE_KEPT) * p->length,
                                 ga_dtype_bytes(p->whole.dtype), &memory));
    *temporary = ga_stage_add_stream(stage, memory, p->whole.dtype);
    ga_stage_pack(stage, *temporary, GA_ROLE_BIT(GA_ROLE_KEPT) | GA_ROLE_BIT(GA_ROLE_POINT),
                  input == GA_NONE ? stage->out : input, p->point_axis);
    return GA_OK;
}

static void split_into_digits(ga_stage *stage, const problem *p, digits *d)
{
    int64_t below = 1, above = p->length;
    for (int digit = 0; digit < d->count; below *= d->factors[digit++]) {
        above /= d->factors[digit];
        d->axes[digit] = ga_stage_add_axis(stage, d->factors[digit], GA_ROLE_KEPT);
        for (int k = 0; k < stage->stream_count; k++) {
            int64_t *strides = stage->streams[k].strides;
            strides[d->axes[digit]] =
                strides[p->point_axis] * (p->spectral & GA_STREAM_BIT(k) ? below : above);
        }
    }
    stage->shape[p->point_axis] = 1;
    stage->roles[p->point_axis] = GA_ROLE_KEPT;
}

static ga_status plan_digit(ga_planner *planner, ga_stage *stage, const problem *p, const digits *d,
                            int digit, bool returning)
{
    const bool is_lowest = digit == d->count - 1;
    ga_sweep sweep = p->whole;
    sweep.is_digit = true;
    sweep.twice &= is_lowest;
    stage->roles[d->axes[digit]] = GA_ROLE_POINT;

    if (digit > 0 || returning)
        sweep.expressions[GA_LOAD] =
            (ga_sweep_expression){GA_NONE, ga_stage_read(stage, d->temporary), GA_NONE, 0, false};
    if (p->whole.twice ? !returning || digit > 0 : !is_lowest) {
        const int point = ga_stage_emit(stage, GA_DO_CORE, sweep.dtype, GA_MAX_CORES, NULL, 0);
        sweep.expressions[GA_STORE] = (ga_sweep_expression){point, point, GA_NONE, 0, false};
        stage->out = d->temporary;
    }

    if (!is_lowest) {
        sweep.twist_load = returning;
        sweep.twist_store = !returning;
        sweep.column_stream = ga_stage_add_count(stage);
        sweep.whole_length = 1;
        for (int lower = d->count - 1; lower >= digit; sweep.whole_length *= d->factors[lower--])
            if (lower > digit)
                stage->streams[sweep.column_stream].strides[d->axes[lower]] = sweep.whole_length;
    }
    return ga_plan_sweep(planner, stage, &sweep);
}

static ga_status plan_long(ga_planner *planner, ga_stage *stage, const problem *p, digits *d)
{
    GA_TRY(add_temporary(planner, stage, p, &d->temporary));
    split_into_digits(stage, p, d);

    ga_stage *copy = ga_reallocate(NULL, 1, sizeof *copy);
    ga_status status = copy ? GA_OK : GA_ERR_MEMORY;
    const int sweeps = p->whole.twice ? 2 * d->count - 1 : d->count;
    for (int k = 0; k < sweeps && status == GA_OK; k++) {
        *copy = *stage;
        const bool returning = k >= d->count;
        status = plan_digit(planner, copy, p, d, returning ? sweeps - 1 - k : k, returning);
    }
    free(copy);
    return status;
}

static ga_status plan_transforms(ga_planner *planner, ga_stage *stage, int last_core, problem *p)
{
    describe_problem(stage, &stage->cores[stage->core_count - 1], &stage->cores[last_core], p);
    const ga_sweep *whole = &p->whole;
    if (whole->untangle || whole->tangle || ga_sweep_folds(whole))
        return ga_plan_sweep(planner, stage, whole);

    const bool across =
        ga_sweep_is_across(stage, whole, GA_LOAD) || ga_sweep_is_across(stage, whole, GA_STORE);
    digits d;
    d.count = ga_fft_choose_sweeps(planner->traits, whole->dtype, p->length, across, d.factors);
    return d.count == 1 ? ga_plan_sweep(planner, stage, whole) : plan_long(planner, stage, p, &d);
}

/* ---- Sums of transforms ----
 *
 * The sweep adds up a few rows at a time in its registers, and a reduction adds up what it leaves.
 */

static int longest_reduced_axis(const ga_stage *stage)
{
    int longest = GA_NONE;
    for (int axis = 0; axis < stage->rank; axis++)
        if (stage->roles[axis] == GA_ROLE_REDUCED &&
            (longest == GA_NONE || stage->shape[axis] > stage->shape[longest]))
            longest = axis;
    return longest;
}

/* Few enough for plain sums to stay accurate, and to leave work for the whole device. */
static int64_t choose_fold_steps(const ga_traits *traits, const ga_stage *stage, int axis)
{
    enum { FEWEST = 8, MOST = 32, ROWS_PER_UNIT = 16 };
    const int64_t rows = ga_stage_size(stage, GA_ROLE_KEPT) * ga_stage_size(stage, GA_ROLE_REDUCED);
    const int64_t steps = ga_clamped(rows / ROWS_PER_UNIT / traits->compute_units, FEWEST, MOST);
    return ga_lesser(steps, stage->shape[axis]);
}

static ga_status plan_fold(ga_planner *planner, ga_stage *stage, ga_stage *reduction)
{
    const ga_dtype dtype = stage->cores[0].node->reduce.accumulator;
    const int axis = longest_reduced_axis(stage), kept_axis = stage->cores[1].output_axis;
    const int64_t rows = stage->shape[axis];
    const int64_t chunks = ga_divide_up(rows, choose_fold_steps(planner->traits, stage, axis));

    /* The reduction sees the partial sums, along the last transform's output. */
    reduction->core_count = 1;
    reduction->shape[axis] = chunks;
    for (int k = 0; k < reduction->rank; k++) {
        if (reduction->roles[k] == GA_ROLE_POINT) {
            reduction->roles[k] = GA_ROLE_KEPT;
            reduction->shape[k] = k == kept_axis ? reduction->shape[k] : 1;
        }
    }
    ga_memory memory;
    GA_TRY(ga_plan_add_temporary(planner->plan,
                                 ga_stage_size(reduction, GA_ROLE_KEPT) *
                                     ga_stage_size(reduction, GA_ROLE_REDUCED),
                                 ga_dtype_bytes(dtype), &memory));
    const int sums = ga_stage_add_stream(reduction, memory, dtype);
    ga_stage_pack(reduction, sums, GA_ROLE_BIT(GA_ROLE_KEPT) | GA_ROLE_BIT(GA_ROLE_REDUCED),
                  GA_NONE, kept_axis);
    reduction->cores[0].input = ga_stage_read(reduction, sums);
    ga_stage_keep_streams(
        reduction, ga_stage_streams_of(reduction, reduction->cores[0].output, reduction->result) |
                       GA_STREAM_BIT(reduction->out) | GA_STREAM_BIT(sums));

    /* Row `chunk + step * chunks` goes into sum `chunk`. */
    problem p = {.whole = {.fold_mask = ga_stage_add_count(stage), .fold_limit = rows}};
    p.whole.fold_rows = ga_stage_size(stage, GA_ROLE_KEPT) * ga_stage_size(stage, GA_ROLE_REDUCED);
    stage->streams[p.whole.fold_mask].strides[axis] = 1;
    const int chunk_axis = ga_stage_split_axis(stage, axis, chunks);
    stage->result = stage->cores[0].input;
    stage->out = ga_stage_add_stream(stage, memory, dtype);
    int64_t *strides = stage->streams[stage->out].strides;
    memcpy(strides, reduction->streams[sums].strides, (size_t)reduction->rank * sizeof *strides);
    strides[chunk_axis] = strides[axis];
    strides[axis] = 0;
    for (int k = 0; k < stage->rank; k++)
        if (stage->roles[k] == GA_ROLE_REDUCED)
            stage->roles[k] = k == axis ? GA_ROLE_FOLD : GA_ROLE_KEPT;

    GA_TRY(plan_transforms(planner, stage, 1, &p));
    return ga_plan_reduce(planner, reduction);
}

ga_status ga_plan_fft(ga_planner *planner, ga_stage *stage)
{
    if (stage->cores[0].node->kind == GA_NODE_FFT)
        return plan_transforms(planner, stage, 0, &(problem){.whole.fold_mask = GA_NONE});

    ga_stage *reduction = ga_duplicate(stage, sizeof *stage);
    const ga_status status = reduction ? plan_fold(planner, stage, reduction) : GA_ERR_MEMORY;
    free(reduction);
    return status;
}
