/* Copies between host memory and a buffer. */
#pragma once

#include "runtime/queue/queue.h"

/* The caller may reuse `data` as soon as this returns. Writes of up to 64 KiB are buffered, and do
 * not wait for the queue. Larger ones may block. */
ga_status ga_buffer_write(ga_queue *queue, ga_buffer *buffer, int64_t offset, const void *data,
                          int64_t bytes);

/* Waits, and reports the queue's faults. */
ga_status ga_buffer_read(ga_queue *queue, ga_buffer *buffer, int64_t offset, void *data,
                         int64_t bytes);

/* Waits too, but leaves the faults for the program's own next wait, and does not count as a wait.
 */
ga_status ga_buffer_peek(ga_queue *queue, ga_buffer *buffer, int64_t offset, void *data,
                         int64_t bytes);

/* These do not wait, and borrow `data` until the copy has ended. On success `*event` is a new event
 * that ends with the copy; `event` may be NULL. */
ga_status ga_buffer_write_async(ga_queue *queue, ga_buffer *buffer, int64_t offset,
                                const void *data, int64_t bytes, ga_event **event);
ga_status ga_buffer_read_async(ga_queue *queue, ga_buffer *buffer, int64_t offset, void *data,
                               int64_t bytes, ga_event **event);
