/* Turns the events of an OpenCL queue's work into spans. These go to up to two profiles: the
 * queue's own, from ga_profile_start, and the process's, from GPUARRAY_PROFILE. */
#pragma once

#include <stdatomic.h>

#include "runtime/device/driver.h"
#include "runtime/profile/profile.h"

enum { GA_OWN_PROFILE, GA_PROCESS_PROFILE, GA_PROFILES };

/* The members are private to profiler.c, where one lock guards those of all profilers. */
typedef struct ga_profiler {
    cl_command_queue queue; /* borrowed */
    const char *device_name;
    atomic_bool on; /* read without the lock */
    struct ga_pending_work *oldest, *newest;
    struct {
        ga_profile *profile;
        int track;
    } outputs[GA_PROFILES];
    bool knows_clock;
    int64_t host_ahead; /* the host's clock minus the device's, in nanoseconds */
} ga_profiler;

/* A new profiler is off. */
void ga_profiler_init(ga_profiler *profiler, cl_command_queue queue, const char *device_name);

/* The queue must have finished. */
void ga_profiler_destroy(ga_profiler *profiler);

/* Starts the queue's own profile. Fails if the queue is not timed, or has one already. */
ga_status ga_profiler_start(ga_profiler *profiler);

/* Ends the queue's own profile and hands it over. Returns NULL if there is none. */
ga_profile *ga_profiler_stop(ga_profiler *profiler);

/* Reads GPUARRAY_PROFILE. If that asks for a profile, a new queue must be timed, and join it. */
ga_status ga_process_profile_wanted(bool *wanted);
void ga_profiler_join_process_profile(ga_profiler *profiler);

static inline bool ga_profiler_is_on(const ga_profiler *profiler)
{
    return atomic_load_explicit(&profiler->on, memory_order_relaxed);
}

/* Records work that has been enqueued. The caller's reference to the event moves to `*kept`, or is
 * released if `kept` is NULL. This neither waits nor fails, so a command may call it. */
void ga_profiler_add(ga_profiler *profiler, cl_event event, ga_label label, cl_event *kept);

/* These time work that has no single event, by markers before and after it. The first returns NULL
 * if the profiler is off, and the second releases that marker. A command may call them too. */
cl_event ga_profiler_open_span(ga_profiler *profiler);
void ga_profiler_close_span(ga_profiler *profiler, cl_event opening, ga_label label);

/* Adds the work that has ended to the profiles. */
void ga_profiler_collect(ga_profiler *profiler);
