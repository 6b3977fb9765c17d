/* What is tuned: an OpenCL kernel or a host function, with the caller's arguments. It holds one
 * configuration's build at a time. */
#pragma once

#include <gpuarray/tune.h>

#include "custom/kernel.h"
#include "runtime/device/device.h"

/* Launches that follow one another. */
typedef struct ga_batch {
    int64_t launches;
    ga_event *event; /* of a kernel's last */
    int64_t total;   /* a function's calls so far, once these have ended */
} ga_batch;

typedef struct ga_subject ga_subject;

typedef struct ga_subject_type {
    int64_t max_batch; /* launches that can be started without waiting */

    /* Before the arguments are copied. */
    ga_status (*prepare)(ga_subject *subject);

    /* `before` and `after` go around the source. */
    ga_status (*build)(ga_subject *subject, const char *before, const char *after,
                       const ga_cover *cover, ga_args args);

    /* A batch that has started must be finished, which waits. `seconds` is its last launch's. */
    ga_status (*start)(ga_subject *subject, ga_batch *batch);
    ga_status (*poll)(ga_subject *subject, const ga_batch *batch, bool *has_ended);
    ga_status (*finish)(ga_subject *subject, ga_batch *batch, double *seconds);

    void (*free)(ga_subject *subject);
} ga_subject_type;

struct ga_subject {
    const ga_subject_type *type;
    const ga_entry *entry;
    ga_operand operands[GA_MAX_KERNEL_PARAMS]; /* a host buffer's dtype is set where it is known */
    char device[GA_DEVICE_TEXT_BYTES], driver[3 * GA_DEVICE_TEXT_BYTES];

    /* NULL for a host function. */
    ga_kernel *kernel; /* with no parameter defined */
    ga_queue *queue;   /* that the launches are on, once it is prepared */

    /* Of the build. */
    ga_text source;
    void *handle; /* a cl_kernel, or NULL */
};

/* Each checks the arguments, and builds nothing. The description has been checked, and its `source`
 * holds any file's text. The subject borrows all that is passed, and is to be freed after a failure
 * too, unless it is NULL. */
typedef ga_status ga_subject_maker(const ga_kernel_desc *desc, const ga_tune_opts *opts,
                                   ga_args args, ga_subject **subject);
ga_subject_maker ga_opencl_subject, ga_host_subject;
