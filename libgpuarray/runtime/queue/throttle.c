/* The host must never wait for work that only this thread can unblock. So it does not wait at all
 * for a queue that is behind one of our user events. Code outside the library may block a queue in
 * ways that we cannot see, and OpenCL does not tell blocked work from slow work. In that case the
 * wait has a timeout, after which the host goes on with twice the markers and a longer timeout. */
#include "runtime/queue/throttle.h"

#include <string.h>

#include "base/clock.h"
#include "base/integer.h"
#include "base/memory.h"

/* The first sleep is far shorter than the work in flight, so the device never runs out of work.
 */
enum { SLEEP_NS = 100 * 1000, TIMEOUT_NS = 200 * 1000 * 1000 };

ga_status ga_throttle_init(ga_throttle *throttle)
{
    *throttle = (ga_throttle){.room = GA_THROTTLE_MARKERS, .timeout = TIMEOUT_NS};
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

static bool is_over(cl_event marker)
{
    bool has_ended;
    return ga_driver_poll(marker, &has_ended) != CL_SUCCESS || has_ended;
}

/* Returns false on a timeout. It polls, and sleeps longer the longer it has waited. */
static bool await_marker(const ga_throttle *throttle, const ga_timeline *timeline, cl_event marker)
{
    enum { SHARE = 16, LONGEST_SLEEP_NS = 10 * 1000 * 1000 };
    const int64_t start = ga_nanoseconds();
    if (clFlush(timeline->handle) != CL_SUCCESS)
        return true;
    while (!is_over(marker)) {
        const int64_t waited = ga_nanoseconds() - start;
        if (waited > throttle->timeout && ga_may_be_held(timeline->set))
            return false;
        const int64_t pause = ga_lesser(SLEEP_NS + waited / SHARE, LONGEST_SLEEP_NS);
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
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
    throttle->timeout += TIMEOUT_NS;
    return true;
}

static bool make_room(ga_throttle *throttle, ga_timeline *timeline)
{
    cl_event oldest = throttle->markers[0];
    if (!is_over(oldest)) {
        if (ga_timeline_awaits_user_event(timeline))
            return false;
        if (!await_marker(throttle, timeline, oldest))
            return widen(throttle);
    }
    clReleaseEvent(oldest);
    memmove((void *)throttle->markers, (const void *)(throttle->markers + 1),
            (size_t)--throttle->count * sizeof(cl_event));
    return true;
}

void ga_throttle_apply(ga_throttle *throttle, ga_timeline *timeline)
{
    pthread_mutex_lock(&throttle->lock);
    if (throttle->count < throttle->room || make_room(throttle, timeline)) {
        cl_event *marker = &throttle->markers[throttle->count];
        throttle->count +=
            clEnqueueMarkerWithWaitList(timeline->handle, 0, NULL, marker) == CL_SUCCESS;
    }
    pthread_mutex_unlock(&throttle->lock);
}
