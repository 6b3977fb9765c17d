/* The host's side of kernels/reduce/reducers.cl. */
#pragma once

#include "engine/blueprint.h"

/* The kernel files that define a reducer, in their order. */
#define GA_REDUCER_FILES ga_cl_reduce_scaled, ga_cl_reduce_reducers

/* Adds the result of no values to a stage whose core is a reduction or a scan. */
int ga_reducer_identity(ga_stage *stage);

void ga_reducer_define(ga_blueprint *blueprint, int identity);

bool ga_reducer_sums_floats(const ga_reduce_node *reduce);

/* At least the size of one state. */
int64_t ga_reducer_state_bytes(const ga_core *core);

const char *ga_reducer_name(ga_reducer reducer);
