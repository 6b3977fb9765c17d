#include "tune/search.h"

#include <math.h>
#include <stdlib.h>

#include "tune/fixture.h"

enum { MOST = 4096 };

typedef struct walk {
    ga_search_space space;
    ga_arena arena;
    int budget;       /* of different configurations */
    int64_t multiple; /* that an admitted one's first value is */
    int count;
    int64_t order[MOST];
    double least;
    int64_t visits;
} walk;

/* A bowl, whose floor is where every value is 20. */
static ga_status visit_bowl(void *context, int64_t index, ga_visit *visit)
{
    walk *self = context;
    int64_t values[GA_MAX_TUNE_PARAMS];
    const ga_config config = ga_config_at(&self->space, index, values);
    cr_assert(index >= 0 && index < self->space.size);
    self->visits++;
    visit->is_admitted = values[0] % self->multiple == 0;
    for (int i = 0; i < config.n; i++)
        visit->cost += (double)llabs(values[i] - 20);

    int at = 0;
    while (at < self->count && self->order[at] != index)
        at++;
    if (visit->is_admitted && at == self->count) {
        self->order[self->count++] = index;
        self->least = fmin(self->least, visit->cost);
    }
    visit->is_last = self->count == self->budget;
    return GA_OK;
}

/* Each parameter has the values 0 to `values` - 1. */
static walk take_walk(ga_strategy strategy, uint64_t seed, int parameters, int values, int budget,
                      int64_t multiple)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};
    int64_t ramp[64];
    ga_tune_param params[10];
    for (int i = 0; i < 64; i++)
        ramp[i] = i;
    for (int i = 0; i < parameters; i++)
        params[i] = (ga_tune_param){names[i], {ramp, values}};
    walk self = {.budget = budget, .multiple = multiple, .least = INFINITY};
    assert_ok(ga_search_space_read(&self.space, (ga_tune_params){params, parameters}, &self.arena));
    assert_ok(ga_search(&self.space, strategy, seed, visit_bowl, &self));
    ga_arena_free(&self.arena);
    return self;
}

Test(tune_search, every_strategy_reaches_every_configuration)
{
    for (ga_strategy strategy = GA_SEARCH_EXHAUSTIVE; strategy <= GA_SEARCH_LOCAL; strategy++) {
        for (int values = 1; values <= 9; values++) {
            const walk done = take_walk(strategy, (uint64_t)values, 2, values, MOST, 1);
            cr_assert_eq(done.count, values * values);
            cr_assert(strategy == GA_SEARCH_LOCAL || done.visits == done.count, "it repeats");
            for (int i = 0; i < done.count && strategy == GA_SEARCH_EXHAUSTIVE; i++)
                cr_assert_eq(done.order[i], i);
        }
    }
}

Test(tune_search, a_seed_fixes_the_order)
{
    for (ga_strategy strategy = GA_SEARCH_RANDOM; strategy <= GA_SEARCH_LOCAL; strategy++) {
        const walk first = take_walk(strategy, 1, 3, 30, 50, 1);
        const walk again = take_walk(strategy, 1, 3, 30, 50, 1);
        const walk other = take_walk(strategy, 2, 3, 30, 50, 1);
        cr_assert_eq(first.count, 50);
        cr_assert_arr_eq(first.order, again.order, sizeof first.order);
        cr_assert_arr_neq(first.order, other.order, sizeof first.order);
    }
}

Test(tune_search, random_picks_spread_over_a_huge_space)
{
    const walk done = take_walk(GA_SEARCH_RANDOM, 0, 10, 50, 2000, 1);
    int by_first[10] = {0}, by_last[10] = {0};
    for (int i = 0; i < done.count; i++) {
        by_first[done.order[i] / (done.space.size / 10)]++;
        by_last[done.order[i] % 10]++;
    }
    cr_assert_eq(done.visits, 2000);
    for (int i = 0; i < 10; i++)
        cr_assert(abs(by_first[i] - 200) < 60 && abs(by_last[i] - 200) < 60);
}

Test(tune_search, local_search_finds_the_floor_of_a_huge_bowl_past_refused_neighbours)
{
    cr_assert_eq(take_walk(GA_SEARCH_LOCAL, 3, 10, 50, 400, 5).least, 0);
    cr_assert_gt(take_walk(GA_SEARCH_RANDOM, 3, 10, 50, 400, 5).least, 20);
}

static ga_status refuse(void *visits, int64_t index, ga_visit *visit)
{
    (void)index;
    (void)visit;
    ++*(int64_t *)visits;
    return GA_OK;
}

Test(tune_search, a_restriction_that_admits_nothing_does_not_hang)
{
    int64_t visits = 0;
    assert_ok(
        ga_search(&(ga_search_space){.size = GA_MAX_SIZE}, GA_SEARCH_RANDOM, 0, refuse, &visits));
    cr_assert_eq(visits, GA_MAX_TUNE_VISITS);
}
