/* The real values that a device may give where a bound around one value will not do: true or false
 * for a close comparison, either branch of a choice, anything up to a limit for the logarithm of
 * what may be 0. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { GA_MAX_INTERVALS = 3 };

typedef struct ga_interval {
    double low, high; /* both belong to it, and may be infinite */
} ga_interval;

/* A zeroed one is empty. */
typedef struct ga_outcomes {
    int count;
    bool has_nan;
    ga_interval intervals[GA_MAX_INTERVALS]; /* disjoint, and in rising order */

    /* For an argmin or argmax whose tied places are too many for the intervals: all of them. */
    const int64_t *ties;
    int64_t tie_count;
} ga_outcomes;

static inline bool ga_outcomes_are_empty(const ga_outcomes *outcomes)
{
    return outcomes->count == 0 && !outcomes->has_nan;
}

/* Where that makes too many intervals, the two nearest are joined. */
void ga_outcomes_add(ga_outcomes *outcomes, double low, double high);
void ga_outcomes_join(ga_outcomes *outcomes, const ga_outcomes *others);

/* From the least number to the greatest. With no number, `low` is above `high`. */
ga_interval ga_outcomes_hull(const ga_outcomes *outcomes);

/* The outcome that is nearest to x, which is x itself if x is one. */
long double ga_outcomes_nearest(const ga_outcomes *outcomes, long double x);
