#include "mpi/itinerary.h"

#include <math.h>

/* Stops on the way divide only the longest axes. With three, any one can be freed from pencils. */
enum { CANDIDATES = 3 };

typedef struct search {
    const ga_errand *errand;
    int candidates[CANDIDATES], candidate_count;
    ga_itinerary so_far, *best;
    double least_cost;
} search;

static void choose_candidates(search *s)
{
    const ga_box *whole = &s->errand->from->whole;
    ga_axes taken = 0;
    while (s->candidate_count < CANDIDATES && s->candidate_count < whole->rank) {
        int longest = GA_NO_AXIS;
        for (int axis = 0; axis < whole->rank; axis++)
            if (!(taken & GA_AXIS_BIT(axis)) &&
                (longest == GA_NO_AXIS || whole->shape[axis] > whole->shape[longest]))
                longest = axis;
        taken |= GA_AXIS_BIT(longest);
        s->candidates[s->candidate_count++] = longest;
    }
}

static ga_stop stop_at(const ga_errand *errand, const ga_distribution *here, ga_axes left)
{
    ga_stop stop = {left & ~ga_divided_axes(here), *here, *here};
    const int axis = errand->real_axis;
    const ga_axes real = axis == GA_NO_AXIS ? 0 : left & GA_AXIS_BIT(axis);
    if (errand->is_inverse && stop.axes != left)
        stop.axes &= ~real;
    if (!errand->is_inverse && (real & ~stop.axes))
        stop.axes = 0;
    if (stop.axes & real)
        stop.leaves.whole.shape[axis] = errand->to->whole.shape[axis];
    return stop;
}

/* An exchange lasts as long as its largest part takes. Of two that are near in that, the one that
 * stays within the grid's rows or columns has fewer messages. */
static double cost_of_hop(const ga_distribution *from, const ga_distribution *to)
{
    const ga_box sent = ga_largest_part(from), received = ga_largest_part(to);
    const bool all_to_all = from->axes[0] != to->axes[0] && from->axes[1] != to->axes[1];
    return (double)(ga_box_size(&sent) + ga_box_size(&received) + 1) * (all_to_all ? 1.125 : 1);
}

static void explore(search *s, const ga_distribution *here, ga_axes left, double cost);

static void go_on(search *s, const ga_distribution *here, ga_distribution next, ga_axes left,
                  double cost)
{
    cost += cost_of_hop(here, &next);
    if (cost < s->least_cost && s->so_far.count < GA_MAX_STOPS)
        explore(s, &next, left, cost);
}

static void explore(search *s, const ga_distribution *here, ga_axes left, double cost)
{
    const ga_stop stop = stop_at(s->errand, here, left);
    if (s->so_far.count > 0 && left && !stop.axes)
        return;
    s->so_far.stops[s->so_far.count++] = stop;
    left &= ~stop.axes;

    ga_distribution end = *s->errand->to;
    end.whole = stop.leaves.whole;
    if (!left && ga_divided_alike(here, &end)) {
        *s->best = s->so_far;
        s->least_cost = cost;
    } else {
        go_on(s, &stop.leaves, end, left, cost);
    }
    for (int i = 0; left && i < s->candidate_count; i++)
        for (int j = 0; j < s->candidate_count; j++)
            go_on(s, &stop.leaves, ga_divided(&stop.leaves, s->candidates[i], s->candidates[j]),
                  left, cost);
    s->so_far.count--;
}

bool ga_itinerary_find(ga_itinerary *best, const ga_errand *errand)
{
    search s = {.errand = errand, .best = best, .least_cost = INFINITY};
    choose_candidates(&s);
    explore(&s, errand->from, errand->axes, 0);
    return isfinite(s.least_cost);
}
