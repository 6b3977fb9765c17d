#include "runtime/device/driver.h"

#include <pthread.h>
#include <stdio.h>

#include "base/handler.h"
#include "base/integer.h"

// clang-format off
#define CODE(name, status) {#name, name, status}
// clang-format on

static const struct code {
    const char *name;
    cl_int value;
    ga_status status;
} codes[] = {
    CODE(CL_DEVICE_NOT_AVAILABLE, GA_ERR_NO_DEVICE),
    CODE(CL_DEVICE_PARTITION_FAILED, GA_ERR_UNSUPPORTED),
    CODE(CL_PROFILING_INFO_NOT_AVAILABLE, GA_ERR_UNSUPPORTED),
    CODE(CL_INVALID_DEVICE_PARTITION_COUNT, GA_ERR_ARGUMENT),
    CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE, GA_ERR_MEMORY),
    CODE(CL_OUT_OF_HOST_MEMORY, GA_ERR_MEMORY),
    CODE(CL_MAP_FAILURE, GA_ERR_MEMORY),
    CODE(CL_INVALID_BUFFER_SIZE, GA_ERR_MEMORY),
    CODE(CL_COMPILER_NOT_AVAILABLE, GA_ERR_BUILD),
    CODE(CL_BUILD_PROGRAM_FAILURE, GA_ERR_BUILD),
    CODE(CL_INVALID_BINARY, GA_ERR_BUILD),
    CODE(CL_INVALID_BUILD_OPTIONS, GA_ERR_BUILD),
    CODE(CL_INVALID_KERNEL_NAME, GA_ERR_BUILD),
    CODE(CL_INVALID_ARG_INDEX, GA_ERR_LAUNCH),
    CODE(CL_INVALID_ARG_SIZE, GA_ERR_LAUNCH),
    CODE(CL_INVALID_ARG_VALUE, GA_ERR_LAUNCH),
    CODE(CL_INVALID_KERNEL_ARGS, GA_ERR_LAUNCH),
    CODE(CL_INVALID_GLOBAL_WORK_SIZE, GA_ERR_LAUNCH),
    CODE(CL_INVALID_WORK_DIMENSION, GA_ERR_LAUNCH),
    CODE(CL_INVALID_WORK_GROUP_SIZE, GA_ERR_LAUNCH),
    CODE(CL_INVALID_WORK_ITEM_SIZE, GA_ERR_LAUNCH),
    CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, GA_ERR_DEVICE),
    CODE(CL_INVALID_COMMAND_QUEUE, GA_ERR_DEVICE),
    CODE(CL_INVALID_CONTEXT, GA_ERR_DEVICE),
    CODE(CL_INVALID_DEVICE, GA_ERR_DEVICE),
    CODE(CL_INVALID_EVENT, GA_ERR_DEVICE),
    CODE(CL_INVALID_MEM_OBJECT, GA_ERR_DEVICE),
    CODE(CL_INVALID_OPERATION, GA_ERR_DEVICE),
    CODE(CL_INVALID_VALUE, GA_ERR_DEVICE),
    CODE(CL_OUT_OF_RESOURCES, GA_ERR_DEVICE),
};

static struct code look_up(cl_int value)
{
    for (int i = 0; i < GA_LENGTH(codes); i++) {
        if (codes[i].value == value)
            return codes[i];
    }
    return (struct code){"an OpenCL error", value, GA_ERR_DEVICE};
}

const char *ga_driver_code_name(cl_int code)
{
    return look_up(code).name;
}

ga_status ga_driver_status(cl_int code, const char *action)
{
    if (code == CL_SUCCESS)
        return GA_OK;
    const struct code known = look_up(code);
    return ga_fail(known.status, "cannot %s: %s (%d)", action, known.name, code);
}

cl_int ga_driver_poll(cl_event event, bool *has_ended)
{
    cl_int state = CL_QUEUED;
    const cl_int code =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    *has_ended = code == CL_SUCCESS && state <= CL_COMPLETE;
    return code == CL_SUCCESS && state < CL_COMPLETE ? state : code;
}

bool ga_driver_is_exhausted(cl_int code)
{
    return code == CL_OUT_OF_RESOURCES || look_up(code).status == GA_ERR_MEMORY;
}

static ga_handler installed = GA_DEFAULT_HANDLER;

void ga_set_driver_error_handler(ga_error_handler *handler, void *user)
{
    ga_handler_set(&installed, handler, user);
}

void CL_CALLBACK ga_driver_announces(const char *words, const void *data, size_t size,
                                     void *device_name)
{
    (void)data;
    (void)size;

    /* If the driver calls back on a thread whose failures are muted, its message is dropped too. */
    if (ga_failures_are_muted())
        return;
    char message[1024];
    snprintf(message, sizeof message, "gpuarray: the driver of %s reports: %s",
             (const char *)device_name, words ? words : "");
    ga_handler_call(&installed, GA_ERR_DEVICE, message);
}

bool ga_in_forked_child;

static void note_fork(void)
{
    ga_in_forked_child = true;
}

void ga_watch_for_fork(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}
