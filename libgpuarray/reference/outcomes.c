#include "reference/outcomes.h"

#include <math.h>
#include <string.h>

/* The interval that is nearest to the next one. */
static int narrowest_gap(const ga_interval *v, int count)
{
    int best = 0;
    for (int i = 1; i + 1 < count; i++)
        if (v[i + 1].low - v[i].high < v[best + 1].low - v[best].high)
            best = i;
    return best;
}

void ga_outcomes_add(ga_outcomes *outcomes, double low, double high)
{
    ga_interval v[GA_MAX_INTERVALS + 1];
    int count = outcomes->count, at = count;
    memcpy(v, outcomes->intervals, sizeof outcomes->intervals);
    for (; at > 0 && v[at - 1].low > low; at--)
        v[at] = v[at - 1];
    v[at] = (ga_interval){low, high};

    for (count++; count > 1; count--) {
        at = narrowest_gap(v, count);
        if (count <= GA_MAX_INTERVALS && v[at + 1].low > v[at].high)
            break;
        v[at].high = v[at + 1].high > v[at].high ? v[at + 1].high : v[at].high;
        memmove(&v[at + 1], &v[at + 2], (size_t)(count - at - 2) * sizeof *v);
    }
    outcomes->count = count;
    memcpy(outcomes->intervals, v, sizeof outcomes->intervals);
}

void ga_outcomes_join(ga_outcomes *outcomes, const ga_outcomes *others)
{
    outcomes->has_nan |= others->has_nan;
    for (int i = 0; i < others->count; i++)
        ga_outcomes_add(outcomes, others->intervals[i].low, others->intervals[i].high);
}

ga_interval ga_outcomes_hull(const ga_outcomes *outcomes)
{
    if (outcomes->count == 0)
        return (ga_interval){INFINITY, -INFINITY};
    return (ga_interval){outcomes->intervals[0].low, outcomes->intervals[outcomes->count - 1].high};
}

long double ga_outcomes_nearest(const ga_outcomes *outcomes, long double x)
{
    if (isnan(x) && outcomes->has_nan)
        return x;
    long double nearest = NAN;
    const int64_t count = outcomes->ties ? outcomes->tie_count : outcomes->count;
    for (int64_t i = 0; i < count && nearest != x; i++) {
        const long double next = outcomes->ties ? (long double)outcomes->ties[i]
                                                : fminl(fmaxl(x, outcomes->intervals[i].low),
                                                        outcomes->intervals[i].high);
        if (i == 0 || next == x || fabsl(next - x) < fabsl(nearest - x))
            nearest = next;
    }
    return nearest;
}
