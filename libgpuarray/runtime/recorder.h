/* Turns the events of a queue's work into the spans of its profiles: its own, from
 * ga_profile_start, and the process's, from GPUARRAY_PROFILE. */
#pragma once

#include <stdatomic.h>

#include "runtime/driver.h"
#include "runtime/profile.h"

enum { GA_OWN_PROFILE, GA_PROCESS_PROFILE, GA_PROFILES };

/* Zeroed, it is off. All but `on` is under one lock that serves every recorder. */
typedef struct ga_recorder {
    atomic_bool on;
    struct ga_pending_work *oldest, *newest;
    struct {
        ga_profile *profile;
        int track;
    } outputs[GA_PROFILES];
    bool knows_clock;
    int64_t host_ahead; /* of the device's clock, in nanoseconds */
} ga_recorder;

/* Reads GPUARRAY_PROFILE. If that asks for a profile, a new queue must be timed. */
ga_status ga_process_profile_wanted(bool *wanted);
void ga_recorder_join_process_profile(ga_queue *queue);

static inline bool ga_is_recording(const ga_recorder *recorder)
{
    return atomic_load_explicit(&recorder->on, memory_order_relaxed);
}

/* Notes work that has been enqueued. The caller's reference to the event goes to `*heir`, or is
 * released if that is NULL. It neither waits nor fails, so it may be called inside a command. */
void ga_recorder_add(ga_recorder *recorder, cl_event event, ga_label label, cl_event *heir);

/* For work that has no one event: markers before and after it. The first gives NULL unless the
 * queue is recording, and the second consumes that. They too may be called inside a command. */
cl_event ga_recorder_open_span(ga_queue *queue);
void ga_recorder_close_span(ga_queue *queue, cl_event opening, ga_label label);

/* Takes in the work that has ended. */
void ga_recorder_collect(ga_recorder *recorder);

/* The queue must have finished. */
void ga_recorder_destroy(ga_recorder *recorder);
