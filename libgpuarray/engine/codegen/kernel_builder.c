#include "engine/codegen/kernel_builder.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/codegen/arguments.h"
#include "engine/codegen/label.h"
#include "kernels/embedded.h"
#include "recipe/emit.h"

int64_t ga_sure_local_bytes(const ga_traits *traits)
{
    enum { NVIDIA_REPORTS = 48 << 10 };
    return traits->is_nvidia ? ga_lesser(traits->local_bytes, NVIDIA_REPORTS) : traits->local_bytes;
}

int ga_group_size(const ga_traits *traits, int wanted)
{
    return (int)ga_pow2_below(ga_lesser(traits->max_group_size, wanted));
}

static void begin_part(ga_kernel_builder *builder, const ga_stage *stage)
{
    builder->stage = stage;
    builder->specialised_axes = builder->constant_axes = 0;
    for (int k = 0; k < stage->store_count; k++)
        builder->written |= GA_BIT(ga_builder_stream(builder, stage->stores[k].stream));
}

ga_status ga_builder_begin(ga_kernel_builder *builder, ga_planner *planner, const ga_stage *stage,
                           const char *entry)
{
    if (stage->full || stage->rank > GA_MAX_RANK)
        return ga_fail(GA_ERR_LIMIT, "the work needs more than %d axes or %d arrays in one kernel",
                       GA_MAX_RANK, GA_MAX_STREAMS);
    *builder = (ga_kernel_builder){.planner = planner, .entry = entry};
    begin_part(builder, stage);
    return GA_OK;
}

void ga_builder_define(ga_kernel_builder *builder, const char *name, int64_t value)
{
    ga_text_format(&builder->body.text, "#undef %s\n#define %s %" PRId64 "\n", name, name, value);
}

void ga_builder_define_dtype(ga_kernel_builder *builder, const char *name, ga_dtype dtype)
{
    builder->dtypes |= GA_DTYPE_BIT(dtype);
    ga_text_format(&builder->body.text, "#undef %s\n#define %s %s\n", name, name,
                   ga_device_name_of(dtype));
}

static void define_range(ga_text *text, const char *name, int count)
{
    ga_text_format(text, "#define %s(X)", name);
    for (int k = 0; k < count; k++)
        ga_text_format(text, " X(%d)", k);
    ga_text_add(text, "\n");
}

void ga_builder_define_range(ga_kernel_builder *builder, const char *name, int count)
{
    define_range(&builder->body.text, name, count);
}

void ga_builder_define_streams(ga_kernel_builder *builder, const char *name, ga_memory memory)
{
    ga_text_format(&builder->body.text, "#define %s(X)", name);
    for (int k = 0; k < builder->stream_count; k++)
        if (ga_memory_equal(ga_builder_stream_at(builder, k)->memory, memory))
            ga_text_format(&builder->body.text, " X(%d)", k);
    ga_text_add(&builder->body.text, "\n");
}

void ga_builder_include(ga_kernel_builder *builder, const char *file)
{
    ga_source_include(&builder->body, file);
}

void ga_builder_include_styled(ga_kernel_builder *builder, const char *gpu_file,
                               const char *cpu_file)
{
    ga_builder_include(builder, ga_builder_is_for_gpu(builder) ? gpu_file : cpu_file);
}

int ga_builder_parameter(ga_kernel_builder *builder, const char *name, int64_t value)
{
    const int index = builder->stage->rank + builder->parameter_count;
    ga_builder_define(builder, name, index);
    builder->parameters[builder->parameter_count++] = value;
    return index;
}

void ga_builder_parameters(ga_kernel_builder *builder, const char *name, const int64_t *values,
                           int count)
{
    ga_builder_parameter(builder, name, values[0]);
    for (int k = 1; k < count; k++)
        builder->parameters[builder->parameter_count++] = values[k];
}

int ga_builder_stream(ga_kernel_builder *builder, int stream)
{
    int index = 0;
    while (index < builder->stream_count && (builder->streams[index].stage != builder->stage ||
                                             builder->streams[index].index != stream))
        index++;
    if (index == builder->stream_count)
        builder->streams[builder->stream_count++] =
            (ga_kernel_stream){builder->stage, .index = stream};
    return index;
}

static void define_stream(ga_kernel_builder *builder, const char *name, int stream, ga_streams *set)
{
    const int index = stream == GA_NONE ? -1 : ga_builder_stream(builder, stream);
    ga_builder_define(builder, name, index);
    *set |= index < 0 ? 0 : GA_BIT(index);
}

void ga_builder_reads(ga_kernel_builder *builder, const char *name, int stream)
{
    define_stream(builder, name, stream, &builder->read);
}

void ga_builder_writes(ga_kernel_builder *builder, const char *name, int stream)
{
    define_stream(builder, name, stream, &builder->written);
}

void ga_builder_prefetches(ga_kernel_builder *builder, int stream, int64_t ahead)
{
    const bool can = builder->planner->traits->is_nvidia && ahead > 0 && stream != GA_NONE &&
                     !builder->stage->streams[stream].gathered;
    ga_builder_reads(builder, "PREFETCH_STREAM", can ? stream : GA_NONE);
    if (!can)
        return;
    ga_builder_define(builder, "PREFETCH_SIZE",
                      ga_dtype_bytes(builder->stage->streams[stream].dtype));
    ga_builder_parameter(builder, "PREFETCH_AHEAD", ahead);
}

void ga_builder_specialise_strides(ga_kernel_builder *builder, int first_axis, int last_axis)
{
    for (int axis = first_axis; axis <= last_axis; axis++)
        builder->specialised_axes |= GA_BIT(axis);
}

int ga_stage_add_signals(ga_stage *stage)
{
    return ga_stage_add_stream(stage, (ga_memory){GA_MEMORY_SIGNALS, 0}, GA_U32);
}

void ga_builder_signals(ga_kernel_builder *builder, int stream)
{
    builder->planner->plan->has_signals = true;
    ga_builder_writes(builder, "SIGNALS_STREAM", stream);
    ga_builder_include(builder, ga_cl_stage_signals_gpu);
}

/* ---- Finishing ---- */

static void end_part(ga_kernel_builder *builder, const char *description)
{
    const ga_plan *plan = builder->planner->plan;
    ga_step_part *part = &builder->parts[builder->part_count++];
    *part = (ga_step_part){.why = builder->planner->why, .stream_end = builder->stream_count};
    snprintf(part->description, sizeof part->description, "%s", description);
    for (int k = part > builder->parts ? part[-1].stream_end : 0; k < part->stream_end; k++) {
        const ga_stream *stream = ga_builder_stream_at(builder, k);
        builder->streams[k].known_strides = ga_strides_to_know(builder, stream);
        if (builder->written & GA_BIT(k) && stream->memory.kind == GA_MEMORY_TEMPORARY &&
            plan->temporaries[stream->memory.index].why)
            part->why = plan->temporaries[stream->memory.index].why;
    }
}

void ga_builder_next_part(ga_kernel_builder *builder, const char *description,
                          const ga_stage *stage)
{
    end_part(builder, description);
    builder->first_store += builder->stage->store_count;
    begin_part(builder, stage);
}

static void define_strides(const ga_kernel_builder *builder, ga_text *text)
{
    int count = 0;
    ga_text_add(text, "#define STRIDE_PLACES");
    for (int k = 0; k < builder->stream_count; k++) {
        for (int axis = 0; axis < builder->stage->rank; axis++) {
            const int64_t stride = ga_builder_stream_at(builder, k)->strides[axis];
            ga_text_format(text, " %d,",
                           ga_builder_knows_stride(builder, k, axis) ? -1 - (int)stride : count++);
        }
    }
    ga_text_format(text, "\n#define STRIDES %d\n", count + 1);
}

/* The defines of kernels/stage/stage.cl. */
static void define_stage(const ga_kernel_builder *builder, int group, ga_text *text)
{
    ga_text_format(text,
                   "#define GROUP %d\n#define CAPS_REGISTERS %d\n#define RANK %d\n"
                   "#define PARAMETERS %d\n#define SCALAR_WORDS %d\n#define WIDE %d\n"
                   "#define MAGIC %d\n#define STREAMS %d\n#define MEMORIES(X)",
                   group, builder->max_registers > 0, builder->stage->rank,
                   builder->parameter_count, builder->scalar_words, builder->is_wide,
                   ga_builder_has_magic(builder), builder->stream_count);
    for (int k = 0; k < builder->stream_count; k++)
        if (ga_builder_stream_at(builder, k)->memory.kind != GA_MEMORY_NONE)
            ga_text_format(text, " X(%d)", k);
    ga_text_add(text, "\n");
    define_range(text, "ALL_AXES", builder->stage->rank);
    define_range(text, "ALL_STREAMS", builder->stream_count);
    define_strides(builder, text);
    if (builder->checks_indices)
        ga_text_format(text, "#define FAULT_STREAM %d\n", builder->stream_count - 1);
}

static ga_status make_key(const ga_kernel_builder *builder, int group, ga_kernel_key **key)
{
    ga_source_text source = {0};
    if (builder->repeats_load)
        ga_text_add(&source.text, "#pragma OPENCL FP_CONTRACT OFF\n");
    define_stage(builder, group, &source.text);
    ga_source_include(&source, NULL);
    ga_source_append(&source, &builder->definitions);
    ga_source_include(&source, ga_cl_stage_stage);
    ga_source_include(&source, ga_builder_is_for_gpu(builder) ? ga_cl_stage_access_gpu
                                                              : ga_cl_stage_access_cpu);
    ga_source_append(&source, &builder->body);
    const ga_status status = ga_kernel_key_new(&source, key);
    ga_source_free(&source);
    GA_TRY(status);

    (*key)->entry = builder->entry;
    (*key)->group = group;
    (*key)->max_registers = builder->max_registers;
    (*key)->dtypes = builder->dtypes;
    (*key)->has_user_code = builder->has_user_code;
    return GA_OK;
}

static ga_status fill_step(ga_kernel_builder *builder, int group, ga_step *step)
{
    ga_plan *plan = builder->planner->plan;
    if (builder->dtypes & GA_DTYPES_FP64 && !builder->planner->traits->has_fp64)
        return ga_fail(GA_ERR_UNSUPPORTED, "the work is in %s, and the device has no fp64",
                       builder->dtypes & GA_DTYPE_BIT(GA_C128) ? "c128" : "f64");
    step->part_count = builder->part_count;
    memcpy(step->parts, builder->parts, sizeof step->parts);
    ga_label_step(builder, step);
    plan->checks_indices |= builder->checks_indices;

    step->stream_count = builder->stream_count;

    step->read = builder->read;
    step->written = builder->written;
    for (int k = 0; k < builder->stream_count; k++)
        step->memories[k] = ga_builder_stream_at(builder, k)->memory;
    GA_TRY(ga_pack_arguments(builder, step));
    return make_key(builder, group, &step->kernel);
}

ga_status ga_builder_finish(ga_kernel_builder *builder, int64_t groups, int group,
                            const char *description, ...)
{
    ga_step *step = ga_plan_add_step(builder->planner->plan);
    ga_status status = GA_ERR_MEMORY;
    if (step) {
        char text[sizeof step->parts->description];
        va_list values;
        va_start(values, description);
        vsnprintf(text, sizeof text, description, values);
        va_end(values);
        if (builder->checks_indices)
            ga_builder_stream(builder, GA_NONE);
        end_part(builder, text);
        step->groups = groups;
        status = fill_step(builder, group, step);
    }
    ga_source_free(&builder->definitions);
    ga_source_free(&builder->body);
    return status;
}
