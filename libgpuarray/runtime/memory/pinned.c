#include "runtime/memory/pinned.h"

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

void ga_pinned_set_init(ga_pinned_set *set)
{
    pthread_mutex_init(&set->lock, NULL);
    ga_list_init(&set->blocks);
}

void ga_pinned_set_destroy(ga_pinned_set *set)
{
    pthread_mutex_destroy(&set->lock);
}

void ga_pinned_set_add(ga_pinned_set *set, ga_pinned_block *block)
{
    pthread_mutex_lock(&set->lock);
    ga_list_push(&set->blocks, &block->link);
    pthread_mutex_unlock(&set->lock);
}

/* Call it under the lock. */
static ga_pinned_block *block_around(ga_pinned_set *set, const void *address)
{
    for (ga_link *link = set->blocks.next; link != &set->blocks; link = link->next) {
        ga_pinned_block *block = GA_ITEM_OF(link, ga_pinned_block, link);
        if ((uintptr_t)address - (uintptr_t)block->address < block->bytes)
            return block;
    }
    return NULL;
}

ga_pinned_block *ga_pinned_set_remove(ga_pinned_set *set, const void *address)
{
    pthread_mutex_lock(&set->lock);
    ga_pinned_block *block = block_around(set, address);
    const bool starts_there = block && block->address == address;
    if (starts_there)
        ga_list_remove(&block->link);
    pthread_mutex_unlock(&set->lock);
    return starts_there ? block : NULL;
}

bool ga_pinned_set_contains(ga_pinned_set *set, const void *address)
{
    pthread_mutex_lock(&set->lock);
    const bool contains = block_around(set, address);
    pthread_mutex_unlock(&set->lock);
    return contains;
}
