/* Recipes that pick an array's elements by computed coordinates. They are built in a scope, and
 * pass a NULL array on: see array/ops/compose.h. */
#pragma once

#include "array/handle.h"

/* The indices from 0 as i64, where a bad one becomes -1 and raises the queue's fault. An extent of
 * 0 is reported as a sample of ga_istft that has no weight. */
ga_array *ga_checked_indices(ga_queue *queue, const ga_view *indices, const ga_view *extents);

/* The elements of `a` at i64 coordinates along an axis, which must all be in bounds. On the other
 * axes the two are broadcast together, to a shape that must be valid. */
ga_array *ga_gathered(const ga_array *a, int axis, const ga_array *coordinates);

/* A non-empty array moved `shift` places along an axis, which is above 0 and under its extent. */
ga_array *ga_rotated(const ga_array *a, int axis, int64_t shift);
