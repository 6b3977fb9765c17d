#include <pthread.h>

#include "array/fixture.h"

ARRAY_SUITE(scope);

static ga_array *new_array(void)
{
    return ga_empty(queue, GA_U8, GA_SHAPE(1024));
}

static int64_t live_arrays(void)
{
    return ga_counter(queue, GA_COUNT_BYTES_IN_USE) / 1024;
}

static void fail_with_shape(void)
{
    ga_empty(queue, GA_U8, GA_SHAPE(-1));
}

static void fail_with_dtype(void)
{
    ga_empty(queue, GA_AUTO, GA_SHAPE(1));
}

Test(scope, frees_its_handles_but_those_freed_or_kept_before)
{
    const ga_scope scope = ga_scope_begin();
    ga_array *arrays[5];
    for (int i = 0; i < 5; i++)
        arrays[i] = new_array();
    ga_free(arrays[0]);
    ga_free(arrays[4]);
    ga_free(NULL);
    cr_assert_eq(ga_keep(arrays[2]), arrays[2]);
    cr_assert_eq(live_arrays(), 3);
    assert_ok(ga_scope_end(scope));
    cr_assert_eq(live_arrays(), 1);
    ga_free(arrays[2]);
    cr_assert_eq(live_arrays(), 0);
}

Test(scope, leaves_memory_to_the_views_and_recipes_that_outlive_it)
{
    const ga_scope scope = ga_scope_begin();
    ga_array *view = ga_keep(ga_slice(new_array(), "::2"));
    ga_array *recipe = ga_keep(ga_add(GA_LAZY, new_array(), 1));
    assert_ok(ga_scope_end(scope));
    cr_assert_eq(live_arrays(), 2);
    ga_free(view);
    ga_free(recipe);
    cr_assert_eq(live_arrays(), 0);
}

Test(scope, ends_those_inside_it_which_are_then_stale)
{
    const ga_scope outer = ga_scope_begin();
    ga_scope inner = outer;
    for (int depth = 0; depth < 1000; depth++) {
        inner = ga_scope_begin();
        new_array();
    }
    assert_ok(ga_scope_end(outer));
    cr_assert_eq(live_arrays(), 0);

    ga_scope_end(inner);
    assert_failed(GA_ERR_ARGUMENT, "ga_scope_end: scope");
    assert_refused(ga_scope_return(outer, new_array()), GA_ERR_ARGUMENT, "has ended");
    ga_scope_end((ga_scope){0});
    assert_failed(GA_ERR_ARGUMENT, "scope");
}

Test(scope, reports_its_first_failure_that_was_not_cleared)
{
    const ga_scope outer = ga_scope_begin();
    ga_scope scope = ga_scope_begin();
    fail_with_shape();
    fail_with_dtype();
    cr_assert_not_null(new_array());
    cr_assert_eq(ga_scope_end(scope), GA_ERR_SHAPE);

    scope = ga_scope_begin();
    fail_with_shape();
    ga_clear_error();
    ga_scope_begin();
    fail_with_dtype();
    cr_assert_eq(ga_scope_end(scope), GA_ERR_DTYPE);
    assert_ok(ga_scope_end(outer));

    scope = ga_scope_begin();
    fail_with_shape();
    const ga_scope inner = ga_scope_begin();
    ga_clear_error();
    assert_ok(ga_scope_end(inner));
    cr_assert_eq(ga_scope_end(scope), GA_ERR_SHAPE);
}

Test(scope, keeps_an_unnoticed_failure_when_a_later_one_is_cleared)
{
    const ga_scope scope = ga_scope_begin();
    fail_with_shape();
    for (int attempt = 0; attempt < 3; attempt++) {
        cr_assert_null(ga_abs(GA_NEW, ga_load(queue, "/no/such/file.npy")));
        assert_failed(GA_ERR_IO, "ga_load");
        ga_clear_error();
        cr_assert_eq(ga_last_status(), GA_OK);
    }
    cr_assert_eq(ga_scope_end(scope), GA_ERR_SHAPE);
    assert_failed(GA_ERR_SHAPE, "ga_empty: shape (-1,)");
}

Test(scope, keeps_its_failure_when_that_of_an_inner_scope_is_cleared)
{
    const ga_scope outer = ga_scope_begin();
    fail_with_shape();
    ga_scope inner = ga_scope_begin();
    fail_with_dtype();
    cr_assert_eq(ga_scope_end(inner), GA_ERR_DTYPE);
    ga_clear_error();
    inner = ga_scope_begin();
    fail_with_dtype();
    cr_assert_null(ga_scope_return(inner, NULL));
    ga_clear_error();
    cr_assert_null(ga_scope_return(outer, new_array()));
    assert_failed(GA_ERR_SHAPE, "negative");
}

Test(scope, counts_as_one_failure_what_a_caller_sees_as_one)
{
    const ga_scope outer = ga_scope_begin();
    cr_assert_null(ga_abs(GA_NEW, ga_abs(GA_NEW, ga_empty(queue, GA_AUTO, GA_SHAPE(1)))));
    ga_clear_error();

    const ga_scope inner = ga_scope_begin();
    fail_with_shape();
    fail_with_dtype();
    cr_assert_null(ga_scope_return(inner, NULL));
    ga_clear_error();

    fail_with_shape();
    ga_set_error(GA_ERR_FORMAT, "solve", "no room: %s", ga_last_error());
    ga_clear_error();
    assert_ok(ga_scope_end(outer));
}

Test(scope, counts_a_repeated_failure_twice)
{
    const ga_scope scope = ga_scope_begin();
    fail_with_shape();
    fail_with_shape();
    ga_clear_error();
    cr_assert_eq(ga_scope_end(scope), GA_ERR_SHAPE);
}

Test(scope, hands_one_result_to_the_enclosing_scope)
{
    const ga_scope outer = ga_scope_begin();
    ga_array *borrowed = new_array();
    const ga_scope middle = ga_scope_begin();
    const ga_scope inner = ga_scope_begin();
    new_array();
    ga_scope_begin();
    ga_array *result = new_array();
    cr_assert_eq(ga_scope_return(inner, result), result);
    cr_assert_eq(live_arrays(), 2);

    cr_assert_eq(ga_scope_return(ga_scope_begin(), borrowed), borrowed);
    assert_ok(ga_scope_end(middle));
    cr_assert_eq(live_arrays(), 1);
    assert_ok(ga_scope_end(outer));
    cr_assert_eq(live_arrays(), 0);
}

Test(scope, passes_a_failure_up_instead_of_a_result)
{
    const ga_scope outer = ga_scope_begin();
    const ga_scope inner = ga_scope_begin();
    fail_with_shape();
    cr_assert_null(ga_scope_return(inner, new_array()));
    cr_assert_eq(live_arrays(), 0);

    const ga_scope later = ga_scope_begin();
    fail_with_dtype();
    cr_assert_null(ga_scope_return(later, NULL));
    cr_assert_eq(ga_scope_end(outer), GA_ERR_SHAPE);
}

typedef struct visit {
    ga_scope scope;
    ga_array *scoped, *kept, *made;
    ga_status freeing, ending;
} visit;

static void *visit_from_another_thread(void *argument)
{
    visit *guest = argument;
    ga_free(guest->scoped);
    guest->freeing = ga_last_status();
    guest->ending = ga_scope_end(guest->scope);
    ga_free(guest->kept);
    const ga_scope own = ga_scope_begin();
    guest->made = ga_scope_return(own, new_array());
    return NULL;
}

Test(scope, belongs_to_one_thread)
{
    visit guest = {.scope = ga_scope_begin()};
    guest.scoped = new_array();
    guest.kept = ga_keep(new_array());
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, visit_from_another_thread, &guest), 0);
    cr_assert_eq(pthread_join(thread, NULL), 0);
    cr_assert(guest.freeing == GA_ERR_ARGUMENT && guest.ending == GA_ERR_ARGUMENT);
    cr_assert_eq(live_arrays(), 2);

    assert_ok(ga_scope_end(guest.scope));
    cr_assert_eq(live_arrays(), 1);
    ga_free(guest.made);
    cr_assert_eq(live_arrays(), 0);
}
