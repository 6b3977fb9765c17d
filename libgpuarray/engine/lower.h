/* Lowers a graph to one stage: fuses what it can, and has the planner put the rest in temporaries
 * first. */
#pragma once

#include "engine/planner.h"
#include "engine/position.h"

/* With `positions`, the stage scatters as a ga_job does. */
ga_status ga_lower(ga_planner *planner, const ga_target *target, const ga_view *value,
                   const ga_view *positions, ga_stage *stage);

/* Whether a concatenation interleaves its inputs so finely that it is best computed elementwise. */
bool ga_concat_is_fused(const ga_node *node);

/* ---- Shared by lower.c and cores.c ---- */

typedef struct ga_lowered_node {
    const ga_node *node;
    const ga_position *at;
    int level, value;
} ga_lowered_node;

/* One attempt at a stage. Its functions give a value, or GA_NONE once it has stopped. */
typedef struct ga_lowering {
    ga_planner *planner;
    ga_stage *stage;
    ga_positions positions;
    int level; /* the cores between here and the stage's result, or GA_NONE where none may be */

    /* Why it stopped: a failure, or a node that must go to a temporary before the next attempt. */
    ga_status status;
    const ga_node *cut;

    const ga_node *root, *current; /* the root cannot be cut, or nothing would be gained */
    const ga_node *costliest;      /* of the finished nodes */
    int greatest_cost, depth;

    int lowered_count;
    ga_lowered_node lowered[GA_MAX_INSTRUCTIONS];
} ga_lowering;

/* The view's elements at these C-order positions, cast to `dtype`. `at` may be NULL, for a position
 * that could not be allocated. */
int ga_lower_view(ga_lowering *lowering, const ga_view *view, const ga_position *at,
                  ga_dtype dtype);

/* Makes a reduction, a scan or an FFT the stage's next core. Returns false if it cannot be one. */
bool ga_lower_core(ga_lowering *lowering, const ga_node *node, const ga_position *at, int *value);

int ga_lowering_stop(ga_lowering *lowering, ga_status status);
