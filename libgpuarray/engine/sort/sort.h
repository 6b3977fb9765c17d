/* The two methods of the sort emitter: a network for lines that fit a work-group, and a radix sort.
 * Both take a stage whose axes are those of its lines, those along them, and then perhaps one more
 * for the results. */
#pragma once

#include "engine/codegen/phase.h"

int64_t ga_longest_network(const ga_traits *traits, const ga_node *sort);

ga_status ga_plan_network(ga_planner *planner, ga_stage *stage);
ga_status ga_plan_radix(ga_planner *planner, ga_stage *stage);

/* Writes the defines of kernels/sort/sort.cl, and includes it. */
void ga_builder_sort(ga_kernel_builder *builder);

/* What a step's description calls the stage's sort. */
const char *ga_sort_name(const ga_stage *stage);
