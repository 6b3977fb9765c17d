/* Writing and adding at indices that lie on the device. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>

#include "array/operand.h"
#include "array/ops/compose.h"
#include "array/ops/gather.h"
#include "array/ops/scatter.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "engine/engine.h"
#include "layout/shape.h"

static ga_status check_scatter(const ga_array *dst, const ga_array *indices,
                               const ga_operand *values)
{
    GA_TRY(ga_handle_check_writable(dst, "dst"));
    GA_TRY(ga_indices_check(indices, ga_size(dst)));
    GA_TRY(ga_handle_check_context(indices, dst->queue));
    GA_TRY(ga_operand_check(values, "values"));
    return ga_array_in(values) ? ga_handle_check_context(values->array, dst->queue) : GA_OK;
}

/* ---- Writing ---- */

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
    GA_TRY(check_scatter(dst, indices, values));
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
    return GA_OK;
}

/* Runs the job, or else appends its plan to a text. */
static ga_status run_or_describe(const ga_array *dst, const ga_job *job, ga_text *plan)
{
    return plan ? ga_engine_describe(dst->queue, job, plan) : ga_engine_run(dst->queue, job);
}

static ga_status submit_put(const ga_array *dst, const ga_array *indices, const ga_operand *values,
                            ga_text *plan)
{
    GA_TRY(check_put(dst, indices, values));
    if (ga_size(indices) == 0)
        return GA_OK;

    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *given = ga_operand_handle(dst->queue, values, dst->view.dtype);
    const ga_array *positions = ga_checked_indices(indices, ga_size(dst));
    const ga_array *scattered = cycled(given, &indices->view.layout);
    ga_status status = positions && scattered ? GA_OK : ga_last_status();
    if (status == GA_OK) {
        const ga_job job = {&(ga_output){&dst->view, &scattered->view}, 1, &positions->view,
                            .last_wins = ga_size(given) > 1 && ga_size(indices) > 1};
        status = run_or_describe(dst, &job, plan);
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

/* ---- Adding ---- */

/* An element whose total is 0 keeps its bits. */
static ga_array *increased(const ga_array *current, const ga_array *totals)
{
    return ga_where(GA_LAZY, ga_equal(GA_LAZY, totals, 0), current,
                    ga_add(GA_LAZY, current, totals));
}

static ga_status add_to_all(const ga_array *dst, const ga_array *positions, const ga_array *terms,
                            ga_text *plan)
{
    const ga_array *totals = ga_reshaped(ga_totals(positions, terms, ga_size(dst)), ga_shape(dst));
    const ga_array *sums = increased(dst, totals);
    if (!sums)
        return ga_last_status();
    return ga_size(dst) == 0 ? GA_OK : run_or_describe(dst, GA_JOB(&dst->view, &sums->view), plan);
}

/* The last term for each position collects the others in a total of its own, and writes the sum.
 * So the work follows the number of terms, however large `dst` is. */
static ga_status add_to_few(const ga_array *dst, const ga_array *positions, const ga_array *terms,
                            ga_text *plan)
{
    const ga_ints shape = ga_shape(positions);
    const ga_array *ordinals =
        ga_reshaped(ga_counting(dst->queue, 0, ga_size(positions), 0), shape);
    const ga_array *safe = ga_maximum(GA_LAZY, positions, 0);
    const ga_array *elected = ga_taken(ga_winners(positions, ordinals, ga_size(dst)), safe, 0);
    const ga_array *collectors =
        ga_where(GA_LAZY, ga_less(GA_LAZY, positions, 0), ga_scalar(GA_I64, -1), elected);
    const ga_array *totals = ga_reshaped(ga_totals(collectors, terms, ga_size(positions)), shape);
    const ga_array *sums = increased(ga_taken(ga_reshaped(dst, GA_SHAPE(-1)), safe, 0), totals);
    const ga_array *written =
        ga_where(GA_LAZY, ga_equal(GA_LAZY, collectors, ordinals), positions, -1);
    if (!sums || !written)
        return ga_last_status();
    return run_or_describe(
        dst, &(ga_job){&(ga_output){&dst->view, &sums->view}, 1, .positions = &written->view},
        plan);
}

static ga_status add_at(const ga_array *dst, const ga_array *indices, const ga_operand *values,
                        ga_text *plan)
{
    enum { FEW_PLACES = 1 << 16, SPARSE = 8 };
    GA_TRY(check_scatter(dst, indices, values));
    const ga_type types[] = {{dst->view.dtype, false}, ga_operand_type(values)};
    const ga_dtype promoted = ga_types_promote(types, GA_LENGTH(types));
    if (ga_dtype_kind(promoted) > ga_dtype_kind(dst->view.dtype))
        return ga_fail(GA_ERR_DTYPE,
                       "sums of %s cannot go into an array of %s: cast the values first",
                       ga_dtype_name(promoted), ga_dtype_name(dst->view.dtype));
    const ga_dtype taken = ga_dtype_is_complex(types[1].dtype) ? promoted : ga_dtype_part(promoted);
    const ga_array *given = ga_astype(GA_LAZY, ga_operand_handle(dst->queue, values, taken),
                                      taken == GA_F16 ? GA_F32 : taken);
    const ga_array *terms = ga_broadcast_to(given, ga_shape(indices));
    const ga_array *positions =
        terms ? ga_checked_indices(ga_on_queue(indices, dst->queue), ga_size(dst)) : NULL;
    if (!positions)
        return ga_last_status();
    const int64_t count = ga_size(indices);
    if (count == 0)
        return GA_OK;
    const bool is_sparse =
        ga_size(dst) > FEW_PLACES && count < ga_lesser(ga_size(dst) / SPARSE, INT32_MAX);
    return (is_sparse ? add_to_few : add_to_all)(dst, positions, terms, plan);
}

ga_array *(ga_add_at)(ga_array *dst, const ga_array *indices, ga_operand values)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_scope_return(scope, add_at(dst, indices, &values, NULL) == GA_OK ? dst : NULL);
}

int64_t(ga_explain_add_at)(char *buffer, size_t size, const ga_array *dst, const ga_array *indices,
                           ga_operand values)
{
    GA_ENTER();
    ga_text text = {0};
    const ga_scope scope = GA_LOCAL_SCOPE();
    const ga_status status = add_at(dst, indices, &values, &text);
    ga_scope_return(scope, status == GA_OK ? (ga_array *)dst : NULL);
    return ga_text_copy_out(&text, status, buffer, size);
}
