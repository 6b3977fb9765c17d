/* Computing one node, or a piece of it, from views of its inputs. */
#pragma once

#include <math.h>

#include "recipe/node.h"
#include "reference/host_array.h"

typedef struct ga_evaluation {
    const ga_node *node;
    const ga_host_view *inputs; /* narrowed to the piece */

    /* It has estimates if they are wanted. That of a map or a transform may lie in the memory of an
     * input, element for element. */
    ga_host_array *result;
    ga_layout layout; /* of the result: C order from 0, and not empty */
    bool is_lenient;  /* as for GA_INTERPRET_ASIDE */
} ga_evaluation;

/* Adds a term to a sum, and the rounding error of that to `lost`. */
static inline void ga_add_exactly(long double *sum, long double *lost, long double term)
{
    const long double rounded = *sum + term, taken = rounded - *sum;
    if (isfinite(rounded))
        *lost += (*sum - (rounded - taken)) + (term - taken);
    *sum = rounded;
}

typedef ga_status ga_evaluator(const ga_evaluation *job);
ga_evaluator ga_evaluate_map, ga_evaluate_gather, ga_evaluate_concat;
ga_evaluator ga_evaluate_reduce, ga_evaluate_scan, ga_evaluate_sort;
ga_evaluator ga_evaluate_fir, ga_evaluate_iir;
ga_evaluator ga_evaluate_totals, ga_evaluate_winners;
ga_evaluator ga_evaluate_fft_in_double, ga_evaluate_fft_in_long_double;
