/* The distributions that an array passes through, so that each axis of a transform is whole on the
 * ranks at some stop. Pure functions. */
#pragma once

#include "mpi/distribution.h"

typedef struct ga_errand {
    const ga_distribution *from, *to;
    ga_axes axes;    /* to be transformed; none, to move the array only */
    int real_axis;   /* the one of them that a real transform halves, or GA_NO_AXIS */
    bool is_inverse; /* then the real axis comes last, and otherwise first */
} ga_errand;

typedef struct ga_stop {
    ga_axes axes;                    /* transformed here */
    ga_distribution arrives, leaves; /* they differ in the real axis's extent alone */
} ga_stop;

/* The first, one for the real axis, one for each side of the grid, and the last. */
enum { GA_MAX_STOPS = 5 };

typedef struct ga_itinerary {
    int count;
    ga_stop stops[GA_MAX_STOPS];
} ga_itinerary;

/* The one that moves least. False if there is none, for want of another axis to divide. */
bool ga_itinerary_find(ga_itinerary *best, const ga_errand *errand);
