/* The inside of an event. */
#pragma once

#include <stdatomic.h>

#include "runtime/wait.h"

struct ga_event {
    cl_event handle;
    ga_context *context; /* a reference */
    ga_queue *queue;     /* a reference; NULL for a user event or an adopted one */
    uint64_t command;    /* the last of `queue` that it covers */
    atomic_bool awaits_signal;
};

/* An event with no handle yet; `queue` may be NULL. NULL with the failure recorded. */
ga_event *ga_event_draft(ga_context *context, ga_queue *queue);

/* Waits on the way out of a failed call, so it reports nothing, and leaves the queue's faults. */
void ga_event_outlast(const ga_event *event);
