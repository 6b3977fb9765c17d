/* The host reference: any recipe, computed again in plain C. */
#pragma once

#include <gpuarray/error.h>

/* Computes `recipe` on the host, from what its input arrays hold now, and writes it to `data` in C
 * order. `nbytes` must be its size in `dtype`; GA_AUTO is the recipe's own dtype. An array that is
 * not a recipe is just read. The cast is ga_copy's.
 *
 * Each operation works in long double, with other algorithms than the kernels', and is rounded to
 * its dtype. The last one is rounded straight to `dtype` instead, so GA_F64 or GA_C128 shows the
 * error of a float result.
 *
 * Waits for the recipe's queue, and launches nothing. Every operation's whole result is held in
 * host memory until its last use. A failure leaves `data` as it was: GA_ERR_UNSUPPORTED for an
 * operation of your own, GA_ERR_BOUNDS for a bad index, and GA_ERR_LIMIT for a transform of over
 * 2^32 points. */
GA_API ga_status ga_reference(void *data, size_t nbytes, ga_dtype dtype, const ga_array *recipe);
