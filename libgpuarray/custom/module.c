#include "custom/module.h"

#include "base/cache.h"
#include "base/error.h"
#include "base/memory.h"
#include "custom/description.h"
#include "custom/helpers.h"
#include "custom/placeholders.h"
#include "custom/preamble.h"
#include "custom/rewrite.h"
#include "layout/dtype.h"

enum { KEPT_MODULES = 512, KEPT_MODULE_BYTES = 64 << 20 };

/* ---- The text ---- */

static ga_status assemble(ga_text *text, const ga_kernel_desc *desc)
{
    ga_add_defines(text, desc->defines);

    ga_text program = {0};
    ga_status status = GA_OK;
    if (desc->source)
        status =
            ga_add_filled(&program, desc->path ? desc->path : "source", desc->source, desc->holes);
    if (status == GA_OK && desc->body)
        status = ga_add_function(&program, "kernel void", desc);
    if (status == GA_OK)
        status = ga_add_helpers(text, desc, program.bytes);
    if (status == GA_OK)
        ga_text_add(text, program.bytes);
    ga_text_free(&program);
    return status == GA_OK ? text->status : status;
}

/* The caches would not see a change to the included file. */
static ga_status refuse_includes(const char *text)
{
    for (ga_word token = ga_token_at(text); token.length; token = ga_token_after(token))
        if (*token.start == '#' && ga_word_is(ga_token_after(token), "include"))
            return ga_fail(GA_ERR_UNSUPPORTED,
                           "a kernel cannot use #include: give the shared code in `helpers`");
    return GA_OK;
}

/* ---- The entries ---- */

static char *keep_word(ga_module *module, ga_word word)
{
    char *string = ga_arena_allocate(&module->arena, (size_t)word.length + 1, 1);
    return string ? memcpy(string, word.start, (size_t)word.length) : NULL;
}

/* A name may come again, in another branch of an #if. */
static ga_status add_entry(ga_module *module, ga_word name, ga_word list,
                           const ga_kernel_parameters *parameters)
{
    int count = 0;
    ga_entry **end = &module->entries;
    for (; *end && !ga_word_is(name, (*end)->name); end = &(*end)->next)
        count++;
    if (*end && !ga_words_equal((*end)->list, list))
        return ga_fail(GA_ERR_FORMAT, "kernel %s is defined twice, with different parameters",
                       (*end)->name);
    if (*end)
        return GA_OK;
    if (count == GA_MAX_KERNEL_LIST)
        return ga_fail(GA_ERR_LIMIT, "the source has over %d kernels", GA_MAX_KERNEL_LIST);

    const ga_entry entry = {NULL, keep_word(module, name), list, *parameters};
    *end = entry.name ? ga_arena_duplicate(&module->arena, &entry, sizeof entry) : NULL;
    return *end ? GA_OK : GA_ERR_MEMORY;
}

static ga_status read_opencl(ga_module *module, const ga_kernel_desc *desc)
{
    GA_TRY(assemble(&module->text, desc));
    GA_TRY(refuse_includes(module->text.bytes));
    ga_rewrite_members(module->text.bytes);
    GA_TRY(ga_outline_read(&module->outline, module->text.bytes));

    const char *at = module->text.bytes;
    for (int i = 0; i < module->outline.count; i++) {
        const ga_declaration *kernel = &module->outline.v[i];
        if (kernel->kind != GA_DECLARED_KERNEL)
            continue;
        ga_kernel_parameters parameters;
        GA_TRY(ga_parameters_read(&parameters, kernel->list, module->aliases, kernel->name));
        ga_rewrite_kernel(&module->code, &at, kernel, &parameters);
        if (kernel->body)
            GA_TRY(add_entry(module, kernel->name, kernel->list, &parameters));
    }
    ga_text_add(&module->code, at);
    ga_outline_sort(&module->outline);
    return module->code.status;
}

static ga_status read_spirv(ga_module *module, const ga_kernel_desc *desc)
{
    ga_text_add(&module->text, desc->params);
    GA_TRY(module->text.status);
    const ga_word name = ga_word_of(desc->name), list = ga_word_of(module->text.bytes);
    ga_kernel_parameters parameters;
    GA_TRY(ga_parameters_read(&parameters, list, module->aliases, name));
    for (int i = 0; i < parameters.count; i++)
        if (parameters.v[i].rank)
            return ga_fail(GA_ERR_UNSUPPORTED, "%s is in SPIR-V, so %.*s cannot be strided",
                           desc->name, GA_SPELL(parameters.v[i].name));
    GA_TRY(add_entry(module, name, list, &parameters));
    ga_text_append(&module->code, desc->spirv, desc->spirv_size);
    return module->code.status;
}

static ga_status keep_aliases(ga_module *module, ga_aliases aliases)
{
    ga_alias *kept = ga_arena_allocate(&module->arena, (size_t)aliases.n, sizeof *kept);
    for (int i = 0; kept && i < aliases.n; i++) {
        kept[i] = (ga_alias){keep_word(module, ga_word_of(aliases.v[i].name)), aliases.v[i].dtype};
        if (!kept[i].name)
            return GA_ERR_MEMORY;
        if (kept[i].dtype == GA_AUTO)
            module->generic_names[module->generic_count++] = kept[i].name;
    }
    module->aliases = (ga_aliases){kept, aliases.n};
    return kept ? GA_OK : GA_ERR_MEMORY;
}

ga_status ga_module_entry(const ga_module *module, const char *name, const ga_entry **entry)
{
    for (*entry = module->entries; *entry; *entry = (*entry)->next)
        if (strcmp((*entry)->name, name) == 0)
            return GA_OK;

    char room[256] = "";
    ga_text others = GA_TEXT_IN(room);
    for (const ga_entry *other = module->entries; other; other = other->next)
        ga_text_format(&others, "%s%s", others.length ? ", " : ", only ", other->name);
    ga_record_failure(GA_ERR_ARGUMENT, "the source has no kernel %s%s%s", name, others.bytes,
                      module->outline.is_cut_short ? "; one of its brackets is never closed" : "");
    ga_text_free(&others);
    return GA_ERR_ARGUMENT;
}

/* ---- Sharing ---- */

static void retain_value(void *module)
{
    atomic_fetch_add_explicit(&((ga_module *)module)->references, 1, memory_order_relaxed);
}

static void release_value(void *module)
{
    ga_module_release(module);
}

static size_t weigh_value(const void *value)
{
    const ga_module *module = value;
    return sizeof *module + module->text.capacity + module->code.capacity;
}

void ga_module_release(ga_module *module)
{
    if (!module || --module->references > 0)
        return;
    ga_arena_free(&module->arena);
    ga_text_free(&module->text);
    ga_text_free(&module->code);
    free(module->outline.v);
    free(module);
}

static ga_status make_module(const ga_kernel_desc *desc, ga_module **module)
{
    static atomic_uint_fast64_t last_number;

    ga_module *made = ga_allocate(1, sizeof *made);
    if (!made)
        return GA_ERR_MEMORY;
    atomic_init(&made->references, 1);
    made->number = ++last_number;
    made->is_spirv = desc->spirv;
    made->is_debug = desc->debug;
    ga_status status = keep_aliases(made, desc->types);
    if (status == GA_OK)
        status = made->is_spirv ? read_spirv(made, desc) : read_opencl(made, desc);
    if (status == GA_OK)
        *module = made;
    else
        ga_module_release(made);
    return status;
}

/* By their identities. It lasts as long as the process. NULL with the failure recorded. */
static ga_cache *recent_modules(void)
{
    static const ga_cache_values modules = {
        .retain = retain_value,
        .release = release_value,
        .bytes = weigh_value,
        .max_bytes = KEPT_MODULE_BYTES,
    };
    static ga_cache *_Atomic shared;
    ga_cache *known = shared;
    if (known)
        return known;
    ga_cache *made = ga_cache_new(KEPT_MODULES, &modules);
    if (!made || atomic_compare_exchange_strong(&shared, &known, made))
        return made;
    ga_cache_free(made);
    return known;
}

ga_status ga_module_get(const ga_kernel_desc *desc, ga_module **module)
{
    ga_cache *recent = recent_modules();
    if (!recent)
        return GA_ERR_MEMORY;

    char room[2048];
    ga_text identity = GA_TEXT_IN(room);
    ga_status status = ga_description_identify(&identity, desc);
    if (status == GA_OK && !(*module = ga_cache_find(recent, identity.bytes, identity.length))) {
        status = make_module(desc, module);
        if (status == GA_OK)
            ga_cache_insert(recent, identity.bytes, identity.length, *module);
    }
    ga_text_free(&identity);
    return status;
}

/* ---- Programs ---- */

typedef struct program_key {
    char kind[8]; /* sets it apart from the keys of built-in kernels */
    uint64_t module;
    ga_generics generics;
} program_key;

typedef struct order {
    const ga_variant *variant;
    const ga_queue *queue;
} order;

void ga_variant_write_source(ga_text *source, const ga_variant *variant, const ga_queue *queue)
{
    const ga_module *module = variant->module;
    if (!module->is_spirv)
        ga_write_preamble(source, module, &variant->generics, ga_queue_traits(queue)->has_fp64);
    if (variant->before)
        ga_text_add(source, variant->before);
    ga_text_append(source, module->code.bytes, module->code.length);
    if (variant->after)
        ga_text_add(source, variant->after);
}

static void write_source(ga_text *source, const void *subject)
{
    const order *wanted = subject;
    ga_variant_write_source(source, wanted->variant, wanted->queue);
}

static ga_status refuse_fp64(const ga_entry *entry, const ga_generics *generics,
                             const ga_queue *queue)
{
    for (int i = 0; i < entry->parameters.count; i++) {
        const ga_kernel_parameter *parameter = &entry->parameters.v[i];
        const ga_dtype dtype = ga_parameter_dtype(parameter, generics);
        if (GA_DTYPE_BIT(dtype) & GA_DTYPES_FP64)
            return ga_fail(GA_ERR_UNSUPPORTED,
                           "parameter %.*s of %s is %s, which needs fp64, and the device %s lacks "
                           "that",
                           GA_SPELL(parameter->name), entry->name, ga_dtype_name(dtype),
                           ga_device_name(ga_queue_device(queue)));
    }
    return GA_OK;
}

ga_status ga_variant_program(const ga_variant *variant, const ga_entry *entry, ga_queue *queue,
                             ga_program **program)
{
    const ga_module *module = variant->module;
    if (!ga_queue_traits(queue)->has_fp64)
        GA_TRY(refuse_fp64(entry, &variant->generics, queue));

    char room[768];
    ga_text key = GA_TEXT_IN(room);
    ga_text_append(&key, &(program_key){"custom", module->number, variant->generics},
                   sizeof(program_key));
    if (variant->before) {
        ga_text_append(&key, variant->before, strlen(variant->before) + 1);
        ga_text_add(&key, variant->after);
    }

    /* PoCL prints warnings to the program's stderr. */
    const ga_program_request request = {
        .key = key.bytes,
        .key_size = key.length,
        .entry = entry->name,
        .options = module->is_debug ? "-cl-opt-disable" : "-w",
        .write_source = write_source,
        .subject = &(order){variant, queue},
        .is_spirv = module->is_spirv,
    };
    const ga_status status =
        key.status == GA_OK ? ga_program_get(queue, &request, program) : key.status;
    ga_text_free(&key);
    return status;
}
