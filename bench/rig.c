#include <gpuarray/gpuarray.h>

#include "contender.h"
#include "failure.h"

static void record_library_failure(ga_status status, const char *message, void *user)
{
    (void)status;
    (void)user;
    fail("%s", message);
}

bool rig_open(rig *on, const char *filter)
{
    ga_set_error_handler(record_library_failure, NULL);
    *on = (rig){.queue = ga_queue_open(filter)};
    if (!on->queue)
        return false;
    on->name = ga_device_name(ga_queue_device(on->queue));
    on->commands = ga_queue_cl(on->queue);

    cl_device_type type = 0;
    cl_uint units = 0;
    const bool known =
        CALL(clGetCommandQueueInfo, on->commands, CL_QUEUE_CONTEXT, sizeof(cl_context),
             &on->context, NULL) &&
        CALL(clGetCommandQueueInfo, on->commands, CL_QUEUE_DEVICE, sizeof(cl_device_id),
             &on->device, NULL) &&
        CALL(clGetDeviceInfo, on->device, CL_DEVICE_TYPE, sizeof type, &type, NULL) &&
        CALL(clGetDeviceInfo, on->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    on->is_cpu = type & CL_DEVICE_TYPE_CPU;
    on->compute_units = (int)units;
    return known;
}
