/* Checks of the ranges that a caller chose. A driver would only give a code, or crash. */
#pragma once

#include "dispatch/dispatch.h"

/* The checks that need no device. `local` may be empty, to leave the size open. */
ga_status ga_grid_from_ranges(ga_grid *grid, ga_ints global, ga_ints local);

/* Checks a work-group and its local memory against the device's and the kernel's limits. An open
 * size becomes the one that the kernel requires, if it requires one. */
ga_status ga_grid_fit(ga_grid *grid, const ga_queue *queue, const ga_program *program,
                      int64_t local_argument_bytes);
