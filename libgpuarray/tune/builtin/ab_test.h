/* An A/B test: one probe, timed under two tunings. */
#pragma once

#include <gpuarray/error.h>

#include "tune/builtin/probes.h"

typedef struct ga_ab_test {
    const ga_array *input; /* on a queue that nobody else uses */
    ga_tuning baseline, candidate;
    int rounds; /* at most GA_MAX_ROUNDS */
} ga_ab_test;

enum { GA_MAX_ROUNDS = 21 };

/* Sets `*ratio` to the candidate's time divided by the baseline's. Fails with GA_ERR_MISMATCH if
 * their results differ. */
ga_status ga_ab_test_run(const ga_ab_test *test, const ga_probe *probe, double *ratio);
