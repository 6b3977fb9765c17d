#include "runtime/queue/allocate.h"

#include <inttypes.h>

#include "runtime/queue/queue_private.h"

void ga_queue_make_room(ga_queue *queue)
{
    ga_context_trim(queue->context);
    if (queue->timeline.set->unsignalled_events == 0)
        clFinish(queue->handle);
}

bool ga_should_retry(ga_queue *queue, cl_int code, bool *retried)
{
    if (code != CL_MEM_OBJECT_ALLOCATION_FAILURE || *retried)
        return false;
    ga_queue_make_room(queue);
    *retried = true;
    return true;
}

static void record_refusal(const ga_queue *queue, int64_t bytes, cl_int code)
{
    const ga_pool_usage usage = ga_pool_usage_of(ga_context_pool(queue->context));
    if (code == CL_SUCCESS)
        ga_record_failure(GA_ERR_MEMORY,
                          "out of memory on %s for %" PRId64 " bytes, with %" PRId64
                          " in use of a budget of %" PRId64,
                          queue->device->name, bytes, usage.bytes_in_use, usage.budget);
    else if (ga_driver_is_exhausted(code))
        ga_record_failure(
            GA_ERR_MEMORY,
            "out of memory on %s for %" PRId64 " bytes, with %" PRId64 " in use: %s (%d)",
            queue->device->name, bytes, usage.bytes_in_use, ga_driver_code_name(code), code);
    else
        ga_driver_status(code, "allocate a buffer");
}

ga_buffer *ga_buffer_new(ga_queue *queue, int64_t bytes)
{
    if (ga_refuse_forked_child() != GA_OK)
        return NULL;
    ga_pool *pool = ga_context_pool(queue->context);
    const int64_t max_bytes = ga_pool_traits_of(pool)->max_buffer_bytes;
    if (bytes < 0 || bytes > max_bytes)
        return ga_fail_null(GA_ERR_MEMORY,
                            "cannot allocate %" PRId64 " bytes: the largest buffer on %s "
                            "(CL_DEVICE_MAX_MEM_ALLOC_SIZE) has %" PRId64,
                            bytes, queue->device->name, max_bytes);

    cl_int code;
    ga_buffer *buffer = ga_pool_take(pool, bytes, queue->timeline.id, &queue->bypass, &code);
    if (buffer)
        return buffer;

    /* If only the budget refused, waiting for the queue would free nothing more. */
    if (code == CL_SUCCESS)
        ga_context_trim(queue->context);
    else
        ga_queue_make_room(queue);
    buffer = ga_pool_take(pool, bytes, queue->timeline.id, &queue->bypass, &code);
    if (!buffer)
        record_refusal(queue, bytes, code);
    return buffer;
}

ga_buffer *ga_queue_fault_buffer(ga_queue *queue)
{
    ga_buffer *known = ga_faults_buffer(&queue->faults);
    if (known || ga_refuse_forked_child() != GA_OK)
        return known;

    ga_context_count(queue->context, GA_COUNT_ALLOCATIONS, 1);
    cl_int code;
    bool retried = false;
    do
        code = ga_faults_allocate(&queue->faults, ga_context_pool(queue->context));
    while (ga_should_retry(queue, code, &retried));
    if (ga_driver_status(code, "allocate a buffer") != GA_OK)
        return NULL;
    return ga_faults_buffer(&queue->faults);
}

/* If two threads race, the first to finish installs its buffer. */
ga_buffer *ga_queue_signals(ga_queue *queue)
{
    ga_buffer *made, *known = queue->signals;
    if (known || ga_refuse_forked_child() != GA_OK)
        return known;

    ga_context_count(queue->context, GA_COUNT_ALLOCATIONS, 1);
    cl_int code;
    bool retried = false;
    do
        code = ga_pool_adopt_zeros(ga_context_pool(queue->context), queue->bypass.context,
                                   GA_SIGNALS * sizeof(cl_uint), &made);
    while (ga_should_retry(queue, code, &retried));
    if (ga_driver_status(code, "allocate a buffer") != GA_OK)
        return NULL;
    if (!atomic_compare_exchange_strong(&queue->signals, &known, made))
        ga_buffer_release(made);
    return queue->signals;
}
