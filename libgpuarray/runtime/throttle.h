/* Keeps the host from running ever further ahead of a queue: each command in flight costs the
 * driver about a kilobyte. A marker follows every so many commands, and when there are too many
 * markers the host waits for the oldest. */
#pragma once

#include <pthread.h>

#include "runtime/driver.h"
#include "runtime/queue.h"

enum { GA_THROTTLE_STRIDE = 128, GA_THROTTLE_MARKERS = 16 };

typedef struct ga_throttle {
    pthread_mutex_t lock; /* held through a wait */
    cl_event *markers;    /* the oldest first */
    int count, room;
    int64_t patience; /* in nanoseconds */
} ga_throttle;

ga_status ga_throttle_init(ga_throttle *throttle);
void ga_throttle_destroy(ga_throttle *throttle);

/* Follows every GA_THROTTLE_STRIDE commands, outside the context's lock. It reports nothing: what
 * has gone wrong shows at the next wait. */
void ga_throttle_queue(ga_queue *queue);
