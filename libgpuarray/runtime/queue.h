/* A queue: an in-order OpenCL queue on one device of a context. Queues are counted, and each
 * keeps its context alive. */
#pragma once

#include <gpuarray/queue.h>

#include "runtime/buffer.h"
#include "runtime/context.h"
#include "runtime/traits.h"

ga_queue *ga_queue_retain(ga_queue *queue);
void ga_queue_release(ga_queue *queue);

ga_context *ga_context_of(const ga_queue *queue);
const ga_traits *ga_queue_traits(const ga_queue *queue);

/* In place of the stored one, while no other thread uses the queue. */
void ga_queue_set_tuning(ga_queue *queue, ga_tuning tuning);

/* Whether GPUARRAY_VERIFY was on when the queue was opened. */
bool ga_queue_verifies(const ga_queue *queue);

/* Whether the library has been tested on the queue's driver, in the queue's kernel style. */
bool ga_queue_trusts_driver(const ga_queue *queue);

/* A queue for testing the driver of `like`, in a new context. It has the same device and style, and
 * no tuning. It trusts the driver, verifies nothing, and is in no profile. NULL on failure. */
ga_queue *ga_queue_new_aside(const ga_queue *like);

/* Where kernels note a bad index: three longs {raised, index, extent}. The queue lends it, and
 * runtime/faults.h turns a raised fault into GA_ERR_BOUNDS. NULL on failure. */
ga_buffer *ga_queue_fault_buffer(ga_queue *queue);

/* Records the fault that an extent of 0 stands for. Only ga_istft checks an index against that. */
ga_status ga_fail_unweighted(void);
