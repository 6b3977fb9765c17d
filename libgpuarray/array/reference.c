#include <gpuarray/reference.h>

#include "array/compare.h"
#include "array/submit.h"
#include "array/transfer.h"
#include "base/error.h"
#include "reference/interpreter.h"

ga_status ga_reference(void *data, size_t nbytes, ga_dtype dtype, const ga_array *recipe)
{
    GA_ENTER();
    GA_TRY(ga_handle_check(recipe, "recipe"));
    GA_TRY(ga_transfer_check_packed(recipe, GA_TO_HOST, data, nbytes, &dtype));
    return ga_interpret(recipe->queue, &recipe->view, dtype, data);
}

ga_status ga_check(const ga_array *got, const ga_array *recipe, const ga_check_opts *opts)
{
    GA_ENTER();
    got = got == GA_NEW ? recipe : got;
    GA_TRY(ga_handle_check(recipe, "recipe"));
    GA_TRY(ga_compare_shapes(got, recipe, "the recipe"));
    if (recipe->view.source == GA_SOURCE_BUFFER)
        return ga_fail(GA_ERR_ARGUMENT, "`recipe` is a plain array, with nothing to compute: make "
                                        "it with GA_LAZY, or use ga_compare");
    const ga_dtype dtype = got->view.dtype;
    GA_TRY(ga_casting_check(recipe->view.dtype, dtype, GA_CASTING_ASSIGNMENT));
    ga_verdict verdict;
    GA_TRY(ga_verdict_begin(&verdict, opts, &got->view.layout, dtype, dtype));

    ga_forecast forecast;
    ga_status status = ga_foresee(recipe->queue, &recipe->view, dtype, GA_CALLER, &forecast);
    ga_expectation expected = {.bytes = forecast.bytes};
    if (!verdict.has_tolerance) {
        expected.bounds = forecast.bounds;
        verdict.opts.l2 = 0;
    }
    if (status == GA_OK)
        status = ga_compare_elements(&verdict, got, expected);
    ga_forecast_free(&forecast);
    return status;
}
