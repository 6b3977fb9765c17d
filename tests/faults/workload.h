/* Mixed calls that check their own results, for threads.c and soak.c. They need few kernels, and
 * more plans than are cached. A wrong result ends the process with a message and status 1. */
#pragma once

#include <stdatomic.h>

#include <gpuarray/gpuarray.h>

enum { QUEUES = 3 };

/* What all workers share. */
typedef struct world {
    ga_queue *queues[QUEUES]; /* timed, and of one context */
    ga_array *ramp;
    ga_array *recipe; /* 2 * ramp + 1 */
    ga_kernel *kernel;
    int descriptions; /* of that kernel which workers make, all different to the caches */

    ga_array *tally; /* which every queue adds to in place */
    atomic_int additions;
} world;

typedef struct worker {
    world *world;
    uint64_t random; /* any seed */
} worker;

void open_world(world *shared, int descriptions);
void close_world(world *shared);

/* A few calls that compute something, on any of the queues. */
void take_step(worker *self);

/* A trim, a change of budget, a profile of some steps, or a step on a queue of its own. */
void do_chore(worker *self);

ga_kernel *describe_kernel(int description);

#define require(claim) ((claim) ? (void)0 : give_up(__FILE__, __LINE__, #claim))
_Noreturn void give_up(const char *file, int line, const char *claim);
