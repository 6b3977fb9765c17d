#include "engine/draft.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "engine/arguments.h"

int ga_group_size(const ga_traits *traits, int wanted)
{
    return (int)ga_pow2_below(ga_lesser(traits->max_group_size, wanted));
}

ga_status ga_draft_begin(ga_draft *draft, ga_planner *planner, const ga_stage *stage,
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
    *draft = (ga_draft){.planner = planner, .stage = stage, .form = form};
    ga_draft_stream(draft, stage->out);
    return GA_OK;
}

void ga_draft_define(ga_draft *draft, const char *name, int64_t value)
{
    ga_form *form = draft->form;
    form->defines[form->define_count].name = name;
    form->defines[form->define_count++].value = value;
}

int ga_draft_stream(ga_draft *draft, int stream)
{
    int index = 0;
    while (index < draft->form->stream_count && draft->streams[index] != stream)
        index++;
    draft->form->stream_count += index == draft->form->stream_count;
    draft->streams[index] = stream;
    return index;
}

int ga_draft_number(ga_draft *draft, int value)
{
    const int number = draft->stage->instructions[value].source;
    if (!draft->words[number]) {
        draft->words[number] = draft->form->number_words + 1;
        draft->number_bytes[number] = (int)ga_dtype_size(ga_stage_dtype(draft->stage, value));
        draft->form->number_words += (int)ga_divide_up(draft->number_bytes[number], 8);
    }
    return draft->words[number] - 1;
}

void ga_draft_count(ga_draft *draft, int64_t count)
{
    draft->counts[draft->form->counts++] = count;
}

static ga_access access_of(const ga_draft *draft, int index, int run, int axis)
{
    const ga_stage *stage = draft->stage;
    const ga_stream *stream = &stage->streams[index], *out = &stage->streams[stage->out];
    const int64_t size = ga_dtype_bytes(stream->dtype);
    if (draft->form->files->style != GA_STYLE_GPU || stream->strides[axis] != 1 || run == 1 ||
        run * size < 4)
        return GA_BY_LANE;

    int64_t starts = stream->offset - (draft->peeled ? out->offset : 0);
    for (int other = 0; other < stage->rank; other++)
        if (other != axis)
            starts |= stream->strides[other] - (draft->peeled ? out->strides[other] : 0);
    if (starts % ga_lesser(run, 16 / size) == 0)
        return GA_ALIGNED;
    return size < 4 && index != stage->out ? GA_SHIFTED : GA_BY_LANE;
}

void ga_draft_expression(ga_draft *draft, ga_expression_id id, int input, int output, int run,
                         int axis)
{
    const ga_stage *stage = draft->stage;
    ga_form *form = draft->form;
    ga_expression_form *expression = &form->expressions[id];
    *expression = (ga_expression_form){form->instruction_count, 0, run, axis};
    draft->sharp_axes |= run > 1 ? (uint64_t)1 << axis : 0;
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
            copy.operands[0] = (int16_t)access_of(draft, copy.source, run, axis);
        if (copy.kind == GA_DO_NUMBER)
            copy.source = (int16_t)ga_draft_number(draft, value);
        else if (ga_instruction_has_stream(&copy))
            copy.source = (int16_t)ga_draft_stream(draft, copy.source);

        renamed[value] = (int16_t)expression->count++;
        form->instructions[form->instruction_count++] = copy;
        form->dtypes |= GA_DTYPE_BIT(copy.dtype);
    }
}

void ga_draft_write(ga_draft *draft)
{
    ga_form *form = draft->form;
    const ga_expression_form *last = &form->expressions[GA_STORE];
    last = last->count ? last : &form->expressions[GA_LOAD];
    form->writes = true;
    form->write_access = access_of(draft, draft->stage->out, last->run, last->axis);
}

static void bind_fault_buffer(ga_draft *draft)
{
    const ga_form *form = draft->form;
    for (int k = 0; k < form->instruction_count; k++) {
        if (form->instructions[k].op && form->instructions[k].op->id == GA_OP_CHECK_INDEX) {
            ga_draft_define(draft, "FAULT_STREAM", ga_draft_stream(draft, GA_NONE));
            return;
        }
    }
}

static void describe_streams(ga_draft *draft, ga_step *step)
{
    ga_form *form = draft->form;
    step->stream_count = form->stream_count;
    for (int k = 0; k < form->stream_count; k++) {
        const ga_stream *stream = ga_draft_stream_at(draft, k);
        step->memories[k] = stream->memory;
        form->streams[k].is_memory = stream->memory.kind != GA_MEMORY_NONE;
        for (int axis = 0; axis < form->rank; axis++) {
            if (draft->sharp_axes >> axis & 1 && stream->strides[axis] == 0)
                form->streams[k].zero_axes |= GA_AXIS_BIT(axis);
            if (draft->sharp_axes >> axis & 1 && stream->strides[axis] == 1)
                form->streams[k].unit_axes |= GA_AXIS_BIT(axis);
        }
    }
}

ga_status ga_draft_finish(ga_draft *draft, int64_t groups, int group, const char *description, ...)
{
    ga_form *form = draft->form;
    ga_step *step = ga_plan_add_step(draft->planner->plan);
    if (!step) {
        free(form);
        return GA_ERR_MEMORY;
    }
    step->form = form;
    step->groups = groups;
    form->group = group;
    if (form->dtypes & GA_DTYPES_FP64 && !draft->planner->traits->has_fp64)
        return ga_fail(GA_ERR_UNSUPPORTED, "the work is in %s, and the device has no fp64",
                       form->dtypes & GA_DTYPE_BIT(GA_C128) ? "c128" : "f64");

    va_list values;
    va_start(values, description);
    vsnprintf(step->description, sizeof step->description, description, values);
    va_end(values);

    bind_fault_buffer(draft);
    describe_streams(draft, step);
    return ga_pack_arguments(draft, step);
}
