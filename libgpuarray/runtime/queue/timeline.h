/* A timeline numbers the commands of one OpenCL queue, and knows which of them have ended. The
 * timelines of a context form a set, whose lock is what other comments call the context's lock. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/list.h"
#include "runtime/device/driver.h"

typedef struct ga_timeline_set {
    /* A command holds this from its beginning to its end. It guards the timelines, the buffers'
     * sync points, the queues' faults, and the arguments of the context's kernels. */
    pthread_mutex_t lock;
    ga_link timelines;
    uint64_t last_id;

    atomic_int unsignalled_events; /* from ga_user_event */
    atomic_bool is_exposed;        /* other code has one of the queues, or has given us an event */
} ga_timeline_set;

enum { GA_MARKERS = 64 };

/* An event that ends when the queue's commands up to this one have ended. */
typedef struct ga_marker {
    cl_event event;
    uint64_t command;
} ga_marker;

typedef struct ga_timeline {
    ga_timeline_set *set;
    cl_command_queue handle; /* borrowed */
    uint64_t id;             /* unique in the set, and never 0 */

    /* Under the set's lock. Commands count from 1. */
    ga_link in_set;
    uint64_t last_command;
    uint64_t last_launch;
    uint64_t last_finished;        /* as far as the host has seen */
    uint64_t last_to_mark;         /* each command up to this one gets a marker */
    bool is_gated;                 /* it has waited for a user event, or for a queue that has */
    ga_marker markers[GA_MARKERS]; /* indexed by the command's number, modulo GA_MARKERS */
} ga_timeline;

void ga_timeline_set_init(ga_timeline_set *set);
void ga_timeline_set_destroy(ga_timeline_set *set);

/* Whether some work in the set might not start until the calling thread has gone on. */
static inline bool ga_may_be_held(const ga_timeline_set *set)
{
    return set->unsignalled_events > 0 || set->is_exposed;
}

/* ---- These take the set's lock ---- */

void ga_timeline_join(ga_timeline *timeline, ga_timeline_set *set, cl_command_queue handle);

/* The queue must have finished. */
void ga_timeline_leave(ga_timeline *timeline);

/* Records that the commands up to `last` have ended. */
void ga_timeline_note_finished(ga_timeline *timeline, uint64_t last);

/* Whether the queue may be waiting for a user event that has not been signalled. */
bool ga_timeline_awaits_user_event(ga_timeline *timeline);

/* ---- The caller of these holds it ---- */

/* Returns NULL if that timeline has left the set. */
ga_timeline *ga_timeline_find(ga_timeline_set *set, uint64_t id);

/* Enqueues a marker after the last command. */
cl_int ga_timeline_mark(ga_timeline *timeline);

/* The event of the earliest marker at or after the command, or NULL. It is borrowed. */
cl_event ga_timeline_marker_from(const ga_timeline *timeline, uint64_t command);

/* True unless every kernel of every timeline is known to have ended. */
bool ga_has_kernels_in_flight(ga_timeline_set *set);
