/* Building a stage's program, and following its values. */
#include "engine/stage.h"

#include <string.h>

#include "base/integer.h"

_Static_assert(sizeof(ga_instruction) ==
                   sizeof(void *) + sizeof(uint64_t) + (4 + GA_MAX_OPERANDS) * sizeof(int16_t),
               "instructions are compared as bytes");

/* The next index of an array. A full one gives its last again, so that builders need no checks. */
static int claim(ga_stage *stage, int *count, int capacity)
{
    if (*count < capacity)
        return (*count)++;
    stage->full = true;
    return capacity - 1;
}

int ga_stage_add_axis(ga_stage *stage, int64_t extent, ga_role role)
{
    const int axis = claim(stage, &stage->rank, GA_MAX_AXES);
    stage->shape[axis] = extent;
    stage->roles[axis] = role;
    for (int k = 0; k < stage->stream_count; k++)
        stage->streams[k].strides[axis] = 0;
    return axis;
}

int ga_stage_add_stream(ga_stage *stage, ga_memory memory, ga_dtype dtype)
{
    const int stream = claim(stage, &stage->stream_count, GA_MAX_STREAMS);
    stage->streams[stream] = (ga_stream){.memory = memory, .dtype = dtype};
    return stream;
}

int ga_stage_add_count(ga_stage *stage)
{
    return ga_stage_add_stream(stage, (ga_memory){GA_MEMORY_NONE, 0}, GA_I64);
}

static bool same_stream(const ga_stream *a, const ga_stream *b, int rank)
{
    return a->memory.kind == b->memory.kind && a->memory.index == b->memory.index &&
           a->dtype == b->dtype && a->gathered == b->gathered &&
           a->overlaps_out == b->overlaps_out && a->offset == b->offset &&
           memcmp(a->strides, b->strides, (size_t)rank * sizeof *a->strides) == 0;
}

int ga_stage_share_stream(ga_stage *stage, const ga_stream *stream)
{
    for (int k = 0; k < stage->stream_count; k++)
        if (k != stage->out && same_stream(&stage->streams[k], stream, stage->rank))
            return k;
    const int added = claim(stage, &stage->stream_count, GA_MAX_STREAMS);
    stage->streams[added] = *stream;
    return added;
}

static int emit(ga_stage *stage, ga_instruction instruction, const int *operands, int count)
{
    instruction.operand_count = (int16_t)count;
    for (int k = 0; k < count; k++)
        instruction.operands[k] = (int16_t)operands[k];
    for (int value = 0; value < stage->instruction_count; value++)
        if (memcmp(&stage->instructions[value], &instruction, sizeof instruction) == 0)
            return value;

    const int value = claim(stage, &stage->instruction_count, GA_MAX_INSTRUCTIONS);
    stage->instructions[value] = instruction;
    return value;
}

int ga_stage_emit(ga_stage *stage, ga_instruction_kind kind, ga_dtype dtype, int source,
                  const int *operands, int operand_count)
{
    const ga_instruction instruction = {
        .kind = (int16_t)kind,
        .dtype = (int16_t)dtype,
        .source = (int16_t)source,
    };
    return emit(stage, instruction, operands, operand_count);
}

int ga_stage_read(ga_stage *stage, int stream)
{
    const ga_stream *read = &stage->streams[stream];
    const bool counts = read->memory.kind == GA_MEMORY_NONE;
    return ga_stage_emit(stage, counts ? GA_DO_COUNT : GA_DO_READ, read->dtype, stream, NULL, 0);
}

static int emit_number(ga_stage *stage, ga_dtype dtype, ga_stage_number number)
{
    /* Equal constants stay apart, or a kernel would depend on which shapes happen to agree. */
    int index = number.slot == GA_NONE ? stage->number_count : 0;
    while (index < stage->number_count && stage->numbers[index].slot != number.slot)
        index++;
    if (index == stage->number_count)
        index = claim(stage, &stage->number_count, GA_MAX_NUMBERS);
    stage->numbers[index] = number;
    return ga_stage_emit(stage, GA_DO_NUMBER, dtype, index, NULL, 0);
}

int ga_stage_number_at(ga_stage *stage, ga_dtype dtype, int slot)
{
    return emit_number(stage, dtype, (ga_stage_number){.slot = slot});
}

int ga_stage_constant(ga_stage *stage, ga_dtype dtype, ga_value value)
{
    return emit_number(stage, dtype, (ga_stage_number){GA_NONE, ga_number_of(dtype, value)});
}

int ga_stage_call(ga_stage *stage, const ga_op *op, ga_dtype dtype, const int *operands, int count)
{
    if (op->id == GA_OP_CAST && ga_stage_dtype(stage, operands[0]) == dtype)
        return operands[0];
    const ga_instruction instruction = {
        .op = op,
        .op_serial = ga_op_serial(op),
        .kind = GA_DO_CALL,
        .dtype = (int16_t)dtype,
    };
    return emit(stage, instruction, operands, count);
}

int ga_stage_cast(ga_stage *stage, int value, ga_dtype dtype)
{
    return ga_stage_call(stage, ga_op_of(GA_OP_CAST), dtype, &value, 1);
}

int ga_stage_apply(ga_stage *stage, ga_op_id op, int a, int b)
{
    return ga_stage_call(stage, ga_op_of(op), ga_stage_dtype(stage, a), (const int[]){a, b},
                         b == GA_NONE ? 1 : 2);
}

bool ga_instruction_has_stream(const ga_instruction *instruction)
{
    return instruction->kind != GA_DO_NUMBER && instruction->kind != GA_DO_CALL &&
           instruction->kind != GA_DO_CORE;
}

void ga_stage_trace(const ga_stage *stage, int input, int output, bool *needed)
{
    memset(needed, 0, (size_t)stage->instruction_count * sizeof *needed);
    needed[output] = true;
    for (int value = output; value >= 0; value--) {
        const ga_instruction *instruction = &stage->instructions[value];
        if (needed[value] && value != input)
            for (int k = 0; k < instruction->operand_count; k++)
                needed[instruction->operands[k]] = true;
    }
}

ga_streams ga_stage_streams_of(const ga_stage *stage, int input, int output)
{
    bool needed[GA_MAX_INSTRUCTIONS];
    ga_stage_trace(stage, input, output, needed);
    ga_streams streams = 0;
    for (int value = 0; value <= output; value++) {
        const ga_instruction *instruction = &stage->instructions[value];
        if (needed[value] && value != input && ga_instruction_has_stream(instruction))
            streams |= GA_STREAM_BIT(instruction->source);
    }
    return streams;
}
