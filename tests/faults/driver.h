/* What driver.c and reuse.c share. */
#pragma once

#include <gpuarray/opencl.h>

#include "injector.h"

/* The code that the call is to fail with, or CL_SUCCESS. */
static inline cl_int injected(const char *call, bool uses_device_memory)
{
    if (uses_device_memory && should_fail(DEVICE_MEMORY, call))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return should_fail(DRIVER, call) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

/* The same for a call that makes an object, and may have a place for its code. */
static inline bool refuses(const char *call, bool uses_device_memory, cl_int *place)
{
    const cl_int code = injected(call, uses_device_memory);
    if (place)
        *place = code;
    return code != CL_SUCCESS;
}
