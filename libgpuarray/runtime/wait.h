/* Waiting for a queue, and reporting the faults of the work that was waited for. */
#pragma once

#include "runtime/driver.h"
#include "runtime/queue.h"

/* The commands that a wait covers. */
typedef struct ga_work {
    uint64_t last;
    uint64_t last_to_fault; /* the last that was given the fault buffer, or 0 */
} ga_work;

ga_work ga_work_so_far(ga_queue *queue);
ga_work ga_work_under_lock(const ga_queue *queue); /* the same, within a command */

/* Call it when `work` has ended. */
ga_status ga_after_wait(ga_queue *queue, ga_work work);

/* The fault buffer is not the pool's, so that it never shows as an array's memory. */
void ga_fault_buffer_free(ga_buffer *faults);
