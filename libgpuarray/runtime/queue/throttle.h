/* Keeps the host from running ever further ahead of a queue: each command in flight costs the
 * driver about a kilobyte. A marker follows every so many commands, and when there are too many
 * markers the host waits for the oldest. */
#pragma once

#include <pthread.h>

#include "runtime/queue/timeline.h"

enum { GA_THROTTLE_STRIDE = 128, GA_THROTTLE_MARKERS = 16 };

typedef struct ga_throttle {
    pthread_mutex_t lock; /* held through a wait */
    cl_event *markers;    /* the oldest first */
    int count, room;
    int64_t timeout; /* in nanoseconds */
} ga_throttle;

ga_status ga_throttle_init(ga_throttle *throttle);
void ga_throttle_destroy(ga_throttle *throttle);

/* Call it after every GA_THROTTLE_STRIDE commands, outside the context's lock. It reports nothing,
 * since the next wait will report any failure. */
void ga_throttle_apply(ga_throttle *throttle, ga_timeline *timeline);
