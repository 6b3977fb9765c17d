#include <gpuarray/copy.h>
#include <gpuarray/create.h>
#include <gpuarray/scope.h>

#include "array/operand.h"
#include "base/error.h"

ga_array *ga_empty(ga_queue *q, ga_dtype dtype, ga_ints shape)
{
    GA_ENTER();
    if (ga_request_check(q, dtype, shape) != GA_OK)
        return NULL;
    return ga_handle_allocate(q, dtype, shape.n, shape.v);
}

/* Takes over a new array, which may be NULL. */
static ga_array *fill(ga_array *a, ga_operand value)
{
    if (!a || ga_copy(a, value))
        return a;
    ga_free(a);
    return NULL;
}

ga_array *ga_zeros(ga_queue *q, ga_dtype dtype, ga_ints shape)
{
    GA_ENTER();
    return fill(ga_empty(q, dtype, shape), ga_operand_int(0));
}

ga_array *ga_ones(ga_queue *q, ga_dtype dtype, ga_ints shape)
{
    GA_ENTER();
    return fill(ga_empty(q, dtype, shape), ga_operand_int(1));
}

ga_array *(ga_full)(ga_queue *q, ga_dtype dtype, ga_ints shape, ga_operand value)
{
    GA_ENTER();
    if (ga_operand_check(&value, "value") != GA_OK)
        return NULL;
    return fill(ga_empty(q, dtype == GA_AUTO ? ga_operand_type(&value).dtype : dtype, shape),
                value);
}

ga_array *ga_empty_like(const ga_array *a)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK)
        return NULL;
    return ga_handle_allocate(a->queue, a->view.dtype, a->view.layout.rank, a->view.layout.shape);
}

ga_array *ga_zeros_like(const ga_array *a)
{
    GA_ENTER();
    return fill(ga_empty_like(a), ga_operand_int(0));
}

ga_array *ga_ones_like(const ga_array *a)
{
    GA_ENTER();
    return fill(ga_empty_like(a), ga_operand_int(1));
}

ga_array *(ga_full_like)(const ga_array *a, ga_operand value)
{
    GA_ENTER();
    return fill(ga_empty_like(a), value);
}
