#include "custom/parameters.h"

#include "base/error.h"
#include "base/integer.h"
#include "recipe/emit.h"

/* ---- Types ---- */

static const char *const scalar_names[GA_DTYPE_END] = {
    [GA_I8] = "char",  [GA_I16] = "short",  [GA_I32] = "int",    [GA_I64] = "long",
    [GA_U8] = "uchar", [GA_U16] = "ushort", [GA_U32] = "uint",   [GA_U64] = "ulong",
    [GA_F16] = "half", [GA_F32] = "float",  [GA_F64] = "double",
};

static const struct {
    const char *suffix;
    int lanes;
} widths[] = {{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}};

/* Types whose size in the kernel is not that of any dtype's elements. */
static const struct {
    const char *name, *instead;
} unpassable[] = {
    {"bool", "b8"},
    {"f16", "half"},
    {"size_t", "ulong"},
    {"ptrdiff_t", "long"},
    {"intptr_t", "long"},
    {"uintptr_t", "ulong"},
    {"image1d_t", "a global pointer"},
    {"image2d_t", "a global pointer"},
    {"image3d_t", "a global pointer"},
};

/* Sets the dtype and the lanes, if the word names a type that every kernel has. */
static bool find_type(ga_word word, ga_kernel_parameter *parameter)
{
    for (ga_dtype dtype = GA_BOOL; dtype <= GA_C128; dtype++) {
        const char *scalar = scalar_names[dtype];
        const int stem = scalar ? (int)strlen(scalar) : 0;
        int lanes = ga_word_is(word, ga_device_name_of(dtype));
        if (stem && word.length >= stem && memcmp(word.start, scalar, (size_t)stem) == 0)
            for (int i = 0; i < GA_LENGTH(widths); i++)
                if (ga_word_is((ga_word){word.start + stem, word.length - stem}, widths[i].suffix))
                    lanes = widths[i].lanes;
        if (lanes) {
            parameter->dtype = dtype;
            parameter->lanes = lanes;
            return true;
        }
    }
    return false;
}

bool ga_is_type_name(ga_word word)
{
    return find_type(word, &(ga_kernel_parameter){0});
}

static void find_alias(ga_word word, ga_aliases aliases, ga_kernel_parameter *parameter)
{
    for (int i = 0, generics = 0; i < aliases.n; i++) {
        if (ga_word_is(word, aliases.v[i].name)) {
            parameter->dtype = aliases.v[i].dtype;
            parameter->generic = parameter->dtype == GA_AUTO ? generics : GA_NOT_GENERIC;
        }
        generics += aliases.v[i].dtype == GA_AUTO;
    }
}

/* ---- One parameter ---- */

typedef struct reader {
    ga_word token; /* empty at the list's end */
    const char *end;
    ga_aliases aliases;
    ga_word kernel;
    int number; /* of the parameter, from 1 */
} reader;

/* What has been seen of a parameter's type. */
typedef struct specifiers {
    ga_word type; /* empty for a lone `unsigned` or `signed` */
    bool has_sign, is_unsigned, is_const, is_pointer;
} specifiers;

/* Filling a placeholder may have left a #line anywhere. */
static void move_to(reader *in, const char *at)
{
    in->token = ga_token_at(at);
    while (strncmp(in->token.start, "#line ", strlen("#line ")) == 0)
        in->token = ga_token_at(in->token.start + strcspn(in->token.start, "\n"));
    if (in->token.start >= in->end)
        in->token = (ga_word){"", 0};
}

static void advance(reader *in)
{
    if (in->token.length)
        move_to(in, ga_end_of(in->token));
}

static ga_status fail_expected(const reader *in, const char *what)
{
    const ga_word found = in->token.length ? in->token : ga_word_of(")");
    return ga_fail(GA_ERR_FORMAT, "parameter %d of %.*s: expected %s before \"%.*s\"", in->number,
                   GA_SPELL(in->kernel), what, (int)ga_lesser(found.length, 64), found.start);
}

static ga_status read_strided(reader *in, ga_kernel_parameter *parameter)
{
    const char *start = in->token.start;
    advance(in);
    advance(in);
    for (int i = 0; i < in->token.length && parameter->rank <= GA_MAX_RANK; i++)
        parameter->rank = ga_is_digit(in->token.start[i])
                              ? 10 * parameter->rank + in->token.start[i] - '0'
                              : GA_MAX_RANK + 1;
    if (parameter->rank < 1 || parameter->rank > GA_MAX_RANK)
        return fail_expected(in, "a rank of 1 to 32");
    advance(in);
    if (*in->token.start != ')')
        return fail_expected(in, "a \")\"");
    parameter->strided = (ga_word){start, (int)(ga_end_of(in->token) - start)};
    advance(in);
    return GA_OK;
}

/* Takes the token if it is a qualifier or an attribute. */
static bool take_qualifier(reader *in, specifiers *seen, ga_kernel_parameter *parameter)
{
    static const char *const spaces[] = {"private", "local", "global", "constant"};
    static const char *const ignored[] = {"restrict", "restrict__", "volatile",
                                          "struct",   "union",      "enum"};
    const ga_word token = in->token;
    bool taken = false;
    for (int i = 0; i < GA_LENGTH(ignored); i++)
        taken |= ga_is_keyword(token, ignored[i]);
    for (int i = 0; i < GA_LENGTH(spaces); i++) {
        if (ga_is_keyword(token, spaces[i]) && !seen->is_pointer)
            parameter->space = (ga_space)i;
        taken |= ga_is_keyword(token, spaces[i]);
    }
    if (ga_word_is(token, "const")) {
        if (seen->is_pointer)
            parameter->fixed = token;
        seen->is_const |= !seen->is_pointer;
    } else if (ga_word_is(token, "unsigned") || ga_word_is(token, "signed")) {
        seen->has_sign = true;
        seen->is_unsigned = *token.start == 'u';
    } else if (ga_word_is(token, "__attribute__") && *ga_token_after(token).start == '(') {
        in->token = ga_closing_bracket(ga_token_after(token));
    } else if (!taken) {
        return false;
    }
    advance(in);
    return true;
}

/* Whether the token belongs to the type, as the `int` of "long int" and "unsigned int" does. */
static bool continues_type(ga_word token, const specifiers *seen)
{
    if (seen->is_pointer || !ga_is_identifier(token))
        return false;
    if (seen->type.length)
        return ga_word_is(token, "int");
    return !seen->has_sign || ga_is_type_name(token);
}

static ga_status read_declarator(reader *in, specifiers *seen, ga_kernel_parameter *parameter)
{
    for (;; advance(in)) {
        while (take_qualifier(in, seen, parameter))
            continue;
        const bool has_type = seen->type.length || seen->has_sign;
        if (parameter->name.length)
            return GA_OK;
        if (continues_type(in->token, seen))
            seen->type = seen->type.length ? seen->type : in->token;
        else if (has_type && *in->token.start == '*' && !seen->is_pointer)
            seen->is_pointer = true;
        else if (has_type && ga_is_identifier(in->token))
            parameter->name = in->token;
        else
            return fail_expected(in, has_type ? "a name" : "a type");
    }
}

static ga_status resolve_type(const reader *in, const specifiers *seen,
                              ga_kernel_parameter *parameter)
{
    for (int i = 0; i < GA_LENGTH(unpassable); i++)
        if (ga_word_is(seen->type, unpassable[i].name))
            return ga_fail(GA_ERR_DTYPE, "parameter %.*s of %.*s cannot be of %s: write %s",
                           GA_SPELL(parameter->name), GA_SPELL(in->kernel), unpassable[i].name,
                           unpassable[i].instead);
    if (!find_type(seen->type.length ? seen->type : ga_word_of("int"), parameter))
        find_alias(seen->type, in->aliases, parameter);
    if (seen->is_unsigned && parameter->dtype >= GA_I8 && parameter->dtype <= GA_I64)
        parameter->dtype += GA_U8 - GA_I8;
    return GA_OK;
}

static const char *fault_in(const ga_kernel_parameter *parameter, const specifiers *seen)
{
    if (seen->is_pointer && parameter->space == GA_SPACE_PRIVATE)
        return "is a pointer, so it must be global, constant or local";
    if (!seen->is_pointer && parameter->space != GA_SPACE_PRIVATE)
        return "is global, constant or local, so it must be a pointer";
    if (parameter->rank && (!ga_takes_array(parameter) || parameter->lanes > 1))
        return "is strided, so it must be a global or constant pointer to single elements";
    return NULL;
}

static ga_status read_parameter(reader *in, ga_kernel_parameter *parameter)
{
    specifiers seen = {0};
    *parameter = (ga_kernel_parameter){.lanes = 1, .generic = GA_NOT_GENERIC};
    if (ga_word_is(in->token, "strided") && *ga_token_after(in->token).start == '(')
        GA_TRY(read_strided(in, parameter));
    GA_TRY(read_declarator(in, &seen, parameter));
    if (in->token.length && *in->token.start != ',')
        return fail_expected(in, "a comma");
    if (parameter->name.length > GA_MAX_KERNEL_NAME)
        return ga_fail(GA_ERR_LIMIT, "a parameter's name is over %d bytes long",
                       GA_MAX_KERNEL_NAME);
    GA_TRY(resolve_type(in, &seen, parameter));
    parameter->is_written = parameter->space == GA_SPACE_GLOBAL && !seen.is_const;

    const char *fault = fault_in(parameter, &seen);
    return fault ? ga_fail(GA_ERR_FORMAT, "parameter %.*s of %.*s %s", GA_SPELL(parameter->name),
                           GA_SPELL(in->kernel), fault)
                 : GA_OK;
}

/* ---- The list ---- */

static ga_status check_list(const ga_kernel_parameters *parameters, ga_word kernel)
{
    int arguments = 0;
    for (int i = 0; i < parameters->count; i++) {
        const ga_kernel_parameter *parameter = &parameters->v[i];
        arguments += 1 + ga_takes_array(parameter) + 2 * parameter->rank;
        for (int j = 0; j < i; j++)
            if (ga_words_equal(parameter->name, parameters->v[j].name))
                return ga_fail(GA_ERR_FORMAT, "%.*s has two parameters named %.*s",
                               GA_SPELL(kernel), GA_SPELL(parameter->name));
    }
    if (arguments > GA_MAX_KERNEL_ARGS)
        return ga_fail(GA_ERR_LIMIT,
                       "with its offsets, shapes and strides %.*s takes %d values, over the "
                       "limit of %d",
                       GA_SPELL(kernel), arguments, GA_MAX_KERNEL_ARGS);
    return GA_OK;
}

ga_status ga_parameters_read(ga_kernel_parameters *parameters, ga_word list, ga_aliases aliases,
                             ga_word kernel)
{
    reader in = {.end = ga_end_of(list), .aliases = aliases, .kernel = kernel};
    move_to(&in, list.start);
    parameters->count = 0;
    reader next = in;
    advance(&next);
    if (!in.token.length || (ga_word_is(in.token, "void") && !next.token.length))
        return GA_OK;

    for (;; advance(&in)) {
        if (++in.number > GA_MAX_KERNEL_PARAMS)
            return ga_fail(GA_ERR_LIMIT, "%.*s has over %d parameters", GA_SPELL(kernel),
                           GA_MAX_KERNEL_PARAMS);
        GA_TRY(read_parameter(&in, &parameters->v[parameters->count++]));
        if (!in.token.length)
            return check_list(parameters, kernel);
    }
}
