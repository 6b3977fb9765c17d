/* What the signal functions share. Those that give an array build it in the caller's scope, and
 * pass a NULL array on: see array/ops/compose.h. */
#pragma once

#include <gpuarray/array.h>
#include <gpuarray/move.h>

#include "array/ops/compose.h"
#include "engine/tables.h"
#include "layout/dtype.h"

/* Checks a request for `length` real numbers, and settles GA_AUTO. */
ga_status ga_real_sequence_check(const ga_queue *q, ga_dtype *dtype, int64_t length);

/* Checks that the window is a real vector that is not empty. */
ga_status ga_window_check(const ga_array *window);

/* The precision in which two arrays are filtered together. */
static inline ga_dtype ga_common_precision(const ga_array *a, const ga_array *b)
{
    return ga_dtype_promote(ga_dtype_precision(a->view.dtype), ga_dtype_precision(b->view.dtype));
}

/* The array on a queue of its context, as real or complex numbers of that precision. */
ga_array *ga_in_precision(const ga_array *a, ga_queue *queue, ga_dtype precision);

/* A recipe of zeros in the shape of `like`, which need not have been checked. */
ga_array *ga_zeros_as(ga_queue *queue, ga_dtype dtype, const ga_layout *like);

/* A table of the context's cache, as an array. `note` may be NULL. */
ga_array *ga_cached_vector(ga_queue *queue, ga_table_maker *make, const void *key, size_t key_size,
                           int *note);

/* A vector as an array of this rank, in which it runs along `axis`. */
ga_array *ga_along_axis(const ga_array *vector, int rank, int axis);

/* NumPy's moveaxis, for axes that are not negative. */
ga_array *ga_axis_moved(const ga_array *a, int from, int to);

/* A recipe with one axis padded. */
ga_array *ga_axis_padded(const ga_array *a, int axis, int64_t before, int64_t after,
                         ga_pad_mode mode);

/* One axis cut to a length, or padded to it with zeros at its end. */
ga_array *ga_axis_resized(const ga_array *a, int axis, int64_t length);

/* The product with a number, which takes no operation if that is 1. */
ga_array *ga_scaled(ga_array *a, double factor);

/* Makes one axis of `axis` and the next. */
ga_array *ga_axes_merged(const ga_array *a, int axis);
