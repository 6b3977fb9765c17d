#include "runtime/queue/timeline.h"

void ga_timeline_set_init(ga_timeline_set *set)
{
    *set = (ga_timeline_set){0};
    pthread_mutex_init(&set->lock, NULL);
    ga_list_init(&set->timelines);
}

void ga_timeline_set_destroy(ga_timeline_set *set)
{
    pthread_mutex_destroy(&set->lock);
}

void ga_timeline_join(ga_timeline *timeline, ga_timeline_set *set, cl_command_queue handle)
{
    pthread_mutex_lock(&set->lock);
    *timeline = (ga_timeline){.set = set, .handle = handle, .id = ++set->last_id};
    ga_list_push(&set->timelines, &timeline->in_set);
    pthread_mutex_unlock(&set->lock);
}

void ga_timeline_leave(ga_timeline *timeline)
{
    pthread_mutex_lock(&timeline->set->lock);
    ga_list_remove(&timeline->in_set);
    pthread_mutex_unlock(&timeline->set->lock);

    for (int i = 0; i < GA_MARKERS; i++) {
        if (timeline->markers[i].event)
            clReleaseEvent(timeline->markers[i].event);
    }
}

void ga_timeline_note_finished(ga_timeline *timeline, uint64_t last)
{
    pthread_mutex_lock(&timeline->set->lock);
    if (timeline->last_finished < last)
        timeline->last_finished = last;
    pthread_mutex_unlock(&timeline->set->lock);
}

bool ga_timeline_awaits_user_event(ga_timeline *timeline)
{
    pthread_mutex_lock(&timeline->set->lock);
    const bool awaits = timeline->is_gated && timeline->set->unsignalled_events > 0;
    timeline->is_gated = awaits;
    pthread_mutex_unlock(&timeline->set->lock);
    return awaits;
}

ga_timeline *ga_timeline_find(ga_timeline_set *set, uint64_t id)
{
    for (ga_link *link = set->timelines.next; link != &set->timelines; link = link->next) {
        ga_timeline *timeline = GA_ITEM_OF(link, ga_timeline, in_set);
        if (timeline->id == id)
            return timeline;
    }
    return NULL;
}

cl_int ga_timeline_mark(ga_timeline *timeline)
{
    cl_event event;
    const cl_int code = clEnqueueMarkerWithWaitList(timeline->handle, 0, NULL, &event);
    if (code != CL_SUCCESS)
        return code;
    ga_marker *marker = &timeline->markers[timeline->last_command % GA_MARKERS];
    if (marker->event)
        clReleaseEvent(marker->event);
    *marker = (ga_marker){event, timeline->last_command};
    return CL_SUCCESS;
}

cl_event ga_timeline_marker_from(const ga_timeline *timeline, uint64_t command)
{
    const ga_marker *first = NULL;
    for (int i = 0; i < GA_MARKERS; i++) {
        const ga_marker *marker = &timeline->markers[i];
        if (marker->command >= command && (!first || marker->command < first->command))
            first = marker;
    }
    return first ? first->event : NULL;
}

static bool has_passed(const ga_timeline *timeline, uint64_t command)
{
    if (timeline->last_finished >= command)
        return true;
    cl_event marker = ga_timeline_marker_from(timeline, command);
    cl_int state = CL_QUEUED;
    if (marker)
        clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state == CL_COMPLETE;
}

bool ga_has_kernels_in_flight(ga_timeline_set *set)
{
    for (ga_link *link = set->timelines.next; link != &set->timelines; link = link->next) {
        const ga_timeline *timeline = GA_ITEM_OF(link, ga_timeline, in_set);
        if (!has_passed(timeline, timeline->last_launch))
            return true;
    }
    return false;
}
