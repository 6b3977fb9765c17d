/* A study's observers, the first of which measures time. */
#pragma once

#include <gpuarray/observer.h>

#include "base/arena.h"

typedef enum ga_occasion {
    GA_AT_CONFIGURE,
    GA_AT_BEFORE_START,
    GA_AT_DURING,
    GA_AT_AFTER_FINISH,
    GA_AT_RESULTS,
} ga_occasion;

typedef struct ga_observer_entry {
    ga_observation seen; /* first, so that a report can cast it to its entry */
    ga_observer observer;
    struct ga_observer_set *set;
} ga_observer_entry;

/* It points into itself, so it must stay where it is. */
typedef struct ga_observer_set {
    ga_observation shown; /* what every observer sees, apart from its `state` and `sustain` */
    ga_observer_entry v[1 + GA_MAX_TUNE_OBSERVERS];
    const char *names[1 + GA_MAX_TUNE_OBSERVERS];
    int count, ready; /* the first `ready` have been set up */
    bool has_failed, is_reporting;

    /* Of the latest configuration. */
    ga_metric metrics[GA_MAX_TUNE_METRICS];
    int metric_count;
    ga_arena texts;
} ga_observer_set;

/* Fills a zeroed set. It calls no observer. */
ga_status ga_observer_set_read(ga_observer_set *set, ga_observers observers);

/* Calls each observer's `setup`. */
ga_status ga_observer_set_begin(ga_observer_set *set);

/* Calls each observer in turn. Their failures are recorded even if the thread is muted. */
ga_status ga_observer_set_notify(ga_observer_set *set, ga_occasion occasion);

bool ga_observer_set_has_during(const ga_observer_set *set);
bool ga_observer_set_sustains(const ga_observer_set *set);

/* Tears down the observers that have been set up. */
void ga_observer_set_end(ga_observer_set *set);
