/* Making arrays. A new array is C-contiguous, and has up to GA_MAX_RANK axes and GA_MAX_SIZE
 * elements; it may be 0-d or empty. On a device without fp64, GA_F64 and GA_C128 are
 * GA_ERR_UNSUPPORTED. Each function returns NULL on failure. */
#pragma once

#include <gpuarray/error.h>
#include <gpuarray/operand.h>

/* The content of an empty array is undefined. These need a dtype: GA_AUTO is an error. */
GA_API ga_array *ga_empty(ga_queue *q, ga_dtype dtype, ga_ints shape);
GA_API ga_array *ga_zeros(ga_queue *q, ga_dtype dtype, ga_ints shape);
GA_API ga_array *ga_ones(ga_queue *q, ga_dtype dtype, ga_ints shape);

/* Filled as ga_copy would fill it, from a number or an array. GA_AUTO takes the value's dtype. */
GA_API ga_array *ga_full(ga_queue *q, ga_dtype dtype, ga_ints shape, ga_operand value);
#define ga_full(q, dtype, shape, value) ga_full(q, dtype, shape, GA_ONCE_(value))

/* The same with the queue, dtype and shape of `a`, whose content is not read. */
GA_API ga_array *ga_empty_like(const ga_array *a);
GA_API ga_array *ga_zeros_like(const ga_array *a);
GA_API ga_array *ga_ones_like(const ga_array *a);
GA_API ga_array *ga_full_like(const ga_array *a, ga_operand value);
#define ga_full_like(a, value) ga_full_like(a, GA_ONCE_(value))

/* The functions below are operations: `out` is GA_NEW, GA_LAZY or an array of the result's shape,
 * and as recipes they take no memory. Only f64 and c128 need a device with fp64. */

/* start, start + step, ... for as long as they are short of `stop`. The three are integers or
 * reals, and GA_AUTO gives i64 or f64 accordingly. Integers give exact values, which must fit an
 * integer dtype. With reals the step that is taken is dtype(start + step) - dtype(start), as in
 * NumPy. Only the step may be infinite. */
GA_API ga_array *ga_arange(ga_array *out, ga_queue *q, ga_dtype dtype, ga_operand start,
                           ga_operand stop, ga_operand step);
#define ga_arange(out, q, dtype, start, stop, step) \
    ga_arange(out, q, dtype, GA_ONCE_(start), GA_ONCE_(stop), GA_ONCE_(step))

/* `count` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint` is
 * set. GA_AUTO gives f64. An integer dtype gets the floors of f64 values, or of f32 values on a
 * device without fp64. */
GA_API ga_array *ga_linspace(ga_array *out, ga_queue *q, ga_dtype dtype, double start, double stop,
                             int64_t count, bool endpoint);

/* Ones at (k, k + offset), and zeros elsewhere. */
GA_API ga_array *ga_eye(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t rows, int64_t columns,
                        int64_t offset);
