/* A quantile lies between two neighbours in sorted order, and the sort keeps only those. */
#include <gpuarray/gpuarray.h>

#include <math.h>

#include "array/operand.h"
#include "array/ops/compose.h"
#include "array/ops/gather.h"
#include "array/ops/sort.h"
#include "base/error.h"
#include "layout/shape.h"

/* The array with these axes merged into a last one. */
static ga_array *lines_of(const ga_array *a, ga_ints axes)
{
    const ga_layout *layout = &a->view.layout;
    ga_axis_list list;
    if (ga_axes_resolve(axes, layout->rank, ga_every_axis(layout->rank), &list) != GA_OK ||
        ga_rank_check(layout->rank - list.count + 1) != GA_OK)
        return NULL;
    int64_t order[GA_MAX_RANK], shape[GA_MAX_RANK], length = 1;
    int kept = 0;
    for (int axis = 0, merged = layout->rank - list.count; axis < layout->rank; axis++) {
        if (list.set & GA_AXIS_BIT(axis)) {
            order[merged++] = axis;
            length *= layout->shape[axis];
        } else {
            order[kept] = axis;
            shape[kept++] = layout->shape[axis];
        }
    }
    shape[kept] = length;
    return ga_reshaped(ga_permute(a, (ga_ints){order, layout->rank}), (ga_ints){shape, kept + 1});
}

static ga_array *ranked(const ga_array *lines, int64_t first, int64_t count)
{
    const ga_sort_node how = {ga_rank(lines) - 1, first,
                              .spreads_nan = ga_dtype_is_float(lines->view.dtype)};
    return ga_sorted(lines, how, count);
}

static ga_dtype result_dtype(const ga_array *a)
{
    return ga_dtype_is_float(a->view.dtype) ? a->view.dtype : GA_F64;
}

/* A weighted mean cannot overflow, and is right for an infinite end. Clipping it undoes a rounding
 * that would carry it outside the two. */
static ga_array *between(const ga_array *low, const ga_array *high, ga_operand near, ga_operand far,
                         ga_dtype dtype)
{
    const ga_dtype working = dtype == GA_F16 ? GA_F32 : dtype;
    low = ga_astype(GA_LAZY, low, working);
    high = ga_astype(GA_LAZY, high, working);
    ga_array *mean =
        ga_add(GA_LAZY, ga_multiply(GA_LAZY, low, near), ga_multiply(GA_LAZY, high, far));
    return ga_astype(GA_LAZY, ga_dtype_is_complex(dtype) ? mean : ga_clip(GA_LAZY, mean, low, high),
                     dtype);
}

/* One NaN for each line, in place of the line. */
static ga_array *undefined(const ga_array *lines, ga_dtype dtype)
{
    ga_layout one_each = lines->view.layout;
    one_each.shape[one_each.rank - 1] = 1;
    return ga_add(GA_LAZY, ga_astype(GA_LAZY, ga_zeros_shaped(lines, &one_each), dtype), NAN);
}

static ga_array *at_number(const ga_array *lines, double q)
{
    if (!lines)
        return NULL;
    const int64_t length = ga_extent(lines, -1);
    const ga_dtype dtype = result_dtype(lines);
    if (length == 0)
        return ga_slice(undefined(lines, dtype), "..., 0");
    const double rank = q * (double)(length - 1), far = rank - floor(rank);
    const ga_array *neighbours = ranked(lines, (int64_t)rank, far > 0 ? 2 : 1);
    const ga_array *low = ga_slice(neighbours, "..., 0");
    if (far == 0)
        return ga_astype(GA_LAZY, low, dtype);
    return between(low, ga_slice(neighbours, "..., 1"), ga_operand_real(1 - far),
                   ga_operand_real(far), dtype);
}

static ga_array *at_array(const ga_array *lines, const ga_array *q)
{
    if (!lines || ga_rank_check(ga_rank(lines) - 1 + ga_rank(q)) != GA_OK)
        return NULL;
    const ga_dtype own = result_dtype(lines);
    const ga_dtype dtype =
        ga_dtype_is_float(q->view.dtype) ? ga_dtype_promote(own, q->view.dtype) : own;
    const int64_t length = ga_extent(lines, -1);
    const ga_array *sorted =
        ga_moveaxis(length ? ranked(lines, 0, length) : undefined(lines, dtype), -1, 0);
    const ga_array *is_valid = ga_required(ga_eval(GA_LAZY, "q -> 0 <= q <= 1", GA_ARGS(q)),
                                           GA_FAULT_QUANTILE, ga_operand_int(0));
    const int64_t last = length ? length - 1 : 0;
    const ga_array *share =
        ga_astype(GA_LAZY, ga_where(GA_LAZY, is_valid, q, 0), ga_widest_real(q->queue));
    const ga_array *rank = ga_multiply(GA_LAZY, share, last);
    const ga_array *below = ga_minimum(GA_LAZY, ga_astype(GA_LAZY, rank, GA_I64), last);
    const ga_array *low = ga_taken(sorted, below, 0);
    const ga_array *high =
        ga_taken(sorted, ga_minimum(GA_LAZY, ga_add(GA_LAZY, below, 1), last), 0);

    const ga_array *far = ga_subtract(GA_LAZY, rank, ga_floor(GA_LAZY, rank));
    for (int axis = 1; axis < ga_rank(lines); axis++)
        far = ga_expand_dims(far, GA_AXES(-1));
    const ga_array *mean =
        between(low, high, GA_OPERAND(ga_subtract(GA_LAZY, 1, far)), GA_OPERAND(far), dtype);
    return ga_where(GA_LAZY, ga_equal(GA_LAZY, far, 0), ga_astype(GA_LAZY, low, dtype), mean);
}

ga_array *ga_median(ga_array *out, const ga_array *a, ga_ints axes)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK)
        return NULL;
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, at_number(lines_of(a, axes), 0.5));
}

static ga_array *quantile(const ga_array *out, const ga_array *a, const ga_operand *q, ga_ints axes)
{
    if (ga_handle_check(a, "a") != GA_OK || ga_operand_check(q, "q") != GA_OK)
        return NULL;
    if (ga_dtype_is_complex(a->view.dtype) || ga_dtype_is_complex(ga_operand_type(q).dtype))
        return ga_fail_null(GA_ERR_DTYPE, "quantiles are not defined for complex numbers");
    const ga_array *shares = ga_array_in(q);
    if (shares)
        return ga_take_pair(out, &a, "a", &shares, "q") == GA_OK
                   ? at_array(lines_of(a, axes), shares)
                   : NULL;
    const double share = (double)ga_operand_value(q).re;
    if (!(share >= 0 && share <= 1))
        return ga_fail_null(GA_ERR_ARGUMENT, "a quantile must be from 0 to 1, not %g", share);
    return at_number(lines_of(a, axes), share);
}

ga_array *(ga_quantile)(ga_array *out, const ga_array *a, ga_operand q, ga_ints axes)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, quantile(out, a, &q, axes));
}
