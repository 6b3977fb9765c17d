/* Combines the partial results of a crew of ranks, on their devices. */
#pragma once

#include "mpi/collective.h"

typedef struct ga_total {
    ga_crew crew;
    ga_reduction op; /* sum, prod, min, max, any or all */
    ga_dtype dtype;
    int64_t size;
} ga_total;

/* Replaces each rank's `partial`, which is contiguous, by the result of all. Every rank combines
 * the same values in the same order. `partial` may be NULL once the call has failed. */
void ga_total_up(ga_collective *call, const ga_total *total, ga_array *partial);
