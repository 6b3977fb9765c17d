/* The public handle: a view and a queue, with an owner. */
#pragma once

#include "array/scope.h"
#include "recipe/node.h"

struct ga_array {
    ga_view view; /* a recipe, unless its source is a buffer */
    ga_queue *queue;
    bool read_only; /* a recipe, a broadcast, overlapping windows, or a view of one of them */
    ga_membership membership;
};

/* A new handle in the thread's innermost scope. It takes its own references to the queue and to the
 * view's source, which may be a draft. NULL with the failure recorded. */
ga_array *ga_handle_new(ga_queue *queue, const ga_view *view);

/* The same for a new C-contiguous buffer, of a valid dtype and shape. */
ga_array *ga_handle_allocate(ga_queue *queue, ga_dtype dtype, int rank, const int64_t *shape);

/* False for NULL, GA_NEW and GA_LAZY. */
static inline bool ga_is_handle(const ga_array *a)
{
    return (uintptr_t)a > (uintptr_t)GA_LAZY;
}

ga_status ga_fail_not_handle(const ga_array *a, const char *what);

/* Checks that the argument `what` is an array. */
static inline ga_status ga_handle_check(const ga_array *a, const char *what)
{
    return ga_is_handle(a) ? GA_OK : ga_fail_not_handle(a, what);
}

/* Checks that it can be written to as well. */
ga_status ga_handle_check_writable(const ga_array *a, const char *what);

/* Checks the arguments that ask for a new array. */
ga_status ga_request_check(const ga_queue *q, ga_dtype dtype, ga_ints shape);

/* Checks that the queue's device can hold a valid dtype. */
ga_status ga_handle_check_dtype(const ga_queue *queue, ga_dtype dtype);

/* Checks that an array can be used on the queue. */
ga_status ga_handle_check_context(const ga_array *a, const ga_queue *queue);

/* Where a view of a buffer begins. That is 0 for an empty one, whose offset may be anywhere. */
static inline int64_t ga_first_byte(const ga_view *view)
{
    return ga_layout_size(&view->layout) ? view->layout.offset * ga_dtype_bytes(view->dtype) : 0;
}
