/* Bad indices, on their way from the kernels that meet them to the host.
 *
 * A queue's kernels note a bad index in its fault buffer. Before anything can show that they have
 * ended, be it a wait, an event or a marker for another queue, the queue copies that buffer to the
 * host and lowers it. So the host learns of a fault with the data, and needs no further wait.
 *
 * The kernels between two such copies make a *batch*. Another queue that uses their results, or
 * waits for their events, becomes an *heir* of the batch: its waits report the fault too, and it
 * passes the batch on in its turn. A queue that checks no index has none of this. */
#pragma once

#include "runtime/driver.h"
#include "runtime/queue.h"

typedef struct ga_faults ga_faults;

/* A place in a queue's sequence of commands. It names the queue by number, as it may outlive it. */
typedef struct ga_moment {
    uint64_t queue; /* 0: never */
    uint64_t command;
} ga_moment;

/* ---- Under the context's lock ---- */

/* The queue's last command is given its fault buffer. */
void ga_faults_note_check(ga_queue *queue);

/* Ends the queue's open batch, if it has one. If that fails, ga_faults_report tries again. */
void ga_faults_end_batch(ga_queue *queue);

/* From its last command on, the queue answers for the faults that came before `source`. */
cl_int ga_faults_inherit(ga_queue *queue, ga_moment source);

/* ---- With no lock held ---- */

/* Reports the first fault that the queue's commands up to `last` answer for, once they have ended.
 * A copy may still be on its way. If `is_known` is NULL this waits for it, and else it tells. */
ga_status ga_faults_report(ga_queue *queue, uint64_t last, bool *is_known);

/* The queue must have finished, and left its context's list. */
void ga_faults_destroy(ga_queue *queue);
