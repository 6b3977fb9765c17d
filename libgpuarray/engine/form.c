/* Writes a form out as OpenCL C: defines, the dtypes' helpers, the expressions, and the kernel. */
#include "engine/form.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/integer.h"
#include "kernels/embedded.h"
#include "recipe/emit.h"

static const struct {
    const char *function, *prefix, *input;
} expression_names[GA_EXPRESSION_COUNT] = {
    [GA_LOAD] = {"load", "LOAD", ""},
    [GA_MIDDLE] = {"middle", "MIDDLE", "const middle_t *restrict input, "},
    [GA_STORE] = {"store", "STORE", "const result_t *restrict input, "},
};

static const char *const access_names[] = {"BY_LANE", "ALIGNED", "SHIFTED"};

static void define(ga_text *source, const char *name, int64_t value)
{
    ga_text_format(source, "#define %s %" PRId64 "\n", name, value);
}

static void define_streams(ga_text *source, const ga_form *form)
{
    define(source, "STREAMS", form->stream_count);
    ga_text_add(source, "#define MEMORIES(X)");
    for (int k = 0; k < form->stream_count; k++)
        if (form->streams[k].is_memory)
            ga_text_format(source, " X(%d)", k);
    ga_text_add(source, "\n#define ZERO_AXES");
    for (int k = 0; k < form->stream_count; k++)
        ga_text_format(source, " %#" PRIx32 ",", form->streams[k].zero_axes);
    ga_text_add(source, "\n#define UNIT_AXES");
    for (int k = 0; k < form->stream_count; k++)
        ga_text_format(source, " %#" PRIx32 ",", form->streams[k].unit_axes);
    ga_text_add(source, "\n");
}

static const char *dtype_of(const ga_instruction *instruction)
{
    return ga_device_name_of((ga_dtype)instruction->dtype);
}

/* Complex numbers have access macros of their own. */
static const char *variant_of(const ga_instruction *instruction)
{
    return ga_dtype_is_complex((ga_dtype)instruction->dtype) ? "_COMPLEX" : "";
}

static const char *output_dtype(const ga_form *form, const ga_expression_form *expression)
{
    return dtype_of(&form->instructions[expression->first + expression->count - 1]);
}

static void define_expressions(ga_text *source, const ga_form *form)
{
    const ga_expression_form *last = &form->expressions[GA_LOAD];
    for (int id = 0; id < GA_EXPRESSION_COUNT; id++) {
        const ga_expression_form *expression = &form->expressions[id];
        const char *prefix = expression_names[id].prefix;
        if (expression->count == 0)
            continue;
        ga_text_format(source, "#define %s_RUN %d\n#define %s_AXIS %d\ntypedef %s %s_t;\n", prefix,
                       expression->run, prefix, expression->axis, output_dtype(form, expression),
                       expression_names[id].function);
        last = expression;
    }

    const char *loaded = output_dtype(form, &form->expressions[GA_LOAD]);
    ga_text_format(source, "#define LOAD_DTYPE %s\n#define LOAD_OP(name) name##_%s\n", loaded,
                   loaded);
    if (form->result_dtype != GA_AUTO)
        ga_text_format(source, "typedef %s result_t;\n", ga_device_name_of(form->result_dtype));
    if (form->writes) {
        const char *written = output_dtype(form, last);
        define(source, "WRITE_RUN", last->run);
        define(source, "WRITE_AXIS", last->axis);
        ga_text_format(source,
                       "#define WRITE_ACCESS %s\n#define WRITE_OP(name) name##_%s\n"
                       "typedef %s write_t;\ntypedef %s_stored written_t;\n",
                       access_names[form->write_access], written, written, written);
    }
}

static ga_signature signature_of(const ga_instruction *program, const ga_instruction *call)
{
    ga_signature signature = {.result = (ga_dtype)call->dtype};
    for (int k = 0; k < call->operand_count; k++)
        signature.operands[k] = (ga_dtype)program[call->operands[k]].dtype;
    return signature;
}

static void write_call(ga_text *source, const ga_instruction *program, const ga_instruction *call)
{
    char names[GA_MAX_OPERANDS][8];
    const char *operands[GA_MAX_OPERANDS];
    for (int k = 0; k < call->operand_count; k++) {
        snprintf(names[k], sizeof names[k], "v%d", call->operands[k]);
        operands[k] = names[k];
    }
    const ga_signature signature = signature_of(program, call);
    ga_emit_call(source, call->op, &signature, operands);
}

static void write_value(ga_text *source, const ga_instruction *program, const ga_instruction *value)
{
    const char *dtype = dtype_of(value);
    const int16_t *operands = value->operands;
    switch ((ga_instruction_kind)value->kind) {
    case GA_DO_READ:
        ga_text_format(source, "READ%s(%d, %s)", variant_of(value), value->source, dtype);
        break;
    case GA_DO_READ_AT:
        ga_text_format(source, "READ_AT(%d, %s, v%d)", value->source, dtype, operands[0]);
        break;
    case GA_DO_COUNT:
        ga_text_format(source, "COUNT(%d)", value->source);
        break;
    case GA_DO_NUMBER:
        ga_text_format(source, "NUMBER(%d, %s)", value->source, dtype);
        break;
    case GA_DO_CALL:
        write_call(source, program, value);
        break;
    case GA_DO_CORE:
        ga_text_format(source, "INPUT%s(%s)", variant_of(value), dtype);
        break;
    case GA_DO_WRITE_AT:
    case GA_DO_RAISE_AT:
        ga_text_format(source, "(%s(%d, %s, v%d, v%d, v%d), v%d)",
                       value->kind == GA_DO_WRITE_AT ? "WRITE_AT" : "RAISE_AT", value->source,
                       dtype, operands[0], operands[1], operands[2], operands[2]);
        break;
    }
}

static void write_expression(ga_text *source, const ga_form *form, int id)
{
    const ga_expression_form *expression = &form->expressions[id];
    const ga_instruction *program = &form->instructions[expression->first];
    const char *function = expression_names[id].function, *prefix = expression_names[id].prefix;

    for (const ga_instruction *call = program; call < program + expression->count; call++) {
        if (call->kind == GA_DO_CALL) {
            const ga_signature signature = signature_of(program, call);
            ga_emit_definition(source, call->op, &signature);
        }
    }

    ga_text_format(
        source,
        "INLINE void %s(const stage *s, cursor c, const bool whole, %s%s_t *restrict output)\n{\n"
        "    enum { RUN = %s_RUN, RUN_AXIS = %s_AXIS };\n",
        function, expression_names[id].input, function, prefix, prefix);
    if (form->files->style == GA_STYLE_CPU)
        ga_text_format(source, "    enum { PLANAR_INPUT = %d, PLANAR_OUTPUT = %d, ADDS = %d };\n",
                       expression->planar_input, expression->planar_output, expression->adds);
    for (const ga_instruction *read = program; read < program + expression->count; read++)
        if (read->kind == GA_DO_READ)
            ga_text_format(source, "    FETCH(%d, %s, %s)\n", read->source, dtype_of(read),
                           access_names[read->operands[0]]);

    ga_text_add(source, "    EACH_LANE {\n");
    for (int value = 0; value < expression->count; value++) {
        ga_text_format(source, "        const %s v%d = ", dtype_of(&program[value]), value);
        write_value(source, program, &program[value]);
        ga_text_add(source, ";\n");
    }
    const int last = expression->count - 1;
    ga_text_format(source, "        OUTPUT%s(%s, v%d);\n    }\n}\n", variant_of(&program[last]),
                   dtype_of(&program[last]), last);
}

static void write_source(ga_text *source, const void *subject)
{
    const ga_form *form = subject;
    define(source, "GROUP", form->group);
    define(source, "RANK", form->rank);
    define(source, "COUNTS", form->counts);
    define(source, "NUMBER_WORDS", form->number_words);
    define(source, "WIDE", form->wide);
    define(source, "MAGIC", form->magic);
    define_streams(source, form);
    for (int k = 0; k < form->define_count; k++)
        define(source, form->defines[k].name, form->defines[k].value);

    ga_emit_dtypes(source, form->dtypes);
    define_expressions(source, form);
    ga_text_add(source, ga_cl_stage_stage);
    ga_text_add(source, form->files->style == GA_STYLE_GPU ? ga_cl_stage_access_gpu
                                                           : ga_cl_stage_access_cpu);
    ga_text_add(source, GA_GENERATED_LINE);
    for (int id = 0; id < GA_EXPRESSION_COUNT; id++)
        if (form->expressions[id].count > 0)
            write_expression(source, form, id);
    for (int k = 0; k < GA_LENGTH(form->files->texts) && form->files->texts[k]; k++)
        ga_text_add(source, form->files->texts[k]);
}

ga_status ga_form_build(ga_queue *queue, const ga_form *form, ga_program **program)
{
    /* PoCL prints warnings to the program's stderr, and defines make many a condition constant. */
    char options[48] = "-w";
    if (form->max_registers)
        snprintf(options, sizeof options, "-w -cl-nv-maxrregcount=%d", form->max_registers);
    const ga_program_request request = {
        .key = form,
        .key_size = ga_form_size(form->instruction_count),
        .entry = form->files->entry,
        .options = options,
        .write_source = write_source,
        .subject = form,
    };
    return ga_program_get(queue, &request, program);
}

bool ga_form_has_user_code(const ga_form *form)
{
    for (int k = 0; k < form->instruction_count; k++)
        if (form->instructions[k].op && form->instructions[k].op->id == GA_OP_USER)
            return true;
    return false;
}

bool ga_form_reads_output(const ga_form *form)
{
    for (int k = 0; k < form->instruction_count; k++)
        if (form->instructions[k].kind == GA_DO_READ && form->instructions[k].source == 0)
            return true;
    return false;
}
