/* A context's device memory: its budget, the buffers in use, and the idle ones by size class. A
 * released buffer stays idle in the pool until it is reused or the pool has to shrink. The pool
 * has its own lock, and only ga_pool_new records a failure. */
#pragma once

#include "runtime/memory/buffer.h"
#include "runtime/memory/bypass.h"
#include "runtime/profile/counters.h"

typedef struct ga_pool ga_pool;

/* A position in a queue's sequence of commands. It names the queue by its id, because it may
 * outlive the queue. */
typedef struct ga_sync_point {
    uint64_t queue; /* 0 stands for no command */
    uint64_t command;
} ga_sync_point;

enum { GA_READERS = 4 };

/* The part of a buffer that commands use. pool.c keeps the rest to itself. */
struct ga_buffer {
    cl_mem memory;
    uint64_t id; /* unique in the pool; a driver may reuse the address of a cl_mem */
    int64_t capacity;
    ga_pool *pool;

    /* Commands update these under the context's lock. The sync points are kept while the buffer is
     * idle, so that its next user runs after its last one. */
    bool is_blank; /* no command has written it since it left the pool */
    ga_sync_point written;
    ga_sync_point read[GA_READERS]; /* each queue's latest read since that write */
};

/* Any device of the context may get any buffer, so these hold for all of them. */
typedef struct ga_pool_traits {
    int64_t memory_bytes, max_buffer_bytes;
    bool is_host_memory;
    bool is_emulated;
} ga_pool_traits;

/* The pool keeps the counters of allocations and bytes up to date. */
ga_pool *ga_pool_new(ga_devices devices, ga_counters *counters);
void ga_pool_free(ga_pool *pool);
const ga_pool_traits *ga_pool_traits_of(const ga_pool *pool);

/* A buffer of 0 to `max_buffer_bytes` bytes for the queue with this id and bypass. If it returns
 * NULL, `*code` is the driver's error, or CL_SUCCESS if the budget has no room. */
ga_buffer *ga_pool_take(ga_pool *pool, int64_t bytes, uint64_t queue, ga_bypass *bypass,
                        cl_int *code);

/* Gives a reference to the one buffer of `memory`, and makes that buffer if there is none. Fails
 * with CL_INVALID_MEM_OBJECT if the memory is idle in the pool, or with CL_OUT_OF_HOST_MEMORY. */
cl_int ga_pool_adopt(ga_pool *pool, cl_mem memory, int64_t bytes, ga_buffer **buffer);

/* New memory that holds zeros, for the library's own signals. As it is adopted, it does not count
 * as memory in use. */
cl_int ga_pool_adopt_zeros(ga_pool *pool, cl_context context, size_t bytes, ga_buffer **buffer);

/* Returns all idle buffers to the driver. */
void ga_pool_empty(ga_pool *pool);

/* 0 stands for all the memory. Returns false if the buffers in use exceed the new budget. */
bool ga_pool_set_budget(ga_pool *pool, int64_t bytes);

typedef struct ga_pool_usage {
    int64_t bytes_in_use, budget;
} ga_pool_usage;
ga_pool_usage ga_pool_usage_of(ga_pool *pool);
