/* Making the node of any elementwise operation, with nothing on the heap. */
#pragma once

#include "array/operand.h"
#include "recipe/draft.h"

/* Types, converts and broadcasts op->arity checked operands of a public or a user's operation. */
ga_status ga_draft_operation(ga_map_draft *draft, const ga_op *op, const ga_operand *operands);

/* Checks the operands, drafts the operation and submits it. */
ga_array *ga_elementwise(ga_array *out, const ga_op *op, const ga_operand *operands);
