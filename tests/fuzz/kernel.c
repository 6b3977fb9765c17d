/* Kernel descriptions: placeholders, helpers, the outline, parameters, rewriting, signatures and
 * defaults. The input is fields that end with a zero byte, each after a letter that says which it
 * is. */
#include "custom/kernel.h"

#include "custom/preamble.h"
#include "fuzz.h"

enum { MAX_FIELDS = 16 };

typedef struct description {
    ga_kernel_desc desc;
    ga_snippet helpers[MAX_FIELDS], defines[MAX_FIELDS], holes[MAX_FIELDS];
    ga_alias types[MAX_FIELDS];
    ga_operand defaults[MAX_FIELDS];
} description;

/* From "name=text". */
static ga_snippet split(char *field)
{
    char *sign = strchr(field, '=');
    if (sign)
        *sign = '\0';
    return (ga_snippet){field, sign ? sign + 1 : ""};
}

static void set_field(description *d, char letter, char *field)
{
    static const uint32_t least_spirv[] = {0x07230203, 0, 0, 0, 0, 1 << 16};
    ga_kernel_desc *desc = &d->desc;
    const char **const texts[] = {
        ['n'] = &desc->name,   ['p'] = &desc->params,     ['b'] = &desc->body,
        ['s'] = &desc->source, ['g'] = &desc->signatures, ['a'] = &desc->defaults.names,
    };
    if (letter > 0 && letter < GA_LENGTH(texts) && texts[(int)letter]) {
        *texts[(int)letter] = field;
    } else if (letter == 'h') {
        d->helpers[desc->helpers.n++] = split(field);
    } else if (letter == 'd') {
        d->defines[desc->defines.n++] = split(field);
    } else if (letter == '$') {
        d->holes[desc->holes.n++] = split(field);
    } else if (letter == 't') {
        const ga_snippet alias = split(field);
        d->types[desc->types.n++] = (ga_alias){alias.name, (ga_dtype)(*alias.text & 15)};
    } else if (letter == '1') {
        d->defaults[desc->defaults.values.n++] = ga_operand_int(1);
    } else if (letter == 'v') {
        desc->spirv = least_spirv;
        desc->spirv_size = sizeof least_spirv;
    }
}

static bool lies_in(ga_word part, ga_word whole)
{
    return part.start >= whole.start && ga_end_of(part) <= ga_end_of(whole);
}

static void check_entry(const ga_entry *entry, const ga_module *module)
{
    require(lies_in(entry->list, (ga_word){module->text.bytes, (int)module->text.length}));
    require(entry->parameters.count <= GA_MAX_KERNEL_PARAMS);
    for (int i = 0; i < entry->parameters.count; i++) {
        const ga_kernel_parameter *parameter = &entry->parameters.v[i];
        require(lies_in(parameter->name, entry->list) && ga_is_identifier(parameter->name));
        require(parameter->dtype == GA_AUTO || ga_dtype_size(parameter->dtype) > 0);
        require(parameter->generic < module->generic_count);
        require(parameter->generic == GA_NOT_GENERIC || parameter->dtype == GA_AUTO);
        require(parameter->rank >= 0 && parameter->rank <= GA_MAX_RANK);
        require(ga_takes_array(parameter) || !(parameter->rank || parameter->is_written));
    }
}

static int count_lines(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

/* Rewriting keeps the lines and the declarations. */
static void check_rewritten(const ga_module *module)
{
    require(count_lines(module->code.bytes) == count_lines(module->text.bytes));
    ga_outline outline;
    require(succeeded(ga_outline_read(&outline, module->code.bytes)));
    require(outline.count == module->outline.count);
    for (int i = 0; i < outline.count; i++)
        require(ga_outline_declares(&module->outline, outline.v[i].name));
    free(outline.v);
}

static void check_kernel(const ga_kernel *k, const char *name)
{
    const ga_module *module = k->module;
    require(strcmp(k->entry->name, name) == 0);
    for (const ga_entry *entry = module->entries; entry; entry = entry->next)
        check_entry(entry, module);
    require((uint64_t)k->has_default >> k->entry->parameters.count == 0);
    for (int i = 0; i < k->signatures.count; i++)
        for (int j = 0; j < GA_MAX_KERNEL_GENERICS; j++)
            require((k->signatures.v[i].v[j] != GA_AUTO) == (j < module->generic_count));
    if (module->is_spirv)
        return;

    check_rewritten(module);
    ga_text preamble = {0};
    ga_write_preamble(&preamble, module, &(ga_generics){{GA_F32, GA_F16, GA_I8, GA_C64}}, true);
    require(succeeded(preamble.status));
    ga_text_free(&preamble);
}

void fuzz(char *bytes, size_t size)
{
    description d = {.desc = {.struct_size = sizeof d.desc, .name = "k"}};
    d.desc.helpers.v = d.helpers;
    d.desc.defines.v = d.defines;
    d.desc.holes.v = d.holes;
    d.desc.types.v = d.types;
    d.desc.defaults.values.v = d.defaults;

    /* Each field gets a block of its own, so that a read past its end is seen. */
    char *fields[MAX_FIELDS];
    int count = 0;
    for (size_t at = 0; at < size && count < MAX_FIELDS; at += strlen(bytes + at) + 1) {
        char *field = fields[count++] = strdup(bytes + at);
        require(field);
        set_field(&d, field[0], field + 1);
    }

    ga_kernel *k = ga_kernel_new(&d.desc);
    if (was_made(k))
        check_kernel(k, d.desc.name);
    ga_kernel_free(k);
    while (count > 0)
        free(fields[--count]);
}
