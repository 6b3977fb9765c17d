/* Sorting networks, for lines that fit a work-group. The names are those of kernels/sort/. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/hardware.h"
#include "engine/sort/sort.h"
#include "kernels/embedded.h"

enum {
    SLOTS = 16,       /* items in the registers of each of a line's work-items */
    LONE_BYTES = 128, /* of a line that one work-item sorts alone */
    MOST_GROUP = 512,
    CPU_CAPACITY = 4096,
    CPU_LANES = 8,
    CPU_ITEM_ELEMENTS = 1 << 14,
};

static int64_t item_bytes(const ga_node *sort)
{
    return ga_larger(ga_dtype_bytes(sort->inputs->dtype), 4) * (sort->sort.gives_indices ? 2 : 1);
}

/* A work-item has a padded run of items in local memory, and a share of the lines' flags. */
static int largest_group(const ga_traits *traits, const ga_node *sort)
{
    const int64_t each = (SLOTS + 1) * item_bytes(sort) + 2;
    return ga_group_size(traits, (int)ga_lesser(ga_sure_local_bytes(traits) / each, MOST_GROUP));
}

int64_t ga_longest_network(const ga_traits *traits, const ga_node *sort)
{
    return traits->style == GA_STYLE_CPU ? CPU_CAPACITY
                                         : (int64_t)SLOTS * largest_group(traits, sort);
}

static int64_t deal_on_gpu(ga_kernel_builder *builder, int *group)
{
    const ga_stage *stage = builder->stage;
    const ga_core *core = stage->cores;
    const bool is_lone = core->length <= ga_larger(LONE_BYTES / item_bytes(core->node), SLOTS);
    const int64_t items = is_lone ? 1 : ga_pow2_above(ga_divide_up(core->length, SLOTS));
    *group = (int)ga_clamped(items, GA_GROUP_SIZE / 2, MOST_GROUP);
    *group = (int)ga_lesser(*group, largest_group(builder->planner->traits, core->node));

    const int kept = ga_stage_count_axes(stage, GA_ROLE_KEPT);
    const int inner = kept + ga_stage_count_axes(stage, GA_ROLE_REDUCED) - 1;
    const int walked = ga_stage_main_stream(
        stage, ga_stage_streams_of(stage, GA_NONE, ga_core_operand(stage, core, 0)));
    const int fastest = ga_stage_fastest_axis(stage, walked, stage->rank);
    ga_builder_define(builder, "SLOTS", is_lone ? core->length : SLOTS);
    ga_builder_define(builder, "LINE_ITEMS", items);
    ga_builder_define(builder, "LINE_BITS", __builtin_ctzll((uint64_t)items * SLOTS));
    ga_builder_define(builder, "COLUMNS", fastest != GA_NONE && fastest < kept);
    if (is_lone) {
        ga_builder_define(builder, "INNER_LENGTH", stage->shape[inner]);
        ga_builder_define(builder, "FIRST_SLOT", core->first);
        ga_builder_define(builder, "RESULTS", stage->shape[stage->rank - 1]);
    }
    return ga_divide_up(ga_stage_size(stage, GA_ROLE_KEPT), *group / items);
}

static int64_t deal_on_cpu(ga_kernel_builder *builder, int axis)
{
    const ga_stage *stage = builder->stage;
    const int64_t per_line = ga_divide_up(stage->shape[axis], CPU_LANES);
    const int64_t runs = ga_stage_size(stage, GA_ROLE_KEPT) / stage->shape[axis] * per_line;
    const int64_t per_item = ga_divide_up(CPU_ITEM_ELEMENTS, stage->cores->length * CPU_LANES);
    ga_builder_define(builder, "CAPACITY", CPU_CAPACITY);
    ga_builder_parameter(builder, "RUNS_PER_LINE", per_line);
    ga_builder_parameter(builder, "RUN_COUNT", runs);
    ga_builder_parameter(builder, "RUNS_PER_ITEM", per_item);
    return ga_divide_up(runs, per_item);
}

ga_status ga_plan_network(ga_planner *planner, ga_stage *stage)
{
    const ga_core *core = stage->cores;
    const bool on_gpu = planner->traits->style == GA_STYLE_GPU;
    const ga_stage_axes kept = ga_stage_axes_with(stage, GA_ROLE_KEPT);
    const int across = ga_axis_count(kept) - 1, run = on_gpu ? 1 : CPU_LANES;
    if (stage->shape[across] < run)
        ga_stage_move_axis(stage, ga_stage_longest_axis(stage, kept), across);

    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "sort"));
    int group = 1;
    const int64_t groups = on_gpu ? deal_on_gpu(&builder, &group) : deal_on_cpu(&builder, across);
    ga_builder_load(&builder, ga_phase_of(ga_core_operand(stage, core, 0), run, across));
    ga_builder_store(&builder, &core->value, 1, run, across);
    ga_builder_sort(&builder);
    ga_builder_define(&builder, "HAS_FAST_FMIN", on_gpu);
    ga_builder_include(&builder, ga_cl_sort_network);
    ga_builder_include_styled(&builder, ga_cl_sort_network_gpu, ga_cl_sort_network_cpu);
    return ga_builder_finish(&builder, groups, group, "%s of %" PRId64 " lines of %" PRId64,
                             ga_sort_name(stage), ga_stage_extent(stage, kept), core->length);
}
