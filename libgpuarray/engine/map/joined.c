#include "engine/map/joined.h"

#include "base/error.h"
#include "base/integer.h"
#include "engine/blueprint.h"
#include "engine/hardware.h"
#include "kernels/embedded.h"

static const ga_kernel_files files = {"joined", GA_STYLE_GPU, {ga_cl_map_joined_gpu}};

enum {
    PAIR_BYTES = 8,
    LONGEST_LINE_BYTES =
        4096, /* past this, most warps meet no line's end, and peeling is as good */
    ITEMS = 2,
};

/* Runs overlap at the lines' ends, so none of the inputs may be the output. */
static bool are_inputs_small_and_apart(const ga_stage *stage)
{
    const ga_streams inputs = ga_stage_streams_of(stage, GA_NONE, stage->result);
    const ga_memory written = stage->streams[stage->out].memory;
    for (int k = 0; k < stage->stream_count; k++) {
        const ga_stream *stream = &stage->streams[k];
        if (inputs & GA_STREAM_BIT(k) && stream->memory.kind != GA_MEMORY_NONE &&
            (ga_dtype_bytes(stream->dtype) > 2 ||
             (stream->memory.kind == written.kind && stream->memory.index == written.index)))
            return false;
    }
    return true;
}

bool ga_suits_joined_map(const ga_traits *traits, const ga_stage *stage)
{
    const ga_stream *out = &stage->streams[stage->out];
    const int inner = stage->rank - 1;
    const int64_t size = ga_dtype_bytes(out->dtype), line = stage->shape[inner] * size;
    if (traits->style != GA_STYLE_GPU || inner == 0 || size > 2 || out->gathered ||
        line < PAIR_BYTES || line > LONGEST_LINE_BYTES || line % PAIR_BYTES == 0 ||
        out->strides[inner] != 1 || out->offset * size % PAIR_BYTES != 0)
        return false;
    for (int axis = 0; axis < inner; axis++)
        if (!ga_stage_continues(stage, GA_STREAM_BIT(stage->out), axis))
            return false;
    return are_inputs_small_and_apart(stage);
}

ga_status ga_plan_joined_map(ga_planner *planner, const ga_stage *stage)
{
    const int inner = stage->rank - 1, group = ga_group_size(planner->traits, GA_GROUP_SIZE);
    const int run = (int)(PAIR_BYTES / ga_dtype_bytes(stage->streams[stage->out].dtype));
    const int64_t size = ga_stage_size(stage, GA_ROLE_KEPT);

    ga_blueprint blueprint;
    GA_TRY(ga_blueprint_begin(&blueprint, planner, stage, &files));
    ga_blueprint_define(&blueprint, "ITEMS", ITEMS);
    ga_blueprint_count(&blueprint, size / stage->shape[inner]);
    ga_blueprint_count(&blueprint, size);
    blueprint.runs_start = GA_RUNS_ANYWHERE;
    ga_blueprint_expression(&blueprint, GA_LOAD, GA_NONE, stage->result, run, inner);
    ga_blueprint_write(&blueprint);
    return ga_blueprint_finish(&blueprint, ga_divide_up(size, (int64_t)group * ITEMS * run), group,
                               "map of %s, with its lines joined",
                               ga_shape_text(stage->rank, stage->shape).text);
}
