#include "mpi/reshape_plan.h"

#include "support/support.h"

static const ga_distribution cube = {.whole = {3, .shape = {1024, 1024, 1024}}, .grid = {32, 32}};

/* The axes that each stop divides, as "01 02 12". */
static const char *stops_between(const ga_distribution *like, const char *from, const char *to)
{
    const ga_distribution first = ga_divided(like, from[0] - '0', from[1] - '0');
    const ga_distribution last = ga_divided(like, to[0] - '0', to[1] - '0');
    const ga_reshape_problem problem = {&first, &last, ga_every_axis(like->whole.rank), GA_NO_AXIS,
                                        false};
    ga_reshape_plan found;
    if (!ga_reshape_plan_find(&found, &problem))
        return "none";
    static char text[8 * GA_MAX_STOPS];
    for (int i = 0, used = 0; i < found.count; i++)
        used += sprintf(text + used, "%s%d%d", i ? " " : "", found.stops[i].arrives.axes[0],
                        found.stops[i].arrives.axes[1]);
    return text;
}

Test(reshape_plan, of_a_transposed_result_saves_an_exchange)
{
    cr_assert_str_eq(stops_between(&cube, "00", "11"), "00 11");
    cr_assert_str_eq(stops_between(&cube, "00", "00"), "00 11 00");
}

Test(reshape_plan, of_pencils_stays_within_rows_and_columns)
{
    cr_assert_str_eq(stops_between(&cube, "01", "12"), "01 02 12");
    cr_assert_str_eq(stops_between(&cube, "12", "01"), "12 02 01");
}

Test(reshape_plan, avoids_slabs_that_would_leave_ranks_idle)
{
    ga_distribution small = cube;
    small.whole = ga_box_of(3, (int64_t[]){128, 128, 128});
    cr_assert_eq(strlen(stops_between(&small, "01", "01")), strlen("01 02 12 01"));
}

Test(reshape_plan, needs_a_second_axis)
{
    ga_distribution line = cube;
    line.whole.rank = 1;
    cr_assert_str_eq(stops_between(&line, "00", "00"), "none");
}

static void assert_transforms_each_axis_whole(const ga_reshape_problem *problem)
{
    ga_reshape_plan found;
    cr_assert(ga_reshape_plan_find(&found, problem));
    ga_axes done = 0;
    for (const ga_stop *stop = found.stops; stop < found.stops + found.count; stop++) {
        cr_assert_eq(stop->axes & (done | ga_divided_axes(&stop->arrives)), 0);
        if (stop->axes & GA_AXIS_BIT(problem->real_axis))
            cr_assert(problem->is_inverse ? (done | stop->axes) == problem->axes : done == 0);
        done |= stop->axes;
    }
    cr_assert_eq(done, problem->axes);
    const ga_distribution *end = &found.stops[found.count - 1].leaves;
    cr_assert(ga_divided_alike(end, problem->to));
    cr_assert_eq(ga_box_size(&end->whole), ga_box_size(&problem->to->whole));
}

Test(reshape_plan, takes_the_real_axis_first_or_in_an_inverse_last)
{
    for (int trial = 0; trial < 2000; trial++) {
        const int rank = 2 + (int)random_below(4), real_axis = (int)random_below(rank);
        ga_distribution ends[2] = {{.whole.rank = rank, .grid = {3, 2}}};
        for (int axis = 0; axis < rank; axis++)
            ends[0].whole.shape[axis] = 1 + random_below(9);
        for (int i = 0; i < 2; i++)
            ends[i] = ga_divided(&ends[0], (int)random_below(rank + 1) - 1,
                                 (int)random_below(rank + 1) - 1);
        ends[1].whole.shape[real_axis] = ends[0].whole.shape[real_axis] / 2 + 1;
        const ga_axes axes = (ga_axes)random_below(1 << rank) | GA_AXIS_BIT(real_axis);
        assert_transforms_each_axis_whole(
            &(ga_reshape_problem){&ends[0], &ends[1], axes, real_axis, false});
        assert_transforms_each_axis_whole(
            &(ga_reshape_problem){&ends[1], &ends[0], axes, real_axis, true});
    }
}
