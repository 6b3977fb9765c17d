#include "recipe/draft.h"

#include <string.h>

#include "base/error.h"
#include "layout/shape.h"
#include "recipe/typing.h"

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

static ga_status type_views(const ga_op *op, const ga_view *views, ga_signature *signature)
{
    ga_type types[GA_MAX_OPERANDS] = {0};
    for (int i = 0; i < op->arity; i++)
        types[i].dtype = views[i].dtype;
    return ga_op_signature(op, types, signature);
}

/* The fields are set one by one, because zeroing the unused extents would be much of a small call's
 * cost. */
ga_status ga_draft_map(ga_map_draft *draft, const ga_op *op, const ga_signature *signature)
{
    ga_node *node = &draft->node;
    if (signature)
        node->map.signature = *signature;
    else
        GA_TRY(type_views(op, draft->inputs, &node->map.signature));

    atomic_init(&node->references, 0);
    node->weight = 0;
    node->kind = GA_NODE_MAP;
    node->dtype = node->map.signature.result;
    node->rank = 0;
    node->input_count = op->arity;
    node->inputs = draft->inputs;
    node->map.op = op;
    for (int i = 0; i < op->arity; i++)
        GA_TRY(ga_shape_broadcast(&node->rank, node->shape, &draft->inputs[i].layout));
    for (int i = 0; i < op->arity; i++)
        if (!ga_layout_has_shape(&draft->inputs[i].layout, node->rank, node->shape))
            GA_TRY(ga_layout_broadcast(&draft->inputs[i].layout, node->rank, node->shape));
    ga_view_of_node(&draft->result, node);
    return GA_OK;
}
