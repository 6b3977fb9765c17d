/* The nodes that take each element from a few others. */
#include <inttypes.h>

#include "base/error.h"
#include "recipe/user_op.h"
#include "reference/bound.h"

static bool has_host_function(const ga_op *op)
{
    return op->id != GA_OP_USER || ga_user_op_of(op)->host;
}

ga_value ga_map_on_host(const ga_node *node, const ga_value *operands)
{
    const ga_op *op = node->map.op;
    if (op->id == GA_OP_USER)
        return ga_user_op_on_host(ga_user_op_of(op), operands, node->dtype);
    ga_host_operands in = {.a = operands[0], .result = node->dtype};
    if (op->arity > 1)
        in.b = operands[1];
    if (op->arity > 2)
        in.c = operands[2];
    return op->host(&in);
}

static ga_status leave_unknown(const ga_op *op, const ga_host_result *result)
{
    if (!result->is_lenient)
        return ga_fail(GA_ERR_UNSUPPORTED, "the operation %s has no host function", op->name);
    for (int64_t at = ga_layout_size(&result->layout) - 1; at >= 0; at--)
        result->bounds[at] = INFINITY;
    return GA_OK;
}

ga_status ga_evaluate_map(const ga_node *node, const ga_host_view *inputs,
                          const ga_host_result *result)
{
    const ga_op *op = node->map.op;
    if (!has_host_function(op))
        return leave_unknown(op, result);

    ga_walk walks[GA_MAX_OPERANDS];
    for (int i = 0; i < op->arity; i++)
        walks[i] = ga_walk_over(&inputs[i].view->layout);

    ga_estimate operands[GA_MAX_OPERANDS];
    ga_value values[GA_MAX_OPERANDS] = {0};
    const int64_t size = ga_layout_size(&result->layout);
    for (int64_t at = 0; at < size; at++) {
        for (int i = 0; i < op->arity; i++) {
            operands[i] = ga_estimate_at(node->map.signature.operands[i], &inputs[i],
                                         ga_walk_next(&walks[i]));
            values[i] = operands[i].value;
        }
        const ga_value value = ga_map_on_host(node, values);
        if (op->id == GA_OP_CHECK_INDEX && value.re < 0 && !result->is_lenient)
            return ga_fail(GA_ERR_BOUNDS, "index %.0Lf is out of bounds for an axis of %" PRIu64,
                           values[0].re, values[1].bits);
        ga_set_element(result, at, value);
        if (result->bounds)
            result->bounds[at] = ga_bound_map(node, operands, value);
    }
    return GA_OK;
}

static void set_estimate(const ga_host_result *result, int64_t position, ga_estimate x)
{
    ga_set_element(result, position, x.value);
    if (result->bounds)
        result->bounds[position] = (double)x.bound;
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
        const ga_estimate ordinal = ga_estimate_at(GA_I64, &inputs[1], ga_walk_next(&ordinals));
        const int64_t position = position_of(&inputs[0].view->layout, (int64_t)ordinal.value.bits);
        ga_estimate x = ga_estimate_at(node->dtype, &inputs[0], position);
        if (ordinal.bound > 0)
            x.bound = INFINITY;
        set_estimate(result, at, x);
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
            set_estimate(result, ga_walk_next(&to),
                         ga_estimate_at(node->dtype, &inputs[i], ga_walk_next(&from)));
        region.offset += region.shape[axis] * region.strides[axis];
    }
    return GA_OK;
}
