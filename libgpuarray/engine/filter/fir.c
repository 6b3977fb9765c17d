/* The FIR emitter: one direct convolution, with light work before and after.
 *
 * For example, a batch of RGB images (n, y, x, c) that is blurred along y and x has a line for each
 * image, and tiles along y, x and c. No kernel depends on how many samples or results there are. */
#include "engine/filter/fir.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/integer.h"
#include "kernels/embedded.h"

enum { CPU_RUN = 4096, CPU_SEGMENT = 256 };

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    (void)traits;
    const ga_core *core = stage->cores;
    if (stage->core_count > 1)
        return "a filter has a kernel of its own";
    const ga_stage_axes results = ga_stage_long_axes(stage) & ~core->inputs;
    bool accepts = !(results & ~core->outer & ~core->outputs);
    for (int k = 0; k < stage->store_count; k++)
        accepts &= ga_stream_axes(stage, stage->stores[k].stream) == results;
    return accepts ? NULL : "a filter's results are broadcast";
}

/* ---- Axes ---- */

static ga_fir describe(const ga_stage *stage)
{
    const ga_core *core = stage->cores;
    const ga_fir_node *node = &core->node->fir;
    const int64_t divisor = ga_greatest_common_divisor(node->up, node->down);
    return (ga_fir){ga_stage_dtype(stage, ga_core_operand(stage, core, 0)),
                    ga_stage_dtype(stage, ga_core_operand(stage, core, 1)),
                    core->node->dtype,
                    .up = node->up,
                    .down = node->down,
                    .period = node->up / divisor,
                    .advance = node->down / divisor};
}

/* A tile also takes in the fastest axis of channels that share their taps. */
static void choose_channel_axis(ga_stage *stage)
{
    const ga_stage_axes with_own_taps =
        ga_value_axes(stage, ga_core_operand(stage, stage->cores, 1));
    const int last = ga_stage_count_axes(stage, GA_ROLE_KEPT) - 1;
    if (last >= 0 && !(with_own_taps & GA_BIT(last)))
        stage->roles[last] = GA_ROLE_POINT;
}

/* An iota marks each filtered axis with its number, from 1, while the axes move. */
static int overlay_filtered_axes(ga_stage *stage, int64_t *results)
{
    const ga_core *core = stage->cores;
    const int marks = ga_stage_add_iota(stage);
    ga_stage_set_roles(stage, ~(core->inputs | core->outputs), GA_ROLE_KEPT);
    for (int k = 0; k < ga_axis_count(core->node->fir.axes); k++) {
        const ga_filtered_axis *axis = &core->filtered[k];
        results[k] = stage->shape[axis->results];
        ga_stage_overlay_axes(stage, axis->inputs, axis->results);
        stage->streams[marks].strides[axis->results] = k + 1;
    }
    return marks;
}

static void describe_axis(ga_fir *fir, int place, const ga_core *core, int number)
{
    const ga_node *node = core->node;
    ga_axes axes = node->fir.axes;
    for (int k = 0; k < number; k++)
        axes &= axes - 1;
    const int64_t offset = node->fir.offsets[number] + core->filtered[number].first * fir->down;
    fir->samples[place] = node->inputs[0].layout.shape[ga_first_axis(axes)];
    fir->taps[place] = node->inputs[1].layout.shape[ga_first_axis(axes)];
    fir->offsets[place] = offset / fir->up;
    fir->phase = offset % fir->up;
    if (fir->main == GA_NONE || fir->taps[place] >= fir->taps[fir->main])
        fir->main = place;
}

/* A CPU's runs lie along the last axis, so it should not be a few channels. */
static void arrange_axes(const ga_traits *traits, ga_stage *stage, ga_fir *fir)
{
    enum { CPU_LEAST_CHANNELS = 16 };
    int64_t results[GA_MAX_FIR_AXES];
    const int marks = overlay_filtered_axes(stage, results), out = ga_stage_out(stage);
    ga_stage_canonicalise_axes(stage, out, 0);
    choose_channel_axis(stage);
    ga_stage_canonicalise_axes(stage, out, 0);
    const int kept = ga_stage_count_axes(stage, GA_ROLE_KEPT), last = stage->rank - 1;
    if (traits->style == GA_STYLE_CPU && !stage->streams[marks].strides[last] &&
        stage->shape[last] < CPU_LEAST_CHANNELS)
        ga_stage_move_axis(stage, last, kept);

    fir->rank = stage->rank - kept;
    fir->main = GA_NONE;
    for (int place = 0; place < fir->rank; place++) {
        const int mark = (int)stage->streams[marks].strides[kept + place];
        fir->results[place] = fir->samples[place] =
            mark ? results[mark - 1] : stage->shape[kept + place];
        fir->taps[place] = fir->tile_results[place] = 1;
        if (mark)
            describe_axis(fir, place, stage->cores, mark - 1);
    }
    fir->most_terms = ga_divide_up(fir->taps[fir->main], fir->up);
}

/* ---- The launch ---- */

static int64_t count_tiles(const ga_stage *stage, const ga_fir *fir, int64_t *tiles)
{
    int64_t count = ga_stage_size(stage, GA_ROLE_KEPT);
    for (int axis = 0; axis < fir->rank; axis++)
        count *= tiles[axis] = ga_divide_up(fir->results[axis], fir->tile_results[axis]);
    return count;
}

/* A tile's sums stay in the first cache, unless each phase would then have few. */
static void tile_on_cpu(ga_kernel_builder *builder, ga_fir *fir)
{
    const int inner = fir->rank - 1;
    const int64_t fitting =
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the factors are positive */
        inner == fir->main ? (CPU_RUN - CPU_SEGMENT - 1) * fir->up / fir->down : CPU_RUN;
    fir->tile_results[inner] = ga_clamped(fitting, 1, fir->period > 4 ? CPU_RUN : CPU_RUN / 4);
    const int plain = GA_PLAIN_ROUNDINGS / ga_fir_roundings(fir);
    ga_builder_define(builder, "SEGMENT", CPU_SEGMENT);
    ga_builder_define(builder, "PLAIN_TERMS", plain);
    ga_builder_define(builder, "COMPENSATES", fir->most_terms * ga_fir_other_taps(fir) > plain);
}

static int64_t deal_on_cpu(ga_kernel_builder *builder, const ga_fir *fir, int64_t tiles)
{
    enum { ITEM_TERMS = 1 << 18 };
    const int inner = fir->rank - 1;
    const int64_t results = ga_lesser(fir->results[inner], fir->tile_results[inner]);
    const int64_t per_item =
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a filter has taps */
        ga_larger(ITEM_TERMS / results / fir->most_terms / ga_fir_other_taps(fir), 1);
    ga_builder_parameter(builder, "TILES_PER_ITEM", per_item);
    ga_builder_parameter(builder, "TILE_COUNT", tiles);
    return ga_divide_up(tiles, per_item);
}

/* The greatest number that a kernel forms on the way to a sample or a tap. */
static int64_t find_reach(const ga_fir *fir)
{
    const int main = fir->main;
    const double periods =
        (double)(fir->results[main] + fir->tile_results[main]) / (double)fir->period;
    const double reach = (periods + 1) * (double)fir->advance + (double)fir->offsets[main] +
                         (double)(fir->period + 1) * (double)fir->down +
                         (double)(fir->taps[main] + fir->up) * (double)ga_fir_other_taps(fir);
    return (int64_t)fmin(reach, (double)GA_MAX_SIZE);
}

static void define_filter(ga_kernel_builder *builder, const ga_fir *fir, const int64_t *tiles)
{
    const int kept = builder->stage->rank - fir->rank;
    ga_builder_define_dtype(builder, "VALUE_DTYPE", fir->dtype);
    ga_builder_define(builder, "BOTH_COMPLEX", ga_fir_roundings(fir) > 1);
    ga_builder_define(builder, "KEPT", kept);
    ga_builder_define(builder, "MAIN", kept + fir->main);
    ga_builder_define(builder, "RESAMPLES", ga_fir_resamples(fir));
    ga_builder_parameters(builder, "RESULTS", fir->results, fir->rank);
    ga_builder_parameters(builder, "SAMPLES", fir->samples, fir->rank);
    ga_builder_parameters(builder, "TAPS", fir->taps, fir->rank);
    ga_builder_parameters(builder, "OFFSETS", fir->offsets, fir->rank);
    ga_builder_parameters(builder, "TILES", tiles, fir->rank);
    ga_builder_parameters(builder, "TILE_RESULTS", fir->tile_results, fir->rank);
    ga_builder_parameter(builder, "UP", fir->up);
    ga_builder_parameter(builder, "DOWN", fir->down);
    ga_builder_parameter(builder, "PERIOD", fir->period);
    ga_builder_parameter(builder, "ADVANCE", fir->advance);
    ga_builder_parameter(builder, "PHASE", fir->phase);
    ga_builder_parameter(builder, "MOST_TERMS", fir->most_terms);
    ga_builder_parameter(builder, "REACH", find_reach(fir)); /* only for the index width */
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    const ga_core *core = stage->cores;
    ga_fir fir = describe(stage);
    arrange_axes(planner->traits, stage, &fir);

    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "fir"));
    const bool on_gpu = ga_builder_is_for_gpu(&builder);
    const int inner = stage->rank - 1, run = on_gpu ? 1 : CPU_RUN;
    int group = 1;
    if (on_gpu)
        group = ga_fir_tile_on_gpu(&builder, &fir);
    else
        tile_on_cpu(&builder, &fir);
    int64_t tiles[GA_MAX_TILED_AXES];
    const int64_t tile_count = count_tiles(stage, &fir, tiles);
    const int64_t groups = on_gpu ? tile_count : deal_on_cpu(&builder, &fir, tile_count);

    define_filter(&builder, &fir, tiles);
    ga_builder_specialise_strides(&builder, inner, inner);
    ga_builder_load(&builder, ga_phase_of(ga_core_operand(stage, core, 0), run, inner));
    ga_builder_named_load(&builder, "load_tap", "TAP", ga_core_operand(stage, core, 1));
    builder.runs_start = GA_RUNS_ANYWHERE;
    ga_builder_store(&builder, &core->value, 1, run, inner);
    ga_builder_include(&builder, ga_cl_filter_fir);
    ga_builder_include_styled(&builder, ga_cl_filter_fir_gpu, ga_cl_filter_fir_cpu);
    return ga_builder_finish(&builder, groups, group, "FIR filter of %" PRId64 " taps for %s",
                             fir.taps[fir.main] * ga_fir_other_taps(&fir),
                             ga_shape_text(fir.rank, fir.results).text);
}

const ga_emitter ga_fir_emitter = {refuses, plan};
