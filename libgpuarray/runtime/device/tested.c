/* The drivers that the library is tested on, as docs/devices.md lists them. */
#include <string.h>

#include "runtime/device/device.h"

static bool is_platform(const ga_device *device, const char *name)
{
    return strcmp(device->platform_name, name) == 0;
}

static bool is_llvmpipe(const ga_device *device)
{
    static const char name[] = "llvmpipe";
    return is_platform(device, "rusticl") && strncmp(device->name, name, strlen(name)) == 0;
}

/* The platforms of PoCL and Intel may hold GPUs too, which have other compilers. */
bool ga_driver_is_tested(const ga_device *device, ga_kernel_style style)
{
    if (device->traits.is_nvidia || is_llvmpipe(device))
        return style == GA_STYLE_GPU;
    if (is_platform(device, "Portable Computing Language") ||
        is_platform(device, "Intel(R) OpenCL"))
        return device->type == GA_DEVICE_CPU;
    return is_platform(device, "Oclgrind");
}
