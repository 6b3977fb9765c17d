#include "custom/match.h"

#include "array/operand.h"
#include "base/error.h"
#include "base/integer.h"

ga_operand ga_host_buffer(const void *data, size_t nbytes, ga_dtype dtype)
{
    return (ga_operand){GA_OPERAND_HOST, (int32_t)dtype, .array = data, .i = (int64_t)nbytes};
}

static ga_status check_form(const ga_operand *operand, const ga_entry *entry,
                            const ga_kernel_parameter *parameter)
{
    if (operand->kind != GA_OPERAND_HOST) {
        char name[GA_MAX_KERNEL_NAME + 1];
        memcpy(name, parameter->name.start, (size_t)parameter->name.length);
        name[parameter->name.length] = '\0';
        return ga_operand_check(operand, name);
    }
    const size_t bytes = (size_t)operand->i;
    if (bytes > GA_MAX_SIZE)
        return ga_fail_argument(GA_ERR_LIMIT, entry, parameter, "has %zu bytes, over 2^58", bytes);
    if (bytes > 0 && !operand->array)
        return ga_fail_argument(GA_ERR_ARGUMENT, entry, parameter, "has %zu bytes at NULL", bytes);
    return operand->dtype == GA_AUTO ? GA_OK : ga_dtype_check((ga_dtype)operand->dtype);
}

/* NULL if the parameter takes this kind of operand. */
static const char *kind_wanted(const ga_kernel_parameter *parameter, const ga_operand *operand)
{
    const bool is_array = operand->kind == GA_OPERAND_ARRAY;
    const bool is_host = operand->kind == GA_OPERAND_HOST;
    if (ga_takes_array(parameter))
        return is_array || is_host ? NULL : "an array or a host buffer";
    if (parameter->space == GA_SPACE_LOCAL)
        return operand->kind == GA_OPERAND_INT || operand->kind == GA_OPERAND_UINT
                   ? NULL
                   : "the number of its local elements, as an integer";
    if (parameter->lanes > 1)
        return is_host ? NULL : "a host buffer that holds the vector";
    if (parameter->dtype == GA_AUTO && parameter->generic == GA_NOT_GENERIC)
        return is_host || (!is_array && operand->dtype != GA_AUTO)
                   ? NULL
                   : "a ga_scalar or a host buffer, as its type is not a known one";
    return is_array || is_host ? "a number" : NULL;
}

static ga_status match(const ga_operand **matched, const ga_entry *entry, int index,
                       const ga_operand *operand)
{
    const ga_kernel_parameter *parameter = &entry->parameters.v[index];
    if (matched[index])
        return ga_fail(GA_ERR_ARGUMENT, "argument %.*s of %s is given twice",
                       GA_SPELL(parameter->name), entry->name);
    GA_TRY(check_form(operand, entry, parameter));
    const char *wanted = kind_wanted(parameter, operand);
    if (wanted)
        return ga_fail_argument(GA_ERR_ARGUMENT, entry, parameter, "must be %s", wanted);
    matched[index] = operand;
    return GA_OK;
}

static ga_status check_list(ga_args args)
{
    if (args.n < 0 || (args.n > 0 && !args.v))
        return ga_fail(GA_ERR_ARGUMENT, "the %d arguments are not a list", args.n);
    return GA_OK;
}

static ga_status find_parameter(const ga_entry *entry, ga_word name, int *index)
{
    for (*index = 0; *index < entry->parameters.count; ++*index)
        if (ga_words_equal(name, entry->parameters.v[*index].name))
            return GA_OK;

    char room[256] = "";
    ga_text names = GA_TEXT_IN(room);
    for (int i = 0; i < entry->parameters.count; i++)
        ga_text_format(&names, "%s%.*s", i ? ", " : "", GA_SPELL(entry->parameters.v[i].name));
    ga_record_failure(GA_ERR_ARGUMENT, "%s(%s) has no parameter %.*s", entry->name, names.bytes,
                      (int)ga_lesser(name.length, GA_MAX_KERNEL_NAME), name.start);
    ga_text_free(&names);
    return GA_ERR_ARGUMENT;
}

ga_status ga_match_named(const ga_operand **matched, const ga_entry *entry, const ga_named *named)
{
    GA_TRY(check_list(named->values));
    const char *names = named->names ? named->names : "", *at = ga_past_spaces(names);
    int taken = 0;
    for (; taken < named->values.n && (taken == 0 || *at == ','); taken++) {
        const ga_word name = ga_identifier_at(ga_past_spaces(at + (taken > 0)));
        if (!name.length)
            break;
        int index;
        GA_TRY(find_parameter(entry, name, &index));
        GA_TRY(match(matched, entry, index, &named->values.v[taken]));
        at = ga_past_spaces(ga_end_of(name));
    }
    if (taken < named->values.n || *at)
        return ga_fail(GA_ERR_ARGUMENT, "\"%s\" is not one name for each of %d values, with commas",
                       names, named->values.n);
    return GA_OK;
}

ga_status ga_match_all(const ga_operand **matched, const ga_kernel *k, ga_args args,
                       const ga_named *named)
{
    const ga_entry *entry = k->entry;
    GA_TRY(check_list(args));
    if (args.n > entry->parameters.count)
        return ga_fail(GA_ERR_ARGUMENT, "%s takes %d arguments, not %d", entry->name,
                       entry->parameters.count, args.n);
    for (int i = 0; i < args.n; i++)
        GA_TRY(match(matched, entry, i, &args.v[i]));
    GA_TRY(ga_match_named(matched, entry, named));

    for (int i = args.n; i < entry->parameters.count; i++) {
        if (!matched[i] && !(k->has_default >> i & 1))
            return ga_fail_argument(GA_ERR_ARGUMENT, entry, &entry->parameters.v[i],
                                    "is missing, and has no default: it is number %d of %d", i + 1,
                                    entry->parameters.count);
        if (!matched[i])
            matched[i] = &k->defaults[i];
    }
    return GA_OK;
}
