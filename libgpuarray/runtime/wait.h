/* Waiting for a queue, and reporting the faults of the work that was waited for. */
#pragma once

#include "runtime/driver.h"
#include "runtime/queue.h"

/* Gives the last command that a wait for the queue will cover. */
uint64_t ga_before_wait(ga_queue *queue);

/* Call it when the commands up to `last` have ended. */
ga_status ga_after_wait(ga_queue *queue, uint64_t last);

/* The part of that which reports faults, the emulator's too. `is_known` is as in runtime/faults.h.
 */
ga_status ga_report_faults(ga_queue *queue, uint64_t last, bool *is_known);
