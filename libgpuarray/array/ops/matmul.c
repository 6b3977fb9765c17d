/* A product is a sum of a broadcast multiplication. The engine's matmul emitter recognises those
 * that reuse their operands, and the reduce emitter runs the others. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>

#include "array/ops/compose.h"
#include "base/error.h"

static ga_array *sum_of_products(const ga_array *a, const ga_array *b, int axis)
{
    if (!a || !b)
        return NULL;
    const ga_dtype result = ga_dtype_promote(a->view.dtype, b->view.dtype);
    const ga_dtype working = ga_summing_dtype(result, ga_extent(a, axis));
    ga_array *terms =
        ga_multiply(GA_LAZY, ga_astype(GA_LAZY, a, working), ga_astype(GA_LAZY, b, working));
    ga_array *sum = ga_reduce(GA_LAZY, GA_REDUCE_SUM, terms,
                              GA_REDUCE_OPTS(.axes = GA_AXES(axis), .dtype = working));
    return ga_astype(GA_LAZY, sum, result);
}

/* The factors meet along these axes, and broadcast on those before their last `own`. */
static ga_status check_factors(const ga_array *a, int a_axis, const ga_array *b, int b_axis,
                               int own)
{
    const ga_layout *left = &a->view.layout, *right = &b->view.layout;
    if (left->shape[a_axis] != right->shape[b_axis])
        return ga_fail(GA_ERR_SHAPE,
                       "shapes %s and %s meet in vectors of %" PRId64 " and %" PRId64 " elements",
                       ga_layout_text(left).text, ga_layout_text(right).text, left->shape[a_axis],
                       right->shape[b_axis]);
    for (int back = own + 1; back <= left->rank && back <= right->rank; back++) {
        const int64_t one = left->shape[left->rank - back],
                      other = right->shape[right->rank - back];
        if (one != other && one != 1 && other != 1)
            return ga_fail(GA_ERR_SHAPE, "the leading axes of shapes %s and %s do not broadcast",
                           ga_layout_text(left).text, ga_layout_text(right).text);
    }
    return GA_OK;
}

static ga_array *matrix_product(const ga_array *out, const ga_array *a, const ga_array *b)
{
    if (ga_take_pair(out, &a, "a", &b, "b") != GA_OK)
        return NULL;
    const int left = ga_rank(a), right = ga_rank(b);
    if (left == 0 || right == 0)
        return ga_fail_null(GA_ERR_SHAPE, "a 0-d array has no matrix product: use ga_multiply");
    if (check_factors(a, left - 1, b, right > 1 ? right - 2 : 0, 2) != GA_OK)
        return NULL;
    if (right == 1)
        return sum_of_products(a, b, -1);
    return sum_of_products(ga_expand_dims(a, GA_AXES(-1)),
                           left == 1 ? b : ga_expand_dims(b, GA_AXES(-3)), -2);
}

ga_array *ga_matmul(ga_array *out, const ga_array *a, const ga_array *b)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, matrix_product(out, a, b));
}

static ga_array *dot_product(const ga_array *out, const ga_array *a, const ga_array *b, int axis)
{
    if (ga_take_pair(out, &a, "a", &b, "b") != GA_OK || !(a = ga_moveaxis(a, axis, -1)) ||
        !(b = ga_moveaxis(b, axis, -1)) ||
        check_factors(a, ga_rank(a) - 1, b, ga_rank(b) - 1, 1) != GA_OK)
        return NULL;
    return sum_of_products(ga_dtype_is_complex(a->view.dtype) ? ga_conj(GA_LAZY, a) : a, b, -1);
}

ga_array *ga_vecdot(ga_array *out, const ga_array *a, const ga_array *b, int axis)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, dot_product(out, a, b, axis));
}
