/* Takes an array along an itinerary. A redistribution is a journey that transforms nothing. */
#pragma once

#include "mpi/collective.h"
#include "mpi/itinerary.h"

typedef struct ga_journey {
    ga_errand errand;
    ga_itinerary itinerary;
    ga_dtype input, spectral, output; /* `spectral` is the dtype between transforms */
    ga_fft_norm norm;
    ga_fft_engine engine;
} ga_journey;

/* One that only moves the array. It borrows the distributions. */
void ga_journey_direct(ga_journey *journey, const ga_distribution *to, const ga_distribution *from,
                       ga_dtype dtype);

/* All the ranks have agreed to it. `a` may be NULL on a rank that is not its root. */
void ga_journey_run(ga_collective *call, const ga_journey *journey, ga_array *out,
                    const ga_array *a);
