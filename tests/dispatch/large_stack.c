#include "dispatch/large_stack.h"

#include <pthread.h>

#include "base/error.h"
#include "support/kernels.h"

typedef struct sighting {
    pthread_t thread;
    bool is_muted;
} sighting;

static void use_megabytes(void *subject)
{
    volatile char bytes[3 << 20];
    for (int i = (int)sizeof bytes - 1; i >= 0; i -= 1024)
        bytes[i] = 1;
    *(sighting *)subject = (sighting){pthread_self(), ga_failures_are_muted()};
}

static void call_muted(void)
{
    sighting seen;
    ga_mute_failures(true);
    ga_call_with_large_stack(use_megabytes, &seen);
    cr_assert(!pthread_equal(seen.thread, pthread_self()) && seen.is_muted);
}

Test(large_stack, is_on_another_thread_that_is_as_muted_as_the_caller)
{
    run_on_small_stack(call_muted);
}

static void *call_in_place(void *seen)
{
    ga_call_with_large_stack(use_megabytes, seen);
    return NULL;
}

Test(large_stack, is_the_callers_own_if_that_has_room)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sighting seen;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 << 20);
    cr_assert_eq(pthread_create(&thread, &attributes, call_in_place, &seen), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    cr_assert(pthread_equal(seen.thread, thread));
}

/* Clang recurses once for each term of a sum. */
static void build_a_long_sum(void)
{
    enum { TERMS = 1000 };
    ga_text body = {0};
    ga_text_add(&body, "y[i] = n");
    for (int k = 0; k < TERMS; k++)
        ga_text_add(&body, " + x[i]");
    ga_text_add(&body, ";");

    ga_queue *queue = open_queue();
    ga_buffer *x = buffer_of(queue, 2);
    assert_ok(run_map(queue, body.bytes, x, x, 7));
    cr_assert(holds(queue, x, 2 * TERMS + 7));
    cr_assert_eq(ga_counter(queue, GA_COUNT_BUILDS), 1);
    ga_buffer_release(x);
    ga_queue_free(queue);
    ga_text_free(&body);
}

Test(large_stack, lets_a_small_thread_build_and_save_a_kernel_with_cold_caches)
{
    setenv("GPUARRAY_CACHE_DIR", temporary_folder(), 1);
    setenv("POCL_CACHE_DIR", temporary_folder(), 1);
    run_on_small_stack(build_a_long_sum);
}
