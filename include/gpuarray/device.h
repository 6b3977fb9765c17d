/* Devices: what there is, what each can do, and the choice among them. A device, its texts and the
 * lists that these calls give are never freed: they are valid until the process ends. Two devices
 * are the same if their pointers are. */
#pragma once

#include <gpuarray/error.h>

/* A borrowed list. A call that fails gives {NULL, -1}, which fails any call that takes it. */
typedef struct ga_devices {
    const ga_device *const *v;
    int n;
} ga_devices;

/* A literal, which lives as one of GA_INTS does. */
#define GA_DEVICES(...) GA_LIST_(ga_devices, const ga_device *, __VA_ARGS__)

/* The devices of all platforms that are available and have a compiler, best first: GPUs with their
 * own memory, other GPUs, accelerators, CPUs, the rest. There may be none, and at most 64.
 * Those without OpenCL C 1.2, 64-bit integers or the host's byte order are left out: a filter that
 * matches no other, or a queue on one, is GA_ERR_UNSUPPORTED. */
GA_API ga_devices ga_root_devices(void);

/* The best device that `filter` admits. NULL or "" gives the default device: that of
 * $GPUARRAY_DEVICE, or the best of all if that is unset or empty.
 *
 * A filter is a comma-separated list of alternatives, and the first that matches decides. Each is
 * either `backend:type:number` with any of the parts left out ("gpu", "opencl:cpu:0", "1"), or a
 * part of a device's or a platform's name ("H100"; "pocl" stands for PoCL's). The backend is
 * "opencl"; the type is "gpu", "accelerator" or "cpu"; the number, of one or two digits, counts the
 * devices of that type from 0, best first. Case does not matter, and a filter has at most 1024
 * bytes. If nothing matches, GA_ERR_NO_DEVICE lists the devices that there are.
 *
 * The alternative "emulator", or "oclgrind", is Oclgrind, which no other filter chooses. There a
 * race or a bad access fails the context's next wait, with its source line. Only one thread at a
 * time may use the emulator, and making its context changes the environment for a moment, as setenv
 * does. */
GA_API const ga_device *ga_device_find(const char *filter);

/* Why ga_device_find(NULL) chooses as it does, such as "there is no GPU or accelerator". */
GA_API const char *ga_default_device_reason(void);

/* ---- Traits ---- */

/* In order of preference. */
typedef enum ga_device_type {
    GA_DEVICE_GPU,
    GA_DEVICE_ACCELERATOR,
    GA_DEVICE_CPU,
    GA_DEVICE_OTHER, /* emulators, which claim every type, and custom devices */
} ga_device_type;

typedef enum ga_trait_id {
    GA_TRAIT_TYPE, /* a ga_device_type */
    GA_TRAIT_COMPUTE_UNITS,
    GA_TRAIT_MAX_GROUP_SIZE,     /* work-items in a work-group */
    GA_TRAIT_MEMORY_BYTES,       /* global memory */
    GA_TRAIT_MAX_BUFFER_BYTES,   /* and so the largest array */
    GA_TRAIT_LOCAL_BYTES,        /* local memory for a work-group */
    GA_TRAIT_SHARES_HOST_MEMORY, /* 0 or 1 */
    GA_TRAIT_HAS_FP64,           /* 0 or 1 */
    GA_TRAIT_MAX_SUB_DEVICES,    /* 0 if it cannot be partitioned */
} ga_trait_id;

/* -1 on failure. */
GA_API int64_t ga_device_trait(const ga_device *device, ga_trait_id id);

typedef enum ga_text_id {
    GA_TEXT_NAME,
    GA_TEXT_FILTER, /* one that finds it, as "opencl:gpu:0"; "" if there is none */
    GA_TEXT_VENDOR,
    GA_TEXT_VERSION, /* of OpenCL */
    GA_TEXT_DRIVER_VERSION,
    GA_TEXT_PLATFORM,
    GA_TEXT_PLATFORM_VERSION,
} ga_text_id;

/* "" on failure. */
GA_API const char *ga_device_text(const ga_device *device, ga_text_id id);

/* Short for GA_TEXT_NAME. NULL gives "", and is no failure. */
GA_API const char *ga_device_name(const ga_device *device);

/* ---- Sub-devices ----
 * Each call divides a device's compute units, and gives the same sub-devices whenever it is
 * repeated. A device that cannot be divided in that way is GA_ERR_UNSUPPORTED: few GPUs can. */

/* As many sub-devices of `units` compute units as fit. */
GA_API ga_devices ga_partition_equally(const ga_device *device, int64_t units);

/* A sub-device for each of at most 1024 counts, with that many compute units. */
GA_API ga_devices ga_partition_by_counts(const ga_device *device, ga_ints units);

typedef enum ga_affinity {
    GA_AFFINITY_NEXT, /* the first of those below that divides the device */
    GA_AFFINITY_NUMA,
    GA_AFFINITY_L4_CACHE,
    GA_AFFINITY_L3_CACHE,
    GA_AFFINITY_L2_CACHE,
    GA_AFFINITY_L1_CACHE,
} ga_affinity;

/* A sub-device for each set of compute units that share a NUMA node or a cache. */
GA_API ga_devices ga_partition_by_affinity(const ga_device *device, ga_affinity affinity);

/* The device that a sub-device is part of. NULL for any other, and for NULL. */
GA_API const ga_device *ga_device_parent(const ga_device *device);
