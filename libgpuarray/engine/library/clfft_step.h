/* Planning the step that runs clFFT. */
#pragma once

#include "engine/plan.h"

/* Transforms a staged node from one temporary into another. A transform of one point needs no step,
 * and `*result` then becomes the input. */
ga_status ga_plan_clfft(ga_plan *plan, const ga_node *node, ga_memory input, ga_memory *result);
