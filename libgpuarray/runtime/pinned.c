#include "runtime/pinned.h"

#include <inttypes.h>

#include "base/memory.h"
#include "runtime/objects.h"

typedef struct pinned {
    ga_link in_context;
    ga_queue *queue; /* a reference */
    cl_mem buffer;
    void *address;
    size_t bytes;
} pinned;

cl_int ga_pin(cl_context context, cl_command_queue queue, size_t bytes, cl_mem *buffer,
              void **address)
{
    cl_int code;
    *buffer =
        clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (code != CL_SUCCESS)
        return code;
    *address = clEnqueueMapBuffer(queue, *buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                  NULL, NULL, &code);
    if (code != CL_SUCCESS)
        clReleaseMemObject(*buffer);
    return code;
}

void ga_unpin(cl_command_queue queue, cl_mem buffer, void *address)
{
    clEnqueueUnmapMemObject(queue, buffer, address, 0, NULL, NULL);
    clFlush(queue);
    clReleaseMemObject(buffer);
}

bool ga_is_pinned(ga_context *context, const void *address)
{
    bool found = false;
    pthread_mutex_lock(&context->lock);
    for (ga_link *link = context->pinned.next; link != &context->pinned && !found;
         link = link->next) {
        const pinned *memory = GA_ITEM_OF(link, pinned, in_context);
        found = (uintptr_t)address - (uintptr_t)memory->address < memory->bytes;
    }
    pthread_mutex_unlock(&context->lock);
    return found;
}

void *ga_host_alloc(ga_queue *q, size_t nbytes)
{
    GA_ENTER();
    if (!q) {
        ga_fail_null_argument("the queue");
        return NULL;
    }
    if (ga_refuse_forked_child() != GA_OK)
        return NULL;
    ga_context *context = q->context;
    if (nbytes > (uint64_t)q->traits.max_buffer_bytes)
        return ga_fail_null(GA_ERR_MEMORY,
                            "cannot pin %zu bytes: the largest buffer on %s has %" PRId64, nbytes,
                            q->device->name, q->traits.max_buffer_bytes);

    pinned *memory = ga_allocate(1, sizeof *memory);
    if (!memory)
        return NULL;
    memory->bytes = nbytes ? nbytes : 1;
    ga_context_count(context, GA_COUNT_ALLOCATIONS, 1);
    cl_int code =
        ga_pin(context->handle, q->handle, memory->bytes, &memory->buffer, &memory->address);
    if (ga_driver_is_exhausted(code)) {
        ga_queue_make_room(q);
        code = ga_pin(context->handle, q->handle, memory->bytes, &memory->buffer, &memory->address);
    }
    if (code != CL_SUCCESS) {
        free(memory);
        return ga_fail_null(ga_driver_is_exhausted(code) ? GA_ERR_MEMORY : GA_ERR_DEVICE,
                            "cannot pin %zu bytes: %s (%d)", nbytes, ga_driver_code_name(code),
                            code);
    }
    memory->queue = ga_queue_retain(q);
    pthread_mutex_lock(&context->lock);
    ga_list_push(&context->pinned, &memory->in_context);
    pthread_mutex_unlock(&context->lock);
    return memory->address;
}

static pinned *remove_pinned(ga_context *context, const void *address)
{
    pinned *found = NULL;
    pthread_mutex_lock(&context->lock);
    for (ga_link *link = context->pinned.next; link != &context->pinned; link = link->next) {
        if (GA_ITEM_OF(link, pinned, in_context)->address == address) {
            found = GA_ITEM_OF(link, pinned, in_context);
            ga_list_remove(link);
            break;
        }
    }
    pthread_mutex_unlock(&context->lock);
    return found;
}

void ga_host_free(ga_queue *q, void *memory)
{
    GA_ENTER();
    if (!memory || ga_in_forked_child)
        return;
    if (!q) {
        ga_fail_null_argument("the queue");
        return;
    }
    pinned *found = remove_pinned(q->context, memory);
    if (!found) {
        ga_record_failure(GA_ERR_ARGUMENT,
                          "%p is not live memory from ga_host_alloc on this queue's context",
                          memory);
        return;
    }
    ga_unpin(found->queue->handle, found->buffer, memory);
    ga_queue_release(found->queue);
    free(found);
}
