#include "runtime/queue/transfer.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/queue/allocate.h"
#include "runtime/queue/event.h"
#include "runtime/queue/queue_private.h"
#include "runtime/queue/wait.h"

typedef struct transfer {
    ga_buffer *buffer;
    int64_t offset, bytes;
    bool uploads;
    const void *source; /* of an upload */
    void *target;       /* of a download */
} transfer;

static transfer upload(ga_buffer *buffer, int64_t offset, const void *data, int64_t bytes)
{
    return (transfer){buffer, offset, bytes, .uploads = true, .source = data};
}

static transfer download(ga_buffer *buffer, int64_t offset, void *data, int64_t bytes)
{
    return (transfer){buffer, offset, bytes, .target = data};
}

static ga_status check(const transfer *copy)
{
    GA_TRY(ga_refuse_forked_child());
    const int64_t capacity = copy->buffer->capacity;
    if (copy->bytes < 0 ||
        (copy->bytes > 0 && (copy->offset < 0 || copy->bytes > capacity - copy->offset)))
        return ga_fail(GA_ERR_BOUNDS,
                       "%" PRId64 " bytes at %" PRId64 " are outside a buffer of %" PRId64,
                       copy->bytes, copy->offset, capacity);
    return GA_OK;
}

static ga_status status_of(const transfer *copy, cl_int code)
{
    return ga_driver_status(code, copy->uploads ? "copy to the device" : "copy from the device");
}

static ga_label label_of(const transfer *copy)
{
    return (ga_label){copy->uploads ? "host to device" : "device to host", copy->bytes};
}

static cl_int enqueue(ga_queue *queue, const transfer *copy, cl_bool blocking, cl_event *event)
{
    cl_mem memory = copy->buffer->memory;
    const size_t offset = (size_t)copy->offset;
    const size_t bytes = (size_t)copy->bytes;
    if (bytes == 0) /* which OpenCL refuses */
        return blocking ? clFinish(queue->handle)
                        : clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, event);

    cl_event recorded = NULL;
    cl_event *place = ga_profiler_is_on(&queue->profiler) ? &recorded : event;
    const cl_int code = copy->uploads
                            ? clEnqueueWriteBuffer(queue->handle, memory, blocking, offset, bytes,
                                                   copy->source, 0, NULL, place)
                            : clEnqueueReadBuffer(queue->handle, memory, blocking, offset, bytes,
                                                  copy->target, 0, NULL, place);
    if (recorded)
        ga_profiler_add(&queue->profiler, recorded, label_of(copy), event);
    return code;
}

/* The driver recognises pinned memory by its address, and copies it directly. */
static cl_int try_copy_now(ga_queue *queue, const transfer *copy)
{
    if (!queue->uses_bounce_buffer || copy->bytes < GA_BOUNCE_BYTES ||
        ga_pinned_set_contains(ga_context_pinned(queue->context),
                               copy->uploads ? copy->source : copy->target))
        return enqueue(queue, copy, CL_TRUE, NULL);
    const ga_bounce_copy bounced = {
        queue->handle,       copy->buffer->memory, (size_t)copy->offset,
        (size_t)copy->bytes, copy->source,         copy->target,
    };
    cl_event opening = ga_profiler_open_span(&queue->profiler);
    const cl_int code =
        ga_bounce_copy_run(&queue->bounce_buffer, ga_context_handle(queue->context), &bounced);
    ga_profiler_close_span(&queue->profiler, opening, label_of(copy));
    return code;
}

static cl_int copy_now(ga_queue *queue, const transfer *copy)
{
    cl_int code;
    bool retried = false;
    do
        code = try_copy_now(queue, copy);
    while (ga_should_retry(queue, code, &retried));
    return code;
}

static ga_status begin(ga_command *command, ga_queue *queue, const transfer *copy)
{
    GA_TRY(ga_command_begin(command, queue));
    (copy->uploads ? ga_command_writes : ga_command_reads)(command, copy->buffer);
    return GA_OK;
}

/* A blocking call cannot be made under a command's lock. So it follows this empty command, which
 * waits for other queues and records the access. */
static ga_status note_access(ga_queue *queue, const transfer *copy)
{
    ga_command command;
    GA_TRY(begin(&command, queue, copy));
    return status_of(copy, ga_command_end(&command));
}

static ga_status write_blocking(ga_queue *queue, const transfer *copy)
{
    GA_TRY(note_access(queue, copy));
    GA_TRY(status_of(copy, copy_now(queue, copy)));
    ga_context_count(queue->context, GA_COUNT_WAITS, 1);
    /* The driver has taken the data, but they may still be on their way. */
    return note_access(queue, copy);
}

static cl_int try_write_staged(ga_queue *queue, transfer copy)
{
    pthread_mutex_lock(&queue->staging.lock);
    void *room;
    cl_int code = ga_staging_take(&queue->staging, queue->handle, (size_t)copy.bytes,
                                  !ga_may_be_held(queue->timeline.set), &room);
    ga_command command;
    if (code == CL_SUCCESS && begin(&command, queue, &copy) == GA_OK) {
        copy.source = memcpy(room, copy.source, (size_t)copy.bytes);
        if (command.code == CL_SUCCESS)
            command.code = enqueue(queue, &copy, CL_FALSE, NULL);
        code = ga_command_end(&command);
    }
    pthread_mutex_unlock(&queue->staging.lock);
    return code;
}

static ga_status write_staged(ga_queue *queue, const transfer *copy)
{
    cl_int code;
    bool retried = false;
    do
        code = try_write_staged(queue, *copy);
    while (ga_should_retry(queue, code, &retried));
    return status_of(copy, code);
}

ga_status ga_buffer_write(ga_queue *queue, ga_buffer *buffer, int64_t offset, const void *data,
                          int64_t bytes)
{
    const transfer copy = upload(buffer, offset, data, bytes);
    GA_TRY(check(&copy));
    if (bytes == 0)
        return GA_OK;
    return bytes <= GA_MAX_STAGED_BYTES ? write_staged(queue, &copy) : write_blocking(queue, &copy);
}

ga_status ga_buffer_read(ga_queue *queue, ga_buffer *buffer, int64_t offset, void *data,
                         int64_t bytes)
{
    const transfer copy = download(buffer, offset, data, bytes);
    GA_TRY(check(&copy));
    GA_TRY(note_access(queue, &copy));
    const uint64_t last = ga_before_wait(queue);
    GA_TRY(status_of(&copy, copy_now(queue, &copy)));
    return ga_after_wait(queue, last);
}

ga_status ga_buffer_peek(ga_queue *queue, ga_buffer *buffer, int64_t offset, void *data,
                         int64_t bytes)
{
    const transfer copy = download(buffer, offset, data, bytes);
    GA_TRY(check(&copy));
    GA_TRY(note_access(queue, &copy));
    return status_of(&copy, copy_now(queue, &copy));
}

static ga_status transfer_async(ga_queue *queue, transfer copy, ga_event **event)
{
    GA_TRY(check(&copy));
    const ga_command_events events = {.ended = event};
    ga_command command;
    bool retried = false;
    do {
        GA_TRY(ga_command_begin_with(&command, queue, &events));
        (copy.uploads ? ga_command_writes : ga_command_reads)(&command, copy.buffer);
        if (command.code == CL_SUCCESS)
            command.code = enqueue(queue, &copy, CL_FALSE, command.event);
    } while (ga_should_retry(queue, ga_command_end_with(&command, &events), &retried));
    return status_of(&copy, command.code);
}

ga_status ga_buffer_write_async(ga_queue *queue, ga_buffer *buffer, int64_t offset,
                                const void *data, int64_t bytes, ga_event **event)
{
    return transfer_async(queue, upload(buffer, offset, data, bytes), event);
}

ga_status ga_buffer_read_async(ga_queue *queue, ga_buffer *buffer, int64_t offset, void *data,
                               int64_t bytes, ga_event **event)
{
    return transfer_async(queue, download(buffer, offset, data, bytes), event);
}
