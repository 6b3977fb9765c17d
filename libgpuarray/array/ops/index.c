/* Reading and writing at indices that lie on the device. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>

#include "array/ops/compose.h"
#include "array/ops/elementwise.h"
#include "array/ops/gather.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "engine/engine.h"
#include "layout/shape.h"

static ga_status check_indices(const ga_array *indices, int64_t extent)
{
    GA_TRY(ga_handle_check(indices, "indices"));
    if (!ga_dtype_is_integer(indices->view.dtype))
        return ga_fail(GA_ERR_DTYPE, "indices must be integers, not %s",
                       ga_dtype_name(indices->view.dtype));
    if (extent == 0 && ga_layout_size(&indices->view.layout) > 0)
        return ga_fail(GA_ERR_BOUNDS, "every index is out of bounds for an extent of 0");
    return GA_OK;
}

ga_array *ga_checked_indices(ga_queue *queue, const ga_view *indices, const ga_view *extents)
{
    const ga_dtype wide = indices->dtype == GA_U64 ? GA_U64 : GA_I64;
    const ga_signature signature = {.operands = {wide, GA_I64}, .result = GA_I64};
    ga_map_draft draft;
    draft.inputs[0] = *indices;
    draft.inputs[1] = *extents;
    if (ga_draft_map(&draft, ga_op_of(GA_OP_CHECK_INDEX), &signature) != GA_OK)
        return NULL;
    return ga_handle_new(queue, &draft.result);
}

static ga_array *checked(ga_queue *queue, const ga_array *indices, int64_t extent)
{
    const ga_view number = {.source = GA_SOURCE_NUMBER, .dtype = GA_I64, .number.i64 = extent};
    return ga_checked_indices(queue, &indices->view, &number);
}

/* The elements of a non-empty array along an axis at checked indices. The gather runs along the
 * indices' last axis, so the array gets an axis of extent 1 for each earlier one. */
static ga_array *take_checked(const ga_array *a, const ga_array *indices, int axis)
{
    if (!a || !indices)
        return NULL;
    const int earlier = (int)ga_larger(indices->view.layout.rank - 1, 0);
    ga_view source = a->view, aligned = indices->view;
    source.layout.rank = axis;
    while (source.layout.rank < axis + earlier)
        ga_layout_append(&source.layout, 1, 0);
    for (int later = axis; later < a->view.layout.rank; later++) {
        ga_layout_append(&source.layout, a->view.layout.shape[later],
                         a->view.layout.strides[later]);
        if (later > axis)
            ga_layout_append(&aligned.layout, 1, 0);
    }

    ga_array *taken = ga_gathered(ga_handle_new(a->queue, &source), axis + earlier,
                                  ga_maximum(GA_LAZY, ga_handle_new(a->queue, &aligned), 0));
    return indices->view.layout.rank == 0 ? ga_squeeze(taken, GA_AXES(axis)) : taken;
}

static ga_status shape_taken(ga_layout *result, const ga_layout *a, const ga_layout *indices,
                             int along)
{
    GA_TRY(ga_rank_check(a->rank - 1 + indices->rank));
    *result = (ga_layout){0};
    for (int axis = 0; axis < a->rank; axis++) {
        if (axis != along)
            ga_layout_append(result, a->shape[axis], 0);
        for (int i = 0; axis == along && i < indices->rank; i++)
            ga_layout_append(result, indices->shape[i], 0);
    }
    return ga_shape_check(ga_layout_shape(result));
}

ga_array *ga_take(ga_array *out, const ga_array *a, const ga_array *indices, int axis)
{
    GA_ENTER();
    ga_queue *queue;
    ga_layout result;
    if (ga_handle_check(a, "a") != GA_OK ||
        ga_axis_resolve(axis, a->view.layout.rank, &axis) != GA_OK ||
        check_indices(indices, a->view.layout.shape[axis]) != GA_OK ||
        shape_taken(&result, &a->view.layout, &indices->view.layout, axis) != GA_OK ||
        ga_submit_queue(out, (const ga_array *[]){a, indices}, 2, &queue) != GA_OK)
        return NULL;

    const ga_scope scope = GA_LOCAL_SCOPE();
    if (ga_layout_size(&result) == 0)
        return ga_compose_end(scope, out, ga_zeros_shaped(a, &result));
    const ga_array *safe = checked(queue, indices, a->view.layout.shape[axis]);
    return ga_compose_end(scope, out, take_checked(ga_on_queue(a, queue), safe, axis));
}

/* Values in C order, repeated or cut to fill the shape of `like`. */
static ga_array *cycled(ga_array *values, const ga_layout *like)
{
    if (!values || ga_layout_has_shape(&values->view.layout, like->rank, like->shape))
        return values;
    const int64_t have = ga_size(values), want = ga_layout_size(like);
    if (have == 1)
        return ga_broadcast_to(ga_reshape(values, GA_SHAPE_0D), ga_layout_shape(like));
    values = ga_reshaped(values, GA_SHAPE(have));
    if (have < want)
        values = ga_tile(GA_LAZY, values, GA_INTS(ga_divide_up(want, have)));
    return ga_reshape(ga_narrowed(values, 0, 0, want), ga_layout_shape(like));
}

static ga_status check_put(const ga_array *dst, const ga_array *indices, const ga_operand *values)
{
    GA_TRY(ga_handle_check_writable(dst, "dst"));
    GA_TRY(check_indices(indices, ga_size(dst)));
    GA_TRY(ga_handle_check_context(indices, dst->queue));
    GA_TRY(ga_operand_check(values, "values"));
    GA_TRY(ga_casting_check(ga_operand_type(values).dtype, dst->view.dtype, GA_CASTING_ASSIGNMENT));
    const ga_array *array = ga_array_in(values);
    if (!array)
        return GA_OK;
    if (ga_size(array) == 0 && ga_size(indices) > 0)
        return ga_fail(GA_ERR_SHAPE, "there are no values for indices of shape %s",
                       ga_layout_text(&indices->view.layout).text);
    if (ga_size(array) > 1 && ga_size(indices) > INT32_MAX)
        return ga_fail(GA_ERR_LIMIT, "%" PRId64 " indices are more than the limit of %d",
                       ga_size(indices), INT32_MAX);
    return ga_handle_check_context(array, dst->queue);
}

/* Runs the put, or else appends its plan to a text. */
static ga_status submit_put(const ga_array *dst, const ga_array *indices, const ga_operand *values,
                            ga_text *plan)
{
    GA_TRY(check_put(dst, indices, values));
    if (ga_size(indices) == 0)
        return GA_OK;

    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *given = ga_operand_handle(dst->queue, values, dst->view.dtype);
    const ga_array *positions = checked(dst->queue, indices, ga_size(dst));
    const ga_array *scattered = cycled(given, &indices->view.layout);
    ga_status status = positions && scattered ? GA_OK : ga_last_status();
    if (status == GA_OK) {
        const ga_job job = {&(ga_output){&dst->view, &scattered->view}, 1, &positions->view,
                            .last_wins = ga_size(given) > 1 && ga_size(indices) > 1};
        status =
            plan ? ga_engine_describe(dst->queue, &job, plan) : ga_engine_run(dst->queue, &job);
    }
    ga_scope_return(scope, status == GA_OK ? (ga_array *)dst : NULL);
    return status;
}

ga_array *(ga_put)(ga_array *dst, const ga_array *indices, ga_operand values)
{
    GA_ENTER();
    return submit_put(dst, indices, &values, NULL) == GA_OK ? dst : NULL;
}

int64_t(ga_explain_put)(char *buffer, size_t size, const ga_array *dst, const ga_array *indices,
                        ga_operand values)
{
    GA_ENTER();
    ga_text text = {0};
    return ga_text_copy_out(&text, submit_put(dst, indices, &values, &text), buffer, size);
}
