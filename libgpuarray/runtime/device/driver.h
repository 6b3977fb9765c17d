/* The edge between the library and OpenCL: its error codes, and whether it may be called. */
#pragma once

#include <gpuarray/opencl.h>

#include "base/error.h"

/* GA_OK for CL_SUCCESS. Any other code is recorded as "cannot <action>: <the code's name>". */
ga_status ga_driver_status(cl_int code, const char *action);

/* clGet<Kind>Info, for an answer of the size of `*result`, with a failure recorded. */
#define GA_QUERY(Kind, object, what, result)                                                    \
    ga_driver_status(                                                                           \
        clGet##Kind##Info(object, what, sizeof(__typeof__(*(result))), (void *)(result), NULL), \
        "ask the driver for " #what)

/* Tells whether an event has ended. If the driver aborted its work, the result is the error that
 * caused that. */
cl_int ga_driver_poll(cl_event event, bool *has_ended);

const char *ga_driver_code_name(cl_int code);
bool ga_driver_is_exhausted(cl_int code);

/* A context's callback, which passes the driver's words to the user's handler. */
void CL_CALLBACK ga_driver_announces(const char *words, const void *data, size_t size,
                                     void *device_name);

/* A driver's threads do not survive fork(), so in a child any call into it may hang, and so may any
 * of our locks. There, operations fail before they take one, and releases do nothing. */
extern bool ga_in_forked_child;
void ga_watch_for_fork(void);

static inline ga_status ga_refuse_forked_child(void)
{
    if (!ga_in_forked_child)
        return GA_OK;
    return ga_fail(GA_ERR_DEVICE, "OpenCL does not work in a forked child: fork before the first "
                                  "queue is opened, or exec");
}
