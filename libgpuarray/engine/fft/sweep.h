/* One launch of the FFT kernel. The fields are those of kernels/fft/fft.cl. */
#pragma once

#include "engine/planner.h"

typedef struct ga_sweep_expression {
    int input, output; /* values; a load has no input, and a lone transform no middle */
    int mask;          /* a stream that counts elements, or GA_NONE */
    int64_t limit;
    bool pairs;
} ga_sweep_expression;

typedef struct ga_sweep {
    ga_dtype dtype; /* c64 or c128 */
    ga_sweep_expression expressions[GA_EXPRESSION_COUNT];
    bool twice, untangle, tangle;

    int fold_mask; /* or GA_NONE */
    int64_t fold_limit;
    int64_t fold_rows; /* in all, for the description */

    /* A transform of several sweeps takes one digit of a point's index in each. */
    bool is_digit, twist_load, twist_store;
    int column_stream;
    int64_t whole_length; /* of this digit and the lower ones; 0 if the sweep does not twist */
} ga_sweep;

static inline bool ga_sweep_has(const ga_sweep *sweep, ga_expression_id id)
{
    return id != GA_MIDDLE || sweep->twice;
}

static inline bool ga_sweep_folds(const ga_sweep *sweep)
{
    return sweep->fold_mask != GA_NONE;
}

/* The stage has rows, an axis of points and one of elements, and may have one to fold. It is used
 * up. */
ga_status ga_plan_sweep(ga_planner *planner, ga_stage *stage, const ga_sweep *sweep);

/* Whether the expression's memory is fast from row to row. */
bool ga_sweep_is_across(const ga_stage *stage, const ga_sweep *sweep, ga_expression_id id);

/* The array that decides how the expression walks memory, or GA_NONE. */
int ga_sweep_main_stream(const ga_stage *stage, const ga_sweep *sweep, ga_expression_id id);
