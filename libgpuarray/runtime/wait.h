/* Waiting for a queue or an event, and reporting the faults of the work that was waited for. */
#pragma once

#include "runtime/driver.h"
#include "runtime/queue.h"

struct ga_event {
    cl_event handle;
    ga_queue *queue;  /* a reference */
    uint64_t command; /* the last that it covers */
};

/* Call it when the queue's commands up to `command` have ended. */
ga_status ga_after_wait(ga_queue *queue, uint64_t command);

/* The fault buffer is not the pool's, so that it never shows as an array's memory. */
void ga_fault_buffer_free(ga_buffer *faults);
