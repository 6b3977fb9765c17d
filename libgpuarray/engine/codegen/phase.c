#include "engine/codegen/phase.h"

#include <stdio.h>

#include "base/integer.h"
#include "engine/codegen/arguments.h"
#include "engine/hardware.h"
#include "kernels/embedded.h"
#include "recipe/emit.h"

static const char *dtype_of(const ga_stage *stage, int value)
{
    return ga_device_name_of(ga_stage_dtype(stage, value));
}

/* Complex numbers have access macros of their own. */
static const char *variant_of(const ga_stage *stage, int value)
{
    return ga_dtype_is_complex(ga_stage_dtype(stage, value)) ? "_COMPLEX" : "";
}

/* One of the accesses of kernels/stage/access_gpu.cl. */
static const char *access_of(const ga_kernel_builder *builder, int index, int run, int axis)
{
    const ga_stage *stage = builder->stage;
    const ga_stream *stream = &stage->streams[index];
    const int64_t size = ga_dtype_bytes(stream->dtype);
    if (!ga_builder_is_for_gpu(builder) || stream->strides[axis] != 1 || run == 1 || run * size < 4)
        return "BY_LANE";

    static const ga_stream aligned = {0};
    const ga_stream *model =
        builder->runs_start == GA_RUNS_PEELED ? &stage->streams[ga_stage_out(stage)] : &aligned;
    int64_t starts = stream->offset - model->offset;
    for (int other = 0; other < stage->rank; other++)
        if (other != axis)
            starts |= stream->strides[other] - model->strides[other];
    if (builder->runs_start != GA_RUNS_ANYWHERE &&
        starts % ga_lesser(run, GA_ACCESS_BYTES / size) == 0)
        return "ALIGNED";
    return size < 4 && !stream->is_written ? "SHIFTED" : "BY_LANE";
}

/* Neighbouring random numbers come from one block of Philox. The compiler computes that once for a
 * run if it can see that the run's positions differ only in their lowest bits. */
static bool shares_random_blocks(const ga_kernel_builder *builder, const ga_phase *phase, int iota)
{
    return ga_builder_is_for_gpu(builder) && ga_stage_is_random(builder->stage) && phase->run > 1 &&
           ga_is_pow2(phase->run) && builder->runs_start == GA_RUNS_EVENLY &&
           ga_stage_aligned_run(builder->stage, iota, phase->axis, phase->run) == phase->run;
}

static int scalar_word(ga_kernel_builder *builder, int value)
{
    const ga_stage *stage = builder->stage;
    const ga_stage_scalar *scalar = &stage->scalars[stage->instructions[value].source];
    for (int k = 0; k < builder->scalar_count; k++)
        if (builder->scalars[k].scalar == scalar)
            return builder->scalars[k].word;

    const int word = builder->scalar_words,
              bytes = (int)ga_dtype_size(ga_stage_dtype(stage, value));
    builder->scalars[builder->scalar_count++] = (ga_kernel_scalar){scalar, word, bytes};
    builder->scalar_words += (int)ga_divide_up(bytes, 8);
    return word;
}

/* Casts show in the dtypes, and the library's own operations mean nothing to a user. */
static void note_op(ga_kernel_builder *builder, const ga_op *op, const ga_signature *signature)
{
    ga_emit_definition(&builder->definitions.text, op, signature);
    builder->has_user_code |= op->id == GA_OP_USER;
    builder->checks_indices |= ga_op_raises_faults(op);
    bool is_new = op->id >= GA_OP_USER && builder->op_count < GA_MAX_NAMED_OPS;
    for (int k = 0; k < builder->op_count && is_new; k++)
        is_new = builder->ops[k] != op;
    if (is_new)
        builder->ops[builder->op_count++] = op;
}

/* `names` has the number of each value's variable. */
static void write_call(ga_kernel_builder *builder, const ga_instruction *call, const int16_t *names)
{
    char texts[GA_MAX_OPERANDS][8];
    const char *operands[GA_MAX_OPERANDS];
    ga_signature signature = {.result = (ga_dtype)call->dtype};
    for (int k = 0; k < call->operand_count; k++) {
        snprintf(texts[k], sizeof texts[k], "v%d", names[call->operands[k]]);
        operands[k] = texts[k];
        signature.operands[k] = ga_stage_dtype(builder->stage, call->operands[k]);
    }
    note_op(builder, call->op, &signature);
    ga_emit_call(&builder->body.text, call->op, &signature, operands);
}

static void write_value(ga_kernel_builder *builder, const ga_phase *phase, int value,
                        const int16_t *names)
{
    ga_text *text = &builder->body.text;
    const ga_instruction *instruction = &builder->stage->instructions[value];
    const int16_t *operands = instruction->operands;
    const char *dtype = dtype_of(builder->stage, value);
    const int stream = ga_instruction_has_stream(instruction)
                           ? ga_builder_stream(builder, instruction->source)
                           : GA_NONE;
    switch ((ga_instruction_kind)instruction->kind) {
    case GA_DO_READ:
        builder->read |= GA_BIT(stream);
        ga_text_format(text, "READ%s(%d, %s)", variant_of(builder->stage, value), stream, dtype);
        break;
    case GA_DO_READ_AT:
        builder->read |= GA_BIT(stream);
        ga_text_format(text, "READ_AT(%d, %s, v%d)", stream, dtype, names[operands[0]]);
        break;
    case GA_DO_IOTA:
        ga_text_format(text, "%sIOTA(%d)",
                       shares_random_blocks(builder, phase, instruction->source) ? "ALIGNED_" : "",
                       stream);
        break;
    case GA_DO_SCALAR:
        ga_text_format(text, "SCALAR(%d, %s)", scalar_word(builder, value), dtype);
        break;
    case GA_DO_WRITE_AT:
    case GA_DO_RAISE_AT:
        ga_text_format(text, "(%s(%d, %s, v%d, v%d, v%d), v%d)",
                       instruction->kind == GA_DO_WRITE_AT ? "WRITE_AT" : "RAISE_AT", stream, dtype,
                       names[operands[0]], names[operands[1]], names[operands[2]],
                       names[operands[2]]);
        break;
    default: /* a core's result is always an input */
        write_call(builder, instruction, names);
    }
}

static void write_list(ga_kernel_builder *builder, const char *prefix, const char *suffix,
                       const int *values, int count, uint64_t skipped)
{
    ga_text *text = &builder->body.text;
    ga_text_format(text, "#undef %s_%s\n#define %s_%s(X)", prefix, suffix, prefix, suffix);
    for (int k = 0; k < count; k++)
        if (!(skipped & GA_BIT(k)))
            ga_text_format(text, " X(%d, %s)", k, dtype_of(builder->stage, values[k]));
    ga_text_add(text, "\n");
}

static void write_head(ga_kernel_builder *builder, const ga_phase *phase)
{
    ga_text *text = &builder->body.text;
    const char *prefix = phase->prefix;
    ga_text_format(text, "#undef %s_RUN\n#define %s_RUN %d\n#undef %s_AXIS\n#define %s_AXIS %d\n",
                   prefix, prefix, phase->run, prefix, prefix, phase->axis);
    write_list(builder, prefix, "INPUTS", phase->inputs, phase->input_count, phase->per_row);
    write_list(builder, prefix, "ROW_INPUTS", phase->inputs, phase->input_count, ~phase->per_row);
    write_list(builder, prefix, "OUTPUTS", phase->outputs, phase->output_count, 0);
    ga_text_format(text,
                   "INLINE void %s(PHASE_PARAMETERS(%s))\n{\n"
                   "    enum { RUN = %s_RUN, RUN_AXIS = %s_AXIS };\n",
                   phase->name, prefix, prefix, prefix);
    if (!ga_builder_is_for_gpu(builder))
        ga_text_format(text, "    enum { PLANAR_INPUT = %d, PLANAR_OUTPUT = %d, ADDS = %d };\n",
                       phase->planar_inputs, phase->planar_outputs, phase->adds);
}

void ga_builder_phase(ga_kernel_builder *builder, const ga_phase *phase)
{
    const ga_stage *stage = builder->stage;
    ga_text *text = &builder->body.text;
    bool given[GA_MAX_INSTRUCTIONS] = {false}, needed[GA_MAX_INSTRUCTIONS] = {false};
    for (int k = 0; k < phase->input_count; k++)
        given[phase->inputs[k]] = true;
    for (int k = 0; k < phase->output_count; k++)
        needed[phase->outputs[k]] = true;
    ga_stage_trace(stage, given, needed);
    if (phase->run > 1)
        ga_builder_specialise_strides(builder, phase->axis, phase->axis);

    write_head(builder, phase);
    for (int value = 0; value < stage->instruction_count; value++) {
        const ga_instruction *read = &stage->instructions[value];
        if (needed[value] && !given[value] && read->kind == GA_DO_READ)
            ga_text_format(text, "    FETCH(%d, %s, %s)\n",
                           ga_builder_stream(builder, read->source), dtype_of(stage, value),
                           access_of(builder, read->source, phase->run, phase->axis));
    }

    ga_text_add(text, "    EACH_LANE {\n");
    int16_t names[GA_MAX_INSTRUCTIONS] = {0}, count = 0;
    for (int k = 0; k < phase->input_count; k++) {
        const int value = phase->inputs[k];
        builder->dtypes |= GA_DTYPE_BIT(ga_stage_dtype(stage, value));
        ga_text_format(text, "        const %s v%d = %sINPUT%s(%d, %s);\n", dtype_of(stage, value),
                       names[value] = count++, phase->per_row & GA_BIT(k) ? "ROW_" : "",
                       variant_of(stage, value), k, dtype_of(stage, value));
    }
    for (int value = 0; value < stage->instruction_count; value++) {
        if (!needed[value] || given[value])
            continue;
        builder->dtypes |= GA_DTYPE_BIT(ga_stage_dtype(stage, value));
        ga_text_format(text, "        const %s v%d = ", dtype_of(stage, value),
                       names[value] = count++);
        write_value(builder, phase, value, names);
        ga_text_add(text, ";\n");
    }
    for (int k = 0; k < phase->output_count; k++)
        ga_text_format(text, "        OUTPUT%s(%d, %s, v%d);\n",
                       variant_of(stage, phase->outputs[k]), k, dtype_of(stage, phase->outputs[k]),
                       names[phase->outputs[k]]);
    ga_text_add(text, "    }\n}\n");
}

void ga_builder_typed_phase(ga_kernel_builder *builder, const ga_phase *phase)
{
    ga_text_format(&builder->body.text, "typedef %s %s_t;\n",
                   dtype_of(builder->stage, phase->outputs[0]), phase->name);
    ga_builder_phase(builder, phase);
}

void ga_builder_load(ga_kernel_builder *builder, ga_phase phase)
{
    phase.name = "load";
    phase.prefix = "LOAD";
    ga_builder_typed_phase(builder, &phase);
}

void ga_builder_named_load(ga_kernel_builder *builder, const char *name, const char *prefix,
                           int value)
{
    ga_builder_typed_phase(
        builder, &(ga_phase){name, prefix, .run = 1, .output_count = 1, .outputs = {value}});
}

void ga_builder_store(ga_kernel_builder *builder, const int *inputs, int count, int run, int axis)
{
    const ga_stage *stage = builder->stage;
    ga_phase phase = {"store", "STORE", run, axis, count, .output_count = stage->store_count};
    memcpy(phase.inputs, inputs, (size_t)count * sizeof *inputs);
    for (int k = 0; k < stage->store_count; k++)
        phase.outputs[k] = stage->stores[k].value;
    ga_builder_typed_phase(builder, &phase);
    for (int k = 0; k < stage->store_count; k++)
        ga_builder_writer(builder, k, run, axis);
}

/* Writing past the cache would only slow down work in place, which has just read the lines. */
static bool is_streaming(const ga_kernel_builder *builder, int stream)
{
    for (int k = 0; k < builder->stream_count; k++)
        if (builder->read & GA_BIT(k) && ga_memory_equal(ga_builder_stream_at(builder, k)->memory,
                                                         builder->stage->streams[stream].memory))
            return false;
    return ga_stage_stream_bytes(builder->stage, stream) > GA_CPU_CACHE_BYTES;
}

void ga_builder_writer(ga_kernel_builder *builder, int store, int run, int axis)
{
    const int stream = builder->stage->stores[store].stream;
    ga_builder_define(builder, "WRITER", builder->first_store + store);
    ga_builder_writes(builder, "WRITE_STREAM", stream);
    ga_builder_define_dtype(builder, "WRITE_DTYPE", builder->stage->streams[stream].dtype);
    ga_builder_define(builder, "WRITE_RUN", run);
    ga_builder_define(builder, "WRITE_AXIS", axis);
    if (ga_builder_is_for_gpu(builder))
        ga_builder_define(builder, "WRITE_ALIGNED",
                          strcmp(access_of(builder, stream, run, axis), "ALIGNED") == 0);
    else
        ga_builder_define(builder, "STREAMING", is_streaming(builder, stream));
    ga_builder_include_styled(builder, ga_cl_stage_write_gpu, ga_cl_stage_write_cpu);
}
