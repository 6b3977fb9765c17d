/* From a caller's operands to types and views. Check an operand first: the rest trust it. */
#pragma once

#include <gpuarray/operand.h>

#include "array/handle.h"
#include "layout/value.h"

/* Refuses a NULL array, and an operand that is malformed. `what` names it in messages. */
ga_status ga_operand_check(const ga_operand *operand, const char *what);

/* The operand's array, or NULL for a number: what ga_submit takes among its inputs. */
static inline const ga_array *ga_array_in(const ga_operand *operand)
{
    return operand->kind == GA_OPERAND_ARRAY ? operand->array : NULL;
}

/* A number's value as it was given, before any cast. */
ga_value ga_operand_value(const ga_operand *operand);

ga_type ga_operand_type(const ga_operand *operand);

/* An array's own view, borrowed, or a number as a 0-d view. A weak number takes the dtype `wanted`,
 * or its default for GA_AUTO; the others keep theirs. GA_ERR_DTYPE if an integer does not fit an
 * integer dtype, or a complex number would lose its imaginary part. */
ga_status ga_operand_view(ga_view *view, const ga_operand *operand, ga_dtype wanted);
