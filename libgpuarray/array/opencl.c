#include <gpuarray/opencl.h>

#include "array/handle.h"
#include "base/error.h"
#include "runtime/command.h"

cl_mem ga_array_cl(const ga_array *a, size_t *byte_offset)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK)
        return NULL;
    if (a->view.source != GA_SOURCE_BUFFER)
        return ga_fail_null(GA_ERR_ARGUMENT, "a recipe has no buffer: run it with ga_copy first");

    /* An empty command stands for the caller's work, which may write. */
    ga_command command;
    if (ga_command_begin(&command, a->queue) != GA_OK)
        return NULL;
    cl_mem memory = ga_command_writes(&command, a->view.buffer);
    if (ga_driver_status(ga_command_end(&command), "wait for other queues") != GA_OK)
        return NULL;
    if (byte_offset)
        *byte_offset = (size_t)ga_first_byte(&a->view);
    return memory;
}
