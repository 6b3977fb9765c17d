/* Repeating is a broadcast along a new axis, which is then merged with the one before it. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>

#include "array/ops/compose.h"
#include "base/error.h"
#include "layout/rearrange.h"

static ga_status shape_repeated(ga_layout *result, int64_t repeats, int axis)
{
    if (repeats < 0)
        return ga_fail(GA_ERR_ARGUMENT, "an element cannot be repeated %" PRId64 " times", repeats);
    if (__builtin_mul_overflow(result->shape[axis], repeats, &result->shape[axis]))
        return ga_fail(GA_ERR_LIMIT, "%" PRId64 " repeats are past the limit of 2^58 elements",
                       repeats);
    GA_TRY(ga_rank_check(result->rank + 1));
    return ga_shape_check(ga_layout_shape(result));
}

ga_array *ga_repeat(ga_array *out, const ga_array *a, int64_t repeats, int axis)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK || ga_axis_resolve(axis, ga_rank(a), &axis) != GA_OK)
        return NULL;
    ga_layout result = a->view.layout;
    if (shape_repeated(&result, repeats, axis) != GA_OK)
        return NULL;

    ga_view spread = a->view;
    ga_layout_insert(&spread.layout, axis + 1, ga_layout_size(&result) ? repeats : 0, 0);
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out,
                          ga_reshaped(ga_handle_new(a->queue, &spread), ga_layout_shape(&result)));
}
