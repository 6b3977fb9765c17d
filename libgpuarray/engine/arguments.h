/* Lays out a kernel's `arguments`, as kernels/stage/stage.cl declares them. */
#pragma once

#include "engine/draft.h"

/* The kernel's stream k. */
const ga_stream *ga_draft_stream_at(const ga_draft *draft, int k);

/* Chooses the form's index width, and fills in the step's arguments and patches. */
ga_status ga_pack_arguments(ga_draft *draft, ga_step *step);
