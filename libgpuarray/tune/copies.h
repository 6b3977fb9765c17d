/* The arguments that trials work on. Memory that the subject may write is copied, and every
 * argument that lies in it moves to the copy, so those that overlap still do. A recipe is computed
 * once. */
#pragma once

#include "array/handle.h"
#include "tune/subject.h"

/* A device buffer, or else a stretch of host memory. */
typedef struct ga_copied {
    ga_buffer *original, *buffer;
    const char *start;
    char *bytes; /* inside `allocation` */
    size_t size;
    void *allocation;
} ga_copied;

/* It points into itself, so it must stay where it is. */
typedef struct ga_copies {
    ga_args args;
    ga_operand operands[GA_MAX_KERNEL_PARAMS];
    ga_array moved[GA_MAX_KERNEL_PARAMS];
    ga_array *computed[GA_MAX_KERNEL_PARAMS];
    ga_copied copied[GA_MAX_KERNEL_PARAMS];
    int copied_count;
    ga_queue *queue;
} ga_copies;

/* Fills zeroed copies for a prepared subject. Free them after a failure too. */
ga_status ga_copies_make(ga_copies *copies, const ga_subject *subject);

/* Sets them to what the caller passed, and waits. */
ga_status ga_copies_restore(const ga_copies *copies);

void ga_copies_free(ga_copies *copies);
