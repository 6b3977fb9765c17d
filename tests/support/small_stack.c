#include <pthread.h>

#include "support/support.h"

static void *run(void *test)
{
    (*(void (**)(void))test)();
    return NULL;
}

void run_on_small_stack(void (*test)(void))
{
    pthread_attr_t attributes;
    pthread_t thread;
    cr_assert_eq(pthread_attr_init(&attributes), 0);
    cr_assert_eq(pthread_attr_setstacksize(&attributes, SANITIZED ? 1 << 20 : 128 << 10), 0);
    cr_assert_eq(pthread_attr_setguardsize(&attributes, 1 << 20), 0); /* no frame can skip it */
    cr_assert_eq(pthread_create(&thread, &attributes, run, &test), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}
