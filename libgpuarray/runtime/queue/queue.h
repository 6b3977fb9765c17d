/* A queue: an in-order OpenCL queue on one device of a context. Queues are reference-counted, and
 * each keeps its context alive. */
#pragma once

#include <gpuarray/queue.h>

#include "runtime/device/traits.h"
#include "runtime/memory/buffer.h"
#include "runtime/queue/context.h"

/* A queue around `handle`, which must run in order. It takes its own references to the handle and
 * the context. */
ga_queue *ga_queue_around(ga_context *context, const ga_device *device, cl_command_queue handle);

ga_queue *ga_queue_retain(ga_queue *queue);
void ga_queue_release(ga_queue *queue);

ga_context *ga_context_of(const ga_queue *queue);
const ga_traits *ga_queue_traits(const ga_queue *queue);

/* For the library's own use. Unlike ga_queue_cl, it does not mark the context as exposed. */
cl_command_queue ga_queue_handle(const ga_queue *queue);

/* Replaces the tuning that was loaded from disk. No other thread may be using the queue. */
void ga_queue_set_tuning(ga_queue *queue, ga_tuning tuning);

/* Whether GPUARRAY_VERIFY was on when the queue was opened. */
bool ga_queue_verifies(const ga_queue *queue);

/* Whether the library has been tested on the queue's driver, in the queue's kernel style. */
bool ga_queue_trusts_driver(const ga_queue *queue);

/* A queue for testing the driver of `like`, in a new context. It has the same device and style, and
 * no tuning. It trusts the driver, verifies nothing, and is in no profile. NULL on failure. */
ga_queue *ga_queue_new_aside(const ga_queue *like);
