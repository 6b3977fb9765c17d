/* The sort emitter: one sort of every line, with light work before and after. */
#include "engine/sort/sort.h"

#include "base/integer.h"
#include "kernels/embedded.h"

void ga_builder_sort(ga_kernel_builder *builder)
{
    const ga_stage *stage = builder->stage;
    const ga_core *core = stage->cores;
    const ga_dtype dtype = core->node->inputs->dtype;
    const int kept = ga_stage_count_axes(stage, GA_ROLE_KEPT);
    ga_builder_define(builder, "KEPT", kept);
    ga_builder_define(builder, "LINE_END", kept + ga_stage_count_axes(stage, GA_ROLE_REDUCED));
    ga_builder_define_dtype(builder, "VALUE_DTYPE", dtype);
    ga_builder_define(builder, "FLOATING", ga_dtype_is_float(dtype));
    ga_builder_define(builder, "LONG_KEYS", ga_dtype_bytes(dtype) > 4);
    ga_builder_define(builder, "DESCENDING", core->node->sort.descending);
    ga_builder_define(builder, "INDICES", core->node->sort.gives_indices);
    ga_builder_define(builder, "SPREADS_NAN", core->node->sort.spreads_nan);
    ga_builder_parameter(builder, "LINE_COUNT", ga_stage_size(stage, GA_ROLE_KEPT));
    ga_builder_parameter(builder, "LINE_LENGTH", core->length);
    ga_builder_parameter(builder, "FIRST_RANK", core->first);
    ga_builder_specialise_strides(builder, kept - 1, stage->rank - 1);
    ga_builder_include(builder, ga_cl_sort_sort);
}

const char *ga_sort_name(const ga_stage *stage)
{
    return stage->cores->node->sort.gives_indices ? "argsort" : "sort";
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    (void)traits;
    const ga_core *core = stage->cores;
    if (stage->core_count > 1)
        return "a sort runs in kernels of its own";
    const ga_stage_axes results = core->outer | core->outputs, all = ga_stage_long_axes(stage);
    bool accepts = results == (all & ~(core->inputs & ~core->outputs));
    for (int k = 0; k < stage->store_count; k++)
        accepts &= ga_stream_axes(stage, stage->stores[k].stream) == results;
    return accepts ? NULL : "a sort's results are broadcast";
}

/* The lines go in the order of the output, and each is walked in its own order, which settles ties.
 */
static void arrange_axes(ga_stage *stage)
{
    const ga_core *core = stage->cores;
    ga_stage_set_roles(stage, ~(ga_stage_axes)0, GA_ROLE_KEPT);
    ga_stage_set_roles(stage, core->outputs, GA_ROLE_POINT);
    ga_stage_set_roles(stage, core->inputs, GA_ROLE_REDUCED);

    const int order = ga_stage_add_iota(stage);
    const ga_stream *ordinal =
        &stage->streams[stage->instructions[ga_core_operand(stage, core, 1)].source];
    const ga_stream *out = &stage->streams[ga_stage_out(stage)];
    for (int axis = 0; axis < stage->rank; axis++)
        stage->streams[order].strides[axis] =
            core->inputs & GA_BIT(axis) ? ordinal->strides[axis] : ga_magnitude(out->strides[axis]);
    const unsigned result_axis = core->outputs ? 0 : GA_ROLE_BIT(GA_ROLE_POINT);
    ga_stage_canonicalise_axes(
        stage, order, GA_ROLE_BIT(GA_ROLE_KEPT) | GA_ROLE_BIT(GA_ROLE_REDUCED) | result_axis);
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    arrange_axes(stage);
    const bool is_short =
        stage->cores->length <= ga_longest_network(planner->traits, stage->cores->node);
    return (is_short ? ga_plan_network : ga_plan_radix)(planner, stage);
}

const ga_emitter ga_sort_emitter = {refuses, plan};
