#include <pthread.h>

#include "dispatch/program.h"
#include "support/kernels.h"

TestSuite(launch, .init = silence_errors);

Test(launch, passes_a_new_buffer_that_may_have_a_freed_ones_address)
{
    ga_queue *queue = open_queue();
    for (int round = 0; round < 20; round++) {
        ga_buffer *x = buffer_of(queue, round);
        assert_ok(run_map(queue, ADD, x, x, round / 2));
        cr_assert(holds(queue, x, round + round / 2));
        ga_buffer_release(x);
        ga_queue_trim(queue);
    }
    ga_queue_free(queue);
}

Test(launch, that_is_refused_says_why_and_leaves_the_kernel_usable)
{
    ga_queue *queue = open_queue();
    ga_buffer *x = buffer_of(queue, 1);
    ga_program *add;
    assert_ok(get_probe(queue, MAP_PARAMETERS, ADD, NULL, &add));
    cr_assert_geq(add->max_group_size, 1);
    const int32_t n[2] = {5};
    ga_argument arguments[] = {
        {GA_ARGUMENT_WRITE, .buffer = x},
        {GA_ARGUMENT_READ, .buffer = x},
        {GA_ARGUMENT_VALUE, .value = n, .size = sizeof n[0]},
    };

    ga_dispatch(queue, add, &probe_grid, arguments, 2, NULL);
    assert_failed(GA_ERR_LAUNCH, "kernel probe takes 3 arguments, not 2");
    ga_dispatch(queue, add, &(ga_grid){.rank = 4}, arguments, 3, NULL);
    assert_failed(GA_ERR_LAUNCH, "not 4");
    ga_dispatch(queue, add, &(ga_grid){1, {COUNT}, {7}}, arguments, 3, NULL);
    assert_failed(GA_ERR_LAUNCH, "over 64 in groups of 7: CL_INVALID_WORK_GROUP_SIZE");
    arguments[2].value = NULL;
    ga_dispatch(queue, add, &probe_grid, arguments, 3, NULL);
    assert_failed(GA_ERR_LAUNCH, "cannot pass argument 2 to kernel probe");

    arguments[2].value = n;
    assert_ok(ga_dispatch(queue, add, &(ga_grid){1, {0}, {1}}, arguments, 3, NULL));
    cr_assert_eq(ga_counter(queue, GA_COUNT_LAUNCHES), 0);
    assert_ok(ga_dispatch(queue, add, &probe_grid, arguments, 3, NULL));
    cr_assert(holds(queue, x, 6));
    ga_program_release(add);
    ga_buffer_release(x);
    ga_queue_free(queue);
}

typedef struct worker {
    pthread_t thread;
    ga_queue *queue;
    ga_buffer *x, *y;
    int32_t value;
    int wrong;
} worker;

static void *run_kernels_in_turn(void *argument)
{
    worker *self = argument;
    for (int32_t n = 0; n < 30; n++) {
        const char *const bodies[] = {ADD, MULTIPLY, SUBTRACT};
        const int32_t results[] = {self->value + n, self->value * n, self->value - n};
        for (int repeat = 0; repeat < 20; repeat++)
            self->wrong += run_map(self->queue, bodies[n % 3], self->y, self->x, n) != GA_OK;
        self->wrong += !holds(self->queue, self->y, results[n % 3]);
    }
    return NULL;
}

Test(launch, threads_keep_their_own_arguments_while_kernels_are_evicted)
{
    ga_queue *queues[] = {open_queue(), open_queue()};
    assert_ok(ga_kernel_cache_set_capacity(queues[0], 2));
    worker workers[4];
    for (int i = 0; i < 4; i++) {
        ga_queue *queue = queues[i % 2];
        const int32_t value = 1000 * (i + 1);
        workers[i] =
            (worker){.queue = queue, buffer_of(queue, value), buffer_of(queue, 0), value, 0};
    }
    run_kernels_in_turn(&workers[0]); /* so that four threads do not each build the kernels */

    for (int i = 0; i < 4; i++)
        cr_assert_eq(pthread_create(&workers[i].thread, NULL, run_kernels_in_turn, &workers[i]), 0);
    for (int i = 0; i < 4; i++) {
        pthread_join(workers[i].thread, NULL);
        cr_assert_eq(workers[i].wrong, 0);
        ga_buffer_release(workers[i].x);
        ga_buffer_release(workers[i].y);
    }
    cr_assert_eq(ga_counter(queues[0], GA_COUNT_CACHED_KERNELS), 2);
    ga_queue_free(queues[0]);
    ga_queue_free(queues[1]);
}
