/* From a launch's matched operands to the dispatcher's arguments. Checking comes first, and touches
 * no device, so that a launch that is refused has done nothing. */
#pragma once

#include "custom/kernel.h"

typedef struct ga_call {
    const ga_kernel *kernel;
    const ga_operand *operands[GA_MAX_KERNEL_PARAMS];
    ga_generics generics;
    ga_queue *queue;
} ga_call;

/* Gives a call that has no queue the one that its arguments share, or else its defaults. */
ga_status ga_call_settle_queue(ga_call *call);

/* Also gives the local memory that the arguments ask for. */
ga_status ga_call_check(const ga_call *call, int64_t *local_bytes);

/* In the order that custom/rewrite.h describes. */
typedef struct ga_passed {
    int count;
    ga_argument arguments[GA_MAX_KERNEL_ARGS];
    ga_number values[GA_MAX_KERNEL_ARGS];
    ga_buffer *staged[GA_MAX_KERNEL_PARAMS]; /* a parameter's host buffer or recipe, or NULL */
} ga_passed;

/* Copies host buffers in, and computes recipes once `after` has ended. Release `passed` after a
 * failure too. */
ga_status ga_call_pass(const ga_call *call, ga_events after, ga_passed *passed);

/* Waits, if there is a host buffer that the kernel may have written. */
ga_status ga_call_copy_back(const ga_call *call, const ga_passed *passed);

void ga_passed_release(ga_passed *passed);
