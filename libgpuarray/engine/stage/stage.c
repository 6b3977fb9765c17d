/* Building a stage's program, and following its values. */
#include "engine/stage/stage.h"

#include <string.h>

#include "base/integer.h"

_Static_assert(sizeof(ga_instruction) == sizeof(void *) + (4 + GA_MAX_OPERANDS) * sizeof(int16_t),
               "instructions are compared as bytes");

/* The next index of an array. A full one gives its last again, so that builders need no checks. */
static int claim(ga_stage *stage, int *count, int capacity)
{
    if (*count < capacity)
        return (*count)++;
    stage->full = true;
    return capacity - 1;
}

void ga_stage_copy(ga_stage *to, const ga_stage *from)
{
    memcpy(to, from, offsetof(ga_stage, cores));
    memcpy(to->cores, from->cores, (size_t)from->core_count * sizeof *to->cores);
    memcpy(to->streams, from->streams, (size_t)from->stream_count * sizeof *to->streams);
    memcpy(to->scalars, from->scalars, (size_t)from->scalar_count * sizeof *to->scalars);
    memcpy(to->instructions, from->instructions,
           (size_t)from->instruction_count * sizeof *to->instructions);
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

int ga_stage_add_iota(ga_stage *stage)
{
    return ga_stage_add_stream(stage, (ga_memory){GA_MEMORY_NONE, 0}, GA_I64);
}

bool ga_streams_lie_alike(const ga_stage *stage, const ga_stream *a, const ga_stream *b)
{
    return ga_memory_equal(a->memory, b->memory) && a->dtype == b->dtype &&
           memcmp(a->strides, b->strides, (size_t)stage->rank * sizeof *a->strides) == 0;
}

static bool same_stream(const ga_stage *stage, const ga_stream *a, const ga_stream *b)
{
    return ga_streams_lie_alike(stage, a, b) && a->offset == b->offset &&
           a->gathered == b->gathered && a->overlaps == b->overlaps &&
           memcmp(a->rolls, b->rolls, sizeof a->rolls) == 0;
}

int ga_stage_share_stream(ga_stage *stage, const ga_stream *stream)
{
    for (int k = 0; k < stage->stream_count; k++)
        if (!stage->streams[k].is_written && same_stream(stage, &stage->streams[k], stream))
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
    const bool is_iota = read->memory.kind == GA_MEMORY_NONE;
    return ga_stage_emit(stage, is_iota ? GA_DO_IOTA : GA_DO_READ, read->dtype, stream, NULL, 0);
}

static int emit_scalar(ga_stage *stage, ga_dtype dtype, ga_stage_scalar number)
{
    /* Equal constants stay apart, or a kernel would depend on which shapes happen to agree. */
    int index = number.slot == GA_NONE ? stage->scalar_count : 0;
    while (index < stage->scalar_count && stage->scalars[index].slot != number.slot)
        index++;
    if (index == stage->scalar_count)
        index = claim(stage, &stage->scalar_count, GA_MAX_SCALARS);
    stage->scalars[index] = number;
    return ga_stage_emit(stage, GA_DO_SCALAR, dtype, index, NULL, 0);
}

int ga_stage_scalar_at(ga_stage *stage, ga_dtype dtype, int slot)
{
    return emit_scalar(stage, dtype, (ga_stage_scalar){.slot = slot});
}

int ga_stage_constant(ga_stage *stage, ga_dtype dtype, ga_value value)
{
    return emit_scalar(stage, dtype, (ga_stage_scalar){GA_NONE, ga_number_of(dtype, value)});
}

int ga_stage_call(ga_stage *stage, const ga_op *op, ga_dtype dtype, const int *operands, int count)
{
    if ((op->id == GA_OP_CAST || op->id == GA_OP_STORED) &&
        ga_stage_dtype(stage, operands[0]) == dtype)
        return operands[0];
    const ga_instruction instruction = {
        .op = op,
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

ga_core *ga_stage_add_core(ga_stage *stage, ga_instruction_kind kind, const ga_node *node)
{
    ga_core *core = &stage->cores[claim(stage, &stage->core_count, GA_MAX_CORES)];
    *core = (ga_core){.kind = kind, .node = node, .value = GA_NONE};
    return core;
}

int ga_stage_finish_core(ga_stage *stage, ga_core *core, ga_dtype dtype, const int *operands,
                         int count)
{
    core->value =
        ga_stage_emit(stage, core->kind, dtype, (int)(core - stage->cores), operands, count);
    return core->value;
}

void ga_core_read_from(ga_stage *stage, const ga_core *core, int stream)
{
    const int operand = ga_stage_read(stage, stream);
    stage->instructions[core->value].operands[0] = (int16_t)operand;
    stage->instructions[core->value].operand_count = 1;
}

void ga_stage_keep_cores(ga_stage *stage, uint64_t cores)
{
    int count = 0;
    for (int k = 0; k < stage->core_count; k++) {
        ga_instruction *instruction = &stage->instructions[stage->cores[k].value];
        if (cores & GA_BIT(k)) {
            instruction->source = (int16_t)count;
            stage->cores[count++] = stage->cores[k];
        } else {
            *instruction = (ga_instruction){.kind = GA_DO_SCALAR, .dtype = instruction->dtype};
        }
    }
    stage->core_count = count;
}

bool ga_stage_is_constant(const ga_stage *stage, int value, int64_t *constant)
{
    const ga_instruction *instruction = &stage->instructions[value];
    if (instruction->kind != GA_DO_SCALAR || stage->scalars[instruction->source].slot != GA_NONE)
        return false;
    memcpy(constant, &stage->scalars[instruction->source].constant, sizeof *constant);
    return true;
}

int ga_stage_count_cores(const ga_stage *stage, ga_instruction_kind kind)
{
    int count = 0;
    for (int k = 0; k < stage->core_count; k++)
        count += stage->cores[k].kind == kind;
    return count;
}

bool ga_stage_is_random(const ga_stage *stage)
{
    for (int value = 0; value < stage->instruction_count; value++)
        if (stage->instructions[value].op && ga_op_is_random(stage->instructions[value].op))
            return true;
    return false;
}

void ga_stage_trace(const ga_stage *stage, const bool *given, bool *needed)
{
    for (int value = stage->instruction_count - 1; value >= 0; value--) {
        const ga_instruction *instruction = &stage->instructions[value];
        if (needed[value] && !ga_stage_core_of(stage, value) && !(given && given[value]))
            for (int k = 0; k < instruction->operand_count; k++)
                needed[instruction->operands[k]] = true;
    }
}

ga_streams ga_stage_streams_of(const ga_stage *stage, int input, int output)
{
    bool given[GA_MAX_INSTRUCTIONS] = {false}, needed[GA_MAX_INSTRUCTIONS] = {false};
    if (input != GA_NONE)
        given[input] = true;
    needed[output] = true;
    ga_stage_trace(stage, given, needed);
    ga_streams streams = 0;
    for (int value = 0; value <= output; value++) {
        const ga_instruction *instruction = &stage->instructions[value];
        if (needed[value] && value != input && ga_instruction_has_stream(instruction))
            streams |= GA_BIT(instruction->source);
    }
    return streams;
}

ga_streams ga_stage_store_streams(const ga_stage *stage)
{
    ga_streams streams = 0;
    for (const ga_store *store = stage->stores; store < stage->stores + stage->store_count; store++)
        streams |= GA_BIT(store->stream) | ga_stage_streams_of(stage, GA_NONE, store->value);
    return streams;
}

uint64_t ga_stage_cores_behind(const ga_stage *stage, int value)
{
    bool needed[GA_MAX_INSTRUCTIONS] = {false};
    needed[value] = true;
    ga_stage_trace(stage, NULL, needed);
    uint64_t cores = 0;
    for (int k = 0; k <= value; k++)
        if (needed[k] && ga_stage_core_of(stage, k))
            cores |= GA_BIT(stage->instructions[k].source);
    return cores;
}

ga_stage_axes ga_value_axes(const ga_stage *stage, int value)
{
    const ga_streams streams = ga_stage_streams_of(stage, GA_NONE, value);
    const uint64_t cores = ga_stage_cores_behind(stage, value);
    ga_stage_axes axes = 0;
    for (int k = 0; k < stage->stream_count; k++)
        axes |= streams & GA_BIT(k) ? ga_stream_axes(stage, k) : 0;
    for (int k = 0; k < stage->core_count; k++)
        axes |= cores & GA_BIT(k) ? stage->cores[k].outer | stage->cores[k].outputs : 0;
    return axes;
}
