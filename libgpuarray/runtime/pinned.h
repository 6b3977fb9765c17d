/* Page-locked host memory. OpenCL has no call for it, but a mapped CL_MEM_ALLOC_HOST_PTR buffer is
 * that. */
#pragma once

#include "runtime/context.h"
#include "runtime/driver.h"

cl_int ga_pin(cl_context context, cl_command_queue queue, size_t bytes, cl_mem *buffer,
              void **address);
void ga_unpin(cl_command_queue queue, cl_mem buffer, void *address);

/* Whether the address lies in live memory from ga_host_alloc. */
bool ga_is_pinned(ga_context *context, const void *address);
