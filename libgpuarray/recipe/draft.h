/* Views and nodes in the caller's memory, such as its stack. They borrow what they are made from.
 */
#pragma once

#include "layout/value.h"
#include "recipe/node.h"

/* Fills in all of a draft but its kind's own fields, with the shape of `like`, and makes `result` a
 * view of the whole of it. */
void ga_draft(ga_node *draft, ga_view *result, ga_node_kind kind, ga_dtype dtype,
              const ga_layout *like, const ga_view *inputs, int input_count);

/* The input cast to `dtype`. Whatever the input's layout, the result's is C-contiguous. */
void ga_draft_cast(ga_node *draft, ga_view *result, const ga_view *input, ga_dtype dtype);

/* One value everywhere, in the shape of `like`. */
void ga_view_filled(ga_view *view, ga_dtype dtype, ga_value value, const ga_layout *like);

/* A draft with room for its inputs. It borrows them, and must not move. */
typedef struct ga_map_draft {
    ga_node node;
    ga_view result; /* the whole of the node */
    ga_view inputs[GA_MAX_OPERANDS];
} ga_map_draft;

/* Broadcasts an operation on the views that the caller has put in draft->inputs. With no
 * signature, the operation's type rule makes one from their dtypes. */
ga_status ga_draft_map(ga_map_draft *draft, const ga_op *op, const ga_signature *signature);
