/* Elementwise work through a tile, for inputs that are fast along another axis than the output. */
#pragma once

#include "engine/planner.h"

typedef struct ga_crossing {
    int stream;          /* the largest such input */
    int loaded_axis;     /* its fast axis */
    int stored_axis;     /* the output's */
    bool has_cell;       /* the last axis is short, and fastest in both */
    ga_streams straight; /* the inputs that lie as the output does */
} ga_crossing;

/* For a stage that is tidy by its output. */
bool ga_find_crossing(const ga_traits *traits, const ga_stage *stage, ga_crossing *crossing);
ga_status ga_plan_tile(ga_planner *planner, ga_stage *stage, const ga_crossing *crossing);
