/* The inside of a queue, for the files of this folder that implement its operations. */
#pragma once

#include "runtime/memory/bounce_copy.h"
#include "runtime/memory/staging.h"
#include "runtime/profile/profiler.h"
#include "runtime/queue/context.h"
#include "runtime/queue/throttle.h"

struct ga_queue {
    cl_command_queue handle;
    ga_context *context; /* a reference */
    const ga_device *device;
    ga_traits traits;
    atomic_long references;
    bool verifies;
    bool trusts_driver;
    bool uses_bounce_buffer; /* the device has memory of its own */

    ga_bypass bypass;
    ga_staging staging;
    ga_bounce_buffer bounce_buffer;
    ga_profiler profiler;
    ga_throttle throttle;
    ga_faults faults;
    _Atomic(ga_buffer *) signals; /* once a kernel has needed them */
    ga_timeline timeline;
};
