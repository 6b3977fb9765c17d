/* Host memory that holds a queue's small writes until the device has taken them. Blocks are filled
 * in turn, and one is filled again when a marker shows that its writes have ended. */
#pragma once

#include <pthread.h>

#include "base/list.h"
#include "runtime/device/driver.h"

enum { GA_MAX_STAGED_BYTES = 64 << 10 };

typedef struct ga_staging {
    pthread_mutex_t lock; /* held from taking room until its write is enqueued */
    ga_link blocks;       /* the newest is being filled */
    int block_count;
} ga_staging;

void ga_staging_init(ga_staging *staging);

/* The queue must have finished. */
void ga_staging_destroy(ga_staging *staging);

/* Finds room for at most GA_MAX_STAGED_BYTES. If all the blocks are in use and `may_wait` is true,
 * it waits for the oldest. Otherwise it adds a block.
 */
cl_int ga_staging_take(ga_staging *staging, cl_command_queue queue, size_t bytes, bool may_wait,
                       void **room);
