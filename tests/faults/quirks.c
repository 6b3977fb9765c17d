/* Makes the driver at hand behave as others do. The linker's --wrap leads the library's calls here,
 * and each variable below turns on one quirk.
 *
 *   QUIRK_PLATFORM      the platform's name
 *   QUIRK_LACK          `language`, `integers` or `order`: what PoCL's `basic` device lacks
 *   QUIRK_KERNEL_GROUP  CL_KERNEL_WORK_GROUP_SIZE, which launches are held to
 *   QUIRK_BUILD_GROUP   the largest group for which a built-in kernel builds
 *   QUIRK_MISCOMPILE    OLD|NEW, two texts of one length: the compiler reads NEW for OLD
 *   QUIRK_CRASH         a text that crashes the compiler */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gpuarray/opencl.h>

#include "injector.h"

static size_t limit_from(const char *variable)
{
    const char *setting = getenv(variable);
    return setting ? strtoul(setting, NULL, 10) : SIZE_MAX;
}

WRAP(clGetPlatformInfo);
cl_int wrapped_clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t size,
                                 void *value, size_t *needed)
{
    const cl_int code = real_clGetPlatformInfo(platform, what, size, value, needed);
    const char *name = getenv("QUIRK_PLATFORM");
    if (name && value && what == CL_PLATFORM_NAME)
        snprintf(value, size, "%s", name);
    return code;
}

WRAP(clGetDeviceInfo);

static bool lacks(cl_device_id device, const char *what)
{
    char name[256] = "";
    const char *lack = getenv("QUIRK_LACK");
    if (!lack || strcmp(lack, what) != 0)
        return false;
    real_clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    return strstr(name, "basic");
}

cl_int wrapped_clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void *value,
                               size_t *needed)
{
    const cl_int code = real_clGetDeviceInfo(device, what, size, value, needed);
    if (what == CL_DEVICE_OPENCL_C_VERSION && lacks(device, "language"))
        snprintf(value, size, "OpenCL C 1.1 ");
    if (what == CL_DEVICE_PROFILE && lacks(device, "integers"))
        snprintf(value, size, "EMBEDDED_PROFILE");
    if (what == CL_DEVICE_ENDIAN_LITTLE && lacks(device, "order"))
        *(cl_bool *)value = !*(cl_bool *)value;
    return code;
}

WRAP(clGetKernelWorkGroupInfo);
cl_int wrapped_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                        cl_kernel_work_group_info what, size_t size, void *value,
                                        size_t *needed)
{
    const cl_int code = real_clGetKernelWorkGroupInfo(kernel, device, what, size, value, needed);
    const size_t most = limit_from("QUIRK_KERNEL_GROUP");
    if (what == CL_KERNEL_WORK_GROUP_SIZE && *(size_t *)value > most)
        *(size_t *)value = most;
    return code;
}

WRAP(clEnqueueNDRangeKernel);
cl_int wrapped_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                      const size_t *offset, const size_t *global,
                                      const size_t *local, cl_uint count, const cl_event *after,
                                      cl_event *event)
{
    if (local && local[0] > limit_from("QUIRK_KERNEL_GROUP"))
        return CL_INVALID_WORK_GROUP_SIZE;
    return real_clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, count, after,
                                       event);
}

static void miscompile(char *source, const char *change)
{
    const char *replacement = strchr(change, '|') + 1;
    char *old = strndup(change, strlen(replacement));
    for (char *at = source; (at = strstr(at, old)); at++)
        memcpy(at, replacement, strlen(old));
    free(old);
}

static bool declares_too_large_a_group(const char *source)
{
    static const char define[] = "#define GROUP ";
    return strncmp(source, define, strlen(define)) == 0 &&
           strtoul(source + strlen(define), NULL, 10) > limit_from("QUIRK_BUILD_GROUP");
}

/* The library gives one text, with a terminator. */
WRAP(clCreateProgramWithSource);
cl_program wrapped_clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                             const size_t *lengths, cl_int *code)
{
    const char *change = getenv("QUIRK_MISCOMPILE"), *poison = getenv("QUIRK_CRASH");
    if (poison && strstr(texts[0], poison))
        raise(SIGKILL);
    const char *refused = "#error out of registers\n";
    if (declares_too_large_a_group(texts[0]))
        texts = &refused;
    if (!change)
        return real_clCreateProgramWithSource(context, count, texts, lengths, code);

    char *source = strdup(texts[0]);
    miscompile(source, change);
    cl_program program =
        real_clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, code);
    free(source);
    return program;
}
