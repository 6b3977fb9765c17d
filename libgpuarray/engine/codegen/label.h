/* What a profile shows of a step: its name, and the bytes that it reads and writes. */
#pragma once

#include "engine/codegen/kernel_builder.h"

/* Call it on a stage as it was lowered, before a core pads or joins its axes. */
void ga_stage_measure_streams(ga_stage *stage);

/* For a builder whose parts have all ended. */
void ga_label_step(const ga_kernel_builder *builder, ga_step *step);
