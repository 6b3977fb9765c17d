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
