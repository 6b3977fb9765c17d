/* Counted device memory from a context's pool. A buffer may be released while work on it is in
 * flight. Whoever holds one also keeps its context alive, through a queue or by being a slot. */
#pragma once

#include <gpuarray/error.h>

typedef struct ga_buffer ga_buffer;

/* At least `bytes` of undefined content, aligned to 128 bytes or more; 0 bytes is fine. A reuse
 * from the pool allocates nothing on the host either. NULL with the failure recorded. */
ga_buffer *ga_buffer_new(ga_queue *queue, int64_t bytes);
ga_buffer *ga_buffer_retain(ga_buffer *buffer);
void ga_buffer_release(ga_buffer *buffer);
int64_t ga_buffer_capacity(const ga_buffer *buffer);

/* What the owner of adopted memory has lent with it. `end` is called once, with no lock held, when
 * the buffer's last reference has gone. Work on the buffer may still be in flight. */
typedef struct ga_loan {
    struct ga_loan *next;
    void (*end)(struct ga_loan *loan, ga_buffer *buffer);
} ga_loan;
bool ga_buffer_is_adopted(const ga_buffer *buffer);
void ga_buffer_add_loan(ga_buffer *adopted, ga_loan *loan);

/* Consumes `data` before it returns. A small write is staged, and does not wait for the queue. */
ga_status ga_buffer_write(ga_queue *queue, ga_buffer *buffer, int64_t offset, const void *data,
                          int64_t bytes);

/* Waits, and reports the queue's faults. */
ga_status ga_buffer_read(ga_queue *queue, ga_buffer *buffer, int64_t offset, void *data,
                         int64_t bytes);

/* Waits too, but leaves the faults for the program's own next wait, and is not counted as one. */
ga_status ga_buffer_peek(ga_queue *queue, ga_buffer *buffer, int64_t offset, void *data,
                         int64_t bytes);

/* These borrow `data` until the work has ended, and do not wait. On success `*event` is a new event
 * for that moment; `event` may be NULL. */
ga_status ga_buffer_write_async(ga_queue *queue, ga_buffer *buffer, int64_t offset,
                                const void *data, int64_t bytes, ga_event **event);
ga_status ga_buffer_read_async(ga_queue *queue, ga_buffer *buffer, int64_t offset, void *data,
                               int64_t bytes, ga_event **event);
