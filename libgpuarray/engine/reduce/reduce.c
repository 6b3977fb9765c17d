/* The reduce emitter: any number of reductions over the same axes. They take one launch, or two
 * where there are too few results to keep the device busy. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/hardware.h"
#include "engine/reduce/reducer.h"
#include "kernels/embedded.h"
#include "runtime/device/knobs.h"

/* One launch. The fields are those of kernels/reduce/. */
typedef struct reduction {
    int walked;               /* the stream that decides how memory is walked, or GA_NONE */
    bool merging;             /* the cores' operands are streams of states */
    bool is_last;             /* it may not be split */
    int states[GA_MAX_CORES]; /* the streams that it writes, if it is split */

    int kept_axes;
    bool columns;
    int run, items, kept_lanes, group;
    int64_t per_line, kept_count, reduced_count, kept_per_group, split_length;
} reduction;

static int64_t state_bytes(const ga_stage *stage)
{
    int64_t bytes = 0;
    for (int k = 0; k < stage->core_count; k++)
        bytes += ga_reducer_state_bytes(&stage->cores[k]);
    return ga_larger(bytes, 1);
}

static int run_axis(const ga_stage *stage, const reduction *r)
{
    return r->columns ? r->kept_axes - 1 : stage->rank - 1;
}

static void count_runs(const ga_stage *stage, reduction *r)
{
    const int64_t extent = stage->shape[run_axis(stage, r)];
    r->per_line = ga_divide_up(extent, r->run);
    r->kept_count = ga_stage_size(stage, GA_ROLE_KEPT);
    r->reduced_count = ga_stage_size(stage, GA_ROLE_REDUCED);
    int64_t *in_runs = r->columns ? &r->kept_count : &r->reduced_count;
    *in_runs = extent ? *in_runs / extent * r->per_line : 0;
}

/* Elements under a word are worth runs of two words even where they are not aligned. */
static int choose_gpu_run(const ga_stage *stage, const reduction *r, int64_t size, int most_totals)
{
    enum { SHIFTED_BYTES = 8, LEAST_SHIFTED_LINE = 64, PHILOX_WORDS = 4 };
    const int axis = run_axis(stage, r);
    if (r->merging)
        return 1;
    if (r->walked == GA_NONE)
        return ga_stage_is_random(stage) && stage->shape[axis] % PHILOX_WORDS == 0 ? PHILOX_WORDS
                                                                                   : 1;
    const int most =
        (int)ga_lesser(GA_ACCESS_BYTES / size, r->columns ? most_totals : GA_ACCESS_BYTES);
    const int aligned = ga_stage_aligned_run(stage, r->walked, axis, most);
    const bool can_shift = size < 4 && stage->streams[r->walked].strides[axis] == 1 &&
                           stage->shape[axis] >= LEAST_SHIFTED_LINE;
    return can_shift ? (int)ga_clamped(SHIFTED_BYTES / size, aligned, most) : aligned;
}

/* The work-items that share one kept run. */
static int choose_reduced_lanes(const reduction *r, int group)
{
    const int64_t lanes = ga_lesser(ga_pow2_below(r->reduced_count / r->items), group);
    if (r->columns)
        return (int)ga_lesser(lanes, ga_pow2_below(group / ga_clamped(r->kept_count, 1, GA_WARP)));

    /* A short row is best taken in a few steps, so that its ragged last one matters less. */
    return (int)(lanes == group ? lanes : ga_larger(lanes / 4, ga_lesser(lanes, 8)));
}

static void choose_gpu(const ga_traits *traits, const ga_stage *stage, reduction *r)
{
    enum { TOTALS_BYTES = 64, LEAST_STEPS = 4 };
    const int in_flight = ga_knob_value(traits->tuning, GA_KNOB_GPU_REDUCE_BYTES);
    const int64_t per_unit = ga_knob_value(traits->tuning, GA_KNOB_GPU_REDUCE_GROUPS);
    const int64_t state = state_bytes(stage);
    const int64_t size = r->walked == GA_NONE ? 4 : ga_dtype_bytes(stage->streams[r->walked].dtype);
    const int group =
        ga_group_size(traits, (int)ga_lesser(GA_GROUP_SIZE, traits->local_bytes / state));
    const int64_t most_totals =
        ga_lesser(traits->local_bytes / group, (int64_t)TOTALS_BYTES * stage->core_count) / state;
    r->run = choose_gpu_run(stage, r, size, (int)ga_pow2_below(ga_lesser(most_totals, 8)));
    count_runs(stage, r);

    const int64_t run_bytes = r->run * size;
    const int64_t most_items = r->merging ? 4 : run_bytes == 1 ? 16 : 8;
    r->items = (int)ga_lesser(ga_clamped(in_flight / run_bytes, 1, most_items),
                              ga_pow2_above(r->reduced_count));

    const int lanes = choose_reduced_lanes(r, group);
    r->kept_lanes = group / lanes;
    if (r->columns && r->kept_count < GA_WARP && r->kept_lanes < 2 * r->kept_count)
        r->kept_lanes = (int)ga_lesser(r->kept_count, r->kept_lanes);
    r->group = r->kept_lanes * lanes;
    r->kept_per_group = r->kept_lanes;

    const int64_t step = (int64_t)lanes * r->items;
    const int64_t blocks = ga_larger(ga_divide_up(r->kept_count, r->kept_lanes), 1);
    const int64_t wanted = ga_larger(per_unit * traits->compute_units / blocks, 1);
    const int64_t splits = ga_clamped(r->reduced_count / (LEAST_STEPS * step), 1, wanted);
    r->split_length = ga_round_up(ga_divide_up(r->reduced_count, splits), step);
}

static void choose_cpu(const ga_traits *traits, const ga_stage *stage, reduction *r)
{
    enum { COLUMNS_RUN = 4096, SHORT = 16, ITEM_ELEMENTS = 1 << 16, LEAST_STEPS = 64 };

    /* Strided runs beat short ones, as long as a work-item stays within the cache. */
    const int64_t kept = stage->shape[r->kept_axes - 1], reduced = stage->shape[stage->rank - 1];
    const bool turned = r->columns ? kept < SHORT && reduced > kept
                                   : reduced < SHORT && kept > ga_larger(reduced, 1);
    r->columns ^= turned;
    r->run = r->columns ? COLUMNS_RUN : ga_knob_value(traits->tuning, GA_KNOB_CPU_REDUCE_RUN);
    r->group = r->items = r->kept_lanes = 1;
    count_runs(stage, r);

    const int64_t lanes = ga_clamped(stage->shape[run_axis(stage, r)], 1, r->run);
    const int64_t together = turned && !r->columns ? kept : 1;
    const int64_t steps = ga_larger(ITEM_ELEMENTS / (lanes * together), LEAST_STEPS);
    const int64_t wanted =
        ga_divide_up((int64_t)8 * traits->compute_units, ga_larger(r->kept_count, 1));
    r->split_length =
        together > 1 ? steps : ga_larger(steps, ga_divide_up(r->reduced_count, wanted));
    r->kept_per_group = ga_larger(together, ITEM_ELEMENTS / lanes / ga_larger(r->reduced_count, 1));
}

static void choose(const ga_traits *traits, ga_stage *stage, reduction *r)
{
    ga_stage_canonicalise_axes(stage, r->walked,
                               GA_ROLE_BIT(GA_ROLE_KEPT) | GA_ROLE_BIT(GA_ROLE_REDUCED));
    r->kept_axes = ga_stage_count_axes(stage, GA_ROLE_KEPT);
    const int fastest = ga_stage_fastest_axis(stage, r->walked, stage->rank);
    r->columns = fastest != GA_NONE && fastest < r->kept_axes;
    if (traits->style == GA_STYLE_GPU)
        choose_gpu(traits, stage, r);
    else
        choose_cpu(traits, stage, r);
    if (r->is_last || r->split_length == 0)
        r->split_length = ga_larger(r->reduced_count, 1);
}

static int64_t count_splits(const reduction *r)
{
    return ga_larger(ga_divide_up(r->reduced_count, r->split_length), 1);
}

/* The stream behind a core's operand: states to merge, or the iota of an argmax's positions. */
static int stream_of(const ga_stage *stage, const ga_core *core, int operand)
{
    if (operand >= stage->instructions[core->value].operand_count)
        return GA_NONE;
    return stage->instructions[ga_core_operand(stage, core, operand)].source;
}

static void add_reducers(ga_kernel_builder *builder, const reduction *r, bool splitting)
{
    const ga_stage *stage = builder->stage;
    for (int k = 0; k < stage->core_count; k++) {
        const ga_core *core = &stage->cores[k];
        ga_reducer_instantiate(builder, core, k, false);
        ga_builder_reads(builder, "PARTIAL_STREAM",
                         r->merging ? stream_of(stage, core, 0) : GA_NONE);
        ga_builder_reads(builder, "POSITION_STREAM",
                         r->merging ? GA_NONE : stream_of(stage, core, 1));
        ga_builder_writes(builder, "STATES_STREAM", splitting ? r->states[k] : GA_NONE);
        ga_builder_include(builder, ga_cl_reduce_terms);
        ga_builder_include_styled(builder, ga_cl_reduce_terms_gpu, ga_cl_reduce_terms_cpu);
    }
    ga_builder_define_range(builder, "REDUCERS", stage->core_count);
}

static void add_phases(ga_kernel_builder *builder, const reduction *r, bool splitting)
{
    const ga_stage *stage = builder->stage;
    ga_phase load = {.run = r->run, .axis = run_axis(stage, r), .output_count = stage->core_count};
    load.adds = !ga_builder_is_for_gpu(builder) && !r->merging && stage->core_count == 1 &&
                ga_reducer_sums_floats(stage->cores);
    int results[GA_MAX_CORES];
    for (int k = 0; k < stage->core_count; k++) {
        load.outputs[k] = ga_core_operand(stage, &stage->cores[k], 0);
        results[k] = stage->cores[k].value;
    }
    ga_builder_define(builder, "LOAD_ADDS", load.adds);
    ga_builder_define(builder, "TERMS_RUN", load.run);
    ga_builder_define(builder, "TERMS_AXIS", load.axis);
    if (!r->merging)
        ga_builder_load(builder, load);
    if (!splitting)
        ga_builder_store(builder, results, stage->core_count, r->columns ? r->run : 1,
                         r->kept_axes - 1);
}

static bool reduces_integers(const ga_stage *stage)
{
    bool all = true;
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++)
        all &=
            ga_reducer_state_is_value(core) && ga_dtype_is_integer(core->node->reduce.accumulator);
    return all;
}

/* Only a real variance gains from batches, and only along rows of at least one. */
static int choose_cpu_batch(const ga_stage *stage, const reduction *r)
{
    enum { BATCH = 8 };
    bool has_variance = false;
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++)
        has_variance |= (core->node->reduce.reducer == GA_REDUCER_VAR ||
                         core->node->reduce.reducer == GA_REDUCER_STD) &&
                        !ga_dtype_is_complex(core->node->reduce.accumulator);
    return has_variance && !r->columns && !r->merging && r->per_line >= BATCH ? BATCH : 1;
}

static void define_walk(ga_kernel_builder *builder, const reduction *r)
{
    const ga_stage *stage = builder->stage;
    const int axis = run_axis(stage, r);
    const bool ragged = ga_builder_is_for_gpu(builder) && stage->shape[axis] % r->run != 0;
    const bool overlapped = ragged && ga_stage_aligned_run(stage, r->walked, axis, r->run) < r->run;
    builder->runs_start = overlapped ? GA_RUNS_ANYWHERE : GA_RUNS_EVENLY;
    ga_builder_specialise_strides(builder, axis, axis);
    ga_builder_define(builder, "KEPT", r->kept_axes);
    ga_builder_define(builder, "COLUMNS", r->columns);
    ga_builder_define(builder, "OVERLAPPED", overlapped);
    if (ga_builder_is_for_gpu(builder)) {
        ga_builder_define(builder, "KEPT_LANES", r->kept_lanes);
        ga_builder_define(builder, "ITEMS", r->items);
        ga_builder_define(builder, "RAGGED", ragged);
    } else {
        ga_builder_define(builder, "ANY_ORDER",
                          !r->columns && r->reduced_count == 1 && reduces_integers(stage));
        ga_builder_define(builder, "BATCH", choose_cpu_batch(stage, r));
    }
    ga_builder_parameter(builder, "RUNS_PER_LINE", r->per_line);
    ga_builder_parameter(builder, "KEPT_COUNT", r->kept_count);
    ga_builder_parameter(builder, "KEPT_PER_GROUP", r->kept_per_group);
    ga_builder_parameter(builder, "KEPT_BLOCKS", ga_divide_up(r->kept_count, r->kept_per_group));
    ga_builder_parameter(builder, "REDUCED_COUNT", r->reduced_count);
    ga_builder_parameter(builder, "SPLIT_LENGTH", r->split_length);
    ga_builder_parameter(builder, "SPLIT_STRIDE", ga_stage_size(stage, GA_ROLE_KEPT));
}

static ga_status add_launch(ga_planner *planner, const ga_stage *stage, const reduction *r)
{
    const int64_t splits = count_splits(r);
    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "reduce"));
    ga_builder_define(&builder, "SPLITTING", splits > 1);
    ga_builder_define(&builder, "MERGING", r->merging);
    define_walk(&builder, r);
    add_phases(&builder, r, splits > 1);
    add_reducers(&builder, r, splits > 1);
    ga_builder_include(&builder, ga_cl_reduce_reduce);
    ga_builder_include_styled(&builder, ga_cl_reduce_reduce_gpu, ga_cl_reduce_reduce_cpu);

    char room[8 * GA_MAX_CORES];
    ga_text names = GA_TEXT_IN(room);
    for (int k = 0; k < stage->core_count; k++)
        ga_text_format(&names, k ? ", %s" : "%s", ga_reducer_name(&stage->cores[k]));
    return ga_builder_finish(&builder, ga_divide_up(r->kept_count, r->kept_per_group) * splits,
                             r->group, "%s of %" PRId64 " %s each for %" PRId64 " results%s", room,
                             ga_stage_size(stage, GA_ROLE_REDUCED),
                             r->merging ? "splits" : "elements", ga_stage_size(stage, GA_ROLE_KEPT),
                             splits > 1 ? ", in splits" : "");
}

static ga_streams operand_streams(const ga_stage *stage)
{
    ga_streams streams = 0;
    for (int k = 0; k < stage->core_count; k++)
        streams |= ga_stage_streams_of(stage, GA_NONE, ga_core_operand(stage, &stage->cores[k], 0));
    return streams;
}

/* Adds the launch that writes the splits' states, and leaves the stage as their merge. */
static ga_status plan_splits(ga_planner *planner, ga_stage *stage, reduction *r)
{
    const int64_t splits = count_splits(r), kept = ga_stage_size(stage, GA_ROLE_KEPT);
    for (int k = 0; k < stage->core_count; k++) {
        const ga_core *core = &stage->cores[k];
        ga_memory memory;
        GA_TRY(ga_plan_add_temporary(planner->plan, splits * kept, ga_reducer_state_bytes(core),
                                     "the partial results of a split reduction", &memory));
        r->states[k] = ga_stage_add_stream(stage, memory, core->node->reduce.accumulator);
        ga_stage_pack(stage, r->states[k], GA_ROLE_BIT(GA_ROLE_KEPT), GA_NONE, GA_NONE);
    }
    const int store_count = stage->store_count;
    stage->store_count = 0;
    GA_TRY(add_launch(planner, stage, r));
    stage->store_count = store_count;

    stage->rank = r->kept_axes;
    const int axis = ga_stage_add_axis(stage, splits, GA_ROLE_REDUCED);
    for (int k = 0; k < stage->core_count; k++) {
        stage->streams[r->states[k]].strides[axis] = kept;
        ga_core_read_from(stage, &stage->cores[k], r->states[k]);
        stage->cores[k].merges = true;
    }
    ga_stage_keep_streams(stage, ga_stage_store_streams(stage) | operand_streams(stage));
    return GA_OK;
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    enum { MOST_REDUCERS = 8 };
    (void)traits;
    const ga_stage_axes reduced = stage->cores[0].inputs;
    const ga_stage_axes kept = ga_stage_long_axes(stage) & ~reduced;
    bool accepts = stage->core_count <= MOST_REDUCERS;
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++)
        accepts = accepts && core->kind == GA_DO_REDUCE && core->inputs == reduced &&
                  core->outer == kept &&
                  !ga_stage_cores_behind(stage, ga_core_operand(stage, core, 0)) &&
                  (stage->core_count == 1 || !ga_reducer_multiplies_floats(core));
    for (int k = 0; k < stage->store_count; k++)
        accepts &= ga_stream_axes(stage, stage->stores[k].stream) == kept;
    return accepts ? NULL : "they are not reductions over the same axes";
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    ga_stage_set_roles(stage, ~(ga_stage_axes)0, GA_ROLE_KEPT);
    ga_stage_set_roles(stage, stage->cores[0].inputs, GA_ROLE_REDUCED);
    for (bool is_last = false;; is_last = true) {
        reduction r = {ga_stage_main_stream(stage, operand_streams(stage)), stage->cores[0].merges,
                       .is_last = is_last};
        choose(planner->traits, stage, &r);
        if (count_splits(&r) == 1)
            return add_launch(planner, stage, &r);
        GA_TRY(plan_splits(planner, stage, &r));
    }
}

const ga_emitter ga_reduce_emitter = {refuses, plan};
