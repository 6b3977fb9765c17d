#include "engine/map/joined.h"

#include "base/error.h"
#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/hardware.h"
#include "kernels/embedded.h"

enum {
    PAIR_BYTES = 8,
    LONGEST_LINE_BYTES =
        4096, /* past this, most warps meet no line's end, and peeling is as good */
    ITEMS = 2,
};

/* Runs overlap at the lines' ends, so none of the inputs may be the output. */
static bool are_inputs_small_and_apart(const ga_stage *stage)
{
    const ga_streams inputs = ga_stage_streams_of(stage, GA_NONE, stage->stores[0].value);
    const ga_memory written = stage->streams[ga_stage_out(stage)].memory;
    for (int k = 0; k < stage->stream_count; k++) {
        const ga_stream *stream = &stage->streams[k];
        if (inputs & GA_BIT(k) && stream->memory.kind != GA_MEMORY_NONE &&
            (ga_dtype_bytes(stream->dtype) > 2 || ga_memory_equal(stream->memory, written)))
            return false;
    }
    return true;
}

bool ga_suits_joined_map(const ga_traits *traits, const ga_stage *stage)
{
    const ga_stream *out = &stage->streams[ga_stage_out(stage)];
    const int inner = stage->rank - 1;
    const int64_t size = ga_dtype_bytes(out->dtype), line = stage->shape[inner] * size;
    if (traits->style != GA_STYLE_GPU || inner == 0 || size > 2 || out->gathered ||
        line < PAIR_BYTES || line > LONGEST_LINE_BYTES || line % PAIR_BYTES == 0 ||
        out->strides[inner] != 1 || out->offset * size % PAIR_BYTES != 0)
        return false;
    for (int axis = 0; axis < inner; axis++)
        if (!ga_stage_continues(stage, GA_BIT(ga_stage_out(stage)), axis))
            return false;
    return are_inputs_small_and_apart(stage);
}

ga_status ga_plan_joined_map(ga_planner *planner, const ga_stage *stage)
{
    const int inner = stage->rank - 1, group = ga_group_size(planner->traits, GA_GROUP_SIZE);
    const int run = (int)(PAIR_BYTES / ga_dtype_bytes(stage->streams[ga_stage_out(stage)].dtype));
    const int64_t size = ga_stage_size(stage, GA_ROLE_KEPT);

    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "joined"));
    ga_builder_define(&builder, "ITEMS", ITEMS);
    ga_builder_parameter(&builder, "LINE_COUNT", size / stage->shape[inner]);
    ga_builder_parameter(&builder, "SIZE", size);
    builder.runs_start = GA_RUNS_ANYWHERE;
    ga_builder_load(&builder, ga_phase_of(stage->stores[0].value, run, inner));
    ga_builder_writer(&builder, 0, run, inner);
    ga_builder_include(&builder, ga_cl_map_joined_gpu);
    return ga_builder_finish(&builder, ga_divide_up(size, (int64_t)group * ITEMS * run), group,
                             "map of %s, with its lines joined",
                             ga_shape_text(stage->rank, stage->shape).text);
}
