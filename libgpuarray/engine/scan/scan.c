/* The scan emitter. Where lines are few and long they are split, and each split needs the totals of
 * those before it. If groups can wait, they pass those on as they go. Otherwise a launch finds them
 * first. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "engine/codegen/phase.h"
#include "engine/hardware.h"
#include "engine/reduce/reducer.h"
#include "kernels/embedded.h"

/* The fields are those of kernels/scan/. */
typedef struct scan {
    bool columns;
    int run, run_axis, line_lanes, group, batch, totals_batch;
    int64_t lines, per_line, lines_per_group, blocks, split_length;

    int totals; /* a stream, or GA_NONE if lines are not split */

    bool looks_back; /* the splits are then tiles, and the totals their records */
    int record_words, signals;
} scan;

/* Each split adds up the totals before it, so there must not be too many. */
static void choose_splits(scan *s, int64_t length, int64_t wanted_groups, int64_t step)
{
    enum { MOST_SPLITS = 1024, LEAST_STEPS = 4 };
    const int64_t wanted = ga_clamped(wanted_groups / s->blocks, 1, MOST_SPLITS);
    const int64_t splits = ga_clamped(length / (LEAST_STEPS * step), 1, wanted);
    s->split_length = ga_round_up(ga_divide_up(length, splits), step);
}

/* The figures of these three are measured on an H200. Where there are rows to spare, small groups
 * wait less at the barriers of their trees. */
static int wanted_group(const ga_traits *traits, const scan *s, int64_t length)
{
    enum { ROWS_PER_UNIT = 16, SHORT_ROW = 256 };
    if (s->columns || s->lines < (int64_t)ROWS_PER_UNIT * traits->compute_units)
        return GA_GROUP_SIZE;
    return length <= SHORT_ROW ? GA_GROUP_SIZE / 2 : GA_GROUP_SIZE / 4;
}

/* Two steps in flight keep memory busy, but halves along a row and doubles down columns need four.
 */
static int choose_batch(const ga_stage *stage, const scan *s, int64_t steps)
{
    const ga_dtype dtype = stage->cores[0].node->dtype;
    if (steps >= 4 && dtype == (s->columns ? GA_F64 : GA_F16))
        return 4;
    return steps > 1 ? 2 : 1;
}

/* The kernels take up to 64 registers, so a unit holds 1024 work-items. */
static void choose_gpu(const ga_traits *traits, const ga_stage *stage, scan *s)
{
    enum { ITEMS_PER_UNIT = 1024 };
    const int64_t length = stage->shape[stage->rank - 1];
    const int64_t size = ga_dtype_bytes(stage->cores[0].node->reduce.accumulator);
    const int64_t state = ga_reducer_state_bytes(&stage->cores[0]);
    s->totals_batch = state > 16 ? 2 : 4;
    const int64_t item_bytes = (2 * s->totals_batch + 1) * state; /* the trees, and a carry */
    const int wanted = wanted_group(traits, s, length);
    s->group = ga_group_size(traits, (int)ga_lesser(wanted, traits->local_bytes / item_bytes));
    s->run = size > 4 ? 4 : 8;
    s->run_axis = stage->rank - 1;

    int64_t lanes = ga_lesser(ga_pow2_above(ga_divide_up(length, s->run)), s->group);
    if (s->columns && s->lines >= (int64_t)4 * s->group * traits->compute_units)
        lanes = 1;
    else if (s->columns)
        lanes = ga_clamped(s->group / ga_lesser(ga_pow2_above(s->lines), GA_WARP), 1, lanes);
    s->lines_per_group = s->line_lanes = (int)(s->group / lanes);
    s->blocks = ga_divide_up(s->lines, s->line_lanes);
    s->batch = (int)ga_lesser(choose_batch(stage, s, ga_divide_up(length, lanes * s->run)),
                              s->totals_batch);
    choose_splits(s, length, (int64_t)ITEMS_PER_UNIT / wanted * traits->compute_units,
                  lanes * s->run * ga_larger(s->batch, 2));
}

static void choose_cpu(const ga_traits *traits, const ga_stage *stage, scan *s)
{
    enum { RUN = 512, SHORT = 8, ITEM_ELEMENTS = 1 << 15 };
    const int64_t length = stage->shape[stage->rank - 1], across = stage->shape[stage->rank - 2];
    s->columns &= across >= SHORT;
    s->group = s->line_lanes = s->batch = s->totals_batch = 1;
    s->run = RUN;
    s->run_axis = stage->rank - 1 - s->columns;
    s->per_line = ga_divide_up(across, RUN);
    s->lines_per_group = s->columns ? 1 : ga_divide_up(ITEM_ELEMENTS, length);
    s->blocks =
        s->columns ? s->lines / across * s->per_line : ga_divide_up(s->lines, s->lines_per_group);
    choose_splits(s, length, traits->compute_units, s->columns ? RUN : ITEM_ELEMENTS / 4);
}

/* The launch whose output is the totals leaves out the last split, which nothing follows. */
static ga_status add_launch(ga_planner *planner, const ga_stage *stage, const scan *s)
{
    const ga_core *core = &stage->cores[0];
    const bool splitting = stage->store_count == 0;
    const int64_t length = stage->shape[stage->rank - 1];
    const int64_t splits = ga_divide_up(length, s->split_length) - splitting;

    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "scan"));

    ga_builder_define(&builder, "COLUMNS", s->columns);
    ga_builder_define(&builder, "LINE_LANES", s->line_lanes);
    ga_builder_define(&builder, "BATCH", splitting ? s->totals_batch : s->batch);
    ga_builder_define(&builder, "SPLITTING", splitting);
    ga_builder_define(&builder, "FOLLOWS_SPLITS", s->totals != GA_NONE && !splitting);
    ga_builder_define(&builder, "LOOKS_BACK", s->looks_back);
    (splitting || s->looks_back ? ga_builder_writes : ga_builder_reads)(&builder, "TOTALS_STREAM",
                                                                        s->totals);
    ga_builder_parameter(&builder, "LINE_COUNT", s->lines);
    ga_builder_parameter(&builder, "LINES_PER_GROUP", s->lines_per_group);
    ga_builder_parameter(&builder, "LINE_BLOCKS", s->blocks);
    ga_builder_parameter(&builder, "SPLIT_LENGTH", s->split_length);
    ga_builder_parameter(&builder, "RUNS_PER_LINE", s->per_line);
    ga_builder_parameter(&builder, "TOTALS_COUNT",
                         splits * s->lines); /* only for the index width */
    ga_builder_load(&builder, ga_phase_of(ga_core_operand(stage, core, 0), s->run, s->run_axis));
    if (!splitting)
        ga_builder_store(&builder, &core->value, 1, s->run, s->run_axis);
    ga_reducer_instantiate(&builder, core, 0, false);
    ga_builder_define(&builder, "STRETCH", ga_lesser(s->run, 8));
    ga_builder_include(&builder, ga_cl_scan_partials);
    ga_builder_include(&builder, ga_cl_scan_scan);
    if (ga_builder_is_for_gpu(&builder))
        ga_builder_include(&builder, ga_cl_scan_steps_gpu);
    if (s->looks_back) {
        ga_builder_define(&builder, "RECORD_WORDS", s->record_words);
        ga_builder_signals(&builder, s->signals);
        const ga_streams terms =
            ga_stage_streams_of(stage, GA_NONE, ga_core_operand(stage, core, 0));
        ga_builder_prefetches(&builder, ga_stage_main_stream(stage, terms),
                              ga_divide_up(planner->traits->compute_units, s->lines) *
                                  s->split_length);
    }
    ga_builder_include_styled(&builder,
                              s->looks_back ? ga_cl_scan_look_back_gpu : ga_cl_scan_scan_gpu,
                              ga_cl_scan_scan_cpu);
    return ga_builder_finish(&builder, s->blocks * splits, s->group,
                             "cumulative %s of %" PRId64 " lines of %" PRId64 "%s",
                             ga_reducer_name(core), s->lines, length,
                             splitting ? ", totals of splits" : "");
}

/* The scan's own kernel finds the totals, so that each is exactly its split's last value. They go
 * to a new stream of states, which steps by the count of lines from one split to the next. */
static ga_status plan_totals(ga_planner *planner, ga_stage *stage, scan *s)
{
    const ga_core *core = &stage->cores[0];
    const int64_t splits = (stage->shape[stage->rank - 1] - 1) / s->split_length;
    ga_memory memory;
    GA_TRY(ga_plan_add_temporary(planner->plan, splits * s->lines, ga_reducer_state_bytes(core),
                                 "a long scan needs the totals of its splits", &memory));
    s->totals = ga_stage_add_stream(stage, memory, core->node->reduce.accumulator);
    ga_stage_pack(stage, s->totals, GA_ROLE_BIT(GA_ROLE_KEPT), GA_NONE, GA_NONE);

    stage->store_count = 0;
    const ga_status status = add_launch(planner, stage, s);
    stage->store_count = 1;
    return status;
}

static ga_status plan_zeros(ga_planner *planner, ga_memory memory, int64_t count)
{
    ga_stage *stage = ga_allocate(1, sizeof *stage);
    if (!stage)
        return GA_ERR_MEMORY;
    const int axis = ga_stage_add_axis(stage, count, GA_ROLE_KEPT);
    const int stream = ga_stage_add_stream(stage, memory, GA_U64);
    stage->streams[stream].strides[axis] = 1;
    stage->streams[stream].is_written = true;
    stage->stores[stage->store_count++] =
        (ga_store){stream, .value = ga_stage_constant(stage, GA_U64, ga_value_signed(0))};
    const ga_status status = ga_map_emitter.plan(planner, stage);
    free(stage);
    return status;
}

/* Each tile has two records, which a small launch clears. */
static ga_status plan_records(ga_planner *planner, ga_stage *stage, scan *s)
{
    s->run = (int)ga_larger(
        GA_ACCESS_BYTES / ga_dtype_bytes(stage->cores[0].node->reduce.accumulator), 1);
    s->batch = 2 * s->totals_batch;
    s->split_length = (int64_t)s->group * s->run * s->batch;
    s->record_words = (int)ga_divide_up(ga_reducer_state_bytes(&stage->cores[0]), 4);
    s->signals = ga_stage_add_signals(stage);
    const int64_t words =
        2 * s->record_words * ga_divide_up(stage->shape[stage->rank - 1], s->split_length);
    GA_TRY(ga_plan_add_lines(planner->plan, stage, GA_U64, words,
                             "a long scan's groups pass their totals on", &s->totals));
    stage->streams[s->totals].strides[stage->rank - 1] = 0;
    return plan_zeros(planner, stage->streams[s->totals].memory, words * s->lines);
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    (void)traits;
    const ga_core *core = stage->cores;
    const ga_stage_axes all = ga_stage_long_axes(stage);
    const bool is_alone =
        stage->core_count == 1 && core->kind == GA_DO_SCAN && stage->store_count == 1;
    return is_alone && (core->outer | (core->inputs & all)) == all &&
                   ga_stream_axes(stage, ga_stage_out(stage)) == all
               ? NULL
               : "it is not one scan of every line";
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    scan s = {.totals = GA_NONE};
    ga_stage_canonicalise_axes(stage, ga_stage_out(stage), GA_ROLE_BIT(GA_ROLE_KEPT));
    const int along = stage->rank - 1;
    s.columns = ga_stage_fastest_axis(stage, ga_stage_out(stage), stage->rank) != along;
    s.lines = ga_stage_size(stage, GA_ROLE_KEPT);
    if (planner->traits->style == GA_STYLE_GPU)
        choose_gpu(planner->traits, stage, &s);
    else
        choose_cpu(planner->traits, stage, &s);

    const bool is_split = stage->shape[along] > s.split_length;
    s.looks_back = is_split && planner->traits->groups_wait && s.line_lanes == 1 && !s.columns &&
                   s.group == GA_GROUP_SIZE && !ga_reducer_multiplies_floats(&stage->cores[0]);
    if (is_split)
        GA_TRY((s.looks_back ? plan_records : plan_totals)(planner, stage, &s));
    return add_launch(planner, stage, &s);
}

const ga_emitter ga_scan_emitter = {refuses, plan};
