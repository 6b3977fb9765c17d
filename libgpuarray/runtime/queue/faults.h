/* Carries out-of-bounds indices and other bad data from the kernels that meet them to the host.
 *
 * A queue's kernels write a bad index to its fault buffer. The queue copies that buffer to the host
 * and clears it before anything that can show those kernels to have ended: a wait, an event, or a
 * marker for another queue. So the host gets a fault with the data, and needs no further wait.
 *
 * The kernels between two such copies form a *batch*. Another queue that uses their results, or
 * waits for their events, becomes a *dependent* of the batch. Its waits report the fault too, and
 * its own dependents inherit the batch. A queue that checks no index allocates none of this. */
#pragma once

#include "runtime/memory/pool.h"
#include "runtime/queue/timeline.h"

/* The faults of a context's queues. The members of both structs are private to faults.c. */
typedef struct ga_fault_set {
    ga_link queues; /* under the context's lock */
    atomic_int live_batches;
} ga_fault_set;

/* The faults of one queue. */
typedef struct ga_faults {
    ga_fault_set *set;
    ga_link in_set;
    const ga_timeline *timeline;
    ga_bypass *bypass;
    struct ga_fault_log *_Atomic log; /* NULL until the queue first checks an index */
} ga_faults;

void ga_fault_set_init(ga_fault_set *set);

/* What a kernel can find wrong with its data. kernels/ops/index.cl knows the first. */
typedef enum ga_fault {
    GA_FAULT_INDEX = 1,
    GA_FAULT_UNWEIGHTED,
    GA_FAULT_NO_ROOM, /* its detail is the number of results */
    GA_FAULT_BIN,     /* its detail is the index */
    GA_FAULT_RANGE,
    GA_FAULT_EDGES,
    GA_FAULT_QUANTILE,
} ga_fault;

/* Records the failure for any fault but GA_FAULT_INDEX. */
ga_status ga_fail_for_fault(ga_fault kind, int64_t detail);

/* ---- With no lock held ---- */

/* `*faults` must be zeroed. */
void ga_faults_join(ga_faults *faults, ga_fault_set *set, const ga_timeline *timeline,
                    ga_bypass *bypass);

/* The queue must have finished, and its timeline must have left its set. */
void ga_faults_leave(ga_faults *faults);

/* The fault buffer is NULL until ga_faults_allocate, which records no failure, has succeeded. */
ga_buffer *ga_faults_buffer(const ga_faults *faults);
cl_int ga_faults_allocate(ga_faults *faults, ga_pool *pool);

/* Reports the first fault on which the queue's commands up to `last` depend. They must have ended,
 * but a copy of a fault buffer may still be in flight. If `is_known` is NULL, this waits for the
 * copy. Otherwise it does not wait, and sets `*is_known` to whether all copies had arrived. */
ga_status ga_faults_report(ga_faults *faults, uint64_t last, bool *is_known);

/* ---- Under the context's lock ---- */

/* Call it when the queue's last command writes a buffer. If that is the fault buffer, the command
 * joins the open batch, or opens one. */
void ga_faults_note_write(ga_faults *faults, const ga_buffer *buffer);

/* Ends the queue's open batch, if it has one. If that fails, ga_faults_report tries again. */
void ga_faults_end_batch(ga_faults *faults);

/* From its last command on, the queue depends on every batch on which `source` depends. */
cl_int ga_faults_inherit(ga_faults *faults, ga_sync_point source);
