/* A study's results. */
#pragma once

#include "base/address_map.h"
#include "tune/cover.h"
#include "tune/key.h"
#include "tune/space.h"

struct ga_study {
    ga_arena arena; /* of all the texts and trials */
    ga_search_space space;
    ga_study_key key;
    const char *objective;
    ga_kernel *kernel; /* with no parameter defined; NULL for a host function */
    ga_cover_rule rule;
    const ga_trial **trials;
    ga_address_map places; /* among those, by index in the space. Its count is theirs */
};

static inline int ga_study_count(const ga_study *study)
{
    return study->places.count;
}

/* The trial of the configuration with that index, or NULL. */
const ga_trial *ga_study_find(const ga_study *study, int64_t index);

/* Keeps a copy of the trial for that index, in place of any other. */
ga_status ga_study_put(ga_study *study, int64_t index, const ga_trial *trial);

/* Drops all the trials. */
void ga_study_clear(ga_study *study);

/* Less is better. It is infinite for a trial that cannot win. */
double ga_trial_cost(const ga_trial *trial, const char *objective);

/* The first of the least cost, or NULL if none can win. It records no failure. */
const ga_trial *ga_study_winner(const ga_study *study, const char *objective);

/* Points the metric to copies of its texts. */
ga_status ga_metric_keep(ga_metric *metric, ga_arena *arena);
