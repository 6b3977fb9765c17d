/* Device memory for a queue's work, and what to do when the driver has none left. */
#pragma once

#include "runtime/queue/queue.h"

/* At least `bytes` of undefined content, aligned to 128 bytes or more; 0 bytes is fine. Reusing a
 * buffer from the pool allocates nothing on the host either. NULL with the failure recorded. */
ga_buffer *ga_buffer_new(ga_queue *queue, int64_t bytes);

/* Where kernels write a bad index: three longs {raised, index, extent}. The queue lends it, and
 * its next wait turns a raised fault into GA_ERR_BOUNDS. NULL with the failure recorded. */
ga_buffer *ga_queue_fault_buffer(ga_queue *queue);

/* GA_SIGNALS counters of 32 bits, by which one kernel's groups wait for one another. They are all 0
 * between the queue's launches. The queue lends them. NULL with the failure recorded. */
enum { GA_SIGNALS = 1 << 15 };
ga_buffer *ga_queue_signals(ga_queue *queue);

/* Call it, with no lock held, when the driver is out of memory. It trims the context, and waits for
 * the work that still holds the released memory, unless a user event might block that work. */
void ga_queue_make_room(ga_queue *queue);

/* Some drivers allocate a buffer only for the first command that uses it. If that is why a command
 * failed, and `*retried` is still false, this makes room and returns true. */
bool ga_should_retry(ga_queue *queue, cl_int code, bool *retried);
