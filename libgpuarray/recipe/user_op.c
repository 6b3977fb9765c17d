#include "recipe/user_op.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/words.h"
#include "recipe/emit.h"

_Static_assert(GA_MAX_OP_PARAMS == GA_MAX_OPERANDS, "a signature holds every parameter");

/* ---- Reading a description ---- */

static ga_status check_text(const char *text, const char *what, size_t limit)
{
    if (!text)
        return ga_fail(GA_ERR_ARGUMENT, "the operation's %s is NULL", what);
    if (strnlen(text, limit + 1) > limit)
        return ga_fail(GA_ERR_LIMIT, "the operation's %s is over %zu bytes long", what, limit);
    return GA_OK;
}

static ga_status check_description(const ga_op_desc *desc)
{
    GA_TRY(check_text(desc->name, "name", GA_MAX_OP_NAME));
    GA_TRY(check_text(desc->params, "params", GA_MAX_OP_TEXT));
    GA_TRY(check_text(desc->body, "body", GA_MAX_OP_TEXT));
    if (!*desc->name || desc->name[ga_identifier_at(desc->name).length])
        return ga_fail(GA_ERR_ARGUMENT, "the name \"%s\" is not a C identifier", desc->name);
    /* Compilers let this pass, and the result would be garbage. */
    if (!strstr(desc->body, "return"))
        return ga_fail(GA_ERR_FORMAT, "the body of %s has no return statement", desc->name);
    if (desc->epsilons < 0 || !isfinite(desc->epsilons))
        return ga_fail(GA_ERR_ARGUMENT, "the epsilons of %s are negative or not finite",
                       desc->name);
    if (desc->least != GA_AUTO)
        GA_TRY(ga_dtype_check(desc->least));
    return desc->result == GA_AUTO ? GA_OK : ga_dtype_check(desc->result);
}

static ga_status read_dtype(ga_word word, ga_dtype *dtype)
{
    const bool is_b8 = ga_word_is(word, ga_device_name_of(GA_BOOL));
    *dtype = is_b8 ? GA_BOOL : ga_dtype_named(word.start, (size_t)word.length);
    if (*dtype != GA_AUTO || ga_word_is(word, "T"))
        return GA_OK;
    return ga_fail(GA_ERR_FORMAT, "\"%.*s\" in params is not a dtype such as f32 or i64",
                   word.length, word.start);
}

static ga_status add_parameter(ga_user_op *user, ga_word name, ga_dtype dtype)
{
    if (user->op.arity == GA_MAX_OPERANDS)
        return ga_fail(GA_ERR_LIMIT, "an operation has at most %d parameters", GA_MAX_OPERANDS);
    if (name.length > GA_MAX_OP_NAME)
        return ga_fail(GA_ERR_LIMIT, "a parameter's name is over %d bytes long", GA_MAX_OP_NAME);
    for (int i = 0; i < user->op.arity; i++)
        if (ga_word_is(name, user->parameters[i].name))
            return ga_fail(GA_ERR_FORMAT, "params names \"%.*s\" twice", name.length, name.start);

    ga_parameter *parameter = &user->parameters[user->op.arity++];
    memcpy(parameter->name, name.start, (size_t)name.length);
    parameter->dtype = dtype;
    return GA_OK;
}

static ga_status fail_expected(const char *what, const char *params, const char *at)
{
    return ga_fail(GA_ERR_FORMAT, "expected %s at column %d of the params \"%s\"", what,
                   (int)(at - params) + 1, params);
}

static ga_status read_parameters(ga_user_op *user, const char *params)
{
    for (const char *at = params;; at++) {
        const ga_word first = ga_identifier_at(ga_past_spaces(at));
        const ga_word second = ga_identifier_at(ga_past_spaces(first.start + first.length));
        if (!first.length)
            return fail_expected("a name", params, first.start);
        ga_dtype dtype = GA_AUTO;
        if (second.length)
            GA_TRY(read_dtype(first, &dtype));
        GA_TRY(add_parameter(user, second.length ? second : first, dtype));

        at = ga_past_spaces(second.start + second.length);
        if (*at != ',')
            return *at ? fail_expected("a comma", params, at) : GA_OK;
    }
}

/* The first parameter of type T, or -1. */
static int first_generic(const ga_user_op *user)
{
    for (int i = 0; i < user->op.arity; i++)
        if (user->parameters[i].dtype == GA_AUTO)
            return i;
    return -1;
}

static ga_status describe(ga_user_op *user, const ga_op_desc *desc)
{
    static atomic_uint_fast64_t next_serial = GA_OP_END;

    user->op = (ga_op){.id = GA_OP_USER, .name = user->name};
    user->least = desc->least;
    user->result = desc->result;
    user->host = desc->host;
    user->host_user = desc->user;
    user->epsilons = desc->epsilons;
    memcpy(user->name, desc->name, strlen(desc->name));
    memcpy(user->body, desc->body, strlen(desc->body));
    GA_TRY(read_parameters(user, desc->params));
    if (user->result == GA_AUTO && first_generic(user) < 0)
        return ga_fail(GA_ERR_DTYPE, "every parameter of %s has a dtype, so `result` needs one",
                       user->name);

    user->hash = ga_hash(0, desc->params, strlen(desc->params));
    user->hash = ga_hash(user->hash, desc->body, strlen(desc->body));
    user->serial = atomic_fetch_add(&next_serial, 1);
    atomic_init(&user->references, 1);
    return GA_OK;
}

ga_user_op *ga_user_op_new(const ga_op_desc *desc)
{
    if (check_description(desc) != GA_OK)
        return NULL;
    ga_user_op *user = ga_allocate(1, sizeof *user + strlen(desc->body) + 1);
    if (!user || describe(user, desc) == GA_OK)
        return user;
    free(user);
    return NULL;
}

/* ---- Types ---- */

static bool is_passable(ga_type type, ga_dtype dtype)
{
    if (type.weak)
        return ga_types_promote((ga_type[]){type, {dtype, false}}, 2) == dtype;
    return ga_dtype_kind(type.dtype) <= ga_dtype_kind(dtype);
}

ga_status ga_user_op_signature(const ga_user_op *user, const ga_type *types,
                               ga_signature *signature)
{
    ga_type generic[GA_MAX_OPERANDS + 1] = {{user->least, false}};
    int count = user->least != GA_AUTO;
    for (int i = 0; i < user->op.arity; i++) {
        const ga_parameter *parameter = &user->parameters[i];
        if (parameter->dtype == GA_AUTO)
            generic[count++] = types[i];
        else if (!is_passable(types[i], parameter->dtype))
            return ga_fail(GA_ERR_DTYPE, "%s takes %s for %s, and was given %s", user->name,
                           ga_dtype_name(parameter->dtype), parameter->name,
                           ga_dtype_name(types[i].dtype));
    }

    const ga_dtype shared = count ? ga_types_promote(generic, count) : GA_AUTO;
    for (int i = 0; i < user->op.arity; i++)
        signature->operands[i] = user->parameters[i].dtype ? user->parameters[i].dtype : shared;
    signature->result = user->result ? user->result : shared;
    return GA_OK;
}

/* ---- On the host ---- */

ga_value ga_user_op_on_host(const ga_user_op *user, const ga_value *operands, ga_dtype result)
{
    ga_host_value args[GA_MAX_OPERANDS];
    for (int i = 0; i < user->op.arity; i++)
        args[i] = (ga_host_value){operands[i].re, operands[i].im};
    const ga_host_value x = user->host(args, result, user->host_user);
    if (ga_dtype_is_complex(result))
        return ga_value_complex(x.re, x.im);
    if (!ga_dtype_is_integer(result) || !isfinite(x.re))
        return ga_value_real(x.re);
    const uint64_t magnitude = (uint64_t)fmodl(fabsl(x.re), 0x1p64L);
    return ga_value_cast(result, ga_value_unsigned(x.re < 0 ? -magnitude : magnitude));
}

/* ---- Device code ---- */

static const char *name_of_shared_type(const ga_user_op *user, const ga_signature *signature)
{
    const int generic = first_generic(user);
    return ga_device_name_of(generic < 0 ? signature->result : signature->operands[generic]);
}

void ga_user_op_emit_name(ga_text *source, const ga_user_op *user, const ga_signature *signature)
{
    ga_text_format(source, "user_%s_%016" PRIx64 "_%s_%s", user->name, user->hash,
                   name_of_shared_type(user, signature), ga_device_name_of(signature->result));
}

static void emit_parameters(ga_text *source, const ga_user_op *user, const ga_signature *signature)
{
    for (int i = 0; i < user->op.arity; i++)
        ga_text_format(source, "%s%s %s", i ? ", " : "(", ga_device_name_of(signature->operands[i]),
                       user->parameters[i].name);
    ga_text_add(source, ")\n");
}

/* Returning `bool` makes any value but 0 true, where b8 would keep its low byte. The blank line
 * keeps a last backslash of the body from the brace. */
void ga_user_op_emit_definition(ga_text *source, const ga_user_op *user,
                                const ga_signature *signature)
{
    char room[GA_MAX_OP_NAME + 64];
    ga_text name = GA_TEXT_IN(room);
    ga_user_op_emit_name(&name, user, signature);
    const char *shared = name_of_shared_type(user, signature);

    ga_text_format(source, "#ifndef DEFINED_%s\n#define DEFINED_%s\n", room, room);
    ga_text_format(source, "#define OF_T(name) OP_JOIN(name##_, %s)\n", shared);
    ga_text_format(source, "#line 1 \"params of %s\"\nINLINE %s %s", user->name,
                   signature->result == GA_BOOL ? "bool" : ga_device_name_of(signature->result),
                   room);
    emit_parameters(source, user, signature);
    ga_text_format(source, "{ typedef %s T;\n#line 1 \"%s\"\n%s\n\n}\n", shared, user->name,
                   user->body);
    ga_text_add(source, GA_GENERATED_LINE "#undef OF_T\n#endif\n");
}
