#include <gpuarray/gpuarray.h>

#include "array/ops/compose.h"
#include "base/error.h"

static ga_array *triangle(ga_array *out, const ga_array *a, int64_t k, bool is_lower)
{
    if (ga_handle_check(a, "a") != GA_OK)
        return NULL;
    if (ga_rank(a) == 0)
        return ga_fail_null(GA_ERR_SHAPE, "a 0-d array has no triangle");
    const int64_t columns = ga_extent(a, -1), rows = ga_rank(a) > 1 ? ga_extent(a, -2) : columns;
    if (ga_request_check(a->queue, a->view.dtype, GA_SHAPE(rows, columns)) != GA_OK)
        return NULL;

    const ga_scope scope = GA_LOCAL_SCOPE();
    const ga_layout column_less_row = {.rank = 2, .shape = {rows, columns}, .strides = {-1, 1}};
    const ga_array *diagonal = ga_places(a->queue, &column_less_row);
    const ga_array *is_kept =
        is_lower ? ga_less_equal(GA_LAZY, diagonal, k) : ga_greater_equal(GA_LAZY, diagonal, k);
    return ga_compose_end(scope, out, ga_where(GA_LAZY, is_kept, a, (bool)false));
}

ga_array *ga_tril(ga_array *out, const ga_array *a, int64_t k)
{
    GA_ENTER();
    return triangle(out, a, k, true);
}

ga_array *ga_triu(ga_array *out, const ga_array *a, int64_t k)
{
    GA_ENTER();
    return triangle(out, a, k, false);
}
