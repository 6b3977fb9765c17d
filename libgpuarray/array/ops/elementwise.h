/* Making the node of any elementwise operation, with nothing on the heap. */
#pragma once

#include "array/operand.h"

/* A draft with room for its inputs. It borrows them, and must not move. */
typedef struct ga_map_draft {
    ga_node node;
    ga_view result; /* the whole of the node */
    ga_view inputs[GA_MAX_OPERANDS];
} ga_map_draft;

/* Types, converts and broadcasts op->arity checked operands of a public or a user's operation. */
ga_status ga_draft_operation(ga_map_draft *draft, const ga_op *op, const ga_operand *operands);

/* The same for any operation, on views that the caller has put in draft->inputs. With no
 * signature, the operation's type rule makes one from their dtypes. */
ga_status ga_draft_map(ga_map_draft *draft, const ga_op *op, const ga_signature *signature);

/* Checks the operands, drafts the operation and submits it. */
ga_array *ga_elementwise(ga_array *out, const ga_op *op, const ga_operand *operands);
