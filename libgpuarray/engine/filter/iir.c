/* The IIR emitter: one filter's results, its last state, or both, with light work before and after.
 *
 * For example, 256 lines of 2^18 samples are cut into 256 chunks each, and a group takes a line.
 * One line of 2^26 has 256 groups, and so needs a launch before that, for the state that each
 * leaves. The names are those of kernels/filter/iir.cl. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/hardware.h"
#include "kernels/embedded.h"

enum { RESULTS, STATE, KINDS };

typedef struct iir {
    const ga_node *node;
    int stores[KINDS]; /* or GA_NONE */
    int64_t lines, length, splits;
    bool columns;
    int group, run, chunk_bits, lane_bits;
    int totals; /* a stream, or GA_NONE */
} iir;

static int kind_of(const ga_core *core)
{
    return core->node->iir.gives_state ? STATE : RESULTS;
}

static int64_t length_of(const ga_stage *stage, const ga_core *core)
{
    return kind_of(core) == STATE ? core->node->inputs->layout.shape[core->node->iir.axis]
                                  : ga_stage_extent(stage, core->outputs);
}

static bool are_one_filter(const ga_stage *stage, const ga_core *a, const ga_core *b)
{
    return a->node->kind == b->node->kind && kind_of(a) != kind_of(b) && a->outer == b->outer &&
           length_of(stage, a) == length_of(stage, b) &&
           memcmp(stage->instructions[a->value].operands, stage->instructions[b->value].operands,
                  sizeof stage->instructions->operands) == 0;
}

/* The core that a store's values come from, if that is just one. */
static const ga_core *core_of_store(const ga_stage *stage, int store)
{
    const uint64_t behind = ga_stage_cores_behind(stage, stage->stores[store].value);
    return ga_axis_count(behind) == 1 ? &stage->cores[ga_first_axis(behind)] : NULL;
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    (void)traits;
    if (stage->core_count > KINDS || stage->store_count != stage->core_count ||
        (stage->core_count == KINDS && !are_one_filter(stage, stage->cores, stage->cores + 1)))
        return "a filter has a kernel of its own";
    for (int k = 0; k < stage->store_count; k++) {
        const ga_core *core = core_of_store(stage, k);
        if (!core || ga_stream_axes(stage, stage->stores[k].stream) !=
                         ((core->outer | core->outputs) & ga_stage_long_axes(stage)))
            return "a filter's results are broadcast";
    }
    return NULL;
}

/* ---- Chunks ---- */

/* Returns how many chunks of a line one group may have. A run fills two sectors of memory. */
static int64_t fit_gpu(const ga_traits *traits, iir *f)
{
    enum { LEAST_COLUMNS = 8, STATES_BYTES = 32 << 10 };
    const int64_t state_bytes = 2 * ga_dtype_bytes(f->node->dtype) * f->node->iir.sections;
    const int64_t room = ga_lesser(ga_sure_local_bytes(traits) * 3 / 4, STATES_BYTES);
    f->group = ga_group_size(traits, (int)ga_lesser(GA_GROUP_SIZE, room / state_bytes));
    f->run = ga_dtype_is_complex(f->node->dtype) || f->node->iir.sections > 8 ? 8 : 16;
    return ga_larger(
        f->group / (f->columns ? ga_lesser(ga_pow2_above(f->lines), LEAST_COLUMNS) : 1), 1);
}

/* Each split goes through the totals of those before it, so there must not be too many. */
static void choose_chunks(const ga_traits *traits, iir *f)
{
    enum { GPU_ITEMS_PER_UNIT = 512, GPU_LEAST_CHUNK = 32, MOST_SPLITS = 256 };
    enum { CPU_ITEMS_PER_UNIT = 4, CPU_LEAST_CHUNK = 1 << 14, CPU_RUN = 512 };
    const bool on_gpu = traits->style == GA_STYLE_GPU;
    f->group = 1;
    f->run = CPU_RUN;
    const int64_t most_lanes = on_gpu ? fit_gpu(traits, f) : 1;
    const int64_t items =
        (int64_t)traits->compute_units * (on_gpu ? GPU_ITEMS_PER_UNIT : CPU_ITEMS_PER_UNIT);
    const bool is_cut = on_gpu || f->lines < traits->compute_units;
    const int64_t wanted = is_cut ? ga_clamped(items / f->lines, 1, MOST_SPLITS * most_lanes) : 1;
    const int64_t least = ga_larger(ga_lesser((int64_t)1 << f->node->iir.chunk_bits, f->length),
                                    on_gpu ? GPU_LEAST_CHUNK : CPU_LEAST_CHUNK);
    const int64_t chunk = ga_pow2_above(ga_larger(ga_divide_up(f->length, wanted), least));
    const int64_t chunks = ga_divide_up(f->length, chunk),
                  lanes = ga_lesser(ga_pow2_above(chunks), most_lanes);
    f->chunk_bits = ga_log2_above(chunk);
    f->lane_bits = ga_log2_above(lanes);
    f->splits = ga_divide_up(chunks, lanes);
}

/* ---- Launches ---- */

static void add_store(ga_kernel_builder *builder, const iir *f, int kind)
{
    const ga_stage *stage = builder->stage;
    const int store = f->stores[kind], run = kind == STATE ? 1 : f->run;
    ga_builder_define(builder, kind == STATE ? "STATE_WRITER" : "RESULT_WRITER", store);
    if (store == GA_NONE)
        return;
    ga_phase phase = ga_phase_of(stage->stores[store].value, run, stage->rank - 1);
    phase.name = kind == STATE ? "store_state" : "store";
    phase.prefix = kind == STATE ? "STORE_STATE" : "STORE";
    phase.inputs[phase.input_count++] = core_of_store(stage, store)->value;
    ga_builder_typed_phase(builder, &phase);
    ga_builder_writer(builder, store, run, phase.axis);
}

/* A launch with no stores makes the totals. It leaves out the last split, which nothing follows. */
static ga_status add_launch(ga_planner *planner, const ga_stage *stage, const iir *f)
{
    const ga_core *core = stage->cores;
    const bool splitting = stage->store_count == 0;
    const int64_t blocks = ga_divide_up(f->lines, f->group >> f->lane_bits);
    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "iir"));
    ga_builder_define_dtype(&builder, "VALUE_DTYPE", f->node->dtype);
    ga_builder_define(&builder, "SECTIONS", f->node->iir.sections);
    ga_builder_define(&builder, "COLUMNS", f->columns);
    ga_builder_define(&builder, "SPLITTING", splitting);
    const bool peels = ga_builder_is_for_gpu(&builder) && f->stores[RESULTS] == 0 &&
                       stage->streams[ga_stage_out(stage)].strides[stage->rank - 1] == 1;
    ga_builder_define(&builder, "PEELED", peels);
    builder.runs_start = peels ? GA_RUNS_PEELED : GA_RUNS_EVENLY;
    (splitting ? ga_builder_writes : ga_builder_reads)(&builder, "TOTALS_STREAM", f->totals);
    ga_builder_parameter(&builder, "LINE_COUNT", f->lines);
    ga_builder_parameter(&builder, "LINE_BLOCKS", blocks);
    ga_builder_parameter(&builder, "LENGTH", f->length);
    ga_builder_parameter(&builder, "CHUNK_BITS", f->chunk_bits);
    ga_builder_parameter(&builder, "LANE_BITS", f->lane_bits);
    ga_builder_parameter(&builder, "REACH", /* only for the index width */
                         f->splits << f->lane_bits << f->chunk_bits);
    ga_builder_load(&builder,
                    ga_phase_of(ga_core_operand(stage, core, 0), f->run, stage->rank - 1));
    ga_builder_named_load(&builder, "load_table", "TABLE", ga_core_operand(stage, core, 1));
    ga_builder_named_load(&builder, "load_state", "STATE", ga_core_operand(stage, core, 2));
    add_store(&builder, f, STATE);
    /* The results come last, as the kernel aligns its runs to the last writer's dtype. */
    add_store(&builder, f, RESULTS);
    ga_builder_include(&builder, ga_cl_filter_iir);
    return ga_builder_finish(&builder, blocks * (f->splits - splitting), f->group,
                             "IIR filter of order %d on %" PRId64 " lines of %" PRId64 "%s",
                             2 * f->node->iir.sections, f->lines, f->length,
                             splitting ? ", states of splits" : "");
}

static ga_status plan_totals(ga_planner *planner, ga_stage *stage, iir *f)
{
    GA_TRY(ga_plan_add_lines(planner->plan, stage, f->node->dtype,
                             f->splits * 2 * f->node->iir.sections,
                             "a long IIR filter needs the states of its splits", &f->totals));
    iir first = *f;
    first.stores[RESULTS] = first.stores[STATE] = GA_NONE;
    const int store_count = stage->store_count;
    stage->store_count = 0;
    const ga_status status = add_launch(planner, stage, &first);
    stage->store_count = store_count;
    return status;
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    iir f = {stage->cores->node,
             {GA_NONE, GA_NONE},
             .length = length_of(stage, stage->cores),
             .totals = GA_NONE};
    ga_stage_axes along = 0;
    for (int k = 0; k < stage->store_count; k++) {
        const ga_core *core = core_of_store(stage, k);
        f.stores[kind_of(core)] = k;
        along |= core->inputs | core->outputs;
    }
    const int out = stage->stores[f.stores[f.stores[RESULTS] == GA_NONE ? STATE : RESULTS]].stream;
    ga_stage_set_roles(stage, ~along, GA_ROLE_KEPT);
    ga_stage_overlay_axes(stage, along, ga_first_axis(along));
    ga_stage_canonicalise_axes(stage, out, GA_ROLE_BIT(GA_ROLE_KEPT));
    f.lines = ga_stage_size(stage, GA_ROLE_KEPT);
    f.columns = ga_stage_fastest_axis(stage, out, stage->rank) != stage->rank - 1;
    choose_chunks(planner->traits, &f);
    if (f.splits > 1)
        GA_TRY(plan_totals(planner, stage, &f));
    return add_launch(planner, stage, &f);
}

const ga_emitter ga_iir_emitter = {refuses, plan};
