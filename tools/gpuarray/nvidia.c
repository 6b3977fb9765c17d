/* Containers often have NVIDIA's driver and no file that names it to the loader. Work then runs on
 * the CPU with no error. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include <CL/cl.h>

#include "command.h"

#define DRIVER "libnvidia-opencl.so.1"

static bool has_device(void)
{
    const ga_devices devices = ga_root_devices();
    for (int i = 0; i < devices.n; i++) {
        if (strstr(ga_device_text(devices.v[i], GA_TEXT_PLATFORM), "NVIDIA"))
            return true;
    }
    return false;
}

/* Asks the driver as a loader would. */
static bool has_platform(void *driver)
{
    void *(*look_up)(const char *);
    const void *address = dlsym(driver, "clGetExtensionFunctionAddress");
    memcpy((void *)&look_up, (const void *)&address, sizeof address);

    cl_int (*get_platforms)(cl_uint, cl_platform_id *, cl_uint *);
    address = look_up ? look_up("clIcdGetPlatformIDsKHR") : NULL;
    memcpy((void *)&get_platforms, (const void *)&address, sizeof address);

    cl_uint count = 0;
    return get_platforms && get_platforms(0, NULL, &count) == CL_SUCCESS && count > 0;
}

void explain_missing_nvidia(void)
{
    void *driver = has_device() ? NULL : dlopen(DRIVER, RTLD_LAZY | RTLD_LOCAL);
    if (!driver)
        return;
    if (has_platform(driver))
        puts("\nNVIDIA's driver is installed, but not registered with the OpenCL loader, so its "
             "GPUs are not used.\nRegister it:\n"
             "  echo " DRIVER " | sudo tee /etc/OpenCL/vendors/nvidia.icd\n"
             "or name it for one run:\n"
             "  OCL_ICD_VENDORS=" DRIVER "    (Debian's and Ubuntu's loader)\n"
             "  OCL_ICD_FILENAMES=" DRIVER "  (Khronos' and CUDA's)");
    else
        puts("\nNVIDIA's driver is installed, but finds no GPU. See what nvidia-smi says, and "
             "whether\nCUDA_VISIBLE_DEVICES hides them.");
}
