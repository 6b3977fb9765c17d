/* The arguments that trials work on. Memory that the subject may write is copied, and every
 * argument that lies in it moves to the copy, so arguments that overlapped still overlap. A recipe
 * is computed once. */
#pragma once

#include "array/handle.h"
#include "tune/subject.h"

/* A device buffer, or else a stretch of host memory. */
typedef struct ga_copied_memory {
    ga_buffer *original, *buffer;
    const char *start;
    char *bytes; /* inside `allocation` */
    size_t size;
    void *allocation;
} ga_copied_memory;

/* It points into itself, so it must stay where it is. */
typedef struct ga_trial_args {
    ga_args args;
    ga_operand operands[GA_MAX_KERNEL_PARAMS];
    ga_array moved[GA_MAX_KERNEL_PARAMS];
    ga_array *computed[GA_MAX_KERNEL_PARAMS];
    ga_copied_memory copied[GA_MAX_KERNEL_PARAMS];
    int copied_count;
    ga_queue *queue;
} ga_trial_args;

/* Fills a zeroed `self` for a prepared subject. Free it after a failure too. */
ga_status ga_trial_args_make(ga_trial_args *self, const ga_subject *subject);

/* Resets the copied memory to the content of the caller's, and waits. */
ga_status ga_trial_args_restore(const ga_trial_args *self);

void ga_trial_args_free(ga_trial_args *self);
