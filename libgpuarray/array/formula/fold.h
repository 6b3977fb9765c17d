/* Operations on weak numbers alone, with Python's answers. */
#pragma once

#include "array/operand.h"

/* Gives a weak number. Integers are exact, from the least i64 to the greatest u64. */
ga_status ga_fold(const ga_op *op, const ga_operand *operands, ga_operand *result);
