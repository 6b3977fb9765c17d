/* The reduce core: one launch, or two where there are too few results to keep the device busy. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/hardware.h"
#include "engine/reduce/reducer.h"
#include "kernels/embedded.h"
#include "runtime/device/knobs.h"

static const ga_kernel_files files[] = {
    {"reduce", GA_STYLE_GPU, {GA_REDUCER_FILES, ga_cl_reduce_reduce, ga_cl_reduce_reduce_gpu}},
    {"reduce", GA_STYLE_CPU, {GA_REDUCER_FILES, ga_cl_reduce_reduce, ga_cl_reduce_reduce_cpu}},
};

/* One launch. The fields are those of kernels/reduce/. */
typedef struct reduction {
    int load;     /* the value that is reduced */
    int walked;   /* the stream that decides how memory is walked, or GA_NONE */
    bool merging; /* that stream holds the states of splits */

    int kept_axes;
    bool columns;
    int run, items, kept_lanes, group;
    int64_t per_line, kept_count, reduced_count, kept_per_group, split_length;
} reduction;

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
    enum { SHIFTED_BYTES = 8, LEAST_SHIFTED_LINE = 64 };
    if (r->walked == GA_NONE || r->merging)
        return 1;
    const int axis = run_axis(stage, r);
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
    const int64_t state = ga_reducer_state_bytes(&stage->cores[0]);
    const int64_t size = r->walked == GA_NONE ? 4 : ga_dtype_bytes(stage->streams[r->walked].dtype);
    const int group =
        ga_group_size(traits, (int)ga_lesser(GA_GROUP_SIZE, traits->local_bytes / state));
    const int64_t most_totals = ga_lesser(traits->local_bytes / group, TOTALS_BYTES) / state;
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
    const bool turned =
        r->columns ? kept < SHORT && reduced > kept : reduced < SHORT && kept > reduced;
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
    ga_stage_tidy(stage, r->walked, GA_ROLE_BIT(GA_ROLE_KEPT) | GA_ROLE_BIT(GA_ROLE_REDUCED));
    r->kept_axes = ga_stage_count_axes(stage, GA_ROLE_KEPT);
    const int fastest = ga_stage_fastest_axis(stage, r->walked, stage->rank);
    r->columns = fastest != GA_NONE && fastest < r->kept_axes;
    if (traits->style == GA_STYLE_GPU)
        choose_gpu(traits, stage, r);
    else
        choose_cpu(traits, stage, r);
    if (r->merging || r->split_length == 0)
        r->split_length = ga_larger(r->reduced_count, 1);
}

static int64_t count_splits(const reduction *r)
{
    return ga_larger(ga_divide_up(r->reduced_count, r->split_length), 1);
}

static ga_status add_launch(ga_planner *planner, const ga_stage *stage, const reduction *r,
                            int identity)
{
    const ga_core *core = &stage->cores[0];
    const bool on_gpu = planner->traits->style == GA_STYLE_GPU;
    const int axis = run_axis(stage, r);
    const int64_t splits = count_splits(r), blocks = ga_divide_up(r->kept_count, r->kept_per_group);

    ga_blueprint blueprint;
    GA_TRY(ga_blueprint_begin(&blueprint, planner, stage, &files[planner->traits->style]));
    ga_blueprint_sharpen(&blueprint, axis, axis);
    ga_reducer_define(&blueprint, identity);
    ga_blueprint_define(&blueprint, "KEPT", r->kept_axes);
    ga_blueprint_define(&blueprint, "COLUMNS", r->columns);
    ga_blueprint_define(&blueprint, "SPLITTING", splits > 1);
    ga_blueprint_define(&blueprint, "MERGING", r->merging);
    const bool ragged = on_gpu && stage->shape[axis] % r->run != 0;
    const bool overlapped = ragged && ga_stage_aligned_run(stage, r->walked, axis, r->run) < r->run;
    blueprint.runs_start = overlapped ? GA_RUNS_ANYWHERE : GA_RUNS_EVENLY;
    ga_blueprint_define(&blueprint, "OVERLAPPED", overlapped);
    if (on_gpu) {
        ga_blueprint_define(&blueprint, "KEPT_LANES", r->kept_lanes);
        ga_blueprint_define(&blueprint, "ITEMS", r->items);
        ga_blueprint_define(&blueprint, "RAGGED", ragged);
    }
    if (r->merging)
        ga_blueprint_define(&blueprint, "PARTIAL_STREAM",
                            ga_blueprint_stream(&blueprint, r->walked));
    else if (core->position_stream != GA_NONE)
        ga_blueprint_define(&blueprint, "POSITION_STREAM",
                            ga_blueprint_stream(&blueprint, core->position_stream));

    ga_blueprint_count(&blueprint, r->per_line);
    ga_blueprint_count(&blueprint, r->kept_count);
    ga_blueprint_count(&blueprint, r->kept_per_group);
    ga_blueprint_count(&blueprint, blocks);
    ga_blueprint_count(&blueprint, r->reduced_count);
    ga_blueprint_count(&blueprint, r->split_length);
    ga_blueprint_count(&blueprint, ga_stage_size(stage, GA_ROLE_KEPT));

    const bool adds = !on_gpu && !r->merging && ga_reducer_sums_floats(&core->node->reduce);
    ga_blueprint_define(&blueprint, "LOAD_ADDS", adds);
    ga_blueprint_expression(&blueprint, GA_LOAD, GA_NONE, r->load, r->run, axis)->adds = adds;
    ga_blueprint_expression(&blueprint, GA_STORE, core->output,
                            splits > 1 ? core->output : stage->result, r->columns ? r->run : 1,
                            r->kept_axes - 1);
    if (splits == 1)
        ga_blueprint_write(&blueprint);
    return ga_blueprint_finish(&blueprint, blocks * splits, r->group,
                               "%s of %" PRId64 " %s each for %" PRId64 " results%s",
                               ga_reducer_name(core->node->reduce.reducer),
                               ga_stage_size(stage, GA_ROLE_REDUCED),
                               r->merging ? "splits" : "elements",
                               ga_stage_size(stage, GA_ROLE_KEPT), splits > 1 ? ", in splits" : "");
}

ga_status ga_plan_reduce(ga_planner *planner, ga_stage *stage)
{
    const ga_core *core = &stage->cores[0];
    const int identity = ga_reducer_identity(stage), out = stage->out;
    reduction first = {
        .load = core->input,
        .walked = ga_stage_main_stream(stage, ga_stage_streams_of(stage, GA_NONE, core->input)),
    };
    choose(planner->traits, stage, &first);
    const int64_t splits = count_splits(&first);
    if (splits == 1)
        return add_launch(planner, stage, &first, identity);

    const int64_t kept = ga_stage_size(stage, GA_ROLE_KEPT);
    ga_memory memory;
    GA_TRY(
        ga_plan_add_temporary(planner->plan, splits * kept, ga_reducer_state_bytes(core), &memory));
    const int partials = ga_stage_add_stream(stage, memory, core->node->reduce.accumulator);
    ga_stage_pack(stage, partials, GA_ROLE_BIT(GA_ROLE_KEPT), GA_NONE, GA_NONE);
    stage->out = partials;
    GA_TRY(add_launch(planner, stage, &first, identity));

    stage->out = out;
    stage->rank = first.kept_axes;
    stage->streams[partials].strides[ga_stage_add_axis(stage, splits, GA_ROLE_REDUCED)] = kept;
    ga_stage_keep_streams(stage, ga_stage_streams_of(stage, core->output, stage->result) |
                                     GA_STREAM_BIT(out) | GA_STREAM_BIT(partials));
    reduction second = {.load = identity, .walked = partials, .merging = true};
    choose(planner->traits, stage, &second);
    return add_launch(planner, stage, &second, identity);
}
