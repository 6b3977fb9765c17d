/* Combines the partial results of a subgroup of ranks, on their devices. */
#pragma once

#include "mpi/collective.h"

typedef struct ga_allreduce {
    ga_subgroup subgroup;
    ga_reduction op; /* sum, prod, min, max, any or all */
    ga_dtype dtype;
    int64_t size;
} ga_allreduce;

/* Replaces each rank's `partial`, which is contiguous, by the result of all. Every rank combines
 * the same values in the same order. `partial` may be NULL once the call has failed. */
void ga_allreduce_run(ga_collective *call, const ga_allreduce *allreduce, ga_array *partial);
