/* Transforms that no kernel does, spelled as graphs of those that one does. */
#pragma once

#include "engine/planner.h"

/* Gives a view with the node's shape and values, or NULL if the node stands as it is. */
ga_status ga_fft_rewrite(ga_planner *planner, const ga_node *node, const ga_view **rewritten);
