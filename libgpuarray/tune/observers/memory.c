/* The local and private memory that a driver says a kernel uses. */
#include "tune/observers/observers.h"

static ga_status set_up(ga_observation *seen)
{
    return ga_check_has_device(seen, "local and private memory");
}

static ga_status report_bytes(ga_observation *seen, const char *name,
                              cl_kernel_work_group_info what)
{
    cl_ulong bytes = 0;
    const cl_int code = clGetKernelWorkGroupInfo(seen->kernel, ga_device_cl(seen->device), what,
                                                 sizeof bytes, &bytes, NULL);
    GA_TRY(ga_driver_status(code, "ask for a kernel's memory"));
    return ga_report_number(seen, name, (double)bytes);
}

static ga_status report(ga_observation *seen)
{
    GA_TRY(report_bytes(seen, "local_bytes", CL_KERNEL_LOCAL_MEM_SIZE));
    return report_bytes(seen, "private_bytes", CL_KERNEL_PRIVATE_MEM_SIZE);
}

const ga_observer ga_memory_observer = {
    .struct_size = sizeof(ga_observer),
    .name = "memory",
    .setup = set_up,
    .results = report,
};
