/* Contexts: devices that share arrays. A context holds the buffer pool, the built kernels and the
 * counters. An array can be used on any queue of its context, and only the copies take it to
 * another. ga_queue_open finds a context by itself, so a program for one device needs none of this.
 * Any thread may use a context. */
#pragma once

#include <gpuarray/device.h>

/* A device's own context, which all who ask for it share, ga_queue_open included. It is made when
 * the device has none. `filter` is as for ga_device_find, so NULL is the default device. */
GA_API ga_context *ga_context_open(const char *filter);
GA_API ga_context *ga_context_for(const ga_device *device);

/* A new context, shared with nobody, of one or more different devices of one platform. */
GA_API ga_context *ga_context_new(ga_devices devices);

/* Gives up one handle from the calls above; NULL is fine. The context lives on while it has other
 * handles, queues or events. */
GA_API void ga_context_free(ga_context *context);

/* The devices in the order given, and a line such as "context of opencl:gpu:0 (NVIDIA H100)", or ""
 * on failure. Both are lent for as long as the context lives. */
GA_API ga_devices ga_context_devices(const ga_context *context);
GA_API const char *ga_context_describe(const ga_context *context);

/* Handles are equal if they are of one context, however they were obtained, and then have one hash.
 * NULL equals nothing. */
GA_API bool ga_context_equal(const ga_context *a, const ga_context *b);
GA_API uint64_t ga_context_hash(const ga_context *context);

/* Caps the device memory that the context holds: arrays, temporaries, plans' tables and the pool,
 * which add up to GA_COUNT_BYTES_IN_USE plus GA_COUNT_BYTES_POOLED. A call that would pass the cap
 * trims as ga_queue_trim does, tries once more, and then fails with GA_ERR_MEMORY. 0 is the default
 * and the most: all the memory of the smallest device. Arrays stay if they are over a new budget.
 * Does not wait. The budget ends with the context. */
GA_API ga_status ga_context_set_budget(ga_context *context, int64_t bytes);

/* The handler for the errors that a driver announces by itself, in any context but an adopted one.
 * It gets GA_ERR_DEVICE and the driver's words. It may run on any thread, even in the middle of a
 * call, and must not call the library. It only adds detail: work that fails also fails the wait for
 * it. The default one prints a line to stderr; NULL is silent. */
GA_API void ga_set_driver_error_handler(ga_error_handler *handler, void *user);
