/* The totals emitter: adds terms to bins, with the same bits on every run.
 *
 * Atomic additions come in any order, which changes no sum of integers. So floats are added in
 * fixed point. One pass over the terms finds each bin's greatest exponent, a second adds the terms
 * in units that follow from it, and a last small launch rounds the sums. The names are those of
 * kernels/scatter/. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/hardware.h"
#include "kernels/embedded.h"

enum { CPU_RUN = 512, CPU_ITEM_ELEMENTS = 1 << 15 };

typedef struct totals {
    ga_dtype dtype;
    int position, term;       /* values */
    int64_t slots;            /* a slot is a bin, or one part of a complex one */
    int words;                /* in a slot's sum */
    int out, sums, exponents; /* streams. Integers are added in `out`, and have no exponents */
} totals;

static ga_status begin(ga_kernel_builder *builder, ga_planner *planner, const ga_stage *stage,
                       const totals *t, const char *entry)
{
    GA_TRY(ga_builder_begin(builder, planner, stage, entry));
    ga_builder_define_dtype(builder, "PART_DTYPE", ga_dtype_part(t->dtype));
    ga_builder_define(builder, "TERM_PARTS", ga_dtype_is_complex(t->dtype) ? 2 : 1);
    ga_builder_define(builder, "FLOATING", ga_dtype_is_float(t->dtype));
    ga_builder_define(builder, "SUM_WORDS", t->words);
    ga_builder_parameter(builder, "SLOT_COUNT", t->slots);
    ga_builder_parameter(builder, "WORD_COUNT", t->slots * t->words);
    return GA_OK;
}

/* Clears the sums and the exponents, or else rounds the sums into the output. */
static ga_status sweep_bins(ga_planner *planner, const ga_stage *stage, const totals *t,
                            bool rounds)
{
    ga_kernel_builder builder;
    GA_TRY(begin(&builder, planner, stage, t, "sweep_bins"));
    const bool on_gpu = ga_builder_is_for_gpu(&builder);
    const int group = on_gpu ? ga_group_size(planner->traits, GA_GROUP_SIZE) : 1;
    const int span = on_gpu ? group : CPU_ITEM_ELEMENTS;
    ga_builder_define(&builder, "SPAN", span);
    (rounds ? ga_builder_reads : ga_builder_writes)(&builder, "SUMS_STREAM", t->sums);
    (rounds ? ga_builder_reads : ga_builder_writes)(&builder, "EXPONENTS_STREAM", t->exponents);
    ga_builder_writes(&builder, "OUT_STREAM", rounds ? t->out : GA_NONE);
    ga_builder_include(&builder, ga_cl_scatter_fixed_point);
    ga_builder_include(&builder, ga_cl_scatter_sweep_bins);
    return ga_builder_finish(&builder, ga_divide_up(t->slots, span), group,
                             "%s of %" PRId64 " bins", rounds ? "rounding" : "clearing",
                             stage->stores[0].places);
}

/* A group adds to bins of its own in local memory, if they fit. A few bins have several copies
 * there, so that a GPU's neighbouring work-items seldom meet. Returns the words of one copy. */
static int64_t define_local_bins(ga_kernel_builder *builder, int64_t slots, int words)
{
    enum { LEAST_SLOTS = 64, COPIES_BYTES = 16 << 10, GPU_BYTES = 64 << 10, CPU_BYTES = 256 << 10 };
    enum { DRIVER_BYTES = 64 }; /* some drivers take a little local memory for themselves */
    const ga_traits *traits = builder->planner->traits;
    const int64_t capacity = ga_pow2_above(ga_larger(slots, LEAST_SLOTS)),
                  bytes = 4 * capacity * words;
    const int64_t room = ga_lesser(traits->local_bytes - DRIVER_BYTES,
                                   ga_builder_is_for_gpu(builder) ? GPU_BYTES : CPU_BYTES);
    const int64_t wanted =
        ga_builder_is_for_gpu(builder) ? ga_lesser(COPIES_BYTES, room) / bytes : 1;
    const int64_t copies = bytes > room ? 0 : ga_lesser(ga_pow2_below(wanted), GA_WARP);
    ga_builder_define(builder, "COPIES", copies);
    ga_builder_define(builder, "LOCAL_SLOTS", copies ? capacity : 1);
    ga_plan *plan = builder->planner->plan;
    plan->local_bytes = ga_larger(plan->local_bytes, copies * bytes + DRIVER_BYTES);
    return copies * capacity * words;
}

static int choose_run(const ga_kernel_builder *builder, int walked)
{
    enum { MOST = 4 };
    const ga_stage *stage = builder->stage;
    if (!ga_builder_is_for_gpu(builder))
        return CPU_RUN;
    const int inner = stage->rank - 1;
    const int run = walked == GA_NONE ? MOST : ga_stage_aligned_run(stage, walked, inner, MOST);
    return stage->shape[inner] % run == 0 ? run : 1;
}

/* Adds the terms to the sums, or else raises the exponents to theirs. */
static ga_status pass_over_terms(ga_planner *planner, const ga_stage *stage, const totals *t,
                                 int walked, bool adds)
{
    enum { GROUPS_PER_UNIT = 8, GPU_ITEM_ELEMENTS = 8 };
    ga_kernel_builder builder;
    GA_TRY(begin(&builder, planner, stage, t, "totals"));
    const bool on_gpu = ga_builder_is_for_gpu(&builder);
    const int group = on_gpu ? ga_group_size(planner->traits, GA_GROUP_SIZE) : 1;
    const int inner = stage->rank - 1, run = choose_run(&builder, walked);
    const int items = on_gpu ? GPU_ITEM_ELEMENTS / run : 1;
    const int64_t per_line = ga_divide_up(stage->shape[inner], run);
    const int64_t elements = ga_stage_size(stage, GA_ROLE_KEPT),
                  runs = elements / stage->shape[inner] * per_line;

    /* A group has enough terms to pay for clearing and merging its own bins. */
    const int64_t local_words = define_local_bins(&builder, t->slots, adds ? t->words : 1);
    const int64_t least =
        ga_larger(local_words, on_gpu ? group * GPU_ITEM_ELEMENTS : CPU_ITEM_ELEMENTS);
    const int64_t most = (int64_t)GROUPS_PER_UNIT * planner->traits->compute_units;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a group has a work-item */
    const int64_t wanted = ga_clamped(elements / least, 1, most);
    const int64_t per_group = ga_round_up(ga_divide_up(runs, wanted), (int64_t)group * items);

    ga_builder_define(&builder, "ADDS_TERMS", adds);
    ga_builder_define(&builder, "ITEMS", items);
    ga_builder_define(&builder, "WHOLE_RUNS", on_gpu);
    ga_builder_writes(&builder, "BINS_STREAM", adds ? t->sums : t->exponents);
    ga_builder_reads(&builder, "EXPONENTS_STREAM", adds ? t->exponents : GA_NONE);
    ga_builder_parameter(&builder, "RUNS_PER_LINE", per_line);
    ga_builder_parameter(&builder, "RUN_COUNT", runs);
    ga_builder_parameter(&builder, "RUNS_PER_GROUP", per_group);
    builder.repeats_load = t->exponents != GA_NONE;
    ga_builder_load(&builder, (ga_phase){.run = run,
                                         .axis = inner,
                                         .output_count = 2,
                                         .outputs = {t->term, t->position}});
    ga_builder_include(&builder, ga_cl_scatter_fixed_point);
    ga_builder_include(&builder, ga_cl_scatter_totals);
    return ga_builder_finish(&builder, ga_divide_up(runs, per_group), group,
                             "%s of %" PRId64 " terms for %" PRId64 " bins",
                             adds ? "totals" : "exponents", elements, stage->stores[0].places);
}

static ga_status add_words(ga_plan *plan, ga_stage *stage, int64_t count, const char *why,
                           int *stream)
{
    ga_memory memory;
    GA_TRY(ga_plan_add_temporary(plan, count, sizeof(uint32_t), why, &memory));
    *stream = ga_stage_add_stream(stage, memory, GA_U32);
    stage->streams[*stream].bytes = (double)count * sizeof(uint32_t);
    return GA_OK;
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    (void)traits;
    return stage->instructions[stage->stores[0].value].kind == GA_DO_ADD_AT ? NULL
                                                                            : "it adds to no bins";
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    const ga_instruction *add = &stage->instructions[stage->stores[0].value];
    totals t = {(ga_dtype)add->dtype,
                add->operands[0],
                add->operands[1],
                .out = ga_stage_out(stage),
                .sums = ga_stage_out(stage),
                .exponents = GA_NONE};
    const bool is_float = ga_dtype_is_float(t.dtype);
    t.slots = stage->stores[0].places * (ga_dtype_is_complex(t.dtype) ? 2 : 1);
    t.words = (int)ga_dtype_bytes(ga_dtype_part(t.dtype)) / 4 + (is_float ? 2 : 0);
    stage->streams[t.out].bytes = (double)stage->stores[0].places * (double)ga_dtype_bytes(t.dtype);

    const ga_streams inputs = ga_stage_streams_of(stage, GA_NONE, stage->stores[0].value);
    const int walked = ga_stage_main_stream(stage, inputs);
    ga_stage_canonicalise_axes(stage, walked, GA_ROLE_BIT(GA_ROLE_KEPT));
    stage->store_count = 0;
    if (is_float) {
        GA_TRY(add_words(planner->plan, stage, t.slots * t.words, "sums in fixed point", &t.sums));
        GA_TRY(add_words(planner->plan, stage, t.slots, "sums in fixed point", &t.exponents));
    }
    GA_TRY(sweep_bins(planner, stage, &t, false));
    if (is_float)
        GA_TRY(pass_over_terms(planner, stage, &t, walked, false));
    GA_TRY(pass_over_terms(planner, stage, &t, walked, true));
    return is_float ? sweep_bins(planner, stage, &t, true) : GA_OK;
}

const ga_emitter ga_totals_emitter = {refuses, plan};
