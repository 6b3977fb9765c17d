/* The public handle: a view and a queue, with an owner. */
#pragma once

#include "recipe/node.h"

struct ga_array {
    ga_view view; /* a recipe, unless its source is a buffer */
    ga_queue *queue;
    bool read_only; /* a recipe, a broadcast, overlapping windows, or a view of one of them */
};

/* A new handle in the thread's innermost scope. It takes its own references to the queue and to the
 * view's source. NULL with the failure recorded. */
ga_array *ga_handle_new(ga_queue *queue, const ga_view *view);
