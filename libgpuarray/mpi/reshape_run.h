/* Executes a reshape plan on an array. A redistribution is a run that transforms nothing. */
#pragma once

#include "mpi/collective.h"
#include "mpi/reshape_plan.h"

typedef struct ga_reshape_run {
    ga_reshape_problem problem;
    ga_reshape_plan plan;
    ga_dtype input, spectral, output; /* `spectral` is the dtype between transforms */
    ga_fft_norm norm;
    ga_fft_engine engine;
} ga_reshape_run;

/* Sets up a run that only moves the array. It borrows the distributions. */
void ga_reshape_run_direct(ga_reshape_run *run, const ga_distribution *to,
                           const ga_distribution *from, ga_dtype dtype);

/* All the ranks must have agreed to the call. `a` may be NULL on a rank that is not its root. */
void ga_reshape_execute(ga_collective *call, const ga_reshape_run *run, ga_array *out,
                        const ga_array *a);
