#include "array/ops/scatter.h"

#include <gpuarray/gpuarray.h>

#include <inttypes.h>

#include "array/ops/compose.h"
#include "base/error.h"
#include "recipe/draft.h"

static ga_array *scattered(ga_node_kind kind, ga_dtype dtype, const ga_array *positions,
                           const ga_array *values, int64_t places)
{
    if (!positions || !values)
        return NULL;
    const ga_layout result = {.rank = 1, .shape = {places}};
    const ga_view inputs[] = {positions->view, values->view};
    ga_node node;
    ga_view value;
    if (places == 0 || ga_size(positions) == 0)
        ga_view_filled(&value, dtype, ga_value_signed(0), &result);
    else
        ga_draft(&node, &value, kind, dtype, &result, inputs, 2);
    return ga_handle_new(positions->queue, &value);
}

ga_array *ga_totals(const ga_array *positions, const ga_array *terms, int64_t places)
{
    if (!terms)
        return NULL;
    const ga_dtype dtype = terms->view.dtype, working = ga_summing_dtype(dtype, ga_size(terms));
    if (ga_dtype_is_float(dtype) && ga_size(terms) > GA_MAX_BINNED_TERMS)
        return ga_fail_null(GA_ERR_LIMIT, "%" PRId64 " floats are more than the limit of 2^35",
                            ga_size(terms));
    terms = ga_astype(GA_LAZY, terms, working);
    return ga_astype(GA_LAZY, scattered(GA_NODE_TOTALS, working, positions, terms, places), dtype);
}

ga_array *ga_winners(const ga_array *positions, const ga_array *ordinals, int64_t places)
{
    return scattered(GA_NODE_WINNERS, GA_I32, positions, ordinals, places);
}
