/* The devices of every platform, found once for the process, and the choice among them. */
#pragma once

#include <gpuarray/device.h>

#include "runtime/device/driver.h"
#include "runtime/device/traits.h"

enum { GA_DEVICE_TEXT_BYTES = 256 };

struct ga_device {
    cl_platform_id platform;
    cl_device_id handle;
    const ga_device *parent; /* of a sub-device */
    ga_device_type type;
    ga_traits traits;
    int64_t memory_bytes;
    int64_t max_sub_devices;
    const char *lack; /* what it lacks that the kernels need, or NULL */
    bool is_usable;   /* it is available, and has a compiler */
    bool shares_host_memory;
    bool rounds_divide_and_sqrt; /* correctly, in float, if a build asks for it */
    bool compiles_at_launch;     /* so a binary is complete only after the kernel has run */
    bool is_mesa;                /* rusticl, which compiles only the GPU style correctly */
    bool is_emulator;            /* that of runtime/device/emulator.h */
    char filter[32];
    char name[GA_DEVICE_TEXT_BYTES];
    char vendor[GA_DEVICE_TEXT_BYTES];
    char version[GA_DEVICE_TEXT_BYTES];
    char driver_version[GA_DEVICE_TEXT_BYTES];
    char platform_name[GA_DEVICE_TEXT_BYTES];
    char platform_version[GA_DEVICE_TEXT_BYTES];
};

/* The devices that are available and have a compiler, best first. Those that lack a feature that
 * the kernels need come last. */
typedef struct ga_device_list {
    const ga_device *devices;
    int count;
    cl_int shortage; /* the driver's error, if that emptied the list; the next call retries */
} ga_device_list;

ga_device_list ga_all_devices(void);

/* The one device for a driver's handle: a root device, or else one that is described now and kept,
 * with a reference to the handle, until the process ends. NULL with the failure recorded. */
const ga_device *ga_device_adopt(cl_device_id handle);

/* As a filter spells them. */
enum { GA_DEVICE_TYPES = 4 };
extern const char *const ga_device_type_names[GA_DEVICE_TYPES];

/* Refuses a device that lacks a feature that the kernels need. */
ga_status ga_check_device_fits(const ga_device *device);

bool ga_driver_is_tested(const ga_device *device, ga_kernel_style style);

#define GA_FAILED_DEVICES ((ga_devices){NULL, -1})

/* Fails only if the driver is short of resources. */
cl_int ga_describe_device(cl_platform_id platform, cl_device_id handle, ga_device *device);

/* Applies a filter as ga_device_find describes it; "" admits any device. Messages call the filter
 * by its `origin`. Makes no OpenCL call, unless it chooses the emulator. */
ga_status ga_choose_device(ga_device_list list, const char *filter, const char *origin,
                           const ga_device **chosen);
