/* Usage: gpuarray-threads STEPS
 *
 * Eight threads on shared arrays, queues, kernels and recipes. Each takes STEPS steps, and then a
 * hundredth as many with a kernel cache that is too small. It is a plain program because
 * ThreadSanitizer does not work under Criterion. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "workload.h"

enum { THREADS = 8, STEPS_TO_A_CHORE = 5, SMALL_CAPACITY = 2 };

static world shared;
static worker workers[THREADS];
static long steps;

/* What the library sets up once for the process, or for a device. */
static void *use_first(void *unused)
{
    ga_kernel *kernel = describe_kernel(0);
    ga_queue *q = ga_queue_open(NULL);
    require(kernel && ga_kernel_cache_set_strict(q, false) == GA_OK);
    ga_queue_free(q);
    ga_kernel_free(kernel);
    return unused;
}

static void *work(void *self)
{
    for (long step = 1; step <= steps; step++) {
        take_step(self);
        if (step % STEPS_TO_A_CHORE == 0)
            do_chore(self);
    }
    return NULL;
}

static void run_together(void *(*task)(void *))
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, task, &workers[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    steps = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (steps < 100) {
        fprintf(stderr, "usage: gpuarray-threads STEPS, of 100 or more\n");
        return 2;
    }
    for (int i = 0; i < THREADS; i++)
        workers[i] = (worker){&shared, (uint64_t)i};
    run_together(use_first);
    open_world(&shared, 2);
    run_together(work);

    ga_queue *q = shared.queues[0];
    require(ga_kernel_cache_set_capacity(q, SMALL_CAPACITY) == GA_OK);
    const int64_t evictions = ga_counter(q, GA_COUNT_EVICTIONS);
    steps /= 100;
    run_together(work);
    require(ga_counter(q, GA_COUNT_EVICTIONS) > evictions);
    require(ga_counter(q, GA_COUNT_CACHED_KERNELS) <= SMALL_CAPACITY);

    printf("%" PRId64 " launches, %" PRId64 " builds, %" PRId64 " evictions\n",
           ga_counter(q, GA_COUNT_LAUNCHES), ga_counter(q, GA_COUNT_BUILDS),
           ga_counter(q, GA_COUNT_EVICTIONS));
    close_world(&shared);
    return 0;
}
