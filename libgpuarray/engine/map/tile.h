/* Elementwise work through a tile, for inputs that are fast along another axis than the output. */
#pragma once

#include "engine/emitter.h"
#include "engine/map/tiling.h"

/* For a stage that is tidy by its output. If a tile is worthwhile, arranges the axes for it. */
bool ga_find_tile(const ga_traits *traits, ga_stage *stage, ga_tiling *tile);
ga_status ga_plan_tile(ga_planner *planner, const ga_stage *stage, const ga_tiling *tile);
