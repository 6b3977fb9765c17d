#include "runtime/memory/staging.h"

#include <stdlib.h>

#include "base/integer.h"

enum { BLOCK_BYTES = 4 * GA_MAX_STAGED_BYTES, MAX_BLOCKS = 32, ALIGNMENT = 64 };

typedef struct block {
    ga_link link;
    cl_event drained; /* set once the block is full */
    size_t used;
    _Alignas(ALIGNMENT) unsigned char bytes[BLOCK_BYTES];
} block;

void ga_staging_init(ga_staging *staging)
{
    pthread_mutex_init(&staging->lock, NULL);
    ga_list_init(&staging->blocks);
    staging->block_count = 0;
}

void ga_staging_destroy(ga_staging *staging)
{
    for (ga_link *link = staging->blocks.next; link != &staging->blocks;) {
        block *spent = GA_ITEM_OF(link, block, link);
        link = link->next;
        if (spent->drained)
            clReleaseEvent(spent->drained);
        free(spent);
    }
    pthread_mutex_destroy(&staging->lock);
}

static block *newest(const ga_staging *staging)
{
    return GA_ITEM_OF(staging->blocks.next, block, link);
}

static block *oldest(const ga_staging *staging)
{
    return GA_ITEM_OF(staging->blocks.previous, block, link);
}

static bool is_drained(const block *full)
{
    cl_int state = CL_QUEUED;
    clGetEventInfo(full->drained, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state == CL_COMPLETE;
}

static cl_int close_block(block *full, cl_command_queue queue)
{
    if (full->drained)
        return CL_SUCCESS;
    const cl_int code = clEnqueueMarkerWithWaitList(queue, 0, NULL, &full->drained);
    return code == CL_SUCCESS ? clFlush(queue) : code;
}

/* Puts an empty block in front of the closed ones: the oldest if it is free, else a new one. */
static cl_int open_block(ga_staging *staging, bool may_wait)
{
    const int count = staging->block_count;
    block *next;
    if ((count >= MAX_BLOCKS && may_wait) || (count > 0 && is_drained(oldest(staging)))) {
        next = oldest(staging);
        const cl_int code = clWaitForEvents(1, &next->drained);
        if (code != CL_SUCCESS)
            return code;
        clReleaseEvent(next->drained);
        ga_list_remove(&next->link);
    } else {
        next = aligned_alloc(ALIGNMENT, sizeof *next);
        if (!next)
            return CL_OUT_OF_HOST_MEMORY;
        staging->block_count++;
    }
    next->drained = NULL;
    next->used = 0;
    ga_list_push(&staging->blocks, &next->link);
    return CL_SUCCESS;
}

static bool has_room(const block *open, size_t bytes)
{
    return !open->drained && bytes <= BLOCK_BYTES - open->used;
}

cl_int ga_staging_take(ga_staging *staging, cl_command_queue queue, size_t bytes, bool may_wait,
                       void **room)
{
    const bool first = staging->block_count == 0;
    if (first || !has_room(newest(staging), bytes)) {
        cl_int code = first ? CL_SUCCESS : close_block(newest(staging), queue);
        if (code == CL_SUCCESS)
            code = open_block(staging, may_wait);
        if (code != CL_SUCCESS)
            return code;
    }
    block *open = newest(staging);
    *room = open->bytes + open->used;
    open->used += (size_t)ga_round_up((int64_t)bytes, ALIGNMENT);
    return CL_SUCCESS;
}
