/* The row emitter: any work on rows that fit a work-group, in one launch.
 *
 * A reduction over rows is a fold: a group takes several rows in turn, and each work-item keeps the
 * states of its own elements. If one group takes all the rows of a result, it also finishes them.
 * Otherwise it writes its states, and the reduce emitter merges those. */
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "engine/reduce/reducer.h"
#include "engine/row/chain.h"

/* How the states of a partial fold lie in memory, in the stage's axes before they are split. */
typedef struct partials {
    int axis; /* the folded one, along which they count chunks */
    int64_t chunks, count;
    int64_t strides[GA_MAX_AXES];
    ga_stage_axes domain;
} partials;

/* Few enough to leave work for the whole device, and for plain sums to stay accurate. */
static int64_t choose_fold_steps(const ga_traits *traits, const ga_fold *fold)
{
    enum { FEWEST = 8, MOST_PLAIN = 32, MOST = 128, ROWS_PER_UNIT = 16 };
    return ga_clamped(fold->rows / ROWS_PER_UNIT / traits->compute_units, FEWEST,
                      fold->is_plain ? MOST_PLAIN : MOST);
}

static void lay_out_partials(const ga_stage *stage, partials *p)
{
    p->count = 1;
    for (int round = 0; round < 2; round++) {
        for (int axis = stage->rank; axis-- > 0;) {
            if (round ? stage->roles[axis] <= GA_ROLE_REDUCED : (p->domain & GA_BIT(axis)) != 0) {
                p->strides[axis] = p->count;
                p->count *= axis == p->axis ? p->chunks : stage->shape[axis];
            }
        }
    }
}

/* Gives a fold its axis of steps. The streams of its states have no memory yet. */
static void prepare_fold(ga_row_program *program, partials *p)
{
    ga_stage *stage = program->stage;
    ga_fold *fold = &program->fold;
    const ga_stage_axes folded = ga_stage_axes_with(stage, GA_ROLE_REDUCED);
    fold->is_plain = true;
    for (int k = 0; k < stage->core_count; k++) {
        const ga_core *core = &stage->cores[k];
        if (core->inputs & folded) {
            fold->cores |= GA_BIT(k);
            fold->is_plain &= ga_reducer_state_is_value(core);
            fold->is_partial |= ga_axis_count(core->inputs) > 1;
            p->domain = ga_core_domain(stage, core);
        }
    }
    if (!fold->cores)
        return;

    p->axis = ga_stage_longest_axis(stage, folded);
    fold->limit = stage->shape[p->axis];
    p->chunks = ga_divide_up(fold->limit, choose_fold_steps(program->traits, fold));
    fold->is_partial |= p->chunks > 1;
    if (fold->is_partial) {
        lay_out_partials(stage, p);
        fold->row_stream = ga_stage_add_iota(stage);
        stage->streams[fold->row_stream].strides[p->axis] = 1;
        const int chunk_axis = ga_stage_split_axis(stage, p->axis, p->chunks);
        for (int k = 0; k < stage->core_count; k++) {
            if (!(fold->cores & GA_BIT(k)))
                continue;
            fold->states[k] = ga_stage_add_stream(stage, (ga_memory){GA_MEMORY_TEMPORARY, GA_NONE},
                                                  stage->cores[k].node->reduce.accumulator);

            int64_t *strides = stage->streams[fold->states[k]].strides;
            memcpy(strides, p->strides, sizeof p->strides);
            strides[chunk_axis] = strides[p->axis];
            strides[p->axis] = 0;
        }
        stage->store_count = 0;
    }
    ga_stage_set_roles(stage, ga_stage_axes_with(stage, GA_ROLE_REDUCED), GA_ROLE_KEPT);
    stage->roles[p->axis] = GA_ROLE_FOLD;
}

ga_streams ga_used_streams(const ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    ga_streams used = ga_stage_store_streams(stage);
    for (int k = 0; k < stage->core_count; k++) {
        const ga_instruction *core = &stage->instructions[stage->cores[k].value];
        for (int operand = 0; operand < core->operand_count; operand++)
            used |= ga_stage_streams_of(stage, GA_NONE, core->operands[operand]);
        if (program->fold.is_partial && program->fold.cores & GA_BIT(k))
            used |= GA_BIT(program->fold.states[k]) | GA_BIT(program->fold.row_stream);
    }
    const ga_sweep *sweep = program->sweep;
    if (sweep && sweep->element_stream != GA_NONE)
        used |= GA_BIT(sweep->element_stream);
    return used | (sweep && sweep->whole_length ? GA_BIT(sweep->column_stream) : 0);
}

/* The array whose order the rows should have: one that is walked across them, if any is, and
 * preferably one that is written. */
static int find_leading_stream(const ga_stage *stage)
{
    const int main = ga_stage_main_stream(stage, ~(ga_streams)0);
    int leading = stage->store_count ? ga_stage_out(stage) : main;
    for (int k = stage->stream_count - 1; k >= 0; k--) {
        const int fastest = ga_stage_fastest_axis(stage, k, stage->rank);
        if (stage->streams[k].memory.kind != GA_MEMORY_NONE && fastest != GA_NONE &&
            stage->roles[fastest] == GA_ROLE_KEPT &&
            ga_stream_axes(stage, k) & ga_line_axes(stage) &&
            4 * ga_stage_stream_bytes(stage, k) >= ga_stage_stream_bytes(stage, main)) {
            if (stage->streams[k].is_written)
                return k;
            leading = k;
        }
    }
    return leading;
}

static void arrange_axes(ga_row_program *program)
{
    enum { LANES = 8 };
    ga_stage *stage = program->stage;
    ga_stage_keep_streams(stage, ga_used_streams(program));

    /* Flipping the rows would make the iotas of masks and columns run backwards. */
    const int leading = find_leading_stream(stage), order = ga_stage_add_iota(stage);
    for (int axis = 0; axis < stage->rank; axis++)
        stage->streams[order].strides[axis] = ga_magnitude(stage->streams[leading].strides[axis]);
    ga_stage_canonicalise_axes(stage, order, GA_ROLE_BIT(GA_ROLE_KEPT));

    /* A CPU's lanes lie along the last axis of rows, so it should not be a very short one. */
    const int last = ga_row_axis(stage);
    if (program->traits->style == GA_STYLE_CPU && stage->shape[last] < LANES)
        ga_stage_move_axis(
            stage, ga_stage_longest_axis(stage, ga_stage_axes_with(stage, GA_ROLE_KEPT)), last);
}

static const char *try_dilution(ga_row_program *program, int dilution)
{
    program->dilution = dilution;
    program->rows = program->group = 1;
    program->stacks_rows = false;
    program->transform_count = program->statement_count = program->array_count = 0;
    const char *why = ga_choose_transforms(program);
    why = why ? why : ga_schedule_rows(program);
    if (why)
        return why;
    return (program->traits->style == GA_STYLE_GPU ? ga_fit_rows_to_gpu
                                                   : ga_fit_rows_to_cpu)(program);
}

/* On a GPU, a row whose work-items would hold too much is shared among more of them. */
const char *ga_choose_geometry(ga_row_program *program)
{
    enum { MOST_DILUTION = 16 };
    const char *why = try_dilution(program, 1);
    if (program->traits->style == GA_STYLE_CPU || program->full ||
        (!why && !ga_rows_are_crowded(program)))
        return why;
    int fitting = why ? 0 : 1;
    for (int dilution = 2; dilution <= MOST_DILUTION; dilution *= 2) {
        if (try_dilution(program, dilution))
            continue;
        if (!ga_rows_are_crowded(program))
            return NULL;
        fitting = dilution;
    }
    return fitting ? try_dilution(program, fitting) : why;
}

static const char *make_program(ga_row_program *program, const ga_traits *traits, ga_stage *stage,
                                const ga_sweep *sweep, partials *p)
{
    memset(program, 0, sizeof *program);
    program->traits = traits;
    program->stage = stage;
    program->sweep = sweep;
    program->is_plane = ga_stage_is_plane(stage);
    program->fold.rows = ga_stage_size(stage, GA_ROLE_KEPT) * ga_stage_size(stage, GA_ROLE_REDUCED);
    prepare_fold(program, p);
    arrange_axes(program);

    return stage->full ? "one kernel would be too large" : ga_choose_geometry(program);
}

/* Leaves `merge`, a copy of the stage from before its fold, as the reduction of the states. */
static ga_status add_partials(ga_plan *plan, const ga_row_program *program, const partials *p,
                              ga_stage *merge)
{
    const ga_fold *fold = &program->fold;
    for (int axis = 0; axis < merge->rank; axis++)
        merge->shape[axis] = axis == p->axis    ? p->chunks
                             : p->strides[axis] ? merge->shape[axis]
                                                : 1;
    ga_streams used = ga_stage_store_streams(merge);
    for (int k = 0; k < merge->core_count; k++) {
        ga_core *core = &merge->cores[k];
        if (!(fold->cores & GA_BIT(k)))
            continue;
        ga_stream *states = &program->stage->streams[fold->states[k]];
        GA_TRY(ga_plan_add_temporary(
            plan, p->count,
            fold->is_plain ? ga_dtype_bytes(states->dtype) : ga_reducer_state_bytes(core),
            "the partial results of a reduction over rows", &states->memory));
        const int read = ga_stage_add_stream(merge, states->memory, states->dtype);
        memcpy(merge->streams[read].strides, p->strides, sizeof p->strides);
        ga_core_read_from(merge, core, read);
        core->merges = !fold->is_plain;
        used |= GA_BIT(read);
    }
    ga_stage_keep_cores(merge, fold->cores);
    ga_stage_keep_streams(merge, used);
    return GA_OK;
}

typedef struct workspace {
    ga_row_program program;
    ga_stage merge;
} workspace;

static ga_status plan_in(workspace *w, ga_planner *planner, ga_stage *stage, const ga_sweep *sweep)
{
    partials p = {0};
    ga_stage_copy(&w->merge, stage);
    const char *why = make_program(&w->program, planner->traits, stage, sweep, &p);
    if (why)
        return ga_fail(GA_ERR_LIMIT, "no kernel can run one of the operations: %s", why);
    w->program.why = planner->why;
    if (!w->program.fold.is_partial)
        return ga_add_rows(planner, &w->program);
    GA_TRY(add_partials(planner->plan, &w->program, &p, &w->merge));
    GA_TRY(ga_add_rows(planner, &w->program));
    return ga_reduce_emitter.plan(planner, &w->merge);
}

ga_status ga_plan_rows(ga_planner *planner, ga_stage *stage, const ga_sweep *sweep)
{
    workspace *w = ga_reallocate(NULL, 1, sizeof *w);
    const ga_status status = w ? plan_in(w, planner, stage, sweep) : GA_ERR_MEMORY;
    free(w);
    return status;
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    ga_row_program program;
    const char *why = ga_find_rows(stage);
    return why ? why : make_program(&program, traits, stage, NULL, &(partials){0});
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    ga_find_rows(stage);
    return ga_plan_rows(planner, stage, NULL);
}

const ga_emitter ga_row_emitter = {refuses, plan};
