/* The OpenCL objects beneath the library's handles. This is the only header that needs OpenCL's
 * own: define CL_TARGET_OPENCL_VERSION before including it to choose their version. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <gpuarray/queue.h>

/* The in-order queue beneath `q`, lent until `q` is freed; clGetCommandQueueInfo gives its context
 * and its device. What you enqueue on it runs in order with the library's work. NULL on failure. */
GA_API cl_command_queue ga_queue_cl(const ga_queue *q);

/* The buffer beneath an array, lent until the handle is freed. Unless it is NULL, `byte_offset`
 * gets the place of the first element; ga_strides leads to the others. Use the buffer on
 * ga_queue_cl(ga_queue_of(a)). If other queues use the array too, call this both before and after
 * you enqueue: that orders your work with theirs. NULL on failure; a recipe has no buffer. */
GA_API cl_mem ga_array_cl(const ga_array *a, size_t *byte_offset);
