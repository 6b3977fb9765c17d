/* The methods behind ga_convolve. They build recipes in the caller's scope, and pass a NULL array
 * on: see array/ops/compose.h. */
#pragma once

#include "layout/shape.h"
#include "signal/common.h"

/* A part of an axis of the full convolution. */
typedef struct ga_crop {
    int64_t first, count;
} ga_crop;

typedef struct ga_convolution {
    ga_axis_list axes;
    ga_crop kept[GA_MAX_RANK]; /* by axis */

    /* The axes on which neither extent is 1. On the others a convolution is a product. */
    int64_t transformed[GA_MAX_RANK];
    int transformed_count;

    bool real;
    ga_convolve_method method;
} ga_convolution;

/* For floats of one precision. Only the transformed axes are cropped. */
ga_array *ga_convolve_floats(const ga_array *a, const ga_array *b, const ga_convolution *plan);

/* Overlap-save along one axis, in two steps. The first gives the spectrum of a filter. The second
 * gives the valid part of a longer signal's convolution with a filter of so many taps. */
ga_array *ga_block_response(const ga_array *filter, int axis, bool real);
ga_array *ga_convolve_valid_blocks(const ga_array *signal, const ga_array *response, int axis,
                                   int64_t taps, bool real);

/* As ga_convolve_floats, for integers and bools: the exact sums, rounded once to `dtype`. */
ga_array *ga_convolve_integers(const ga_array *a, const ga_array *b, const ga_convolution *plan,
                               ga_dtype dtype);
