#include "tune/shim.h"

#include "array/operand.h"
#include "base/error.h"
#include "base/memory.h"

/* ---- The function's parameters ---- */

/* Reads up to a comma or the list's end, and gives that token. The name is the last identifier
 * outside square brackets. */
static ga_word read_parameter(ga_word token, const char *end, ga_kernel_parameter *parameter)
{
    bool is_const = false;
    *parameter = (ga_kernel_parameter){.is_written = true, .lanes = 1, .generic = GA_NOT_GENERIC};
    for (; token.length && token.start < end && *token.start != ',';
         token = ga_code_token_after(token)) {
        is_const |= ga_word_is(token, "const");
        if (is_const && (*token.start == '*' || *token.start == '['))
            parameter->is_written = false;
        if (ga_word_is(token, "__attribute__") && *ga_token_after(token).start == '(')
            token = ga_closing_bracket(ga_token_after(token));
        else if (*token.start == '[')
            token = ga_closing_bracket(token);
        else if (ga_is_identifier(token) && !ga_word_is(token, "void"))
            parameter->name = token;
        if (*token.start == ']' || *token.start == '*')
            is_const = false;
    }
    return token;
}

static ga_status read_parameters(ga_entry *entry)
{
    const char *end = ga_end_of(entry->list);
    for (ga_word token = {entry->list.start, 0};;) {
        ga_kernel_parameter parameter;
        token = read_parameter(ga_code_token_after(token), end, &parameter);
        if (!parameter.name.length)
            return GA_OK;
        if (entry->parameters.count == GA_MAX_KERNEL_PARAMS ||
            parameter.name.length > GA_MAX_KERNEL_NAME)
            return ga_fail(GA_ERR_LIMIT, "%s has over %d parameters, or a name of over %d bytes",
                           entry->name, GA_MAX_KERNEL_PARAMS, GA_MAX_KERNEL_NAME);
        entry->parameters.v[entry->parameters.count++] = parameter;
        if (!token.length || token.start >= end)
            return GA_OK;
    }
}

ga_status ga_shim_read_entry(ga_entry *entry, const char *name, const char *text, ga_args args)
{
    ga_outline outline = {0};
    const ga_status status = ga_outline_read(&outline, text);
    const ga_declaration *function = ga_outline_definition(&outline, ga_word_of(name));
    *entry = (ga_entry){.name = name, .list = function ? function->list : (ga_word){0}};
    free(outline.v);
    GA_TRY(status);
    if (!entry->list.start)
        return ga_fail(GA_ERR_ARGUMENT, "the source defines no function %s", name);
    GA_TRY(read_parameters(entry));

    for (int i = 0; i < entry->parameters.count; i++) {
        ga_kernel_parameter *parameter = &entry->parameters.v[i];
        if (args.v && i < args.n && args.v[i].kind == GA_OPERAND_ARRAY)
            return ga_fail(
                GA_ERR_ARGUMENT,
                "argument %.*s of %s is an array: a host function takes a ga_host_buffer",
                GA_SPELL(parameter->name), name);
        if (args.v && i < args.n && args.v[i].kind == GA_OPERAND_HOST) {
            parameter->space = GA_SPACE_GLOBAL;
        } else {
            parameter->dtype = GA_C128; /* which any number may be passed as */
            parameter->is_written = false;
        }
    }
    return GA_OK;
}

/* ---- The call ---- */

/* Where C has several ways to write an element, a pointer is void. */
static const char *const element_types[GA_DTYPE_END] = {
    [GA_I8] = "int8_t",  [GA_I16] = "int16_t",  [GA_I32] = "int32_t",  [GA_I64] = "int64_t",
    [GA_U8] = "uint8_t", [GA_U16] = "uint16_t", [GA_U32] = "uint32_t", [GA_U64] = "uint64_t",
    [GA_F32] = "float",  [GA_F64] = "double",
};

static const struct {
    ga_dtype dtype;
    const char *type;
} number_types[] = {
    [GA_KIND_BOOL] = {GA_I64, "int64_t"},
    [GA_KIND_SIGNED] = {GA_I64, "int64_t"},
    [GA_KIND_UNSIGNED] = {GA_U64, "uint64_t"},
    [GA_KIND_REAL] = {GA_F64, "double"},
    [GA_KIND_COMPLEX] = {GA_C128, "double _Complex"},
};

static ga_value value_of(const ga_operand *number)
{
    const ga_value value = ga_operand_value(number);
    return number->dtype ? ga_value_cast((ga_dtype)number->dtype, value) : value;
}

void ga_shim_write(ga_text *source, const char *name, ga_args args)
{
    ga_text_format(source,
                   "#line 1 \"the call\"\n"
                   "__attribute__((__visibility__(\"default\"))) void " GA_SHIM_NAME
                   "(void *const *ga_at_) { %s(",
                   name);
    for (int i = 0; i < args.n; i++) {
        const ga_operand *operand = &args.v[i];
        const char *element = element_types[operand->dtype], *comma = i ? ", " : "";
        if (operand->kind == GA_OPERAND_HOST)
            ga_text_format(source, "%s(%s *)ga_at_[%d]", comma, element ? element : "void", i);
        else
            ga_text_format(source, "%s*(%s *)ga_at_[%d]", comma,
                           number_types[value_of(operand).kind].type, i);
    }
    ga_text_add(source, "); }\n");
}

void ga_shim_bind(void **addresses, ga_number *numbers, ga_args args)
{
    for (int i = 0; i < args.n; i++) {
        if (args.v[i].kind == GA_OPERAND_HOST) {
            addresses[i] = (void *)args.v[i].array;
        } else {
            const ga_value value = value_of(&args.v[i]);
            numbers[i] = ga_number_of(number_types[value.kind].dtype, value);
            addresses[i] = &numbers[i];
        }
    }
}
