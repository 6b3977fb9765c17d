#include "array/ops/sort.h"

#include <gpuarray/gpuarray.h>

#include <inttypes.h>

#include "array/ops/compose.h"
#include "base/error.h"
#include "base/options.h"
#include "layout/shape.h"
#include "recipe/draft.h"

ga_array *ga_sorted(const ga_array *a, ga_sort_node how, int64_t count)
{
    if (!a)
        return NULL;
    ga_layout result = a->view.layout;
    if (result.shape[how.axis] > GA_MAX_SORTED)
        return ga_fail_null(GA_ERR_LIMIT,
                            "a line of %" PRId64 " elements is past the limit of %d for a sort",
                            result.shape[how.axis], GA_MAX_SORTED);
    result.shape[how.axis] = count;
    const ga_dtype dtype = how.gives_indices ? GA_I64 : a->view.dtype;
    ga_node node;
    ga_view value;
    if (ga_layout_size(&result) == 0) {
        ga_view_filled(&value, dtype, ga_value_signed(0), &result);
    } else {
        ga_draft(&node, &value, GA_NODE_SORT, dtype, &result, &a->view, 1);
        node.sort = how;
    }
    return ga_handle_new(a->queue, &value);
}

static ga_status read_options(const ga_array *a, const ga_sort_opts *opts, ga_sort_node *how)
{
    ga_sort_opts options;
    ga_axis_list list;
    GA_TRY(ga_options_read(&options, sizeof options, opts));
    GA_TRY(ga_handle_check(a, "a"));
    if (ga_rank(a) == 0)
        return ga_fail(GA_ERR_SHAPE, "a 0-d array has no axis to sort along");
    GA_TRY(ga_axes_resolve(options.axes, ga_rank(a), GA_AXIS_BIT(ga_rank(a) - 1), &list));
    if (list.count != 1)
        return ga_fail(GA_ERR_SHAPE, "a sort runs along one axis, not %d", list.count);
    how->axis = list.axes[0];
    how->descending ^= options.reverse;
    return GA_OK;
}

/* With no `k`, the whole line is kept. */
static ga_array *sort(ga_array *out, const ga_array *a, const int64_t *k, bool gives_indices,
                      const ga_sort_opts *opts)
{
    ga_sort_node how = {.descending = k != NULL, .gives_indices = gives_indices};
    if (read_options(a, opts, &how) != GA_OK)
        return NULL;
    const int64_t length = ga_extent(a, how.axis);
    if (k && (*k < 0 || *k > length))
        return ga_fail_null(GA_ERR_ARGUMENT,
                            "k is %" PRId64 ", and axis %d has %" PRId64 " elements", *k, how.axis,
                            length);
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, ga_sorted(a, how, k ? *k : length));
}

ga_array *ga_sort(ga_array *out, const ga_array *a, const ga_sort_opts *opts)
{
    GA_ENTER();
    return sort(out, a, NULL, false, opts);
}

ga_array *ga_argsort(ga_array *out, const ga_array *a, const ga_sort_opts *opts)
{
    GA_ENTER();
    return sort(out, a, NULL, true, opts);
}

ga_array *ga_top_k(ga_array *out, const ga_array *a, int64_t k, const ga_sort_opts *opts)
{
    GA_ENTER();
    return sort(out, a, &k, false, opts);
}

ga_array *ga_argtop_k(ga_array *out, const ga_array *a, int64_t k, const ga_sort_opts *opts)
{
    GA_ENTER();
    return sort(out, a, &k, true, opts);
}
