/* Plans the reshapes of a distributed transform. As in heFFTe, a reshape moves an array from one
 * distribution to another. A plan is a list of *stops*: distributions chosen so that each axis of
 * the transform is undivided at one of them. These are pure functions.
 *
 * For example, a 3-D FFT from slabs along axis 0 to slabs along axis 1 has two stops. The first
 * transforms axes 1 and 2, and the second axis 0. */
#pragma once

#include "mpi/distribution.h"

typedef struct ga_reshape_problem {
    const ga_distribution *from, *to;
    ga_axes axes;    /* to be transformed; none, to move the array only */
    int real_axis;   /* the one of them that a real transform halves, or GA_NO_AXIS */
    bool is_inverse; /* then the real axis comes last, and otherwise first */
} ga_reshape_problem;

typedef struct ga_stop {
    ga_axes axes;                    /* transformed here */
    ga_distribution arrives, leaves; /* they differ in the real axis's extent alone */
} ga_stop;

/* A plan needs at most the first stop, one for the real axis, one for each side of the grid, and
 * the last. */
enum { GA_MAX_STOPS = 5 };

typedef struct ga_reshape_plan {
    int count;
    ga_stop stops[GA_MAX_STOPS];
} ga_reshape_plan;

/* Finds the plan that moves the least data. Returns false if there is none, which happens when the
 * array has no other axis to divide. */
bool ga_reshape_plan_find(ga_reshape_plan *best, const ga_reshape_problem *problem);
