/* Pinned (page-locked) host memory. OpenCL has no call for it, but drivers pin a
 * CL_MEM_ALLOC_HOST_PTR buffer that is mapped. */
#pragma once

#include <pthread.h>

#include "base/list.h"
#include "runtime/device/driver.h"

/* Waits for the queue. */
cl_int ga_pin(cl_context context, cl_command_queue queue, size_t bytes, cl_mem *buffer,
              void **address);
void ga_unpin(cl_command_queue queue, cl_mem buffer, void *address);

typedef struct ga_pinned_block {
    ga_link link;
    cl_mem buffer;
    void *address;
    size_t bytes;
} ga_pinned_block;

/* Blocks that can be looked up by address, from any thread. The set does not own them. */
typedef struct ga_pinned_set {
    pthread_mutex_t lock;
    ga_link blocks;
} ga_pinned_set;

void ga_pinned_set_init(ga_pinned_set *set);
void ga_pinned_set_destroy(ga_pinned_set *set);
void ga_pinned_set_add(ga_pinned_set *set, ga_pinned_block *block);

/* Removes and returns the block that starts at the address. Returns NULL if there is none. */
ga_pinned_block *ga_pinned_set_remove(ga_pinned_set *set, const void *address);

/* Whether the address lies anywhere in one of the blocks. */
bool ga_pinned_set_contains(ga_pinned_set *set, const void *address);
