#include "runtime/relay.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "base/integer.h"
#include "runtime/pinned.h"

void ga_relay_init(ga_relay *relay)
{
    *relay = (ga_relay){0};
    pthread_mutex_init(&relay->lock, NULL);
}

void ga_relay_destroy(ga_relay *relay, cl_command_queue queue)
{
    if (relay->pieces)
        ga_unpin(queue, relay->buffer, relay->pieces);
    pthread_mutex_destroy(&relay->lock);
}

typedef struct runner {
    const ga_relay_copy *copy;
    atomic_size_t *next; /* the first byte that nobody has taken */
    unsigned char *piece;
    pthread_t thread;
    cl_int code;
} runner;

/* Between the device and `host`, which for an upload holds the data already. */
static cl_int move(const ga_relay_copy *copy, size_t at, size_t bytes, void *host)
{
    const size_t offset = copy->offset + at;
    if (copy->source)
        return clEnqueueWriteBuffer(copy->queue, copy->memory, CL_TRUE, offset, bytes, host, 0,
                                    NULL, NULL);
    return clEnqueueReadBuffer(copy->queue, copy->memory, CL_TRUE, offset, bytes, host, 0, NULL,
                               NULL);
}

static void *run_pieces(void *argument)
{
    runner *self = argument;
    const ga_relay_copy *copy = self->copy;
    size_t at;
    while (self->code == CL_SUCCESS &&
           (at = atomic_fetch_add(self->next, GA_RELAY_PIECE)) < copy->bytes) {
        const size_t bytes = (size_t)ga_lesser((int64_t)(copy->bytes - at), GA_RELAY_PIECE);
        if (copy->source)
            memcpy(self->piece, (const char *)copy->source + at, bytes);
        self->code = move(copy, at, bytes, self->piece);
        if (!copy->source && self->code == CL_SUCCESS)
            memcpy((char *)copy->target + at, self->piece, bytes);
    }
    return NULL;
}

/* Runner 0 is this thread. The others must not take the program's signals. */
static int start_runners(runner *runners)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int count = 1;
    while (count < GA_RELAY_THREADS &&
           pthread_create(&runners[count].thread, NULL, run_pieces, &runners[count]) == 0)
        count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return count;
}

static cl_int run_together(const ga_relay *relay, const ga_relay_copy *copy)
{
    atomic_size_t next = 0;
    runner runners[GA_RELAY_THREADS];
    for (int k = 0; k < GA_RELAY_THREADS; k++)
        runners[k] = (runner){copy, &next, .piece = relay->pieces + (size_t)k * GA_RELAY_PIECE};

    const int count = start_runners(runners);
    run_pieces(&runners[0]);
    cl_int code = runners[0].code;
    for (int k = 1; k < count; k++) {
        pthread_join(runners[k].thread, NULL);
        code = code == CL_SUCCESS ? runners[k].code : code;
    }
    return code;
}

cl_int ga_relay_run(ga_relay *relay, cl_context context, const ga_relay_copy *copy)
{
    pthread_mutex_lock(&relay->lock);
    void *pieces;
    if (!relay->pieces &&
        ga_pin(context, copy->queue, GA_RELAY_BYTES, &relay->buffer, &pieces) == CL_SUCCESS)
        relay->pieces = pieces;
    const cl_int code = relay->pieces ? run_together(relay, copy)
                                      : move(copy, 0, copy->bytes,
                                             copy->source ? (void *)copy->source : copy->target);
    pthread_mutex_unlock(&relay->lock);
    return code;
}
