/* The functions and typedefs at the top level of a program. Directives are passed over, so both
 * branches of an #if are seen. */
#pragma once

#include <gpuarray/error.h>

#include "custom/token.h"

typedef enum ga_declared {
    GA_DECLARED_FUNCTION,
    GA_DECLARED_KERNEL,
    GA_DECLARED_TYPE,
} ga_declared;

typedef struct ga_declaration {
    ga_declared kind;
    ga_word name;
    ga_word head;     /* of a function: all up to its body or semicolon */
    ga_word list;     /* what stands between its parentheses */
    const char *body; /* just past its opening brace; NULL for a prototype */
} ga_declaration;

typedef struct ga_outline {
    ga_declaration *v; /* to be freed, after a failure too */
    int count;
    bool is_cut_short; /* by a bracket that is never closed */
} ga_outline;

ga_status ga_outline_read(ga_outline *outline, const char *text);

/* The first function or kernel of that name that has a body, or NULL. */
const ga_declaration *ga_outline_definition(const ga_outline *outline, ga_word name);

/* Orders the declarations by name, so that looking one up takes log n steps. */
void ga_outline_sort(ga_outline *outline);
bool ga_outline_declares(const ga_outline *sorted, ga_word name);
