#include "array/draft.h"

#include <string.h>

void ga_draft(ga_node *draft, ga_view *result, ga_node_kind kind, ga_dtype dtype,
              const ga_layout *like, const ga_view *inputs, int input_count)
{
    *draft = (ga_node){
        .kind = kind,
        .dtype = dtype,
        .rank = like->rank,
        .input_count = input_count,
        .inputs = inputs,
    };
    memcpy(draft->shape, like->shape, (size_t)like->rank * sizeof *like->shape);
    ga_view_of_node(result, draft);
}

void ga_draft_cast(ga_node *draft, ga_view *result, const ga_view *input, ga_dtype dtype)
{
    ga_draft(draft, result, GA_NODE_MAP, dtype, &input->layout, input, 1);
    draft->map = (ga_map_node){ga_op_of(GA_OP_CAST), {.operands = {input->dtype}, .result = dtype}};
}

void ga_view_filled(ga_view *view, ga_dtype dtype, ga_value value, const ga_layout *like)
{
    *view = (ga_view){
        .source = GA_SOURCE_NUMBER,
        .dtype = dtype,
        .number = ga_number_of(dtype, value),
    };
    for (int axis = 0; axis < like->rank; axis++)
        ga_layout_append(&view->layout, like->shape[axis], 0);
}
