/* SPIR-V modules, which a device takes through the extension cl_khr_il_program. */
#pragma once

#include "runtime/device/device.h"

/* Checks that the bytes are a header and whole instructions: a driver may trust their lengths. */
ga_status ga_spirv_check(const void *bytes, size_t size);

typedef cl_program CL_API_CALL ga_spirv_loader(cl_context context, const void *bytes, size_t size,
                                               cl_int *code);

/* GA_ERR_UNSUPPORTED if the device takes no SPIR-V. */
ga_status ga_spirv_loader_of(const ga_device *device, ga_spirv_loader **loader);
