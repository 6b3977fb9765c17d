#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#include <gpuarray/opencl.h>

#include "runtime/device/device.h"
#include "runtime/device/emulator.h"
#include "runtime/queue/queue.h"

static const char style_variable[] = "GPUARRAY_KERNEL_STYLE";
static const char *const style_names[] = {[GA_STYLE_GPU] = "gpu", [GA_STYLE_CPU] = "cpu"};

ga_queue *open_queue(void)
{
    ga_queue *queue = ga_queue_open(NULL);
    cr_assert_not_null(queue, "%s", ga_last_error());
    return queue;
}

void need_fp64(void)
{
    if (!ga_device_trait(ga_device_find(NULL), GA_TRAIT_HAS_FP64))
        cr_skip_test("the device has no fp64");
}

ga_queue *open_emulator(void)
{
    const bool was_muted = ga_mute_failures(true);
    const ga_device *device;
    const ga_status status = ga_emulator_device(&device);
    ga_mute_failures(was_muted);
    if (status != GA_OK)
        cr_skip_test("Oclgrind is not installed");
    ga_queue *queue = ga_queue_open("emulator");
    cr_assert_not_null(queue, "%s", ga_last_error());
    return queue;
}

/* A GPU has too little private memory for the CPU style, and Mesa miscompiles it. */
static bool takes_style(const ga_queue *queue, ga_kernel_style style)
{
    return style == GA_STYLE_GPU || ga_queue_device(queue)->traits.style == GA_STYLE_CPU;
}

ga_queue *open_queue_in_style(ga_kernel_style style)
{
    const char *setting = getenv(style_variable);
    char *saved = setting ? strdup(setting) : NULL;
    setenv(style_variable, style_names[style], 1);
    ga_queue *queue = open_queue();
    if (saved)
        setenv(style_variable, saved, 1);
    else
        unsetenv(style_variable);
    free(saved);
    if (!takes_style(queue, style))
        cr_skip_test("the device cannot run the CPU style");
    return queue;
}

const char *style_name(const ga_queue *queue)
{
    return style_names[ga_queue_traits(queue)->style];
}

ga_queue *next_style(ga_queue *previous)
{
    if (!previous)
        return open_queue_in_style(GA_STYLE_GPU);

    /* Opened before the other is freed, so that the context and its kernels stay. */
    const bool last =
        ga_queue_traits(previous)->style == GA_STYLE_CPU || !takes_style(previous, GA_STYLE_CPU);
    ga_queue *next = last ? NULL : open_queue_in_style(GA_STYLE_CPU);
    ga_queue_free(previous);
    return next;
}

queue_hold *hold_queue(ga_queue *queue)
{
    cl_command_queue handle = ga_queue_cl(queue);
    cl_context context;
    cr_assert_eq(clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof context, &context, NULL),
                 CL_SUCCESS);
    cl_event gate = clCreateUserEvent(context, NULL);
    cr_assert_eq(clEnqueueBarrierWithWaitList(handle, 1, &gate, NULL), CL_SUCCESS);
    return (queue_hold *)gate;
}

void lift_hold(queue_hold *hold)
{
    cr_assert_eq(clSetUserEventStatus((cl_event)hold, CL_COMPLETE), CL_SUCCESS);
    clReleaseEvent((cl_event)hold);
}

ga_devices two_devices(void)
{
    setenv("POCL_DEVICES", "pthread pthread", 1);
    const ga_devices all = ga_root_devices();
    for (int i = 0; i + 1 < all.n; i++) {
        if (all.v[i]->platform == all.v[i + 1]->platform)
            return (ga_devices){&all.v[i], 2};
    }
    cr_skip_test("no platform has two devices, as PoCL would");
    return all;
}

const ga_device *divisible_device(void)
{
    setenv("POCL_MAX_PTHREAD_COUNT", "4", 1);
    const ga_devices all = ga_root_devices();
    for (int i = 0; i < all.n; i++) {
        if (ga_device_trait(all.v[i], GA_TRAIT_MAX_SUB_DEVICES) >= 4)
            return all.v[i];
    }
    cr_skip_test("no device can be divided in four, as PoCL's can");
    return NULL;
}
