/* Large copies between ordinary host memory and a device that has its own. The driver would pass
 * them through pinned memory on one thread, at a fraction of the bus's rate; here several threads
 * do. */
#pragma once

#include <pthread.h>

#include "runtime/driver.h"

enum {
    GA_RELAY_THREADS = 4,
    GA_RELAY_PIECE = 4 << 20,
    GA_RELAY_BYTES = GA_RELAY_THREADS * GA_RELAY_PIECE, /* smaller copies are left to the driver */
};

/* A queue's pinned memory, made at the first such copy. */
typedef struct ga_relay {
    pthread_mutex_t lock; /* held through a copy */
    cl_mem buffer;
    unsigned char *pieces;
} ga_relay;

typedef struct ga_relay_copy {
    cl_command_queue queue;
    cl_mem memory;
    size_t offset, bytes;
    const void *source; /* of an upload; else NULL */
    void *target;       /* of a download */
} ga_relay_copy;

void ga_relay_init(ga_relay *relay);
void ga_relay_destroy(ga_relay *relay, cl_command_queue queue);

/* Blocks until the copy is done. Without pinned memory or threads it is only slower. */
cl_int ga_relay_run(ga_relay *relay, cl_context context, const ga_relay_copy *copy);
