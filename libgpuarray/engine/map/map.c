/* The map emitter: copies, casts, fills, scatters and elementwise work. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/hardware.h"
#include "engine/map/joined.h"
#include "engine/map/tile.h"
#include "kernels/embedded.h"
#include "runtime/device/knobs.h"

enum { CPU_ITEM_ELEMENTS = 1 << 15 };

static bool can_pair_elements(const ga_stage *stage, const ga_stream *stream)
{
    const int inner = stage->rank - 1;
    int64_t starts = stream->offset | stage->shape[inner];
    for (int axis = 0; axis < inner; axis++)
        starts |= stream->strides[axis];
    return stream->strides[inner] == 1 && starts % 2 == 0;
}

/* A plain copy moves bits: dtypes of one size share a kernel, and a short last axis becomes one
 * wider element. */
static void simplify_copy(ga_stage *stage)
{
    static const ga_dtype by_size[] = {[1] = GA_U8, [2] = GA_U16, [4] = GA_U32, [8] = GA_U64};
    ga_instruction *result = &stage->instructions[stage->stores[0].value];
    int64_t size = ga_dtype_bytes(stage->streams[ga_stage_out(stage)].dtype);
    if (stage->store_count > 1 || result->kind != GA_DO_READ || size > 8)
        return;

    ga_stream *both[] = {&stage->streams[ga_stage_out(stage)], &stage->streams[result->source]};
    const int inner = stage->rank - 1;
    for (; size < 8 && inner > 0 && stage->shape[inner] * size < 64 &&
           can_pair_elements(stage, both[0]) && can_pair_elements(stage, both[1]);
         size *= 2) {
        stage->shape[inner] /= 2;
        for (int k = 0; k < 2; k++) {
            both[k]->offset /= 2;
            for (int axis = 0; axis < inner; axis++)
                both[k]->strides[axis] /= 2;
        }
    }
    both[0]->dtype = both[1]->dtype = by_size[size];
    result->dtype = (int16_t)by_size[size];
    ga_stage_canonicalise_axes(stage, ga_stage_out(stage), GA_ROLE_BIT(GA_ROLE_KEPT));
}

typedef struct traversal {
    int run, items;
    bool peeled, stacked;
} traversal;

static bool moves_along(const ga_stream *stream, int axis)
{
    return stream->memory.kind != GA_MEMORY_NONE && !stream->gathered && stream->strides[axis];
}

/* Whether lines of one array are read more than once, as by a stencil. */
static bool rereads_lines(const ga_stage *stage)
{
    const int axis = stage->rank - 2;
    for (int a = 0; a < stage->stream_count && axis >= 0; a++) {
        for (int b = 0; b < a; b++) {
            const ga_stream *one = &stage->streams[a], *other = &stage->streams[b];
            if (!other->is_written && moves_along(one, axis) &&
                ga_memory_equal(one->memory, other->memory))
                return true;
        }
    }
    return false;
}

/* Work that is bound by arithmetic gains from sharing its index calculation among more elements. */
static bool has_several_functions(const ga_stage *stage)
{
    int count = 0;
    for (int value = 0; value < stage->instruction_count; value++) {
        const ga_op *op = stage->instructions[value].op;
        count += op && op->rule == ga_op_of(GA_OP_SIN)->rule;
    }
    return count > 1;
}

/* Each work-item needs a widest access's worth of bytes in flight. Misaligned words are best taken
 * one at a time; smaller elements are worth peeling each line for. */
static traversal choose_traversal(const ga_stage *stage, ga_tuning tuning)
{
    const int inner = stage->rank - 1;
    const ga_stream *out = &stage->streams[ga_stage_out(stage)];
    int64_t size = ga_dtype_bytes(out->dtype);
    for (int k = 0; k < stage->stream_count; k++)
        if (moves_along(&stage->streams[k], inner))
            size = ga_larger(size, ga_dtype_bytes(stage->streams[k].dtype));

    const int widest = (int)(GA_ACCESS_BYTES / size);
    bool all_aligned = true;
    for (int k = 0; k < stage->stream_count; k++)
        if (moves_along(&stage->streams[k], inner))
            all_aligned &= ga_stage_aligned_run(stage, k, inner, widest) == widest;

    traversal chosen = {.run = ga_stage_aligned_run(stage, ga_stage_out(stage), inner, widest)};
    if (!all_aligned && size >= 4) {
        chosen.run = 1;
    } else if (chosen.run < widest && out->strides[inner] == 1 && stage->shape[inner] >= GA_WARP) {
        chosen.run = (int)ga_lesser(widest, ga_pow2_below(stage->shape[inner] / 8));
        chosen.peeled = true;
    }

    const int lines = ga_knob_value(tuning, GA_KNOB_GPU_MAP_LINES);
    const int accesses = ga_knob_value(tuning, GA_KNOB_GPU_MAP_ACCESSES)
                         << has_several_functions(stage);
    const int runs = accesses * widest / chosen.run;
    chosen.stacked = inner > 0 && stage->shape[inner - 1] / lines >= 4 && rereads_lines(stage);
    chosen.items = chosen.stacked ? lines : (int)ga_clamped(runs, 1, 8);
    return chosen;
}

static int64_t deal_on_gpu(ga_kernel_builder *builder, int group, int *run)
{
    const ga_stage *stage = builder->stage;
    const int inner = stage->rank - 1;
    const traversal chosen = choose_traversal(stage, builder->planner->traits->tuning);
    const int64_t lines = ga_stage_size(stage, GA_ROLE_KEPT) / stage->shape[inner];
    const int64_t per_line =
        ga_divide_up(stage->shape[inner] + (chosen.peeled ? chosen.run - 1 : 0), chosen.run);
    const int64_t bands = chosen.stacked ? ga_divide_up(stage->shape[inner - 1], chosen.items) : 1;
    const int64_t runs =
        per_line * (chosen.stacked ? lines / stage->shape[inner - 1] * bands : lines);

    builder->runs_start = chosen.peeled ? GA_RUNS_PEELED : GA_RUNS_EVENLY;
    ga_builder_specialise_strides(builder, inner - chosen.stacked, inner);
    ga_builder_define(builder, "ITEMS", chosen.items);
    ga_builder_define(builder, "PEELED", chosen.peeled);
    ga_builder_define(builder, "STACKED", chosen.stacked);
    ga_builder_parameter(builder, "RUNS_PER_LINE", per_line);
    ga_builder_parameter(builder, "BANDS", bands);
    ga_builder_parameter(builder, "RUN_COUNT", runs);
    *run = chosen.run;
    return ga_divide_up(runs, (int64_t)group * (chosen.stacked ? 1 : chosen.items));
}

static int64_t deal_on_cpu(ga_kernel_builder *builder, int *run)
{
    const ga_stage *stage = builder->stage;
    const int64_t extent = stage->shape[stage->rank - 1];
    *run = ga_knob_value(builder->planner->traits->tuning, GA_KNOB_CPU_MAP_RUN);
    const int64_t per_line = ga_divide_up(extent, *run);
    const int64_t runs = ga_stage_size(stage, GA_ROLE_KEPT) / extent * per_line;
    const int64_t per_item = CPU_ITEM_ELEMENTS / ga_lesser(extent, *run);
    ga_builder_parameter(builder, "RUNS_PER_LINE", per_line);
    ga_builder_parameter(builder, "RUN_COUNT", runs);
    ga_builder_parameter(builder, "RUNS_PER_ITEM", per_item);
    return ga_divide_up(runs, per_item);
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    if (stage->core_count > 0)
        return "it is not elementwise";
    if (stage->store_count == 1)
        return NULL;

    /* Only a single result can go through a tile. */
    const int out = ga_stage_out(stage), fastest = ga_stage_fastest_axis(stage, out, stage->rank);
    for (int k = 0; k < stage->stream_count; k++) {
        const ga_stream *stream = &stage->streams[k];
        if (stream->is_written && ga_stream_axes(stage, k) != ga_stage_long_axes(stage))
            return "the outputs differ in shape";
        if (fastest != GA_NONE && moves_along(stream, fastest) &&
            ga_stage_fastest_axis(stage, k, stage->rank) != fastest &&
            ga_stage_stream_bytes(stage, k) > GA_SMALL_BYTES)
            return "the arrays are transposed against one another";
    }
    (void)traits;
    return NULL;
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    const ga_traits *traits = planner->traits;
    const bool scatters = stage->streams[ga_stage_out(stage)].gathered;
    const ga_streams inputs = ga_stage_streams_of(stage, GA_NONE, stage->stores[0].value);
    ga_stage_canonicalise_axes(stage,
                               scatters ? ga_stage_main_stream(stage, inputs) : ga_stage_out(stage),
                               GA_ROLE_BIT(GA_ROLE_KEPT));
    simplify_copy(stage);

    ga_tiling tile;
    const bool is_single = stage->store_count == 1;
    if (is_single && !scatters && ga_find_tile(traits, stage, &tile))
        return ga_plan_tile(planner, stage, &tile);
    if (is_single && ga_suits_joined_map(traits, stage))
        return ga_plan_joined_map(planner, stage);

    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "map"));
    const bool on_gpu = traits->style == GA_STYLE_GPU;
    const int group =
        on_gpu ? ga_group_size(traits, ga_knob_value(traits->tuning, GA_KNOB_GPU_MAP_GROUP)) : 1;
    int run;
    const int64_t groups =
        on_gpu ? deal_on_gpu(&builder, group, &run) : deal_on_cpu(&builder, &run);
    ga_phase load = {.run = run, .axis = stage->rank - 1, .output_count = stage->store_count};
    for (int k = 0; k < stage->store_count; k++)
        load.outputs[k] = stage->stores[k].value;
    ga_builder_load(&builder, load);
    for (int k = 0; k < stage->store_count && !scatters; k++)
        ga_builder_writer(&builder, k, run, load.axis);
    ga_builder_define(&builder, "SCATTERS", scatters);
    ga_builder_include_styled(&builder, ga_cl_map_map_gpu, ga_cl_map_map_cpu);
    return ga_builder_finish(&builder, groups, group, "%s of %s", scatters ? "scatter" : "map",
                             ga_shape_text(stage->rank, stage->shape).text);
}

const ga_emitter ga_map_emitter = {refuses, plan};
