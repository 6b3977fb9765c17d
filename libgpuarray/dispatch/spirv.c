#include "dispatch/spirv.h"

#include <CL/cl_ext.h>
#include <string.h>

enum { MAGIC_NUMBER = 0x07230203, WORD_BYTES = 4, HEADER_BYTES = 5 * WORD_BYTES };

static uint32_t word_at(const void *bytes, size_t at)
{
    uint32_t word;
    memcpy(&word, (const char *)bytes + at, sizeof word);
    return word;
}

ga_status ga_spirv_check(const void *bytes, size_t size)
{
    if (size <= HEADER_BYTES || size % WORD_BYTES != 0 || word_at(bytes, 0) != MAGIC_NUMBER)
        return ga_fail(GA_ERR_FORMAT,
                       "these %zu bytes are not SPIR-V, which is 32-bit words from 0x%08x on", size,
                       (unsigned)MAGIC_NUMBER);
    for (size_t at = HEADER_BYTES, length; at < size; at += length) {
        length = (size_t)(word_at(bytes, at) >> 16) * WORD_BYTES;
        if (length == 0 || length > size - at)
            return ga_fail(GA_ERR_FORMAT, "the SPIR-V instruction at byte %zu of %zu is cut short",
                           at, size);
    }
    return GA_OK;
}

ga_status ga_spirv_loader_of(const ga_device *device, ga_spirv_loader **loader)
{
    char versions[1024] = "";
    clGetDeviceInfo(device->handle, CL_DEVICE_IL_VERSION_KHR, sizeof versions - 1, versions, NULL);
    void *address =
        strstr(versions, "SPIR-V")
            ? clGetExtensionFunctionAddressForPlatform(device->platform, "clCreateProgramWithILKHR")
            : NULL;
    if (!address)
        return ga_fail(GA_ERR_UNSUPPORTED,
                       "the device %s takes no SPIR-V, as it lacks cl_khr_il_program: give the "
                       "kernel as OpenCL C",
                       device->name);
    memcpy(loader, &address, sizeof address);
    return GA_OK;
}
