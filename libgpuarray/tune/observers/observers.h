/* The built-in observers. They see only what a user's would. */
#pragma once

#include <gpuarray/observer.h>

#include "base/text.h"
#include "runtime/device/driver.h"

extern const ga_observer ga_time_observer, ga_memory_observer, ga_registers_observer;

/* Its `user` is a ga_device_query. */
extern const ga_observer ga_nvml_observer;

/* GA_ERR_UNSUPPORTED for a host function, where there is no `what` to observe. */
ga_status ga_check_has_device(const ga_observation *seen, const char *what);

/* From the log of NVIDIA's compiler; -1 if that does not tell. */
int ga_registers_in_log(const char *log, const char *entry);

/* Appends the log of a compilation of the configuration that no cache can have, with its own
 * options and these. */
ga_status ga_compile_afresh(const ga_observation *seen, const char *options, ga_text *log);

/* What tells of a device: clGetDeviceInfo. */
typedef struct ga_device_query {
    cl_int(CL_API_CALL *ask)(cl_device_id device, cl_device_info what, size_t size, void *value,
                             size_t *needed);
} ga_device_query;

/* As "00000000:3B:00.0", which is domain, bus, device and function. */
typedef struct ga_pci_address {
    char text[40];
} ga_pci_address;

/* False if the driver tells none. */
bool ga_pci_address_of(const ga_device_query *query, cl_device_id device, ga_pci_address *address);
