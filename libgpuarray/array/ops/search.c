/* A binary search takes the same number of steps for every value, so it is a chain of gathers. */
#include <gpuarray/gpuarray.h>

#include "array/ops/compose.h"
#include "array/ops/gather.h"
#include "base/error.h"

static ga_array *search(const ga_array *out, const ga_array *sorted, const ga_array *values,
                        ga_side side)
{
    if (ga_take_pair(out, &sorted, "sorted", &values, "values") != GA_OK)
        return NULL;
    if ((unsigned)side > GA_SIDE_RIGHT)
        return ga_fail_null(GA_ERR_ARGUMENT, "%d is not a ga_side", (int)side);
    if (ga_rank(sorted) != 1)
        return ga_fail_null(GA_ERR_SHAPE, "the sorted array must be a vector, not of shape %s",
                            ga_layout_text(&sorted->view.layout).text);
    const ga_dtype dtype = ga_dtype_promote(sorted->view.dtype, values->view.dtype);
    const int64_t length = ga_size(sorted);
    const ga_array *table = ga_stored(sorted), *sought = ga_astype(GA_LAZY, values, dtype);

    /* The last element that is known to come before the value, and how many answers are left. */
    const ga_operand none = ga_scalar(length < INT32_MAX ? GA_I32 : GA_I64, -1);
    const ga_array *last =
        ga_broadcast_to(ga_operand_handle(values->queue, &none, GA_AUTO), ga_shape(values));
    for (int64_t answers = length + 1; answers > 1; answers -= answers / 2) {
        const ga_array *probe = ga_add(GA_LAZY, last, answers / 2);
        const ga_array *there = ga_astype(GA_LAZY, ga_taken(table, probe, 0), dtype);
        last = side == GA_SIDE_LEFT
                   ? ga_where(GA_LAZY, ga_internal(GA_OP_PRECEDES, GA_BOOL, GA_ARGS(there, sought)),
                              probe, last)
                   : ga_where(GA_LAZY, ga_internal(GA_OP_PRECEDES, GA_BOOL, GA_ARGS(sought, there)),
                              last, probe);
    }
    return ga_astype(GA_LAZY, ga_add(GA_LAZY, last, 1), GA_I64);
}

ga_array *ga_searchsorted(ga_array *out, const ga_array *sorted, const ga_array *values,
                          ga_side side)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, search(out, sorted, values, side));
}
