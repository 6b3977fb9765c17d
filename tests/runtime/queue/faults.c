/* Every test takes from one vector of four, so all share one kernel. */
#include <pthread.h>
#include <sched.h>

#include "array/fixture.h"

static ga_queue *second, *third;
static int reports;
static float values[2];

static void count_report(ga_status status, const char *message, void *user)
{
    (void)message;
    (void)user;
    reports += status == GA_ERR_BOUNDS;
}

static void set_up(void)
{
    open_fixture();
    second = open_queue();
    third = open_queue();
    ga_set_error_handler(count_report, NULL);
}

static void tear_down(void)
{
    close_fixture();
    ga_queue_free(second);
    ga_queue_free(third);
}

TestSuite(faults, .init = set_up, .fini = tear_down);

static ga_array *take(ga_queue *q, int index)
{
    return ga_take(GA_NEW, vector_of(q, GA_F32, 5, 6, 7, 8), vector_of(q, GA_I32, 1, index), 0);
}

static ga_status read_on(ga_queue *q, const ga_array *a)
{
    return ga_read(values, sizeof values, GA_AUTO, ga_on_queue(a, q));
}

static ga_status poll_to_the_end(ga_event *event)
{
    bool ended = false;
    ga_status status;
    while ((status = ga_event_poll(event, &ended)) == GA_OK && !ended)
        sched_yield();
    cr_assert(ended);
    ga_event_free(event);
    return status;
}

static void assert_reported_once(void)
{
    assert_failed(GA_ERR_BOUNDS, "index 99, which is out of bounds for extent 4");
    assert_ok(ga_queue_finish(queue));
    assert_ok(ga_queue_finish(second));
    assert_ok(ga_queue_finish(third));
    cr_assert_eq(reports, 1);
    reports = 0;
}

Test(faults, are_reported_by_whichever_handle_of_the_queue_is_freed_last)
{
    enum { QUEUE, SCOPE, EVENT, PINNED, HANDLES };
    for (int last = 0; last < HANDLES; last++) {
        ga_queue *q = open_queue();
        void *pinned = ga_host_alloc(q, 1);
        ga_event *event = ga_queue_mark(q);
        const ga_scope scope = ga_scope_begin();
        take(q, 99);
        for (int k = 1; k <= HANDLES; k++) {
            cr_assert_eq(reports, 0);
            const int next = (last + k) % HANDLES;
            if (next == QUEUE)
                ga_queue_free(q);
            else if (next == SCOPE)
                cr_assert_eq(ga_scope_end(scope), last == SCOPE ? GA_ERR_BOUNDS : GA_OK);
            else if (next == EVENT)
                ga_event_free(event);
            else
                ga_host_free(second, pinned);
        }
        assert_reported_once();
    }
}

Test(faults, fail_a_read_or_a_save_on_another_queue)
{
    cr_assert_eq(read_on(second, take(queue, 99)), GA_ERR_BOUNDS);
    assert_reported_once();
    const char *path = path_in(temporary_folder(), "taken.npy");
    cr_assert_eq(ga_save(path, ga_on_queue(take(queue, 99), second)), GA_ERR_BOUNDS);
    assert_reported_once();
    cr_assert_null(ga_load(queue, path));
}

Test(faults, fail_the_other_ways_to_the_host_too)
{
    FILE *sink = tmpfile();
    cr_assert_eq(ga_print(sink, ga_on_queue(take(queue, 99), second)), GA_ERR_BOUNDS);
    assert_reported_once();
    fclose(sink);

    ga_compare_host(ga_on_queue(take(queue, 99), second), (float[]){6, 5}, sizeof values, GA_F32,
                    NULL);
    assert_reported_once();

    ga_context *apart = ga_context_new(GA_DEVICES(ga_queue_device(queue)));
    ga_queue *stranger = ga_queue_new(apart, 0, 0);
    cr_assert_null(
        ga_copy(vector_of(stranger, GA_F32, 0, 0), ga_on_queue(take(queue, 99), second)));
    assert_reported_once();
    ga_queue_free(stranger);
    ga_context_free(apart);

    cr_assert_null(ga_to_dlpack(ga_on_queue(take(queue, 99), second)));
    if (ga_last_status() != GA_ERR_UNSUPPORTED)
        assert_reported_once();
}

Test(faults, pass_through_results_and_events_of_other_queues)
{
    ga_array *taken = ga_on_queue(take(queue, 99), second);
    cr_assert_eq(read_on(third, ga_copy(GA_NEW, taken)), GA_ERR_BOUNDS);
    assert_reported_once();

    /* A part of it is written on the second queue, and the rest still comes of the fault. */
    taken = ga_on_queue(take(queue, 99), second);
    assert_ok(ga_write(ga_slice(taken, ":1"), values, sizeof *values, GA_AUTO));
    cr_assert_eq(read_on(third, taken), GA_ERR_BOUNDS);
    assert_reported_once();

    ga_event *done;
    assert_ok(ga_read_async(values, sizeof values, GA_AUTO, take(queue, 99), &done));
    assert_ok(ga_queue_after(second, GA_EVENTS(done)));
    ga_event_free(done);
    cr_assert_eq(poll_to_the_end(ga_queue_mark(second)), GA_ERR_BOUNDS);
    assert_reported_once();
}

Test(faults, leave_alone_a_queue_that_shares_only_earlier_data_and_the_pool)
{
    ga_array *earlier = vector_of(queue, GA_F32, 1, 2);
    const ga_scope scope = ga_scope_begin();
    take(queue, 99);
    assert_ok(ga_scope_end(scope));
    assert_ok(read_on(second, earlier));
    assert_ok(read_on(second, take(second, 3)));
    cr_assert_eq(ga_queue_finish(queue), GA_ERR_BOUNDS);
    assert_reported_once();
}

Test(faults, are_told_apart_by_the_events_of_a_pipeline_with_no_wait)
{
    enum { FRAMES = 4, BAD = 2 };
    float *frames = ga_host_alloc(queue, FRAMES * sizeof values);
    ga_event *gate = ga_user_event(ga_queue_context(queue)), *done[FRAMES];
    assert_ok(ga_queue_after(queue, GA_EVENTS(gate)));
    for (size_t k = 0; k < FRAMES; k++)
        assert_ok(ga_read_async(&frames[2 * k], sizeof values, GA_AUTO,
                                take(queue, k == BAD ? 99 : 0), &done[k]));
    bool ended;
    assert_ok(ga_event_poll(done[BAD], &ended));
    cr_assert_not(ended);
    ga_event_free(gate);

    for (int k = 0; k < FRAMES; k++)
        cr_assert_eq(poll_to_the_end(done[k]), k == BAD ? GA_ERR_BOUNDS : GA_OK);
    cr_assert_eq(ga_counter(queue, GA_COUNT_WAITS), 0);
    assert_reported_once();
    ga_host_free(queue, frames);
}

Test(faults, outlast_more_events_than_a_queue_has_batches)
{
    ga_event *gate = ga_user_event(ga_queue_context(queue));
    assert_ok(ga_queue_after(queue, GA_EVENTS(gate)));
    const ga_array *a = vector_of(queue, GA_F32, 5, 6, 7, 8),
                   *good = vector_of(queue, GA_I32, 1, 2);
    ga_array *out = ga_take(GA_NEW, a, good, 0);
    for (int k = 0; k < 1100; k++)
        ga_event_free(ga_queue_mark(ga_queue_of(ga_take(out, a, good, 0))));
    ga_event *last = ga_queue_mark(ga_queue_of(take(queue, 99)));
    ga_event_free(gate);
    cr_assert_eq(poll_to_the_end(last), GA_ERR_BOUNDS);
    assert_reported_once();
}

static void *read_twice(void *a)
{
    cr_assert_eq(ga_read(values, sizeof values, GA_AUTO, a), GA_ERR_BOUNDS);
    assert_ok(ga_read(values, sizeof values, GA_AUTO, a));
    return NULL;
}

Test(faults, that_another_thread_has_met_still_fail_their_own_queue)
{
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, read_twice, ga_on_queue(take(queue, 99), second)),
                 0);
    pthread_join(thread, NULL);
    cr_assert_eq(ga_queue_finish(queue), GA_ERR_BOUNDS);
}
