#include "runtime/queue/profiling.h"

#include "runtime/queue/queue_private.h"

ga_profiler *ga_queue_profiler(ga_queue *queue)
{
    return &queue->profiler;
}

cl_event ga_queue_open_span(ga_queue *queue)
{
    return ga_profiler_open_span(&queue->profiler);
}

void ga_queue_close_span(ga_queue *queue, cl_event opening, ga_label label)
{
    ga_profiler_close_span(&queue->profiler, opening, label);
}

ga_status ga_profile_start(ga_queue *q)
{
    GA_ENTER();
    if (!q)
        return ga_fail_null_argument("the queue");
    GA_TRY(ga_refuse_forked_child());
    return ga_profiler_start(&q->profiler);
}

ga_profile *ga_profile_stop(ga_queue *q)
{
    GA_ENTER();
    const ga_status status = ga_queue_finish(q);
    if (!q || ga_in_forked_child)
        return NULL;
    ga_profile *profile = ga_profiler_stop(&q->profiler);
    if (status != GA_OK) {
        ga_profile_free(profile);
        return NULL;
    }
    if (!profile)
        return ga_fail_null(GA_ERR_QUEUE, "the queue is not being profiled: call ga_profile_start");
    ga_profile_rank(profile);
    return profile;
}
