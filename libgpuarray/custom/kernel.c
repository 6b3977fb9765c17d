#include "custom/kernel.h"

#include <gpuarray/scope.h>

#include "array/operand.h"
#include "base/memory.h"
#include "base/options.h"
#include "custom/description.h"
#include "custom/match.h"
#include "runtime/driver.h"

GA_ASSERT_ENDS_WITH(ga_kernel_desc, debug);

static ga_status keep_default(ga_kernel *k, int index, const ga_operand *given)
{
    if (given->kind == GA_OPERAND_HOST)
        return ga_fail(GA_ERR_ARGUMENT, "the default of %.*s is a host buffer: make it an array",
                       GA_SPELL(k->entry->parameters.v[index].name));
    k->defaults[index] = *given;
    const ga_array *array = ga_array_in(given);
    if (array) {
        ga_array *own = ga_handle_new(array->queue, &array->view);
        if (!own)
            return GA_ERR_MEMORY;
        own->read_only = array->read_only;
        k->defaults[index].array = ga_keep(own);
    }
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

static ga_status get_module(ga_kernel_desc desc, ga_module **module)
{
    ga_text file = {0};
    ga_status status = ga_description_check(&desc);
    if (status == GA_OK && desc.path) {
        status = ga_description_read_file(&file, desc.path);
        desc.source = file.bytes;
    }
    if (status == GA_OK)
        status = ga_module_get(&desc, module);
    ga_text_free(&file);
    return status;
}

ga_kernel *ga_kernel_new(const ga_kernel_desc *desc)
{
    GA_ENTER();
    if (!desc)
        return ga_fail_null(GA_ERR_ARGUMENT, "desc is NULL");
    ga_kernel_desc full;
    ga_module *module = NULL;
    if (ga_refuse_forked_child() != GA_OK || ga_options_read(&full, sizeof full, desc) != GA_OK ||
        get_module(full, &module) != GA_OK)
        return NULL;

    const ga_entry *entry;
    ga_kernel *k = NULL;
    if (ga_module_entry(module, full.name, &entry) == GA_OK)
        k = ga_allocate(1, sizeof *k + (size_t)entry->parameters.count * sizeof *k->defaults);
    if (!k) {
        ga_module_release(module);
        return NULL;
    }
    k->module = module;
    k->entry = entry;
    if (complete(k, &full) == GA_OK)
        return k;
    ga_kernel_free(k);
    return NULL;
}

static ga_status build(const ga_kernel *k, const ga_generics *generics, ga_queue *queue)
{
    ga_program *program;
    GA_TRY(ga_module_program(k->module, k->entry, generics, queue, &program));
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
    ga_module_release(k->module);
    free(k);
}
