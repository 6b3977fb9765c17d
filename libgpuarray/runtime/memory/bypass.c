#include "runtime/memory/bypass.h"

cl_command_queue ga_bypass_queue(ga_bypass *bypass)
{
    cl_command_queue known = bypass->queue;
    if (known)
        return known;
    cl_command_queue made = clCreateCommandQueue(bypass->context, bypass->device, 0, NULL);
    if (!made)
        return NULL;
    if (atomic_compare_exchange_strong(&bypass->queue, &known, made))
        return made;
    clReleaseCommandQueue(made);
    return known;
}

void ga_bypass_destroy(ga_bypass *bypass)
{
    if (bypass->queue)
        clReleaseCommandQueue(bypass->queue);
}
