/* Results whose size depends on the values. Elements are taken in C order.
 *
 * With GA_NEW a call waits for the device, and gives the exact size. With an array for `out`
 * nothing waits: its first extent is the room, and what the results do not fill is left alone.
 * GA_LAZY is refused.
 *
 * `count` is NULL, or a 0-d i64 array that gets the number found, which may be more than the room.
 * With no `count`, too little room fails the queue's next wait with GA_ERR_BOUNDS. Either way the
 * first results fill the room. `out` and `count` may overlap the inputs, but not each other. */
#pragma once

#include <gpuarray/error.h>

/* The i64 positions of the elements that are not zero: flat ones, or a row of coordinates each. */
GA_API ga_array *ga_flatnonzero(ga_array *out, const ga_array *a, ga_array *count);
GA_API ga_array *ga_argwhere(ga_array *out, const ga_array *a, ga_array *count);

/* NumPy's a[mask]. The mask is bool, with the shape of `a` or of its leading axes, and the result
 * has one axis in their place. */
GA_API ga_array *ga_masked_select(ga_array *out, const ga_array *a, const ga_array *mask,
                                  ga_array *count);

/* The distinct elements, in the order of ga_sort. All NaNs count as one. */
GA_API ga_array *ga_unique(ga_array *out, const ga_array *a, ga_array *count);
