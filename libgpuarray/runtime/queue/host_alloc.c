/* The pinned host memory that programs ask for. */
#include <inttypes.h>

#include "base/memory.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/queue_private.h"

typedef struct host_memory {
    ga_pinned_block block;
    ga_queue *queue; /* a reference to the queue that mapped it */
} host_memory;

static cl_int pin(ga_queue *queue, ga_pinned_block *block)
{
    return ga_pin(ga_context_handle(queue->context), queue->handle, block->bytes, &block->buffer,
                  &block->address);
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

    host_memory *memory = ga_allocate(1, sizeof *memory);
    if (!memory)
        return NULL;
    memory->block.bytes = nbytes ? nbytes : 1;
    ga_context_count(context, GA_COUNT_ALLOCATIONS, 1);
    cl_int code = pin(q, &memory->block);
    if (ga_driver_is_exhausted(code)) {
        ga_queue_make_room(q);
        code = pin(q, &memory->block);
    }
    if (code != CL_SUCCESS) {
        free(memory);
        return ga_fail_null(ga_driver_is_exhausted(code) ? GA_ERR_MEMORY : GA_ERR_DEVICE,
                            "cannot pin %zu bytes: %s (%d)", nbytes, ga_driver_code_name(code),
                            code);
    }
    memory->queue = ga_queue_retain(q);
    ga_pinned_set_add(ga_context_pinned(context), &memory->block);
    return memory->block.address;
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
    ga_pinned_block *block = ga_pinned_set_remove(ga_context_pinned(q->context), memory);
    if (!block) {
        ga_record_failure(GA_ERR_ARGUMENT,
                          "%p is not live memory from ga_host_alloc on this queue's context",
                          memory);
        return;
    }
    host_memory *found = GA_ITEM_OF(block, host_memory, block);
    ga_unpin(found->queue->handle, block->buffer, memory);
    ga_queue_release(found->queue);
    free(found);
}
