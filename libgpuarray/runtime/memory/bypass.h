/* A second OpenCL queue on a queue's device. Allocations use it, so that they do not wait behind
 * the first queue's work. */
#pragma once

#include <stdatomic.h>

#include "runtime/device/driver.h"

/* Initialise `context` and `device`, which are borrowed, and zero the rest. */
typedef struct ga_bypass {
    cl_context context;
    cl_device_id device;
    _Atomic(cl_command_queue) queue;
} ga_bypass;

/* Creates the queue on first use. Returns NULL if that fails, and records nothing. */
cl_command_queue ga_bypass_queue(ga_bypass *bypass);
void ga_bypass_destroy(ga_bypass *bypass);
