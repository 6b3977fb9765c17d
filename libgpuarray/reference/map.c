/* The nodes that take each element from a few others. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "reference/elements.h"

static ga_status fail_bad_index(const ga_host_operands *in)
{
    return ga_fail(GA_ERR_BOUNDS, "index %.0Lf is out of bounds for an axis of %" PRIu64, in->a.re,
                   in->b.bits);
}

ga_status ga_evaluate_map(const ga_node *node, const ga_host_view *inputs,
                          const ga_host_result *result)
{
    const ga_op *op = node->map.op;
    if (!op->host)
        return ga_fail(GA_ERR_UNSUPPORTED, "the operation %s has no host function", op->name);

    ga_host_operands in = {.result = node->dtype};
    ga_value *const operands[] = {&in.a, &in.b, &in.c};
    ga_walk walks[GA_LENGTH(operands)];
    const int arity = (int)ga_lesser(op->arity, GA_LENGTH(operands));
    for (int i = 0; i < arity; i++)
        walks[i] = ga_walk_over(&inputs[i].view->layout);

    const int64_t size = ga_layout_size(&result->layout);
    for (int64_t at = 0; at < size; at++) {
        for (int i = 0; i < arity; i++)
            *operands[i] =
                ga_element_as(node->map.signature.operands[i], &inputs[i], ga_walk_next(&walks[i]));
        const ga_value value = op->host(&in);
        if (op->id == GA_OP_CHECK_INDEX && value.re < 0)
            return fail_bad_index(&in);
        ga_set_element(result, at, value);
    }
    return GA_OK;
}

static int64_t position_of(const ga_layout *layout, int64_t ordinal)
{
    int64_t position = layout->offset;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        position += ordinal % layout->shape[axis] * layout->strides[axis];
        ordinal /= layout->shape[axis];
    }
    return position;
}

ga_status ga_evaluate_gather(const ga_node *node, const ga_host_view *inputs,
                             const ga_host_result *result)
{
    ga_walk ordinals = ga_walk_over(&inputs[1].view->layout);
    const int64_t size = ga_layout_size(&result->layout);
    for (int64_t at = 0; at < size; at++) {
        const int64_t ordinal = (int64_t)ga_element_at(&inputs[1], ga_walk_next(&ordinals)).bits;
        const int64_t position = position_of(&inputs[0].view->layout, ordinal);
        ga_set_element(result, at, ga_element_as(node->dtype, &inputs[0], position));
    }
    return GA_OK;
}

ga_status ga_evaluate_concat(const ga_node *node, const ga_host_view *inputs,
                             const ga_host_result *result)
{
    const int axis = node->concat_axis;
    ga_layout region = result->layout;
    for (int i = 0; i < node->input_count; i++) {
        const ga_layout *piece = &inputs[i].view->layout;
        region.shape[axis] = piece->shape[axis];
        ga_walk from = ga_walk_over(piece), to = ga_walk_over(&region);
        for (int64_t left = ga_layout_size(piece); left > 0; left--)
            ga_set_element(result, ga_walk_next(&to),
                           ga_element_as(node->dtype, &inputs[i], ga_walk_next(&from)));
        region.offset += region.shape[axis] * region.strides[axis];
    }
    return GA_OK;
}
