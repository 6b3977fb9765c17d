#include <gpuarray/reference.h>

#include <inttypes.h>

#include "array/compare.h"
#include "array/submit.h"
#include "array/transfer.h"
#include "base/error.h"

ga_status ga_reference(void *data, size_t nbytes, ga_dtype dtype, const ga_array *recipe)
{
    GA_ENTER();
    GA_TRY(ga_handle_check(recipe, "recipe"));
    GA_TRY(ga_transfer_check_packed(recipe, GA_TO_HOST, data, nbytes, &dtype));
    ga_host_array result;
    const ga_status status =
        ga_interpret(recipe->queue, &recipe->view, dtype, GA_INTERPRET_VALUES, &result);
    if (status == GA_OK && nbytes > 0)
        memcpy(data, result.bytes, nbytes);
    ga_host_array_free(&result);
    return status;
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
    ga_comparison comparison;
    GA_TRY(ga_comparison_begin(&comparison, opts, &got->view.layout, dtype, dtype));

    const ga_interpretation how =
        comparison.has_tolerance ? GA_INTERPRET_ROUNDED : GA_INTERPRET_ESTIMATES;
    ga_interpreter *reference = ga_interpreter_new(recipe->queue, &recipe->view, dtype, how);
    const ga_status status =
        reference ? ga_compare_elements(&comparison, got, (ga_expectation){.reference = reference})
                  : GA_ERR_MEMORY;
    ga_interpreter_free(reference);
    GA_TRY(status);

    const ga_check_report *report = &comparison.report;
    if (report->size > 0 && report->unchecked == report->size)
        return ga_fail(GA_ERR_MISMATCH,
                       "none of the %" PRId64 " elements could be checked: for these inputs, "
                       "rounding or an overflow could give any value",
                       report->size);
    return GA_OK;
}
