/* Large copies between pageable host memory and a device that has its own memory. The driver would
 * pass them through a pinned bounce buffer on one thread, at a fraction of the bus's rate. We do
 * the same with several threads. */
#pragma once

#include <pthread.h>

#include "runtime/device/driver.h"

enum {
    GA_BOUNCE_THREADS = 4,
    GA_BOUNCE_PIECE = 4 << 20,
    GA_BOUNCE_BYTES =
        GA_BOUNCE_THREADS * GA_BOUNCE_PIECE, /* smaller copies are left to the driver */
};

/* A queue's bounce buffer, which is allocated at its first such copy. */
typedef struct ga_bounce_buffer {
    pthread_mutex_t lock; /* held through a copy */
    cl_mem buffer;
    unsigned char *pieces;
} ga_bounce_buffer;

typedef struct ga_bounce_copy {
    cl_command_queue queue;
    cl_mem memory;
    size_t offset, bytes;
    const void *source; /* of an upload; else NULL */
    void *target;       /* of a download */
} ga_bounce_copy;

void ga_bounce_buffer_init(ga_bounce_buffer *bounce);
void ga_bounce_buffer_destroy(ga_bounce_buffer *bounce, cl_command_queue queue);

/* Blocks until the copy is done. If pinned memory or threads cannot be had, it still works, but
 * more slowly. */
cl_int ga_bounce_copy_run(ga_bounce_buffer *bounce, cl_context context, const ga_bounce_copy *copy);
