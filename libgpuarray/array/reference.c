#include <gpuarray/reference.h>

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
