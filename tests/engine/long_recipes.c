#include <pthread.h>

#include "support/support.h"

enum { PRIME = 100003 }; /* a transform of this length is planned as many operations */

typedef ga_array *chain_link(ga_array *y);

static ga_array *add_one(ga_array *y)
{
    return ga_add(GA_LAZY, y, 1);
}

static ga_array *add_flipped(ga_array *y)
{
    return ga_add(GA_LAZY, y, ga_flip(y, GA_ALL_AXES));
}

static ga_array *accumulate(ga_array *y)
{
    return ga_cumulative_sum(GA_LAZY, y, 0);
}

static ga_array *spread_total(ga_array *y)
{
    return ga_broadcast_to(ga_sum(GA_LAZY, y, GA_ALL_AXES), GA_SHAPE(PRIME));
}

static ga_array *rotate(ga_array *y)
{
    ga_array *again = ga_slice(y, "1:");
    return ga_concat(GA_LAZY, GA_ARGS(again, ga_slice(y, ":1")), 0);
}

static ga_array *transform(ga_array *y)
{
    return ga_fft(GA_LAZY, y, NULL);
}

/* ASan's frames are larger, so its chains are shorter. */
static void *explain_the_longest_chains(void *queue)
{
    chain_link *const links[] = {add_one, add_flipped, accumulate, spread_total, rotate, transform};
    for (size_t k = 0; k < sizeof links / sizeof links[0]; k++) {
        const ga_scope scope = ga_scope_begin();
        ga_array *y = ga_empty(queue, GA_C64, GA_SHAPE(PRIME));
        for (int count = 0; count < GA_MAX_RECIPE_NODES / (SANITIZED ? 8 : 1); count++)
            y = links[k](y);
        if (ga_explain(NULL, 0, GA_NEW, y) <= 0 || ga_scope_end(scope) != GA_OK)
            return NULL;
    }
    return queue;
}

Test(long_recipes, the_longest_are_made_planned_and_freed_on_a_small_stack)
{
    ga_queue *q = open_queue();
    pthread_attr_t attributes;
    pthread_t thread;
    void *result;
    pthread_attr_init(&attributes);
    cr_assert_eq(pthread_attr_setstacksize(&attributes, 1 << 20), 0);
    cr_assert_eq(pthread_create(&thread, &attributes, explain_the_longest_chains, q), 0);
    pthread_join(thread, &result);
    cr_expect_not_null(result);
    pthread_attr_destroy(&attributes);
    ga_queue_free(q);
}

Test(long_recipes, the_longest_gives_its_value_and_one_more_operation_is_refused)
{
    ga_queue *q = open_queue();
    const ga_scope scope = ga_scope_begin();
    ga_array *y = ga_from_host(q, GA_I32, GA_SHAPE(2), (int32_t[]){5, -7});
    for (int count = 0; count < GA_MAX_RECIPE_NODES; count++)
        y = add_one(y);

    silence_errors();
    cr_assert_null(add_one(y));
    assert_failed(GA_ERR_LIMIT, "4096 operations");

    int32_t result[2];
    assert_ok(ga_read(result, sizeof result, GA_I32, y));
    cr_expect(result[0] == 5 + GA_MAX_RECIPE_NODES && result[1] == -7 + GA_MAX_RECIPE_NODES);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

/* Runs the recipe, of u32, over one of its own inputs. */
static void assert_cut_and_right(ga_queue *q, ga_array *out, const ga_array *recipe)
{
    uint32_t expected[64], actual[64];
    const size_t bytes = (size_t)ga_size(recipe) * sizeof *actual;
    cr_assert_leq(bytes, sizeof actual);
    assert_ok(ga_reference(expected, bytes, GA_U32, recipe));
    const int64_t before = ga_counter(q, GA_COUNT_LAUNCHES);
    assert_ok(ga_read(actual, bytes, GA_U32, ga_copy(out, recipe)));
    cr_expect_gt(ga_counter(q, GA_COUNT_LAUNCHES), before + 1);
    cr_expect_arr_eq(actual, expected, bytes);
}

Test(long_recipes, those_that_are_cut_give_the_right_values)
{
    enum { ROWS = 60, COLUMNS = 64 };
    ga_queue *q = open_queue();
    const ga_scope scope = ga_scope_begin();
    void *data = random_data(GA_U32, (int64_t)ROWS * COLUMNS);
    ga_array *x = ga_from_host(q, GA_U32, GA_SHAPE(ROWS, COLUMNS), data);
    free(data);

    ga_array *first = ga_slice(x, "0"), *horner = first, *stencil = first;
    for (int row = 1; row < ROWS; row++)
        horner = ga_add(GA_LAZY, ga_multiply(GA_LAZY, horner, 2 * row + 1), ga_slice(x, "%d", row));
    assert_cut_and_right(q, first, ga_subtract(GA_LAZY, horner, first));

    for (int round = 0; round < 30; round++)
        stencil = ga_subtract(GA_LAZY, ga_slice(stencil, "1:"), ga_slice(stencil, ":-1"));
    assert_cut_and_right(q, ga_slice(first, "30:"), stencil);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}
