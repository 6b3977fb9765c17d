/* A module: a description's program, read and rewritten. Equal descriptions get the same one while
 * it is among the most recently described, so its number can stand for all of its text. Modules are
 * counted, and never change. */
#pragma once

#include <stdatomic.h>

#include "base/arena.h"
#include "base/text.h"
#include "custom/outline.h"
#include "custom/parameters.h"
#include "dispatch/dispatch.h"

/* One of a module's kernels. */
typedef struct ga_entry {
    struct ga_entry *next;
    const char *name;
    ga_word list;
    ga_kernel_parameters parameters;
} ga_entry;

typedef struct ga_module {
    atomic_long references;
    uint64_t number;
    ga_arena arena;
    ga_text text;       /* the defines, helpers and program; or, for SPIR-V, the parameters */
    ga_outline outline; /* of `text`, sorted */
    ga_text code;       /* what is built: `text` as OpenCL C, or SPIR-V */
    ga_entry *entries;
    ga_aliases aliases;
    int generic_count;
    const char *generic_names[GA_MAX_KERNEL_GENERICS];
    bool is_spirv, is_debug;
} ga_module;

/* The dtypes of a module's generic aliases, and GA_AUTO past those. */
typedef struct ga_generics {
    ga_dtype v[GA_MAX_KERNEL_GENERICS];
} ga_generics;

/* A new reference. The description has been checked, and its `source` holds any file's text. */
ga_status ga_module_get(const ga_kernel_desc *desc, ga_module **module);
void ga_module_release(ga_module *module);

/* GA_ERR_ARGUMENT lists the kernels that there are. */
ga_status ga_module_entry(const ga_module *module, const char *name, const ga_entry **entry);

/* A module, with all else that its source depends on. */
typedef struct ga_variant {
    const ga_module *module;
    ga_generics generics;
    const char *before, *after; /* lines around its code; both NULL if there are none */
} ga_variant;

void ga_variant_write_source(ga_text *source, const ga_variant *variant, const ga_queue *queue);

/* A new reference to an entry's program. One that is cached costs no source. */
ga_status ga_variant_program(const ga_variant *variant, const ga_entry *entry, ga_queue *queue,
                             ga_program **program);

/* GA_AUTO if the parameter's type is opaque. */
static inline ga_dtype ga_parameter_dtype(const ga_kernel_parameter *parameter,
                                          const ga_generics *generics)
{
    return parameter->generic == GA_NOT_GENERIC ? parameter->dtype
                                                : generics->v[parameter->generic];
}
