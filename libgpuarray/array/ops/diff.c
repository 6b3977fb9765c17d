#include <gpuarray/gpuarray.h>

#include "array/ops/compose.h"
#include "base/error.h"
#include "base/integer.h"
#include "layout/shape.h"

static const ga_array *difference(const ga_array *a, int axis)
{
    const int64_t count = ga_larger(ga_extent(a, axis) - 1, 0);
    const ga_array *later = ga_narrowed(a, axis, 1, count),
                   *earlier = ga_narrowed(a, axis, 0, count);
    return a->view.dtype == GA_BOOL ? ga_not_equal(GA_LAZY, later, earlier)
                                    : ga_subtract(GA_LAZY, later, earlier);
}

ga_array *ga_diff(ga_array *out, const ga_array *a, int n, int axis)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK || ga_axis_resolve(axis, ga_rank(a), &axis) != GA_OK)
        return NULL;
    if (n < 0 || n > GA_MAX_DIFF_ORDER)
        return ga_fail_null(n < 0 ? GA_ERR_ARGUMENT : GA_ERR_LIMIT,
                            "the order must be from 0 to %d, not %d", GA_MAX_DIFF_ORDER, n);
    const ga_scope scope = GA_LOCAL_SCOPE();
    for (; n > 0 && a; n--)
        a = difference(a, axis);
    return ga_compose_end(scope, out, a);
}
