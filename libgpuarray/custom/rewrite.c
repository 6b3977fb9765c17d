#include "custom/rewrite.h"

static void copy_up_to(ga_text *code, const char **at, const char *end)
{
    ga_text_append(code, *at, (size_t)(end - *at));
    *at = end;
}

static void blank_out(ga_text *code, const char **at, ga_word word)
{
    if (!word.length)
        return;
    copy_up_to(code, at, word.start);
    for (; *at < ga_end_of(word); ++*at)
        ga_text_add(code, **at == '\n' ? "\n" : " ");
}

static void add_hidden_parameters(ga_text *code, const ga_kernel_parameter *array, int number)
{
    ga_text_format(code, ", long ga_offset_%d", number);
    for (int axis = 0; axis < array->rank; axis++)
        ga_text_format(code, ", long ga_shape_%d_%d", number, axis);
    for (int axis = 0; axis < array->rank; axis++)
        ga_text_format(code, ", long ga_strides_%d_%d", number, axis);
}

static void add_axes(ga_text *code, const ga_kernel_parameter *array, int number, const char *what)
{
    ga_text_format(code, " __attribute__((unused)) const long %.*s_%s[] = {", GA_SPELL(array->name),
                   what);
    for (int axis = 0; axis < array->rank; axis++)
        ga_text_format(code, "ga_%s_%d_%d,", what, number, axis);
    ga_text_add(code, "};");
}

static void add_prologue(ga_text *code, const ga_kernel_parameter *array, int number)
{
    const char *space = array->space == GA_SPACE_GLOBAL ? "__global" : "__constant";
    ga_text_format(code, " %.*s = (%s void *)((%s char *)%.*s + ga_offset_%d);",
                   GA_SPELL(array->name), space, space, GA_SPELL(array->name), number);
    if (array->rank) {
        add_axes(code, array, number, "shape");
        add_axes(code, array, number, "strides");
    }
}

void ga_rewrite_kernel(ga_text *code, const char **at, const ga_declaration *kernel,
                       const ga_kernel_parameters *parameters)
{
    for (int i = 0; i < parameters->count; i++) {
        blank_out(code, at, parameters->v[i].strided);
        blank_out(code, at, parameters->v[i].fixed);
    }
    copy_up_to(code, at, ga_end_of(kernel->list));
    for (int i = 0; i < parameters->count; i++)
        if (ga_takes_array(&parameters->v[i]))
            add_hidden_parameters(code, &parameters->v[i], i);
    if (!kernel->body)
        return;
    copy_up_to(code, at, kernel->body);
    for (int i = 0; i < parameters->count; i++)
        if (ga_takes_array(&parameters->v[i]))
            add_prologue(code, &parameters->v[i], i);
}

/* ---- Complex members ---- */

static bool names_a_part(ga_word token)
{
    return ga_word_is(token, "real") || ga_word_is(token, "imag");
}

/* The token past the tag and the attributes that may follow `struct`. */
static ga_word past_tag(ga_word token)
{
    while (ga_is_identifier(token)) {
        const bool is_attribute = ga_word_is(token, "__attribute__");
        token = ga_token_after(token);
        if (is_attribute && *token.start == '(')
            token = ga_token_after(ga_closing_bracket(token));
    }
    return token;
}

/* Within a struct's braces, such a word is a member unless a name follows: then it is a type. */
static bool declares_a_part(const char *code)
{
    int depth = 0;
    for (ga_word token = ga_token_at(code); token.length; token = ga_token_after(token)) {
        if (depth > 0) {
            depth += (*token.start == '{') - (*token.start == '}');
            if (names_a_part(token) && strchr(",;[", *ga_token_after(token).start))
                return true;
        } else if (ga_word_is(token, "struct") || ga_word_is(token, "union")) {
            token = past_tag(token);
            depth = *token.start == '{';
        }
    }
    return false;
}

void ga_rewrite_members(char *code)
{
    if (declares_a_part(code))
        return;
    bool follows_access = false;
    for (ga_word token = ga_token_at(code); token.length; token = ga_token_after(token)) {
        if (follows_access && names_a_part(token)) {
            char *member = code + (token.start - code);
            *member = *member == 'r' ? 'x' : 'y';
            memset(member + 1, ' ', (size_t)token.length - 1);
        }
        follows_access = *token.start == '.' ||
                         (*token.start == '>' && token.start > code && token.start[-1] == '-');
    }
}
