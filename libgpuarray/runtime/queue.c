#include "runtime/queue.h"

#include <string.h>

#include "base/memory.h"
#include "runtime/objects.h"
#include "runtime/wait.h"

static ga_status choose_device(const char *filter, const ga_device **device)
{
    if (filter && *filter)
        return ga_choose_device(ga_all_devices(), filter, "the filter", device);
    const char *setting = getenv("GPUARRAY_DEVICE");
    return ga_choose_device(ga_all_devices(), setting ? setting : "", "GPUARRAY_DEVICE", device);
}

static ga_status override_style(ga_kernel_style *style)
{
    const char *setting = getenv("GPUARRAY_KERNEL_STYLE");
    if (!setting || !*setting)
        return GA_OK;
    if (strcmp(setting, "gpu") != 0 && strcmp(setting, "cpu") != 0)
        return ga_fail(GA_ERR_ARGUMENT, "GPUARRAY_KERNEL_STYLE is \"%.100s\": use gpu or cpu",
                       setting);
    *style = strcmp(setting, "gpu") == 0 ? GA_STYLE_GPU : GA_STYLE_CPU;
    return GA_OK;
}

/* On success the queue takes over the caller's reference to the context. */
static ga_queue *new_queue(ga_context *context, const ga_traits *traits)
{
    ga_queue *queue = ga_allocate(1, sizeof *queue);
    if (!queue)
        return NULL;
    cl_int code;
    queue->handle = clCreateCommandQueue(context->handle, context->device->handle, 0, &code);
    if (ga_driver_status(code, "create a queue") != GA_OK) {
        free(queue);
        return NULL;
    }
    queue->context = context;
    queue->traits = *traits;
    queue->id = ga_context_new_id(context);
    atomic_init(&queue->references, 1);
    ga_staging_init(&queue->staging);
    ga_relay_init(&queue->relay);
    queue->relays = !context->device->shares_host_memory;

    pthread_mutex_lock(&context->lock);
    ga_list_push(&context->queues, &queue->in_context);
    pthread_mutex_unlock(&context->lock);
    return queue;
}

/* The wait lets other queues forget this one, and keeps a driver's threads from outliving main. */
static void destroy(ga_queue *queue)
{
    ga_context *context = queue->context;
    ga_relay_destroy(&queue->relay, queue->handle);
    clFinish(queue->handle);
    pthread_mutex_lock(&context->lock);
    ga_list_remove(&queue->in_context);
    pthread_mutex_unlock(&context->lock);

    for (int i = 0; i < GA_MARKERS; i++) {
        if (queue->markers[i].event)
            clReleaseEvent(queue->markers[i].event);
    }
    ga_fault_buffer_free(queue->faults);
    ga_staging_destroy(&queue->staging);
    clReleaseCommandQueue(queue->handle);
    free(queue);
    ga_context_release(context);
}

ga_queue *ga_queue_open(const char *filter)
{
    GA_ENTER();
    const ga_device *device;
    if (ga_refuse_forked_child() != GA_OK || choose_device(filter, &device) != GA_OK)
        return NULL;
    ga_traits traits = device->traits;
    if (override_style(&traits.style) != GA_OK)
        return NULL;

    ga_context *context = ga_context_acquire(device);
    if (!context)
        return NULL;
    ga_queue *queue = new_queue(context, &traits);
    if (!queue)
        ga_context_release(context);
    return queue;
}

ga_queue *ga_queue_retain(ga_queue *queue)
{
    if (queue)
        atomic_fetch_add_explicit(&queue->references, 1, memory_order_relaxed);
    return queue;
}

void ga_queue_release(ga_queue *queue)
{
    if (queue && --queue->references == 0 && !ga_in_forked_child)
        destroy(queue);
}

void ga_queue_free(ga_queue *q)
{
    ga_queue_release(q);
}

void ga_queue_trim(ga_queue *q)
{
    if (q && !ga_in_forked_child)
        ga_context_trim(q->context);
}

ga_context *ga_context_of(const ga_queue *queue)
{
    return queue->context;
}

const ga_traits *ga_queue_traits(const ga_queue *queue)
{
    return &queue->traits;
}

const ga_device *ga_queue_device(const ga_queue *q)
{
    return q ? q->context->device : NULL;
}

cl_command_queue ga_queue_cl(const ga_queue *q)
{
    GA_ENTER();
    const ga_status status = q ? ga_refuse_forked_child() : ga_fail_null_argument("the queue");
    return q && status == GA_OK ? q->handle : NULL;
}

int64_t ga_counter(const ga_queue *q, ga_counter_id id)
{
    GA_ENTER();
    if (!q) {
        ga_fail_null_argument("the queue");
        return -1;
    }
    if ((unsigned)id >= GA_COUNTERS) {
        ga_record_failure(GA_ERR_ARGUMENT, "there is no counter %d", (int)id);
        return -1;
    }
    return q->context->counters[id];
}
