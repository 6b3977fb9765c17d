#include "tune/worker.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

/* What a main thread usually has. */
enum { STACK_BYTES = 8 << 20 };

struct ga_worker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;

    /* Under the lock. */
    ga_shim *shim;
    void *const *addresses;
    int64_t asked, made;
    double seconds;
    bool is_dismissed;
};

static void *work(void *argument)
{
    ga_worker *worker = argument;
    pthread_mutex_lock(&worker->lock);
    while (!worker->is_dismissed) {
        if (worker->made == worker->asked) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        ga_shim *shim = worker->shim;
        void *const *addresses = worker->addresses;
        pthread_mutex_unlock(&worker->lock);

        const double start = ga_seconds();
        shim(addresses);
        const double seconds = ga_seconds() - start;

        pthread_mutex_lock(&worker->lock);
        worker->seconds = seconds;
        worker->made++;
        pthread_cond_broadcast(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

ga_status ga_worker_new(ga_worker **worker)
{
    ga_worker *made = ga_allocate(1, sizeof *made);
    if (!made)
        return GA_ERR_MEMORY;
    *made = (ga_worker){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (!error) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        error = pthread_create(&made->thread, &attributes, work, made);
        pthread_attr_destroy(&attributes);
    }
    if (error) {
        free(made);
        return ga_fail(GA_ERR_MEMORY, "cannot start a thread for the function: error %d", error);
    }
    *worker = made;
    return GA_OK;
}

int64_t ga_worker_start(ga_worker *worker, ga_shim *shim, void *const *addresses, int64_t calls)
{
    pthread_mutex_lock(&worker->lock);
    worker->shim = shim;
    worker->addresses = addresses;
    const int64_t total = worker->asked += calls;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    return total;
}

bool ga_worker_has_made(ga_worker *worker, int64_t total)
{
    pthread_mutex_lock(&worker->lock);
    const bool has_made = worker->made >= total;
    pthread_mutex_unlock(&worker->lock);
    return has_made;
}

double ga_worker_await(ga_worker *worker, int64_t total)
{
    pthread_mutex_lock(&worker->lock);
    while (worker->made < total)
        pthread_cond_wait(&worker->changed, &worker->lock);
    const double seconds = worker->seconds;
    pthread_mutex_unlock(&worker->lock);
    return seconds;
}

void ga_worker_free(ga_worker *worker)
{
    if (!worker)
        return;
    pthread_mutex_lock(&worker->lock);
    worker->is_dismissed = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    free(worker);
}
