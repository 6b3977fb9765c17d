/* Recipes that pick an array's elements by computed coordinates. They are built in a scope, and
 * pass a NULL array on: see array/ops/compose.h. */
#pragma once

#include "array/handle.h"

/* The indices from 0 as i64, where a bad one becomes -1 and raises the queue's fault. An extent of
 * 0 is reported as a sample of ga_istft that has no weight. */
ga_array *ga_checked_indices(ga_queue *queue, const ga_view *indices, const ga_view *extents);

/* A gather in the making. It starts as a copy of the array, whose axes are then replaced. */
typedef struct ga_gathering {
    ga_queue *queue;
    ga_view source;
    ga_layout copied; /* the result's shape, and what the copied axes add to a position */
    ga_array *picked; /* what the replaced axes and the displacements add */
    int term_count;
} ga_gathering;

/* The array must not be empty. */
void ga_gather_begin(ga_gathering *gather, const ga_array *a);

/* Puts `shape` in the place of an axis, which is then read at `coordinates`: i64, all in bounds,
 * and broadcast to the result. The result's new shape must be valid. */
void ga_gather_replace(ga_gathering *gather, int axis, ga_ints shape, const ga_array *coordinates);

/* Adds i64 `offsets` to the positions, in the units of the strides of `copied`. */
void ga_gather_displace(ga_gathering *gather, ga_array *offsets);

/* After at least one replacement or displacement. */
ga_array *ga_gather_end(const ga_gathering *gather);
