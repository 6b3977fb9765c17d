#include "array/ops/compose.h"

#include <gpuarray/copy.h>
#include <gpuarray/view.h>

#include "array/operand.h"
#include "array/submit.h"
#include "layout/rearrange.h"
#include "recipe/draft.h"
#include "runtime/queue/queue.h"

ga_array *ga_compose_end(ga_scope scope, ga_array *out, const ga_array *recipe)
{
    return ga_scope_return(
        scope, recipe ? ga_submit_exact(out, &recipe->view, GA_CASTING_SAME_KIND, recipe) : NULL);
}

ga_array *ga_internal(ga_op_id op, ga_dtype dtype, ga_args operands)
{
    ga_map_draft draft;
    ga_signature signature = {.result = dtype};
    ga_queue *queue = NULL;
    for (int k = 0; k < operands.n; k++) {
        const ga_operand *operand = &operands.v[k];
        if (operand->kind == GA_OPERAND_ARRAY && !operand->array)
            return NULL;
        if (ga_operand_view(&draft.inputs[k], operand, GA_AUTO) != GA_OK)
            return NULL;
        signature.operands[k] = draft.inputs[k].dtype;
        queue = ga_array_in(operand) ? operand->array->queue : queue;
    }
    return ga_draft_map(&draft, ga_op_of(op), &signature) == GA_OK
               ? ga_handle_new(queue, &draft.result)
               : NULL;
}

ga_array *ga_required(const ga_array *holds, ga_fault fault, ga_operand detail)
{
    return ga_internal(GA_OP_REQUIRE, GA_BOOL, GA_ARGS(holds, (int)fault, detail));
}

const ga_array *ga_stored(const ga_array *a)
{
    if (!a || a->view.source != GA_SOURCE_NODE || ga_node_is_stored(a->view.node))
        return a;
    return ga_internal(GA_OP_STORED, a->view.dtype, GA_ARGS(a));
}

ga_status ga_take_pair(const ga_array *out, const ga_array **a, const char *a_name,
                       const ga_array **b, const char *b_name)
{
    ga_queue *queue;
    GA_TRY(ga_handle_check(*a, a_name));
    GA_TRY(ga_handle_check(*b, b_name));
    GA_TRY(ga_submit_queue(out, (const ga_array *[]){*a, *b}, 2, &queue));
    *a = ga_on_queue(*a, queue);
    *b = *a ? ga_on_queue(*b, queue) : NULL;
    return *b ? GA_OK : ga_last_status();
}

ga_dtype ga_widest_real(const ga_queue *queue)
{
    return ga_queue_traits(queue)->has_fp64 ? GA_F64 : GA_F32;
}

/* Narrow integers wrap alike in 32 bits. Bools are counted, and the count must not wrap. */
ga_dtype ga_summing_dtype(ga_dtype result, int64_t terms)
{
    if (result == GA_F16)
        return GA_F32;
    if (result == GA_BOOL && terms > UINT32_MAX)
        return GA_U64;
    return ga_dtype_bytes(result) < 4 ? GA_U32 : result;
}

ga_array *ga_places(ga_queue *queue, const ga_layout *layout)
{
    return ga_handle_new(queue,
                         &(ga_view){.source = GA_SOURCE_INDEX, .dtype = GA_I64, .layout = *layout});
}

ga_array *ga_counting(ga_queue *queue, int64_t first, int64_t count, int later_axes)
{
    return ga_stepping(queue, first, 1, count, later_axes);
}

ga_array *ga_stepping(ga_queue *queue, int64_t first, int64_t step, int64_t count, int later_axes)
{
    ga_layout layout = {.offset = first};
    ga_layout_append(&layout, count, step);
    while (layout.rank <= later_axes)
        ga_layout_append(&layout, 1, 0);
    return ga_places(queue, &layout);
}

ga_array *ga_operand_handle(ga_queue *queue, const ga_operand *operand, ga_dtype dtype)
{
    ga_view view = {0};
    return ga_operand_view(&view, operand, dtype) == GA_OK ? ga_handle_new(queue, &view) : NULL;
}

ga_array *ga_zeros_shaped(const ga_array *a, const ga_layout *like)
{
    if (!a)
        return NULL;
    ga_view zeros;
    ga_view_filled(&zeros, a->view.dtype, ga_value_signed(0), like);
    return ga_handle_new(a->queue, &zeros);
}

ga_array *ga_reshaped(const ga_array *a, ga_ints shape)
{
    if (!a)
        return NULL;
    return ga_reshape(ga_layout_is_contiguous(&a->view.layout) ? a : ga_copy(GA_LAZY, a), shape);
}

ga_array *ga_narrowed(const ga_array *a, int axis, int64_t start, int64_t count)
{
    if (!a)
        return NULL;
    ga_view part = a->view;
    ga_layout_narrow(&part.layout, axis, start, count);
    return ga_handle_new(a->queue, &part);
}
