#include "custom/signature.h"

#include "array/operand.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "recipe/emit.h"

/* ---- Declared ---- */

static ga_status check_settled(const ga_module *module, const ga_entry *entry)
{
    bool is_settled[GA_MAX_KERNEL_GENERICS] = {0};
    for (int i = 0; i < entry->parameters.count; i++) {
        const ga_kernel_parameter *parameter = &entry->parameters.v[i];
        if (parameter->generic != GA_NOT_GENERIC && parameter->space != GA_SPACE_LOCAL)
            is_settled[parameter->generic] = true;
    }
    for (int i = 0; i < module->generic_count; i++)
        if (!is_settled[i])
            return ga_fail(GA_ERR_DTYPE,
                           "%s takes no array or number of the generic type %s: bind it to a dtype",
                           entry->name, module->generic_names[i]);
    return GA_OK;
}

static ga_status read_dtype(ga_word word, ga_dtype *dtype)
{
    for (*dtype = GA_BOOL; *dtype <= GA_C128; ++*dtype)
        if (ga_word_is(word, ga_dtype_name(*dtype)) || ga_word_is(word, ga_device_name_of(*dtype)))
            return GA_OK;
    return ga_fail(GA_ERR_FORMAT, "\"%.*s\" in `signatures` is not a dtype such as f32 or i64",
                   (int)ga_lesser(word.length, GA_MAX_KERNEL_NAME), word.start);
}

/* Leaves `*token` at the semicolon or the end that follows. */
static ga_status read_signature(ga_generics *signature, ga_word *token, int generic_count)
{
    *signature = (ga_generics){0};
    for (int i = 0; i < generic_count; i++) {
        *token = ga_token_after(*token);
        GA_TRY(read_dtype(*token, &signature->v[i]));
        *token = ga_token_after(*token);
        if (i + 1 < generic_count ? *token->start != ',' : token->length && *token->start != ';')
            return ga_fail(GA_ERR_FORMAT,
                           "a signature has a dtype for each generic alias, %d here, between "
                           "commas; semicolons go between signatures",
                           generic_count);
    }
    return GA_OK;
}

ga_status ga_signatures_read(ga_signatures *signatures, const char *text, const ga_module *module,
                             const ga_entry *entry)
{
    *signatures = (ga_signatures){0};
    GA_TRY(check_settled(module, entry));
    if (!text)
        return GA_OK;
    if (module->generic_count == 0)
        return ga_fail(GA_ERR_ARGUMENT, "%s has `signatures`, but no alias of GA_AUTO in `types`",
                       entry->name);

    ga_word token = {text, 0};
    do {
        if (signatures->count == GA_MAX_KERNEL_LIST)
            return ga_fail(GA_ERR_LIMIT, "there are over %d signatures", GA_MAX_KERNEL_LIST);
        ga_generics *grown = ga_grow(signatures->v, signatures->count, sizeof *grown);
        if (!grown)
            return GA_ERR_MEMORY;
        signatures->v = grown;
        GA_TRY(read_signature(&grown[signatures->count++], &token, module->generic_count));
    } while (token.length);
    return GA_OK;
}

/* ---- Inferred ---- */

bool ga_is_passable(ga_type type, ga_dtype dtype)
{
    if (type.weak)
        return ga_types_promote((ga_type[]){type, {dtype, false}}, 2) == dtype;
    return ga_dtype_kind(type.dtype) <= ga_dtype_kind(dtype);
}

/* An argument that differs from the first pointer's is refused later, as any wrong dtype is. */
static ga_status infer(ga_type *type, int generic, const ga_module *module, const ga_entry *entry,
                       const ga_operand *const *arguments)
{
    ga_type numbers[GA_MAX_KERNEL_PARAMS];
    int count = 0;
    bool all_weak = true;
    for (int i = 0; i < entry->parameters.count; i++) {
        const ga_kernel_parameter *parameter = &entry->parameters.v[i];
        const bool is_host = arguments[i]->kind == GA_OPERAND_HOST;
        if (parameter->generic != generic || parameter->space == GA_SPACE_LOCAL ||
            (is_host && arguments[i]->dtype == GA_AUTO))
            continue;
        *type = ga_operand_type(arguments[i]);
        if (ga_takes_array(parameter))
            return GA_OK;
        numbers[count++] = *type;
        all_weak &= type->weak;
    }
    if (count == 0)
        return ga_fail(GA_ERR_DTYPE, "no argument gives %s's type %s: give a host buffer its dtype",
                       entry->name, module->generic_names[generic]);
    *type = (ga_type){ga_types_promote(numbers, count), all_weak};
    return GA_OK;
}

static bool fits(const ga_generics *signature, const ga_type *types, int count)
{
    for (int i = 0; i < count; i++)
        if (types[i].weak ? !ga_is_passable(types[i], signature->v[i])
                          : types[i].dtype != signature->v[i])
            return false;
    return true;
}

static void add_signature(ga_text *text, const ga_generics *signature, const ga_module *module)
{
    for (int i = 0; i < module->generic_count; i++)
        ga_text_format(text, "%s%s = %s", i ? ", " : "(", module->generic_names[i],
                       ga_dtype_name(signature->v[i]));
    ga_text_add(text, ")");
}

static ga_status fail_undeclared(const ga_generics *given, const ga_signatures *signatures,
                                 const ga_module *module, const ga_entry *entry)
{
    char room[256] = "";
    ga_text text = GA_TEXT_IN(room);
    add_signature(&text, given, module);
    for (int i = 0; i < signatures->count; i++) {
        ga_text_add(&text, i ? ", " : ", only ");
        add_signature(&text, &signatures->v[i], module);
    }
    ga_record_failure(GA_ERR_DTYPE, "%s has no signature %s", entry->name, text.bytes);
    ga_text_free(&text);
    return GA_ERR_DTYPE;
}

ga_status ga_generics_infer(ga_generics *generics, const ga_signatures *signatures,
                            const ga_module *module, const ga_entry *entry,
                            const ga_operand *const *arguments)
{
    ga_type types[GA_MAX_KERNEL_GENERICS] = {0};
    *generics = (ga_generics){0};
    for (int i = 0; i < module->generic_count; i++) {
        GA_TRY(infer(&types[i], i, module, entry, arguments));
        generics->v[i] = types[i].dtype;
    }
    for (int i = 0; i < signatures->count; i++) {
        if (fits(&signatures->v[i], types, module->generic_count)) {
            *generics = signatures->v[i];
            return GA_OK;
        }
    }
    return signatures->count ? fail_undeclared(generics, signatures, module, entry) : GA_OK;
}
