/* The host's side of kernels/reduce/reducers.cl. */
#pragma once

#include "engine/blueprint.h"

/* Adds the result of no values to a stage whose core is a reduction or a scan. */
int ga_reducer_identity(ga_stage *stage);

void ga_reducer_define(ga_blueprint *blueprint, int identity);

bool ga_reducer_sums_floats(const ga_reduce_node *reduce);

/* At least the size of one state. */
int64_t ga_reducer_state_bytes(const ga_reduce_node *reduce);

const char *ga_reducer_name(ga_reducer reducer);
