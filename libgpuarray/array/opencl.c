#include <gpuarray/opencl.h>
#include <gpuarray/scope.h>

#include "array/handle.h"
#include "base/error.h"
#include "runtime/queue/command.h"
#include "runtime/queue/opencl.h"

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

/* Moves a contiguous view to its place in the region. */
static ga_status place(ga_view *view, const ga_region *region, size_t byte_offset)
{
    const size_t element = ga_dtype_size(view->dtype);
    const size_t bytes = (size_t)ga_layout_size(&view->layout) * element;
    if (byte_offset % element != 0)
        return ga_fail(GA_ERR_ARGUMENT,
                       "byte_offset is %zu, which is not a multiple of %s's %zu bytes", byte_offset,
                       ga_dtype_name(view->dtype), element);
    if (byte_offset > region->bytes || bytes > region->bytes - byte_offset)
        return ga_fail(GA_ERR_BOUNDS,
                       "shape %s of %s takes %zu bytes, which do not fit at %zu in a buffer of %zu",
                       ga_layout_text(&view->layout).text, ga_dtype_name(view->dtype), bytes,
                       byte_offset, region->bytes);
    if (bytes > 0)
        GA_TRY(ga_region_check_end(region, region->start + byte_offset + bytes));
    view->buffer = region->buffer;
    view->layout.offset = (int64_t)((region->start + byte_offset) / element);
    return GA_OK;
}

ga_array *ga_array_from_cl(ga_queue *q, ga_dtype dtype, ga_ints shape, cl_mem buffer,
                           size_t byte_offset)
{
    GA_ENTER();
    ga_region region;
    if (ga_request_check(q, dtype, shape) != GA_OK || ga_handle_check_dtype(q, dtype) != GA_OK ||
        ga_region_adopt(ga_context_of(q), buffer, &region) != GA_OK)
        return NULL;
    ga_view view = {.source = GA_SOURCE_BUFFER, .dtype = dtype};
    ga_layout_contiguous(&view.layout, shape.n, shape.v);
    ga_array *a = place(&view, &region, byte_offset) == GA_OK ? ga_handle_new(q, &view) : NULL;
    ga_buffer_release(region.buffer);
    if (!a)
        return NULL;
    a->read_only = region.read_only;

    /* The caller's earlier work on `q` then comes before that of other queues. */
    if (ga_array_cl(a, NULL))
        return a;
    ga_free(a);
    return NULL;
}
