/* The third pass: puts the pieces in an order in which they can run, finds memory for the stored
 * vertices, and checks that no piece reads what another has written over. */
#pragma once

#include "engine/fusion/partition.h"
#include "engine/plan.h"

/* Sorts the pieces, and may drop some. `*hazards` gets the outputs whose values read memory that
 * may have been written over; unless there are none, the plan is of no use. */
ga_status ga_order(const ga_lowering_input *input, ga_graph *graph, ga_plan *plan, ga_piece *pieces,
                   int *count, ga_outputs *hazards);
