/* A context's idle buffers, by size class. pool.c also implements the lifetimes of buffer.h. */
#pragma once

#include <pthread.h>

#include "base/list.h"
#include "runtime/context.h"

/* Eight classes to each doubling, so that rounding up wastes less than an eighth. */
enum { GA_CLASSES_PER_DOUBLING = 8, GA_SIZE_CLASSES = 64 * GA_CLASSES_PER_DOUBLING };

typedef struct ga_pool {
    /* Any device of the context may get any buffer, so these hold for all of them. */
    int64_t memory_bytes, max_buffer_bytes;
    bool is_host_memory;

    pthread_mutex_t lock;
    int64_t budget; /* for the sum of the next two */
    int64_t bytes_in_use, bytes_idle;
    int64_t most_in_use;
    ga_link all; /* idle or not, so that memory which is adopted can be recognised */
    ga_link by_age;
    ga_link classes[GA_SIZE_CLASSES];
} ga_pool;

void ga_pool_init(ga_pool *pool, ga_devices devices);
void ga_pool_empty(ga_context *context);
void ga_pool_destroy(ga_context *context);
