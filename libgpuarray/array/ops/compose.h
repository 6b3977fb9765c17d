/* For operations that are composed of others. Such an operation opens a GA_LOCAL_SCOPE, builds a
 * recipe in it and ends with ga_compose_end. Like the public functions, these pass a NULL array on.
 */
#pragma once

#include <gpuarray/operand.h>
#include <gpuarray/scope.h>

#include "array/handle.h"
#include "runtime/queue/faults.h"

/* Submits the recipe as a result that does not broadcast, and ends the scope. */
ga_array *ga_compose_end(ga_scope scope, ga_array *out, const ga_array *recipe);

/* A recipe of one of the library's own operations, with a result of `dtype`. Each operand has the
 * dtype that the operation takes, and one at least is an array. */
ga_array *ga_internal(ga_op_id op, ga_dtype dtype, ga_args operands);

/* The same bools, of which a false one raises a fault with an i64 detail once it is computed. */
ga_array *ga_required(const ga_array *holds, ga_fault fault, ga_operand detail);

/* The array itself if it is in memory, and else a recipe that is computed once for all its readers.
 */
const ga_array *ga_stored(const ga_array *a);

/* Checks that `*a` and `*b` are arrays, and makes them handles on the queue of a call with this
 * `out`. They belong to the innermost scope. */
ga_status ga_take_pair(const ga_array *out, const ga_array **a, const char *a_name,
                       const ga_array **b, const char *b_name);

/* f64, or f32 on a device without it. */
ga_dtype ga_widest_real(const ga_queue *queue);

/* A dtype of at least 32 bits in which to add so many terms, for a result that is cast back. */
ga_dtype ga_summing_dtype(ga_dtype result, int64_t terms);

/* An i64 recipe whose elements are their own positions in the layout. */
ga_array *ga_places(ga_queue *queue, const ga_layout *layout);

/* `count` integers from `first` along an axis, with `later_axes` of extent 1 after it. */
ga_array *ga_counting(ga_queue *queue, int64_t first, int64_t count, int later_axes);

/* The same, `step` apart. */
ga_array *ga_stepping(ga_queue *queue, int64_t first, int64_t step, int64_t count, int later_axes);

/* A checked operand as a handle on the queue. A weak number takes `dtype`. */
ga_array *ga_operand_handle(ga_queue *queue, const ga_operand *operand, ga_dtype dtype);

/* A recipe of zeros with the queue and dtype of `a`, and the shape of `like`. */
ga_array *ga_zeros_shaped(const ga_array *a, const ga_layout *like);

/* An array of any layout in another shape of its size, as a view or else as a recipe. */
ga_array *ga_reshaped(const ga_array *a, ga_ints shape);

/* Elements `start` to `start + count` along an axis. The caller must keep them in bounds. */
ga_array *ga_narrowed(const ga_array *a, int axis, int64_t start, int64_t count);
