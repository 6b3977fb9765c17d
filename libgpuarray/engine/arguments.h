/* Lays out a kernel's `arguments`, as kernels/stage/stage.cl declares them. */
#pragma once

#include "engine/blueprint.h"

/* The kernel's stream k. */
const ga_stream *ga_blueprint_stream_at(const ga_blueprint *blueprint, int k);

/* Chooses the form's index width, and fills in the step's arguments and patches. */
ga_status ga_pack_arguments(ga_blueprint *blueprint, ga_step *step);
