/* The host's side of kernels/reduce/reducers.cl. */
#pragma once

#include "engine/codegen/kernel_builder.h"

/* Instantiates the reducer of a reduction or a scan as number `id`. With `plain`, a float sum is of
 * so few terms that it need not carry its rounding error. */
void ga_reducer_instantiate(ga_kernel_builder *builder, const ga_core *core, int id, bool plain);

bool ga_reducer_sums_floats(const ga_core *core);
bool ga_reducer_multiplies_floats(const ga_core *core);

/* Whether partial results can be reduced again as they are, given that float sums are plain. */
bool ga_reducer_state_is_value(const ga_core *core);

/* At least the size of one state. */
int64_t ga_reducer_state_bytes(const ga_core *core);

const char *ga_reducer_name(const ga_core *core);
