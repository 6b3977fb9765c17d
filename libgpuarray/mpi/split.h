#pragma once

#include "mpi/collective.h"

struct ga_mpi_split {
    ga_mpi_team *team; /* a reference */
    ga_distribution distribution;
    ga_box part; /* this rank's */
};

/* The team of the first that is not NULL, or NULL. */
ga_mpi_team *ga_team_of(const ga_mpi_split *split, const ga_mpi_split *other);

/* Checks that a split is of the call's team, and states it among the terms. */
ga_status ga_take_split(ga_collective *call, const ga_mpi_split *split, const char *what);

/* Ends a call by making a split, if it is sound on every rank. */
ga_mpi_split *ga_end_with_split(ga_collective *call, ga_ints shape, ga_ints axes);
