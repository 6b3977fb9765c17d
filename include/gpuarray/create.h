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
#define ga_full(q, dtype, shape, value) ga_full(q, dtype, shape, GA_OPERAND(value))

/* The same with the queue, dtype and shape of `a`, whose content is not read. */
GA_API ga_array *ga_empty_like(const ga_array *a);
GA_API ga_array *ga_zeros_like(const ga_array *a);
GA_API ga_array *ga_ones_like(const ga_array *a);
GA_API ga_array *ga_full_like(const ga_array *a, ga_operand value);
#define ga_full_like(a, value) ga_full_like(a, GA_OPERAND(value))
