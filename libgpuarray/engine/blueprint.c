#include "engine/blueprint.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "engine/arguments.h"
#include "engine/hardware.h"
#include "engine/label.h"

int ga_group_size(const ga_traits *traits, int wanted)
{
    return (int)ga_pow2_below(ga_lesser(traits->max_group_size, wanted));
}

ga_status ga_blueprint_begin(ga_blueprint *blueprint, ga_planner *planner, const ga_stage *stage,
                             const ga_kernel_files *files)
{
    if (stage->full || stage->rank > GA_MAX_RANK)
        return ga_fail(GA_ERR_LIMIT, "the work needs more than %d axes or %d arrays in one kernel",
                       GA_MAX_RANK, GA_MAX_STREAMS);
    ga_form *form = ga_allocate(1, ga_form_size(GA_EXPRESSION_COUNT * stage->instruction_count));
    if (!form)
        return GA_ERR_MEMORY;
    form->files = files;
    form->rank = stage->rank;
    *blueprint = (ga_blueprint){.planner = planner, .stage = stage, .form = form};
    ga_blueprint_stream(blueprint, stage->out);
    return GA_OK;
}

void ga_blueprint_define(ga_blueprint *blueprint, const char *name, int64_t value)
{
    ga_form *form = blueprint->form;
    form->defines[form->define_count].name = name;
    form->defines[form->define_count++].value = value;
}

void ga_blueprint_sharpen(ga_blueprint *blueprint, int first_axis, int last_axis)
{
    for (int axis = first_axis; axis <= last_axis; axis++)
        blueprint->sharp_axes |= (uint64_t)1 << axis;
}

int ga_blueprint_stream(ga_blueprint *blueprint, int stream)
{
    int index = 0;
    while (index < blueprint->form->stream_count && blueprint->streams[index] != stream)
        index++;
    blueprint->form->stream_count += index == blueprint->form->stream_count;
    blueprint->streams[index] = stream;
    return index;
}

int ga_blueprint_number(ga_blueprint *blueprint, int value)
{
    const int number = blueprint->stage->instructions[value].source;
    if (!blueprint->words[number]) {
        blueprint->words[number] = blueprint->form->number_words + 1;
        blueprint->number_bytes[number] =
            (int)ga_dtype_size(ga_stage_dtype(blueprint->stage, value));
        blueprint->form->number_words += (int)ga_divide_up(blueprint->number_bytes[number], 8);
    }
    return blueprint->words[number] - 1;
}

void ga_blueprint_count(ga_blueprint *blueprint, int64_t count)
{
    blueprint->counts[blueprint->form->counts++] = count;
}

static ga_access access_of(const ga_blueprint *blueprint, int index, int run, int axis)
{
    const ga_stage *stage = blueprint->stage;
    const ga_stream *stream = &stage->streams[index], *out = &stage->streams[stage->out];
    const int64_t size = ga_dtype_bytes(stream->dtype);
    if (blueprint->form->files->style != GA_STYLE_GPU || stream->strides[axis] != 1 || run == 1 ||
        run * size < 4)
        return GA_BY_LANE;

    const bool peeled = blueprint->runs_start == GA_RUNS_PEELED;
    int64_t starts = stream->offset - (peeled ? out->offset : 0);
    for (int other = 0; other < stage->rank; other++)
        if (other != axis)
            starts |= stream->strides[other] - (peeled ? out->strides[other] : 0);
    if (blueprint->runs_start != GA_RUNS_ANYWHERE &&
        starts % ga_lesser(run, GA_ACCESS_BYTES / size) == 0)
        return GA_ALIGNED;
    return size < 4 && index != stage->out ? GA_SHIFTED : GA_BY_LANE;
}

ga_expression_form *ga_blueprint_expression(ga_blueprint *blueprint, ga_expression_id id, int input,
                                            int output, int run, int axis)
{
    const ga_stage *stage = blueprint->stage;
    ga_form *form = blueprint->form;
    ga_expression_form *expression = &form->expressions[id];
    *expression = (ga_expression_form){.first = form->instruction_count, .run = run, .axis = axis};
    if (run > 1)
        ga_blueprint_sharpen(blueprint, axis, axis);
    if (id == GA_STORE) {
        form->result_dtype = ga_stage_dtype(stage, input);
        form->dtypes |= GA_DTYPE_BIT(form->result_dtype);
    }

    bool needed[GA_MAX_INSTRUCTIONS];
    int16_t renamed[GA_MAX_INSTRUCTIONS] = {0};
    ga_stage_trace(stage, input, output, needed);
    for (int value = 0; value <= output; value++) {
        if (!needed[value])
            continue;
        ga_instruction copy = stage->instructions[value];
        if (value == input)
            copy = (ga_instruction){.kind = GA_DO_CORE, .dtype = copy.dtype};
        for (int k = 0; k < copy.operand_count; k++)
            copy.operands[k] = renamed[copy.operands[k]];
        if (copy.kind == GA_DO_READ)
            copy.operands[0] = (int16_t)access_of(blueprint, copy.source, run, axis);
        if (copy.kind == GA_DO_NUMBER)
            copy.source = (int16_t)ga_blueprint_number(blueprint, value);
        else if (ga_instruction_has_stream(&copy))
            copy.source = (int16_t)ga_blueprint_stream(blueprint, copy.source);

        renamed[value] = (int16_t)expression->count++;
        form->instructions[form->instruction_count++] = copy;
        form->dtypes |= GA_DTYPE_BIT(copy.dtype);
    }
    return expression;
}

/* Writing past the cache would only slow down work in place, which has just read the lines. */
static bool is_streaming(const ga_blueprint *blueprint)
{
    const ga_stage *stage = blueprint->stage;
    const ga_stream *out = &stage->streams[stage->out];
    for (int k = 0; k < blueprint->form->instruction_count; k++) {
        const ga_instruction *read = &blueprint->form->instructions[k];
        if (read->kind != GA_DO_READ)
            continue;
        const ga_memory memory = ga_blueprint_stream_at(blueprint, read->source)->memory;
        if (memory.kind == out->memory.kind && memory.index == out->memory.index)
            return false;
    }
    return ga_stage_stream_bytes(stage, stage->out) > GA_CPU_CACHE_BYTES;
}

void ga_blueprint_write(ga_blueprint *blueprint)
{
    ga_form *form = blueprint->form;
    const ga_expression_form *last = &form->expressions[GA_STORE];
    last = last->count ? last : &form->expressions[GA_LOAD];
    form->writes = true;
    if (form->files->style == GA_STYLE_CPU)
        ga_blueprint_define(blueprint, "STREAMING", is_streaming(blueprint));
    form->write_access = access_of(blueprint, blueprint->stage->out, last->run, last->axis);
}

static void bind_fault_buffer(ga_blueprint *blueprint)
{
    const ga_form *form = blueprint->form;
    for (int k = 0; k < form->instruction_count; k++) {
        if (form->instructions[k].op && form->instructions[k].op->id == GA_OP_CHECK_INDEX) {
            ga_blueprint_define(blueprint, "FAULT_STREAM", ga_blueprint_stream(blueprint, GA_NONE));
            blueprint->planner->plan->checks_indices = true;
            return;
        }
    }
}

static void describe_streams(ga_blueprint *blueprint, ga_step *step)
{
    ga_form *form = blueprint->form;
    step->stream_count = form->stream_count;
    for (int k = 0; k < form->stream_count; k++) {
        const ga_stream *stream = ga_blueprint_stream_at(blueprint, k);
        step->memories[k] = stream->memory;
        form->streams[k].is_memory = stream->memory.kind != GA_MEMORY_NONE;
        for (int axis = 0; axis < form->rank; axis++) {
            if (blueprint->sharp_axes >> axis & 1 && stream->strides[axis] == 0)
                form->streams[k].zero_axes |= GA_AXIS_BIT(axis);
            if (blueprint->sharp_axes >> axis & 1 && stream->strides[axis] == 1)
                form->streams[k].unit_axes |= GA_AXIS_BIT(axis);
        }
    }
}

ga_status ga_blueprint_finish(ga_blueprint *blueprint, int64_t groups, int group,
                              const char *description, ...)
{
    ga_form *form = blueprint->form;
    ga_step *step = ga_plan_add_step(blueprint->planner->plan);
    if (!step) {
        free(form);
        return GA_ERR_MEMORY;
    }
    step->form = form;
    step->groups = groups;
    form->group = group;
    if (form->dtypes & GA_DTYPES_FP64 && !blueprint->planner->traits->has_fp64)
        return ga_fail(GA_ERR_UNSUPPORTED, "the work is in %s, and the device has no fp64",
                       form->dtypes & GA_DTYPE_BIT(GA_C128) ? "c128" : "f64");

    va_list values;
    va_start(values, description);
    vsnprintf(step->description, sizeof step->description, description, values);
    va_end(values);

    ga_label_step(blueprint, step);
    bind_fault_buffer(blueprint);
    describe_streams(blueprint, step);
    return ga_pack_arguments(blueprint, step);
}
