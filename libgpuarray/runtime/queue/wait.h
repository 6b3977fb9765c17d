/* Waiting for a queue, and reporting the faults of the work that was waited for. */
#pragma once

#include <gpuarray/queue.h>

/* Call it before a wait. Returns the last command that the wait will cover. */
uint64_t ga_before_wait(ga_queue *queue);

/* Call it when the commands up to `last` have ended. */
ga_status ga_after_wait(ga_queue *queue, uint64_t last);

/* The part of ga_after_wait that reports faults, including the emulator's. `is_known` is as for
 * ga_faults_report.
 */
ga_status ga_report_faults(ga_queue *queue, uint64_t last, bool *is_known);
