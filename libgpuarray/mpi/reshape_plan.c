#include "mpi/reshape_plan.h"

#include <math.h>

/* Intermediate stops divide only the longest axes. Three are enough: pencils divide two, so any one
 * can be left whole. */
enum { CANDIDATES = 3 };

typedef struct search {
    const ga_reshape_problem *problem;
    int candidates[CANDIDATES], candidate_count;
    ga_reshape_plan so_far, *best;
    double min_cost;
} search;

static void choose_candidates(search *s)
{
    const ga_box *whole = &s->problem->from->whole;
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

static ga_stop stop_at(const ga_reshape_problem *problem, const ga_distribution *here, ga_axes left)
{
    ga_stop stop = {left & ~ga_divided_axes(here), *here, *here};
    const int axis = problem->real_axis;
    const ga_axes real = axis == GA_NO_AXIS ? 0 : left & GA_AXIS_BIT(axis);
    if (problem->is_inverse && stop.axes != left)
        stop.axes &= ~real;
    if (!problem->is_inverse && (real & ~stop.axes))
        stop.axes = 0;
    if (stop.axes & real)
        stop.leaves.whole.shape[axis] = problem->to->whole.shape[axis];
    return stop;
}

/* An exchange takes as long as its largest part. The factor for all-to-all breaks near ties in
 * favour of an exchange within the grid's rows or columns, which has fewer messages. */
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
    if (cost < s->min_cost && s->so_far.count < GA_MAX_STOPS)
        explore(s, &next, left, cost);
}

static void explore(search *s, const ga_distribution *here, ga_axes left, double cost)
{
    const ga_stop stop = stop_at(s->problem, here, left);
    if (s->so_far.count > 0 && left && !stop.axes)
        return;
    s->so_far.stops[s->so_far.count++] = stop;
    left &= ~stop.axes;

    ga_distribution end = *s->problem->to;
    end.whole = stop.leaves.whole;
    if (!left && ga_divided_alike(here, &end)) {
        *s->best = s->so_far;
        s->min_cost = cost;
    } else {
        go_on(s, &stop.leaves, end, left, cost);
    }
    for (int i = 0; left && i < s->candidate_count; i++)
        for (int j = 0; j < s->candidate_count; j++)
            go_on(s, &stop.leaves, ga_divided(&stop.leaves, s->candidates[i], s->candidates[j]),
                  left, cost);
    s->so_far.count--;
}

bool ga_reshape_plan_find(ga_reshape_plan *best, const ga_reshape_problem *problem)
{
    search s = {.problem = problem, .best = best, .min_cost = INFINITY};
    choose_candidates(&s);
    explore(&s, problem->from, problem->axes, 0);
    return isfinite(s.min_cost);
}
