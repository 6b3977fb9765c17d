/* A study's observers, of which the first is the one that times. */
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

typedef struct ga_watcher {
    ga_observation seen; /* first, so that a report finds its way back */
    ga_observer observer;
    struct ga_watch *watch;
} ga_watcher;

/* It points into itself, so it must stay where it is. */
typedef struct ga_watch {
    ga_observation shown; /* to each observer, but for its own answers */
    ga_watcher v[1 + GA_MAX_TUNE_OBSERVERS];
    const char *names[1 + GA_MAX_TUNE_OBSERVERS];
    int count, ready; /* those that are set up come first */
    bool has_failed, is_reporting;

    /* Of the latest configuration. */
    ga_metric metrics[GA_MAX_TUNE_METRICS];
    int metric_count;
    ga_arena texts;
} ga_watch;

/* Fills a zeroed watch, and calls nothing. */
ga_status ga_watch_read(ga_watch *watch, ga_observers observers);

ga_status ga_watch_set_up(ga_watch *watch);

/* Calls each observer in turn. Their failures are recorded even if the thread is muted. */
ga_status ga_watch_tell(ga_watch *watch, ga_occasion occasion);

bool ga_watch_has_during(const ga_watch *watch);
bool ga_watch_sustains(const ga_watch *watch);

/* Tears down those that are set up. */
void ga_watch_end(ga_watch *watch);
