/* The OpenCL objects beneath the library's handles. This is the only header that needs OpenCL's
 * own: define CL_TARGET_OPENCL_VERSION before including it to choose their version.
 *
 * ga_X_cl lends an object for as long as the handle lives: retain it to keep it longer, and do not
 * release it otherwise. ga_X_from_cl takes a reference of its own, so the caller still releases
 * theirs, at any time, and frees the new handle as any other. All give NULL on failure. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <gpuarray/queue.h>

/* A device is never freed, so one that is adopted stays referenced until the process ends. */
GA_API cl_device_id ga_device_cl(const ga_device *device);
GA_API const ga_device *ga_device_from_cl(cl_device_id device);

/* One cl_context is one context, however often it is adopted, by itself or with a queue or an
 * event. Its devices are those that the driver reports, and PoCL reports sub-devices as their
 * parent. */
GA_API cl_context ga_context_cl(const ga_context *context);
GA_API ga_context *ga_context_from_cl(cl_context context);

/* What you enqueue on the queue runs in order with the library's work. An out-of-order queue is
 * GA_ERR_UNSUPPORTED, and one with profiling is GA_QUEUE_TIMED. */
GA_API cl_command_queue ga_queue_cl(const ga_queue *q);
GA_API ga_queue *ga_queue_from_cl(cl_command_queue queue);

/* Adopting an event flushes its queue. Waiting for it reports its own failure, and no queue's. */
GA_API cl_event ga_event_cl(const ga_event *event);
GA_API ga_event *ga_event_from_cl(cl_event event);

/* The buffer beneath an array; a recipe has none. Unless it is NULL, `byte_offset` gets the place
 * of the first element; ga_strides leads to the others. Use the buffer on
 * ga_queue_cl(ga_queue_of(a)). If other queues use the array too, call this both before and after
 * you enqueue: that orders your work with theirs. It does not wait, so call ga_queue_finish to
 * learn of a bad index before you trust the elements. To keep the contents, keep a handle: once the
 * last is freed the pool reuses the buffer, retained or not. */
GA_API cl_mem ga_array_cl(const ga_array *a, size_t *byte_offset);

/* A C-contiguous array in a buffer or a sub-buffer of the queue's context, with no copy. It starts
 * at `byte_offset`, a multiple of the element's size, and must fit. Arrays over one buffer are
 * ordered, and may overlap, as views are. Your own earlier work on the buffer must have ended, or
 * be on `q`. The memory is not counted, and never goes to the pool.
 *
 * CL_MEM_READ_ONLY gives a read-only array. GA_ERR_UNSUPPORTED is for an image, CL_MEM_WRITE_ONLY,
 * and a CL_MEM_USE_HOST_PTR that is not aligned to 128 bytes. Kernels read whole 4-byte words, so
 * it is also for an array that reaches the last, partial word of a buffer: round its size up to 4.
 */
GA_API ga_array *ga_array_from_cl(ga_queue *q, ga_dtype dtype, ga_ints shape, cl_mem buffer,
                                  size_t byte_offset);
