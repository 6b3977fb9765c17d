/* Only contiguous bytes cross the bus. Any other view, and any cast, passes through a contiguous
 * array on the device, whose memory is much faster. */
#include <gpuarray/create.h>
#include <gpuarray/queue.h>
#include <gpuarray/scope.h>
#include <gpuarray/transfer.h>

#include <inttypes.h>

#include "array/submit.h"
#include "array/transfer.h"
#include "base/error.h"
#include "layout/shape.h"
#include "runtime/queue/event.h"
#include "runtime/queue/transfer.h"

ga_status ga_transfer_check(const ga_array *a, ga_direction direction, const void *data,
                            ga_dtype *dtype)
{
    const bool writes = direction == GA_TO_DEVICE;
    GA_TRY(writes ? ga_handle_check_writable(a, "dst") : ga_handle_check(a, "src"));
    if (*dtype == GA_AUTO)
        *dtype = a->view.dtype;
    GA_TRY(ga_dtype_check(*dtype));
    GA_TRY(ga_casting_check(writes ? *dtype : a->view.dtype, writes ? a->view.dtype : *dtype,
                            GA_CASTING_ASSIGNMENT));
    if (!data && ga_layout_size(&a->view.layout) > 0)
        return ga_fail(GA_ERR_ARGUMENT, "data is NULL");
    return GA_OK;
}

ga_status ga_nbytes_check(const ga_layout *shape, ga_dtype dtype, size_t nbytes)
{
    const int64_t bytes = ga_layout_size(shape) * ga_dtype_bytes(dtype);
    if (nbytes != (uint64_t)bytes)
        return ga_fail(GA_ERR_ARGUMENT, "shape %s of %s takes %" PRId64 " bytes, but nbytes is %zu",
                       ga_layout_text(shape).text, ga_dtype_name(dtype), bytes, nbytes);
    return GA_OK;
}

ga_status ga_transfer_check_packed(const ga_array *a, ga_direction direction, const void *data,
                                   size_t nbytes, ga_dtype *dtype)
{
    GA_TRY(ga_transfer_check(a, direction, data, dtype));
    return ga_nbytes_check(&a->view.layout, *dtype, nbytes);
}

/* Gives NULL if the array lies in memory just as the host's elements do, and else a new array that
 * does. */
static ga_status make_staging(const ga_array *a, ga_dtype dtype, ga_array **staging)
{
    const ga_view *view = &a->view;
    *staging = NULL;
    if (view->source == GA_SOURCE_BUFFER && view->dtype == dtype &&
        ga_layout_is_contiguous(&view->layout))
        return GA_OK;
    *staging = ga_handle_allocate(a->queue, dtype, view->layout.rank, view->layout.shape);
    return *staging ? GA_OK : ga_last_status();
}

ga_status ga_write(ga_array *dst, const void *data, size_t nbytes, ga_dtype dtype)
{
    GA_ENTER();
    ga_array *staging;
    GA_TRY(ga_transfer_check_packed(dst, GA_TO_DEVICE, data, nbytes, &dtype));
    GA_TRY(make_staging(dst, dtype, &staging));
    const ga_view *to = staging ? &staging->view : &dst->view;
    ga_status status =
        ga_buffer_write(dst->queue, to->buffer, ga_first_byte(to), data, (int64_t)nbytes);
    if (status == GA_OK && staging)
        status = ga_submit_run(dst->queue, &dst->view, to);
    ga_free(staging);
    return status;
}

/* The event ends when the host's memory is no longer needed. The kernel that follows is ordered
 * like any other. */
static ga_status write_staged_async(ga_array *dst, const ga_view *staged, const void *data,
                                    size_t nbytes, ga_event **done)
{
    ga_event *written;
    GA_TRY(ga_buffer_write_async(dst->queue, staged->buffer, 0, data, (int64_t)nbytes, &written));
    const ga_status status = ga_submit_run(dst->queue, &dst->view, staged);
    if (status != GA_OK)
        ga_event_outlast(written); /* a call that fails borrows nothing */
    if (status == GA_OK && done)
        *done = written;
    else
        ga_event_free(written);
    return status;
}

ga_status ga_write_async(ga_array *dst, const void *data, size_t nbytes, ga_dtype dtype,
                         ga_event **done)
{
    GA_ENTER();
    if (done)
        *done = NULL;
    ga_array *staging;
    GA_TRY(ga_transfer_check_packed(dst, GA_TO_DEVICE, data, nbytes, &dtype));
    GA_TRY(make_staging(dst, dtype, &staging));
    if (!staging)
        return ga_buffer_write_async(dst->queue, dst->view.buffer, ga_first_byte(&dst->view), data,
                                     (int64_t)nbytes, done);
    const ga_status status = write_staged_async(dst, &staging->view, data, nbytes, done);
    ga_free(staging);
    return status;
}

static ga_status download(void *data, size_t nbytes, ga_dtype dtype, const ga_array *src,
                          bool waits, ga_event **done)
{
    ga_array *staging;
    GA_TRY(ga_transfer_check_packed(src, GA_TO_HOST, data, nbytes, &dtype));
    GA_TRY(make_staging(src, dtype, &staging));
    const ga_view *from = staging ? &staging->view : &src->view;
    const int64_t offset = ga_first_byte(from), bytes = (int64_t)nbytes;
    ga_status status = staging ? ga_submit_run(src->queue, from, &src->view) : GA_OK;
    if (status == GA_OK)
        status = waits ? ga_buffer_read(src->queue, from->buffer, offset, data, bytes)
                       : ga_buffer_read_async(src->queue, from->buffer, offset, data, bytes, done);
    ga_free(staging);
    return status;
}

ga_status ga_read(void *data, size_t nbytes, ga_dtype dtype, const ga_array *src)
{
    GA_ENTER();
    return download(data, nbytes, dtype, src, true, NULL);
}

ga_status ga_read_async(void *data, size_t nbytes, ga_dtype dtype, const ga_array *src,
                        ga_event **done)
{
    GA_ENTER();
    if (done)
        *done = NULL;
    return download(data, nbytes, dtype, src, false, done);
}

ga_array *ga_from_host(ga_queue *q, ga_dtype dtype, ga_ints shape, const void *data)
{
    GA_ENTER();
    ga_array *a = ga_empty(q, dtype, shape);
    if (!a)
        return NULL;
    const int64_t bytes = ga_layout_size(&a->view.layout) * ga_dtype_bytes(dtype);
    if (ga_write(a, data, (size_t)bytes, dtype) == GA_OK)
        return a;
    ga_free(a);
    return NULL;
}
