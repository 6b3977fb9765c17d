/* The map of kernels/map/joined_gpu.cl: short, unaligned lines of small elements. */
#pragma once

#include "engine/emitter.h"

/* The stage's axes are in the output's order. */
bool ga_suits_joined_map(const ga_traits *traits, const ga_stage *stage);
ga_status ga_plan_joined_map(ga_planner *planner, const ga_stage *stage);
