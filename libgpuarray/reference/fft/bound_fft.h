/* The bounds of a transform's results, from the norms of its row. */
#pragma once

#include "recipe/node.h"
#include "reference/host_array.h"

/* Of one row. A spectrum that stands for a real signal counts with its mirror image. */
typedef struct ga_row_norms {
    long double sizes, squares; /* of the input's values */
    long double error_squares;  /* of its noise and rounding bounds together */
    long double rounding_sum, rounding_squares;
    long double shared_sum, shared_squares, max_shared;

    /* The square of the greatest error that is out of proportion to its own value: see
     * GA_OUTLIER_RATIO. */
    long double outlier_square;
    long double peak_square; /* of the result, before it is scaled */
} ga_row_norms;

/* An element is an outlier if its error over its value is this many times the row's. */
enum { GA_OUTLIER_RATIO = 3 };

/* A result X has a noise bound of hypot(floor, proportion |X|), and bin 0 has `bias` more. */
typedef struct ga_row_bound {
    long double floor, proportion, bias;
    long double shared, shared_in_bin_0; /* the second in place of the first */
    bool has_gathered;                   /* as for ga_sharing's `transform` */
} ga_row_bound;

/* Fills a zeroed bound. `input` is for the node's input. False if the results may be anything. */
bool ga_bound_row(const ga_node *node, ga_sharing input, const ga_row_norms *norms,
                  ga_row_bound *bound);

static inline ga_last_transform ga_direction_of(const ga_fft_node *fft)
{
    return ga_transform_is_inverse(fft->transform) ? GA_BACKWARDS : GA_FORWARDS;
}
