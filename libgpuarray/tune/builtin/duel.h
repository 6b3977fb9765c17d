/* One probe, timed under two tunings. */
#pragma once

#include <gpuarray/error.h>

#include "tune/builtin/probes.h"

typedef struct ga_duel {
    const ga_array *input; /* on a queue that nobody else uses */
    ga_tuning holder, challenger;
    int rounds; /* at most GA_MAX_ROUNDS */
} ga_duel;

enum { GA_MAX_ROUNDS = 21 };

/* Gives the challenger's time over the holder's. If their results differ it is GA_ERR_MISMATCH. */
ga_status ga_duel_over(const ga_duel *duel, const ga_probe *probe, double *ratio);
