/* Buffers of a device that works in the host's memory. */
#pragma once

#include "runtime/device/driver.h"

/* As clCreateBuffer, but the memory is allocated at once, and a large one lies in huge pages. */
cl_mem ga_create_host_buffer(cl_context context, size_t bytes, cl_int *code);
