/* Computes a view on the host, node by node, from what its buffers hold on the device. */
#pragma once

#include "layout/box.h"
#include "recipe/node.h"
#include "reference/host_array.h"

typedef enum ga_interpretation {
    /* Values alone. Inner nodes round to their own dtypes; a root of floats does not. */
    GA_INTERPRET_VALUES,

    /* Values alone, with every node rounded. */
    GA_INTERPRET_ROUNDED,

    /* What a device should give: every node rounds, and each element has its estimate. */
    GA_INTERPRET_ESTIMATES,

    /* The same, but it leaves the program's course alone: the queue keeps its faults, a bad index
     * is left to the device, and an operation with no host function may give anything. */
    GA_INTERPRET_ASIDE,
} ga_interpretation;

/* All of a view's elements in C order, cast to `dtype`. Waits for the queue, which may be NULL if
 * there is no buffer. Free the result, after a failure too. */
ga_status ga_interpret(ga_queue *queue, const ga_view *view, ga_dtype dtype, ga_interpretation how,
                       ga_host_array *result);

/* The same a piece at a time, which holds only what that piece depends on. */
typedef struct ga_interpreter ga_interpreter;

/* It borrows the view. NULL with the failure recorded. */
ga_interpreter *ga_interpreter_new(ga_queue *queue, const ga_view *view, ga_dtype dtype,
                                   ga_interpretation how);
void ga_interpreter_free(ga_interpreter *it);

/* The limit to give ga_box_piece, so that each node's share of a piece is about `elements`. */
int64_t ga_interpreter_piece_limit(const ga_interpreter *it, int64_t elements);

/* Lends an array, until the next call, that has at least the view's elements from `first` to
 * `first + count`. Going through them in order is fastest. */
ga_status ga_interpreter_compute(ga_interpreter *it, int64_t first, int64_t count,
                                 const ga_host_array **piece);
