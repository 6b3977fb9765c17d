#define _GNU_SOURCE /* pthread_getattr_np */
#include "dispatch/large_stack.h"

#include <pthread.h>
#include <signal.h>

#include "base/error.h"
#include "base/integer.h"

/* A new thread gets more than is needed, since pages that it does not touch cost no memory. */
enum { NEEDED_BYTES = 4 << 20, THREAD_BYTES = 16 << 20 };

typedef struct call {
    void (*task)(void *subject);
    void *subject;
    bool is_muted;
} call;

/* Returns 0 if that is not known, as on a coroutine's stack. The stack grows downwards. */
static size_t stack_bytes_left(void)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return 0;
    void *lowest = NULL;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    const uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return left <= size ? left : 0;
}

/* The driver's error callback may run on this thread, and is silent if failures are muted. */
static void *run(void *argument)
{
    const call *c = argument;
    ga_mute_failures(c->is_muted);
    c->task(c->subject);
    return NULL;
}

/* The thread takes none of the program's signals, but a crash in it still reaches their handlers.
 */
static bool start(pthread_t *thread, call *c)
{
    static const int crashes[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (int i = 0; i < GA_LENGTH(crashes); i++)
        sigdelset(&blocked, crashes[i]);

    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const bool has_started = pthread_attr_setstacksize(&attributes, THREAD_BYTES) == 0 &&
                             pthread_create(thread, &attributes, run, c) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

/* A caller with enough stack keeps the task. It may be a library's constructor, which holds the
 * dynamic loader's lock, and a driver that loads its compiler on another thread would then hang. */
void ga_call_with_large_stack(void (*task)(void *subject), void *subject)
{
    call c = {task, subject, ga_failures_are_muted()};
    pthread_t thread;
    if (stack_bytes_left() >= NEEDED_BYTES || !start(&thread, &c)) {
        task(subject);
        return;
    }
    /* The thread uses this stack, so the caller must not be cancelled until it has ended. */
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    pthread_join(thread, NULL);
    pthread_setcancelstate(state, &state);
}
