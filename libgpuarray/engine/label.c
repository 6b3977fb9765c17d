#include "engine/label.h"

#include <math.h>
#include <stdio.h>

#include "base/integer.h"
#include "engine/arguments.h"

/* Each element counts once, though overlapping windows come to it again. */
static double distinct_bytes(const ga_stage *stage, int index)
{
    const ga_stream *stream = &stage->streams[index];
    double reach = 1;
    for (int axis = 0; axis < stage->rank; axis++)
        reach += (double)ga_magnitude(stream->strides[axis]) * (double)(stage->shape[axis] - 1);
    return fmin(ga_stage_stream_bytes(stage, index), reach * (double)ga_dtype_bytes(stream->dtype));
}

/* An access at a computed offset happens once along each axis that its value depends on. */
static double times_computed(const ga_stage *stage, int value)
{
    const ga_streams sources = ga_stage_streams_of(stage, GA_NONE, value);
    double times = 1;
    for (int axis = 0; axis < stage->rank; axis++) {
        bool moves = false;
        for (int k = 0; k < stage->stream_count; k++)
            moves |= sources & GA_STREAM_BIT(k) && stage->streams[k].strides[axis];
        times *= moves ? (double)stage->shape[axis] : 1;
    }
    return times;
}

void ga_stage_measure_streams(ga_stage *stage)
{
    for (int k = 0; k < stage->stream_count; k++)
        stage->streams[k].bytes = stage->streams[k].gathered ? 0 : distinct_bytes(stage, k);
    for (int value = 0; value < stage->instruction_count; value++) {
        const ga_instruction *access = &stage->instructions[value];
        if (!ga_instruction_has_stream(access) || !stage->streams[access->source].gathered)
            continue;
        ga_stream *stream = &stage->streams[access->source];
        stream->bytes += times_computed(stage, value) * (double)ga_dtype_bytes(stream->dtype);
    }
}

/* An FFT's tables are left out, as they stay in a cache. */
static double bytes_of(const ga_blueprint *blueprint, int index)
{
    const ga_stream *stream = ga_blueprint_stream_at(blueprint, index);
    if (stream->memory.kind != GA_MEMORY_BOUND && stream->memory.kind != GA_MEMORY_TEMPORARY)
        return 0;
    return stream->bytes > 0 ? stream->bytes
                             : distinct_bytes(blueprint->stage, blueprint->streams[index]);
}

static int64_t count_bytes(const ga_blueprint *blueprint)
{
    const ga_form *form = blueprint->form;
    double bytes = ga_form_reads_output(form) ? bytes_of(blueprint, 0) : 0;
    for (int k = 0; k < form->stream_count; k++)
        bytes += bytes_of(blueprint, k);
    return (int64_t)fmin(bytes, (double)GA_MAX_SIZE);
}

/* Casts show in the dtypes, and the library's own operations mean nothing to a user. */
static bool is_first_to_name(const ga_form *form, int index)
{
    const ga_op *op = form->instructions[index].op;
    bool is_new = op && op->id >= GA_OP_USER;
    for (int k = 0; k < index && is_new; k++)
        is_new = form->instructions[k].op != op;
    return is_new;
}

/* As in "map of (1000,): multiply add, i16 f32 -> f32". A plain copy has no dtypes, as it moves its
 * bits in whichever suits. */
static void write_name(ga_text *name, const ga_blueprint *blueprint, const char *description)
{
    const ga_form *form = blueprint->form;
    ga_text_format(name, "%s:", description);
    if (blueprint->stage->core_count == 0 && form->instruction_count == 1 &&
        form->instructions[0].kind == GA_DO_READ) {
        ga_text_add(name, " copy");
        return;
    }

    const size_t bare = name->length;
    for (int k = 0; k < form->instruction_count; k++)
        if (is_first_to_name(form, k))
            ga_text_format(name, " %s", ga_op_name(form->instructions[k].op));
    ga_text_add(name, name->length > bare ? "," : "");
    for (int k = 1; k < form->stream_count; k++)
        if (bytes_of(blueprint, k) > 0)
            ga_text_format(name, " %s", ga_dtype_name(ga_blueprint_stream_at(blueprint, k)->dtype));
    ga_text_format(name, " -> %s", ga_dtype_name(ga_blueprint_stream_at(blueprint, 0)->dtype));
}

void ga_label_step(const ga_blueprint *blueprint, ga_step *step)
{
    char room[2 * sizeof step->name];
    ga_text name = GA_TEXT_IN(room);
    write_name(&name, blueprint, step->description);
    snprintf(step->name, sizeof step->name, "%.*s", (int)sizeof step->name - 1, name.bytes);
    ga_text_free(&name);
    step->bytes = count_bytes(blueprint);
}
