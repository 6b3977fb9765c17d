/* For operations that are composed of others. Such an operation opens a GA_LOCAL_SCOPE, builds a
 * recipe in it and ends with ga_compose_end. Like the public functions, these pass a NULL array on.
 */
#pragma once

#include <gpuarray/operand.h>
#include <gpuarray/scope.h>

#include "array/handle.h"

/* Submits the recipe as a result that does not broadcast, and ends the scope. */
ga_array *ga_compose_end(ga_scope scope, ga_array *out, const ga_array *recipe);

/* An i64 recipe whose elements are their own positions in the layout. */
ga_array *ga_places(ga_queue *queue, const ga_layout *layout);

/* `count` integers from `first` along an axis, with `later_axes` of extent 1 after it. */
ga_array *ga_counting(ga_queue *queue, int64_t first, int64_t count, int later_axes);

/* A checked operand as a handle on the queue. A weak number takes `dtype`. */
ga_array *ga_operand_handle(ga_queue *queue, const ga_operand *operand, ga_dtype dtype);

/* A recipe of zeros with the queue and dtype of `a`, and the shape of `like`. */
ga_array *ga_zeros_shaped(const ga_array *a, const ga_layout *like);

/* An array of any layout in another shape of its size, as a view or else as a recipe. */
ga_array *ga_reshaped(const ga_array *a, ga_ints shape);

/* Elements `start` to `start + count` along an axis. The caller must keep them in bounds. */
ga_array *ga_narrowed(const ga_array *a, int axis, int64_t start, int64_t count);
