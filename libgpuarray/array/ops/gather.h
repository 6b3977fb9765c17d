/* Recipes that pick an array's elements by computed coordinates. They are built in a scope, and
 * pass a NULL array on: see array/ops/compose.h. */
#pragma once

#include "array/handle.h"

/* Checks that the argument `indices` holds integers, of which some may be in bounds. */
ga_status ga_indices_check(const ga_array *indices, int64_t extent);

/* The indices in 64 bits, with the same values. */
const ga_array *ga_wide_indices(const ga_array *indices);

/* The indices from 0 as i64, where a bad one becomes -1 and raises the queue's fault. */
ga_array *ga_checked_indices(const ga_array *indices, int64_t extent);

/* As ga_take of a non-empty array, at coordinates that are all in bounds. */
ga_array *ga_taken(const ga_array *a, const ga_array *coordinates, int axis);

/* The elements of `a` at integer coordinates along an axis, which must all be in bounds. On the
 * other axes the two are broadcast together, to a shape that must be valid. */
ga_array *ga_gathered(const ga_array *a, int axis, const ga_array *coordinates);

/* A non-empty array moved `shift` places along an axis, which is above 0 and under its extent. */
ga_array *ga_rotated(const ga_array *a, int axis, int64_t shift);
