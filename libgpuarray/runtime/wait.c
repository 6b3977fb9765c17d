#include "runtime/wait.h"

#include <inttypes.h>

#include "base/memory.h"
#include "runtime/objects.h"

typedef struct fault {
    cl_long raised, index, extent;
} fault;

static ga_buffer *new_fault_buffer(ga_queue *queue)
{
    ga_context *context = queue->context;
    ga_buffer *faults = ga_allocate(1, sizeof *faults);
    if (!faults)
        return NULL;
    fault lowered = {0};
    cl_int code;
    ga_context_count(context, GA_COUNT_ALLOCATIONS, 1);
    bool retried = false;
    do {
        faults->memory = clCreateBuffer(context->handle, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                        sizeof lowered, &lowered, &code);
    } while (ga_should_retry(queue, code, &retried));
    if (ga_driver_status(code, "allocate a buffer") != GA_OK) {
        free(faults);
        return NULL;
    }
    faults->id = ga_context_new_id(context);
    faults->capacity = sizeof lowered;
    faults->context = context;
    atomic_init(&faults->references, 1);
    return faults;
}

void ga_fault_buffer_free(ga_buffer *faults)
{
    if (faults)
        clReleaseMemObject(faults->memory);
    free(faults);
}

ga_buffer *ga_queue_fault_buffer(ga_queue *queue)
{
    ga_buffer *faults = queue->faults;
    if (faults || ga_refuse_forked_child() != GA_OK)
        return faults;
    ga_buffer *created = new_fault_buffer(queue);
    if (!created || atomic_compare_exchange_strong(&queue->faults, &faults, created))
        return created;
    ga_fault_buffer_free(created);
    return faults;
}

/* Where to read the faults of `work`. A wait for an event should not wait for the queue's later
 * work too, and need not unless that was also given the fault buffer. */
static cl_command_queue route_to_faults(ga_queue *queue, ga_work work)
{
    const ga_work all = ga_work_so_far(queue);
    if (all.last == work.last || all.last_to_fault != work.last_to_fault)
        return queue->handle;
    cl_command_queue bypass = ga_queue_bypass(queue);
    return bypass ? bypass : queue->handle;
}

/* Reads the fault buffer, and lowers it. */
static ga_status report_fault(ga_queue *queue, ga_work work)
{
    cl_command_queue route = route_to_faults(queue, work);
    static const fault lowered;
    cl_mem memory = queue->faults->memory;
    fault seen;
    cl_int code = clEnqueueReadBuffer(route, memory, CL_TRUE, 0, sizeof seen, &seen, 0, NULL, NULL);
    if (code == CL_SUCCESS && seen.raised)
        code = clEnqueueWriteBuffer(route, memory, CL_TRUE, 0, sizeof lowered, &lowered, 0, NULL,
                                    NULL);
    GA_TRY(ga_driver_status(code, "check for faults"));

    pthread_mutex_lock(&queue->context->lock);
    if (queue->last_checked < work.last_to_fault)
        queue->last_checked = work.last_to_fault;
    pthread_mutex_unlock(&queue->context->lock);
    if (!seen.raised)
        return GA_OK;
    if (seen.extent == 0)
        return ga_fail(GA_ERR_ARGUMENT, "an earlier ga_istft on the queue had windows that leave "
                                        "samples with no weight: use a smaller `hop`");
    return ga_fail(GA_ERR_BOUNDS,
                   "earlier work on the queue met index %" PRId64
                   ", which is out of bounds for extent %" PRId64,
                   (int64_t)seen.index, (int64_t)seen.extent);
}

ga_work ga_work_under_lock(const ga_queue *queue)
{
    const ga_buffer *faults = queue->faults;
    return (ga_work){queue->last_command, faults ? faults->written.command : 0};
}

ga_work ga_work_so_far(ga_queue *queue)
{
    pthread_mutex_lock(&queue->context->lock);
    const ga_work work = ga_work_under_lock(queue);
    pthread_mutex_unlock(&queue->context->lock);
    return work;
}

ga_status ga_after_wait(ga_queue *queue, ga_work work)
{
    pthread_mutex_lock(&queue->context->lock);
    if (queue->last_finished < work.last)
        queue->last_finished = work.last;
    const bool unchecked = queue->last_checked < work.last_to_fault;
    pthread_mutex_unlock(&queue->context->lock);

    ga_context_count(queue->context, GA_COUNT_WAITS, 1);
    ga_recorder_collect(&queue->recorder);
    ga_context_after_wait(queue->context);
    if (queue->context->emulator_log)
        GA_TRY(ga_emulator_check(queue->context->emulator_log));
    return unchecked ? report_fault(queue, work) : GA_OK;
}

ga_status ga_queue_finish(ga_queue *q)
{
    GA_ENTER();
    if (!q)
        return ga_fail_null_argument("the queue");
    GA_TRY(ga_refuse_forked_child());

    const ga_work work = ga_work_so_far(q);
    GA_TRY(ga_driver_status(clFinish(q->handle), "finish the queue's work"));
    return ga_after_wait(q, work);
}
