/* The estimates of minima, maxima and their places. An element is a contender if errors within the
 * bounds could make it win. A minimum is the maximum of the negated elements. */
#include "base/error.h"
#include "base/memory.h"
#include "reference/bound_line.h"

typedef struct contest {
    ga_line *line;
    bool negates;
    bool is_sure;      /* every element is exact */
    double bar;        /* the greatest of the elements' least values */
    int64_t bar_place; /* the first element that has it */
    int64_t first_nan; /* that is sure to be one, or the line's count */
} contest;

static ga_interval hull_in(const contest *c, const ga_outcomes *outcomes)
{
    const ga_interval hull = ga_outcomes_hull(outcomes);
    return c->negates ? (ga_interval){-hull.high, -hull.low} : hull;
}

static contest contest_of(ga_line *line, bool negates)
{
    contest c = {line, negates, true, -INFINITY, 0, line->count};
    for (int64_t place = 0; place < line->count; place++) {
        const ga_estimate x = ga_line_estimate(line);
        const ga_outcomes outcomes = ga_estimate_outcomes(&x);
        c.is_sure &= ga_estimate_is_exact(&x);
        if (outcomes.count == 0 && place < c.first_nan)
            c.first_nan = place;
        if (outcomes.count > 0 && hull_in(&c, &outcomes).low > c.bar) {
            c.bar = hull_in(&c, &outcomes).low;
            c.bar_place = place;
        }
    }
    return c;
}

/* The first NaN wins, and else the first of equals. The imaginary parts of complex numbers may
 * favour a later one. */
static bool contends(const contest *c, int64_t place, const ga_estimate *x)
{
    const ga_outcomes outcomes = ga_estimate_outcomes(x);
    if (outcomes.has_nan || c->first_nan < c->line->count)
        return outcomes.has_nan && place <= c->first_nan;
    const double high = hull_in(c, &outcomes).high;
    return high > c->bar ||
           (high == c->bar && (place <= c->bar_place || ga_value_is_complex(x->value)));
}

static ga_status set_place(ga_host_array *result, int64_t index, const contest *c, ga_value value)
{
    int64_t *ties = ga_allocate((size_t)c->line->count, sizeof *ties), count = 0;
    if (!ties)
        return GA_ERR_MEMORY;
    ga_outcomes outcomes = {0};
    for (int64_t place = 0; place < c->line->count; place++) {
        const ga_estimate x = ga_line_estimate(c->line);
        if (!contends(c, place, &x))
            continue;
        ties[count++] = place;
        ga_outcomes_add(&outcomes, (double)place, (double)place);
    }
    if (count > GA_MAX_INTERVALS) {
        outcomes.ties = ties;
        outcomes.tie_count = count;
    }
    const ga_estimate x = ga_estimate_among(result->dtype, value, &outcomes);
    const ga_status status = ga_host_array_set(result, index, &x);
    free(ties);
    return status;
}

static ga_bound greater_parts(ga_bound a, ga_bound b)
{
    return (ga_bound){fmax(a.noise, b.noise), fmax(a.rounding, b.rounding),
                      fmax(a.shared, b.shared)};
}

/* The error of a real extreme is at most that of its contenders. A complex extreme may jump from
 * one contender to another. */
static ga_estimate extreme_estimate(ga_dtype dtype, const contest *c, ga_value value)
{
    ga_bound bound = {0};
    double most = c->bar;
    bool has_outcomes = false, may_be_nan = false;
    for (int64_t place = 0; place < c->line->count; place++) {
        const ga_estimate x = ga_line_estimate(c->line);
        if (!contends(c, place, &x))
            continue;
        ga_bound its = ga_estimate_bound(&x);
        if (ga_value_is_complex(value))
            its.shared += (double)ga_distance(x.value, value);
        bound = greater_parts(bound, its);
        const ga_outcomes outcomes = ga_estimate_outcomes(&x);
        most = fmax(most, hull_in(c, &outcomes).high);
        has_outcomes |= ga_estimate_has_outcomes(&x);
        may_be_nan |= outcomes.has_nan;
    }
    if (c->first_nan < c->line->count)
        return ga_estimate_exact(dtype, value);
    if (ga_value_is_complex(value) || (!has_outcomes && ga_dtype_is_float(dtype)))
        return ga_estimate_near(dtype, value, bound);

    ga_outcomes outcomes = {.has_nan = may_be_nan};
    ga_outcomes_add(&outcomes, c->negates ? -most : c->bar, c->negates ? -c->bar : most);
    return ga_estimate_among(dtype, value, &outcomes);
}

ga_status ga_set_extreme(ga_host_array *result, int64_t index, ga_reducer reducer, ga_line *line,
                         ga_value value)
{
    const bool is_min = reducer == GA_REDUCER_MIN || reducer == GA_REDUCER_ARGMIN;
    const contest c = contest_of(line, is_min);
    if (!c.is_sure && (reducer == GA_REDUCER_ARGMIN || reducer == GA_REDUCER_ARGMAX))
        return set_place(result, index, &c, value);
    const ga_estimate x =
        c.is_sure ? (ga_estimate){.value = value} : extreme_estimate(result->dtype, &c, value);
    return ga_host_array_set(result, index, &x);
}
