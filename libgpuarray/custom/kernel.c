#include "custom/kernel.h"

#include <gpuarray/scope.h>

#include "array/operand.h"
#include "base/memory.h"
#include "base/options.h"
#include "custom/description.h"
#include "custom/match.h"
#include "runtime/device/driver.h"

static ga_kernel *allocate(const ga_entry *entry)
{
    ga_kernel *k =
        ga_allocate(1, sizeof *k + (size_t)entry->parameters.count * sizeof *k->defaults);
    if (k)
        k->entry = entry;
    return k;
}

static ga_status keep_default(ga_kernel *k, int index, const ga_operand *given)
{
    if (given->kind == GA_OPERAND_HOST)
        return ga_fail(GA_ERR_ARGUMENT, "the default of %.*s is a host buffer: make it an array",
                       GA_SPELL(k->entry->parameters.v[index].name));
    ga_operand kept = *given;
    const ga_array *array = ga_array_in(given);
    if (array) {
        ga_array *own = ga_handle_new(array->queue, &array->view);
        if (!own)
            return GA_ERR_MEMORY;
        own->read_only = array->read_only;
        kept.array = ga_keep(own);
    }
    k->defaults[index] = kept;
    k->has_default |= (uint32_t)1 << index;
    return GA_OK;
}

static ga_status complete(ga_kernel *k, const ga_kernel_desc *desc)
{
    GA_TRY(ga_signatures_read(&k->signatures, desc->signatures, k->module, k->entry));
    const ga_operand *given[GA_MAX_KERNEL_PARAMS] = {0};
    GA_TRY(ga_match_named(given, k->entry, &desc->defaults));
    for (int i = 0; i < k->entry->parameters.count; i++)
        if (given[i])
            GA_TRY(keep_default(k, i, given[i]));
    return GA_OK;
}

ga_kernel *ga_kernel_of_text(const ga_kernel_desc *desc)
{
    ga_module *module = NULL;
    if (ga_refuse_forked_child() != GA_OK || ga_module_get(desc, &module) != GA_OK)
        return NULL;

    const ga_entry *entry;
    ga_kernel *k = NULL;
    if (ga_module_entry(module, desc->name, &entry) == GA_OK)
        k = allocate(entry);
    if (!k) {
        ga_module_release(module);
        return NULL;
    }
    k->module = module;
    if (complete(k, desc) == GA_OK)
        return k;
    ga_kernel_free(k);
    return NULL;
}

ga_kernel *ga_kernel_new(const ga_kernel_desc *desc)
{
    GA_ENTER();
    if (!desc)
        return ga_fail_null(GA_ERR_ARGUMENT, "desc is NULL");
    ga_kernel_desc full;
    ga_text file = {0};
    ga_kernel *k = NULL;
    if (ga_options_read(&full, sizeof full, desc) == GA_OK &&
        ga_description_complete(&full, &file) == GA_OK)
        k = ga_kernel_of_text(&full);
    ga_text_free(&file);
    return k;
}

static ga_status inherit(ga_kernel *made, const ga_kernel *k, const char *before, const char *after)
{
    const size_t signature_bytes = (size_t)k->signatures.count * sizeof *k->signatures.v;
    made->signatures.count = k->signatures.count;
    if ((signature_bytes &&
         !(made->signatures.v = ga_duplicate(k->signatures.v, signature_bytes))) ||
        !(made->before = ga_duplicate(before, strlen(before) + 1)) ||
        !(made->after = ga_duplicate(after, strlen(after) + 1)))
        return GA_ERR_MEMORY;
    for (int i = 0; i < k->entry->parameters.count; i++)
        if (k->has_default >> i & 1)
            GA_TRY(keep_default(made, i, &k->defaults[i]));
    return GA_OK;
}

ga_kernel *ga_kernel_vary(const ga_kernel *k, const char *before, const char *after,
                          const ga_cover *cover)
{
    ga_kernel *made = allocate(k->entry);
    if (!made)
        return NULL;
    k->module->references++;
    made->module = k->module;
    made->cover = *cover;
    if (inherit(made, k, before, after) == GA_OK)
        return made;
    ga_kernel_free(made);
    return NULL;
}

static ga_status build(const ga_kernel *k, const ga_generics *generics, ga_queue *queue)
{
    ga_program *program;
    const ga_variant variant = ga_kernel_variant(k, generics);
    GA_TRY(ga_variant_program(&variant, k->entry, queue, &program));
    ga_program_release(program);
    return GA_OK;
}

ga_status ga_kernel_build(ga_kernel *k, ga_queue *q)
{
    GA_ENTER();
    if (!k || !q)
        return ga_fail_null_argument(k ? "q" : "k");
    GA_TRY(ga_refuse_forked_child());
    if (k->module->generic_count == 0)
        return build(k, &(ga_generics){0}, q);
    if (k->signatures.count == 0)
        return ga_fail(GA_ERR_ARGUMENT, "%s is generic, so building it ahead needs `signatures`",
                       k->entry->name);
    for (int i = 0; i < k->signatures.count; i++)
        GA_TRY(build(k, &k->signatures.v[i], q));
    return GA_OK;
}

void ga_kernel_free(ga_kernel *k)
{
    if (!k)
        return;
    for (int i = 0; i < k->entry->parameters.count; i++)
        ga_free((ga_array *)ga_array_in(&k->defaults[i]));
    free(k->signatures.v);
    free(k->before);
    free(k->after);
    ga_module_release(k->module);
    free(k);
}
