/* The host reference: any recipe, computed again in plain C. */
#pragma once

#include <gpuarray/compare.h>

/* Computes `recipe` on the host, from what its input arrays hold now, and writes it to `data` in C
 * order. `nbytes` must be its size in `dtype`; GA_AUTO is the recipe's own dtype. An array that is
 * not a recipe is just read. The cast is ga_copy's.
 *
 * Each operation works in higher precision, with other algorithms than the kernels', and is rounded
 * to its dtype. The last one is rounded straight to `dtype` instead, so GA_F64 or GA_C128 shows the
 * error of a float result.
 *
 * Waits for the recipe's queue, and launches nothing. Every operation's whole result is held in
 * host memory until its last use. A failure leaves `data` as it was: GA_ERR_UNSUPPORTED for an
 * operation of your own that has no host function, GA_ERR_BOUNDS for a bad index, and GA_ERR_LIMIT
 * for a transform of over 2^32 points. */
GA_API ga_status ga_reference(void *data, size_t nbytes, ga_dtype dtype, const ga_array *recipe);

/* Compares `got` with the recipe's reference, cast to got's dtype, as ga_compare would. The shapes
 * must be equal, and the recipe's inputs must hold what `got` was computed from. With GA_NEW for
 * `got`, the recipe is run now. An array that is not a recipe is GA_ERR_ARGUMENT, and the other
 * failures are ga_reference's.
 *
 * If `opts` sets no tolerance, each element is allowed the error that the recipe's operations can
 * give it for these very inputs, and `length` is ignored. Where rounding could change a result
 * altogether, as at a tie in argmax, it must be one of the results that it could have. If those are
 * any number at all, the report counts it as unchecked. It is GA_ERR_MISMATCH if all elements are.
 *
 * It works a piece at a time, so a batch of rows takes only a few MiB of host memory. */
GA_API ga_status ga_check(const ga_array *got, const ga_array *recipe, const ga_check_opts *opts);
