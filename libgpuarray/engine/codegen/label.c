#include "engine/codegen/label.h"

#include <math.h>
#include <stdio.h>

#include "base/integer.h"
#include "engine/codegen/arguments.h"

/* Each element counts once, though overlapping windows come to it again. */
static double distinct_bytes(const ga_stage *stage, int index)
{
    return fmin(ga_stage_stream_bytes(stage, index),
                ga_stream_reach(stage, index) *
                    (double)ga_dtype_bytes(stage->streams[index].dtype));
}

/* An access at a computed offset happens once along each axis that its value depends on. */
void ga_stage_measure_streams(ga_stage *stage)
{
    for (int k = 0; k < stage->stream_count; k++)
        stage->streams[k].bytes = stage->streams[k].gathered ? 0 : distinct_bytes(stage, k);
    for (int value = 0; value < stage->instruction_count; value++) {
        const ga_instruction *access = &stage->instructions[value];
        if (!ga_instruction_has_stream(access) || !stage->streams[access->source].gathered)
            continue;
        ga_stream *stream = &stage->streams[access->source];
        stream->bytes += (double)ga_stage_extent(stage, ga_value_axes(stage, value)) *
                         (double)ga_dtype_bytes(stream->dtype);
    }
}

/* An FFT's tables are left out, as they stay in a cache. */
static double bytes_of(const ga_kernel_builder *builder, int index)
{
    const ga_stream *stream = ga_builder_stream_at(builder, index);
    if (stream->memory.kind != GA_MEMORY_BOUND && stream->memory.kind != GA_MEMORY_TEMPORARY)
        return 0;
    return stream->bytes > 0
               ? stream->bytes
               : distinct_bytes(builder->streams[index].stage, builder->streams[index].index);
}

static int64_t count_bytes(const ga_kernel_builder *builder)
{
    double bytes = 0;
    for (int k = 0; k < builder->stream_count; k++)
        bytes +=
            bytes_of(builder, k) * (double)((builder->read >> k & 1) + (builder->written >> k & 1));
    return (int64_t)fmin(bytes, (double)GA_MAX_SIZE);
}

static void write_dtypes(ga_text *name, const ga_kernel_builder *builder, ga_streams streams)
{
    for (int k = 0; k < builder->stream_count; k++)
        if (streams & GA_BIT(k) && bytes_of(builder, k) > 0)
            ga_text_format(name, " %s", ga_dtype_name(ga_builder_stream_at(builder, k)->dtype));
}

/* As in "map of (1000,): multiply add, i16 f32 -> f32". A plain copy has no dtypes, as it moves its
 * bits in whichever suits. */
static void write_name(ga_text *name, const ga_kernel_builder *builder)
{
    const ga_stage *stage = builder->stage;
    for (int k = 0; k < builder->part_count; k++)
        ga_text_format(name, "%s%s", builder->parts[k].description,
                       k + 1 < builder->part_count ? "; " : ":");
    if (stage->instruction_count == 1 && stage->instructions[0].kind == GA_DO_READ) {
        ga_text_add(name, " copy");
        return;
    }

    for (int k = 0; k < builder->op_count; k++)
        ga_text_format(name, " %s", ga_op_name(builder->ops[k]));
    ga_text_add(name, builder->op_count ? "," : "");
    write_dtypes(name, builder, builder->read);
    ga_text_add(name, " ->");
    write_dtypes(name, builder, builder->written);
}

void ga_label_step(const ga_kernel_builder *builder, ga_step *step)
{
    char room[2 * sizeof step->name];
    ga_text name = GA_TEXT_IN(room);
    write_name(&name, builder);
    snprintf(step->name, sizeof step->name, "%.*s", (int)sizeof step->name - 1, name.bytes);
    ga_text_free(&name);
    step->bytes = count_bytes(builder);
}
