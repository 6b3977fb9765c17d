/* The wait must not be for work that only this thread can set going. Behind a user event of ours
 * there is none. Code outside the library may hold a queue in ways that we cannot see, and OpenCL
 * does not tell held work from slow work. There the host waits only so long, and then goes on with
 * twice the markers and more patience for the next time. */
#include "runtime/throttle.h"

#include <string.h>

#include "base/clock.h"
#include "base/integer.h"
#include "base/memory.h"
#include "runtime/objects.h"

/* The first nap is far shorter than the work that is then in flight, so the device never runs dry.
 */
enum { NAP_NS = 100 * 1000, PATIENCE_NS = 200 * 1000 * 1000 };

ga_status ga_throttle_init(ga_throttle *throttle)
{
    *throttle = (ga_throttle){.room = GA_THROTTLE_MARKERS, .patience = PATIENCE_NS};
    throttle->markers = ga_allocate(GA_THROTTLE_MARKERS, sizeof(cl_event));
    if (!throttle->markers)
        return GA_ERR_MEMORY;
    pthread_mutex_init(&throttle->lock, NULL);
    return GA_OK;
}

void ga_throttle_destroy(ga_throttle *throttle)
{
    for (int i = 0; i < throttle->count; i++)
        clReleaseEvent(throttle->markers[i]);
    free((void *)throttle->markers);
    pthread_mutex_destroy(&throttle->lock);
}

static bool awaits_user_event(ga_queue *queue)
{
    pthread_mutex_lock(&queue->context->lock);
    const bool awaits = queue->is_gated = queue->is_gated && queue->context->unsignalled_events > 0;
    pthread_mutex_unlock(&queue->context->lock);
    return awaits;
}

static bool is_over(cl_event marker)
{
    bool has_ended;
    return ga_driver_poll(marker, &has_ended) != CL_SUCCESS || has_ended;
}

/* False if its patience ran out. The longer it has waited, the longer it naps. */
static bool await_marker(ga_queue *queue, cl_event marker)
{
    enum { SHARE = 16, LONGEST_NAP_NS = 10 * 1000 * 1000 };
    const int64_t start = ga_nanoseconds();
    if (clFlush(queue->handle) != CL_SUCCESS)
        return true;
    while (!is_over(marker)) {
        const int64_t waited = ga_nanoseconds() - start;
        if (waited > queue->throttle.patience && ga_may_be_held(queue->context))
            return false;
        const int64_t nap = ga_lesser(NAP_NS + waited / SHARE, LONGEST_NAP_NS);
        nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
    }
    return true;
}

static bool widen(ga_throttle *throttle)
{
    cl_event *markers =
        realloc((void *)throttle->markers, 2 * (size_t)throttle->room * sizeof(cl_event));
    if (!markers)
        return false;
    throttle->markers = markers;
    throttle->room *= 2;
    throttle->patience += PATIENCE_NS;
    return true;
}

static bool make_room(ga_queue *queue)
{
    ga_throttle *throttle = &queue->throttle;
    cl_event oldest = throttle->markers[0];
    if (!is_over(oldest)) {
        if (awaits_user_event(queue))
            return false;
        if (!await_marker(queue, oldest))
            return widen(throttle);
    }
    clReleaseEvent(oldest);
    memmove((void *)throttle->markers, (const void *)(throttle->markers + 1),
            (size_t)--throttle->count * sizeof(cl_event));
    return true;
}

void ga_throttle_queue(ga_queue *queue)
{
    ga_throttle *throttle = &queue->throttle;
    pthread_mutex_lock(&throttle->lock);
    if (throttle->count < throttle->room || make_room(queue)) {
        cl_event *marker = &throttle->markers[throttle->count];
        throttle->count +=
            clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, marker) == CL_SUCCESS;
    }
    pthread_mutex_unlock(&throttle->lock);
}
