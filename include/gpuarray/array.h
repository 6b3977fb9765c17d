/* What an array is. These never wait, and take recipes too. */
#pragma once

#include <gpuarray/error.h>

/* The extents, and the signed strides in elements, lent until the handle is freed. A recipe has no
 * strides. On failure they give {NULL, -2}, which in turn fails any call: so pass them on, and
 * read single extents with ga_extent. */
GA_API ga_ints ga_shape(const ga_array *a);
GA_API ga_ints ga_strides(const ga_array *a);

/* The number of axes; the extent of one, where a negative axis counts from the last; and the number
 * of elements. Each is -1 on failure. */
GA_API int ga_rank(const ga_array *a);
GA_API int64_t ga_extent(const ga_array *a, int axis);
GA_API int64_t ga_size(const ga_array *a);

/* GA_AUTO on failure. */
GA_API ga_dtype ga_dtype_of(const ga_array *a);

/* Lent until the handle is freed. */
GA_API ga_queue *ga_queue_of(const ga_array *a);

/* Whether the array is a recipe; whether it can be an `out`; and whether it lies in memory in C
 * order with no gaps. Each is false on failure. */
GA_API bool ga_is_recipe(const ga_array *a);
GA_API bool ga_is_writable(const ga_array *a);
GA_API bool ga_is_contiguous(const ga_array *a);
