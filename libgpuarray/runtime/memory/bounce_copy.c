#include "runtime/memory/bounce_copy.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "base/integer.h"
#include "runtime/memory/pinned.h"

void ga_bounce_buffer_init(ga_bounce_buffer *bounce)
{
    *bounce = (ga_bounce_buffer){0};
    pthread_mutex_init(&bounce->lock, NULL);
}

void ga_bounce_buffer_destroy(ga_bounce_buffer *bounce, cl_command_queue queue)
{
    if (bounce->pieces)
        ga_unpin(queue, bounce->buffer, bounce->pieces);
    pthread_mutex_destroy(&bounce->lock);
}

typedef struct worker {
    const ga_bounce_copy *copy;
    atomic_size_t *next; /* the first byte that nobody has taken */
    unsigned char *piece;
    pthread_t thread;
    cl_int code;
} worker;

/* Copies between the device and `host`. For an upload, `host` holds the data already. */
static cl_int move(const ga_bounce_copy *copy, size_t at, size_t bytes, void *host)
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
    worker *self = argument;
    const ga_bounce_copy *copy = self->copy;
    size_t at;
    while (self->code == CL_SUCCESS &&
           (at = atomic_fetch_add(self->next, GA_BOUNCE_PIECE)) < copy->bytes) {
        const size_t bytes = (size_t)ga_lesser((int64_t)(copy->bytes - at), GA_BOUNCE_PIECE);
        if (copy->source)
            memcpy(self->piece, (const char *)copy->source + at, bytes);
        self->code = move(copy, at, bytes, self->piece);
        if (!copy->source && self->code == CL_SUCCESS)
            memcpy((char *)copy->target + at, self->piece, bytes);
    }
    return NULL;
}

/* Worker 0 is this thread. The others must not take the program's signals. */
static int start_workers(worker *workers)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int count = 1;
    while (count < GA_BOUNCE_THREADS &&
           pthread_create(&workers[count].thread, NULL, run_pieces, &workers[count]) == 0)
        count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return count;
}

static cl_int run_together(const ga_bounce_buffer *bounce, const ga_bounce_copy *copy)
{
    atomic_size_t next = 0;
    worker workers[GA_BOUNCE_THREADS];
    for (int k = 0; k < GA_BOUNCE_THREADS; k++)
        workers[k] = (worker){copy, &next, .piece = bounce->pieces + (size_t)k * GA_BOUNCE_PIECE};

    const int count = start_workers(workers);
    run_pieces(&workers[0]);
    cl_int code = workers[0].code;
    for (int k = 1; k < count; k++) {
        pthread_join(workers[k].thread, NULL);
        code = code == CL_SUCCESS ? workers[k].code : code;
    }
    return code;
}

cl_int ga_bounce_copy_run(ga_bounce_buffer *bounce, cl_context context, const ga_bounce_copy *copy)
{
    pthread_mutex_lock(&bounce->lock);
    void *pieces;
    if (!bounce->pieces &&
        ga_pin(context, copy->queue, GA_BOUNCE_BYTES, &bounce->buffer, &pieces) == CL_SUCCESS)
        bounce->pieces = pieces;
    const cl_int code = bounce->pieces ? run_together(bounce, copy)
                                       : move(copy, 0, copy->bytes,
                                              copy->source ? (void *)copy->source : copy->target);
    pthread_mutex_unlock(&bounce->lock);
    return code;
}
