/* The scan core: one launch, after a reduction of the splits where lines are few and long. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "engine/hardware.h"
#include "engine/reduce/reducer.h"
#include "kernels/embedded.h"

static const ga_kernel_files files[] = {
    {"scan", GA_STYLE_GPU, {ga_cl_reduce_reducers, ga_cl_scan_scan, ga_cl_scan_scan_gpu}},
    {"scan", GA_STYLE_CPU, {ga_cl_reduce_reducers, ga_cl_scan_scan, ga_cl_scan_scan_cpu}},
};

/* The fields are those of kernels/scan/. */
typedef struct scan {
    bool columns;
    int run, run_axis, line_lanes, group;
    int64_t lines, per_line, lines_per_group, blocks, split_length;
} scan;

/* Each split adds up the totals before it, so there must not be too many. */
static void choose_splits(scan *s, int64_t length, int64_t wanted_groups, int64_t step)
{
    enum { MOST_SPLITS = 1024, LEAST_STEPS = 4 };
    const int64_t wanted = ga_clamped(wanted_groups / s->blocks, 1, MOST_SPLITS);
    const int64_t splits = ga_clamped(length / (LEAST_STEPS * step), 1, wanted);
    s->split_length = ga_round_up(ga_divide_up(length, splits), step);
}

static void choose_gpu(const ga_traits *traits, const ga_stage *stage, scan *s)
{
    const int64_t length = stage->shape[stage->rank - 1];
    const int64_t size = ga_dtype_bytes(stage->cores[0].node->reduce.accumulator);
    s->group = ga_group_size(traits, GA_GROUP_SIZE);
    s->run = size > 4 ? 4 : 8;
    s->run_axis = stage->rank - 1;

    int64_t lanes = ga_lesser(ga_pow2_above(ga_divide_up(length, s->run)), s->group);
    if (s->columns && s->lines >= (int64_t)4 * s->group * traits->compute_units)
        lanes = 1;
    else if (s->columns)
        lanes = ga_clamped(s->group / ga_lesser(ga_pow2_above(s->lines), GA_WARP), 1, lanes);
    s->lines_per_group = s->line_lanes = (int)(s->group / lanes);
    s->blocks = ga_divide_up(s->lines, s->line_lanes);
    choose_splits(s, length, (int64_t)6 * traits->compute_units, lanes * s->run);
}

static void choose_cpu(const ga_traits *traits, const ga_stage *stage, scan *s)
{
    enum { RUN = 512, SHORT = 8, ITEM_ELEMENTS = 1 << 15 };
    const int64_t length = stage->shape[stage->rank - 1], across = stage->shape[stage->rank - 2];
    s->columns &= across >= SHORT;
    s->group = s->line_lanes = 1;
    s->run = RUN;
    s->run_axis = stage->rank - 1 - s->columns;
    s->per_line = ga_divide_up(across, RUN);
    s->lines_per_group = s->columns ? 1 : ga_divide_up(ITEM_ELEMENTS, length);
    s->blocks =
        s->columns ? s->lines / across * s->per_line : ga_divide_up(s->lines, s->lines_per_group);
    choose_splits(s, length, traits->compute_units, s->columns ? RUN : ITEM_ELEMENTS / 4);
}

/* Reduces every split but the last into a new stream, which steps by a line's count. */
static ga_status plan_totals(ga_planner *planner, ga_stage *stage, const scan *s, int *totals)
{
    const int along = stage->rank - 1;
    const int64_t splits = (stage->shape[along] - 1) / s->split_length;
    const ga_dtype dtype = stage->cores[0].node->reduce.accumulator;
    ga_memory memory;
    GA_TRY(ga_plan_add_temporary(planner->plan, splits * s->lines, ga_dtype_bytes(dtype), &memory));
    *totals = ga_stage_add_stream(stage, memory, dtype);
    ga_stage_pack(stage, *totals, GA_ROLE_BIT(GA_ROLE_KEPT), GA_NONE, GA_NONE);

    ga_stage *reduction = ga_duplicate(stage, sizeof *stage);
    if (!reduction)
        return GA_ERR_MEMORY;
    reduction->roles[ga_stage_split_axis(reduction, along, s->split_length)] = GA_ROLE_REDUCED;
    reduction->roles[along] = GA_ROLE_KEPT;
    reduction->shape[along] = splits;
    reduction->streams[*totals].strides[along] = s->lines;
    reduction->out = *totals;
    reduction->result = reduction->cores[0].output;
    const ga_status status = ga_plan_reduce(planner, reduction);
    free(reduction);
    return status;
}

ga_status ga_plan_scan(ga_planner *planner, ga_stage *stage)
{
    const ga_traits *traits = planner->traits;
    const ga_core *core = &stage->cores[0];
    const int identity = ga_reducer_identity(stage);
    ga_stage_tidy(stage, stage->out, GA_ROLE_BIT(GA_ROLE_KEPT));
    const int along = stage->rank - 1;

    scan s = {
        .columns = ga_stage_fastest_axis(stage, stage->out, stage->rank) != along,
        .lines = ga_stage_size(stage, GA_ROLE_KEPT),
    };
    if (traits->style == GA_STYLE_GPU)
        choose_gpu(traits, stage, &s);
    else
        choose_cpu(traits, stage, &s);
    const int64_t splits = ga_divide_up(stage->shape[along], s.split_length);
    int totals = GA_NONE;
    if (splits > 1)
        GA_TRY(plan_totals(planner, stage, &s, &totals));

    ga_blueprint blueprint;
    GA_TRY(ga_blueprint_begin(&blueprint, planner, stage, &files[traits->style]));
    ga_reducer_define(&blueprint, identity);
    ga_blueprint_define(&blueprint, "COLUMNS", s.columns);
    ga_blueprint_define(&blueprint, "LINE_LANES", s.line_lanes);
    if (totals != GA_NONE)
        ga_blueprint_define(&blueprint, "TOTALS_STREAM", ga_blueprint_stream(&blueprint, totals));
    ga_blueprint_count(&blueprint, s.lines);
    ga_blueprint_count(&blueprint, s.lines_per_group);
    ga_blueprint_count(&blueprint, s.blocks);
    ga_blueprint_count(&blueprint, s.split_length);
    ga_blueprint_count(&blueprint, s.per_line);
    ga_blueprint_count(&blueprint, splits * s.lines); /* the totals' reach, for the index width */
    ga_blueprint_expression(&blueprint, GA_LOAD, GA_NONE, core->input, s.run, s.run_axis);
    ga_blueprint_expression(&blueprint, GA_STORE, core->output, stage->result, s.run, s.run_axis);
    ga_blueprint_write(&blueprint);
    return ga_blueprint_finish(
        &blueprint, s.blocks * splits, s.group, "cumulative %s of %" PRId64 " lines of %" PRId64,
        ga_reducer_name(core->node->reduce.reducer), s.lines, stage->shape[along]);
}
