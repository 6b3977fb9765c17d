/* The dtypes that a kernel's generic aliases take: those declared, and those of one launch. */
#pragma once

#include "custom/module.h"
#include "layout/dtype.h"

typedef struct ga_signatures {
    ga_generics *v; /* to be freed, after a failure too */
    int count;      /* 0 admits any */
} ga_signatures;

/* Reads "f32, i32; f64, i64", or NULL. Also checks that the entry's arguments can settle each of
 * the generic aliases. */
ga_status ga_signatures_read(ga_signatures *signatures, const char *text, const ga_module *module,
                             const ga_entry *entry);

/* Settles the aliases from one checked argument for each parameter. Of several signatures that weak
 * numbers fit, the first is taken. */
ga_status ga_generics_infer(ga_generics *generics, const ga_signatures *signatures,
                            const ga_module *module, const ga_entry *entry,
                            const ga_operand *const *arguments);

/* Whether a number of this type may be passed as the dtype. */
bool ga_is_passable(ga_type type, ga_dtype dtype);
