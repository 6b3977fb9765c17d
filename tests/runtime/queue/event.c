#include <time.h>

#include "runtime/queue/allocate.h"
#include "runtime/queue/event.h"
#include "support/kernels.h"

static ga_context *context;
static ga_queue *a, *b;

static void open_queues(ga_context *opened, int second_device)
{
    context = opened;
    a = ga_queue_new(context, 0, GA_QUEUE_TIMED);
    b = ga_queue_new(context, second_device, 0);
    cr_assert(a && b, "%s", ga_last_error());
}

static void tear_down(void)
{
    ga_queue_free(a);
    ga_queue_free(b);
    ga_context_free(context);
}

TestSuite(event, .init = silence_errors, .fini = tear_down);

static bool has_ended(ga_event *event)
{
    bool ended;
    assert_ok(ga_event_poll(event, &ended));
    return ended;
}

/* Gives work that is wrongly free the chance to run. Right results do not need it. */
static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
}

static ga_status increment(ga_queue *queue, ga_buffer *x, const ga_grid *grid,
                           const ga_command_events *events)
{
    ga_program *add;
    assert_ok(get_probe(queue, MAP_PARAMETERS, ADD, NULL, &add));
    const ga_argument arguments[] = {
        {GA_ARGUMENT_WRITE, .buffer = x},
        {GA_ARGUMENT_READ, .buffer = x},
        {GA_ARGUMENT_VALUE, .value = &(int32_t){1}, .size = sizeof(int32_t)},
    };
    const ga_status status = ga_dispatch_with(queue, add, grid, arguments, 3, events);
    ga_program_release(add);
    return status;
}

/* c = a + b on one queue, then b = a + c on the other. */
static void chain_across_queues(void)
{
    const ga_scope scope = ga_scope_begin();
    float values[] = {1, 1, 1, 1};
    ga_array *x = ga_from_host(a, GA_F32, GA_SHAPE(4), values);
    ga_array *y = ga_from_host(b, GA_F32, GA_SHAPE(4), values);
    ga_array *z = ga_from_host(a, GA_F32, GA_SHAPE(4), values);

    ga_event *gate = ga_user_event(context);
    assert_ok(ga_queue_after(a, GA_EVENTS(gate)));
    ga_event *first = ga_queue_mark(ga_queue_of(ga_add(z, x, y)));
    assert_ok(ga_queue_after(b, GA_EVENTS(first)));
    ga_event *idle = ga_queue_mark(b); /* which only the event holds up, and no array */
    ga_event *second = ga_queue_mark(ga_queue_of(ga_add(y, x, z)));
    pause_briefly();
    cr_assert_not(has_ended(gate) || has_ended(first) || has_ended(idle) || has_ended(second));

    assert_ok(ga_event_signal(gate));
    assert_ok(ga_event_wait(second));
    cr_assert(has_ended(gate) && has_ended(second));
    assert_ok(ga_read(values, sizeof values, GA_F32, y));
    cr_assert_arr_eq(values, ((float[]){3, 3, 3, 3}), sizeof values);
    ga_event *all[] = {gate, first, idle, second};
    for (int i = 0; i < 4; i++)
        ga_event_free(all[i]);
    assert_ok(ga_scope_end(scope));
}

Test(event, chains_two_queues)
{
    open_queues(ga_context_open(NULL), 0);
    chain_across_queues();
}

Test(event, chains_two_devices)
{
    open_queues(ga_context_new(two_devices()), 1);
    chain_across_queues();
}

Test(event, chains_two_sub_devices)
{
    open_queues(ga_context_new(ga_partition_equally(divisible_device(), 2)), 1);
    chain_across_queues();
}

Test(event, holds_up_a_launch_until_the_whole_list_has_ended)
{
    enum { GATES = 18 };
    open_queues(ga_context_open(NULL), 0);
    ga_buffer *x = buffer_of(a, 0);
    const int lasts[] = {0, 15, GATES - 1};
    for (int round = 0; round < 3; round++) {
        ga_event *gates[GATES], *ended, *released;
        for (int i = 0; i < GATES; i++)
            gates[i] = ga_user_event(context);
        assert_ok(
            increment(a, x, &probe_grid, &(ga_command_events){{gates, GATES}, &ended, &released}));
        for (int i = 0; i < GATES; i++) {
            if (i != lasts[round])
                ga_event_free(gates[i]); /* which signals it */
        }
        pause_briefly();
        cr_assert_not(has_ended(ended) || has_ended(released));
        ga_event_free(gates[lasts[round]]);
        assert_ok(ga_event_wait(released));
        cr_assert(has_ended(ended));
        ga_event_free(ended);
        ga_event_free(released);
    }
    cr_assert(holds(a, x, 3));
    ga_buffer_release(x);
}

Test(event, comes_from_an_empty_launch_and_not_from_a_refused_one)
{
    open_queues(ga_context_open(NULL), 0);
    ga_buffer *x = buffer_of(a, 0);
    ga_event *ended, *released;
    const ga_command_events events = {.ended = &ended, .released = &released};
    assert_ok(increment(a, x, &(ga_grid){1, {0}, {1}}, &events));
    assert_ok(ga_event_wait(ended));
    ga_event_free(ended);
    ga_event_free(released);

    cr_assert_eq(increment(a, x, &(ga_grid){1, {COUNT}, {7}}, &events), GA_ERR_LAUNCH);
    cr_assert(!ended && !released);
    cr_assert(holds(a, x, 0));
    ga_buffer_release(x);
}

Test(event, of_a_timed_queue_gives_times_that_agree)
{
    open_queues(ga_context_open(NULL), 0);
    ga_buffer *x = buffer_of(a, 0);
    ga_event *before = ga_queue_mark(a), *kernel;
    assert_ok(increment(a, x, &probe_grid, &(ga_command_events){.ended = &kernel}));
    ga_event *after = ga_queue_mark(a), *untimed = ga_queue_mark(b), *user = ga_user_event(context);

    double own, around, backwards;
    assert_ok(ga_event_duration(kernel, &own));
    assert_ok(ga_event_elapsed(before, after, &around));
    assert_ok(ga_event_elapsed(after, before, &backwards));
    cr_assert(0 < own && own <= around, "%g within %g", own, around);
    cr_assert_eq(backwards, -around);

    ga_event_elapsed(before, untimed, &own);
    assert_failed(GA_ERR_ARGUMENT, "ga_event_elapsed: the event has no times");
    ga_event_duration(user, &own);
    assert_failed(GA_ERR_ARGUMENT, "GA_QUEUE_TIMED");
    ga_event *all[] = {before, kernel, after, untimed, user};
    for (int i = 0; i < 5; i++)
        ga_event_free(all[i]);
    ga_buffer_release(x);
}

Test(event, reports_a_fault_without_waiting_for_later_work)
{
    open_queues(ga_context_open(NULL), 0);
    ga_program *raise;
    assert_ok(get_probe(a, "global long *fault",
                        "if (i == 0) { fault[0] = 1; fault[1] = -7; fault[2] = 5; }", NULL,
                        &raise));
    const ga_argument faults = {GA_ARGUMENT_WRITE, .buffer = ga_queue_fault_buffer(a)};
    ga_event *ended, *gate = ga_user_event(context);
    assert_ok(
        ga_dispatch_with(a, raise, &probe_grid, &faults, 1, &(ga_command_events){.ended = &ended}));
    assert_ok(ga_queue_after(a, GA_EVENTS(gate)));
    ga_event_wait(ended);
    assert_failed(GA_ERR_BOUNDS, "index -7");
    ga_event_free(gate);
    assert_ok(ga_queue_finish(a));
    ga_event_free(ended);
    ga_program_release(raise);
}

Test(event, that_is_misused_is_refused)
{
    open_queues(ga_context_open(NULL), 0);
    ga_context *other = ga_context_new(ga_context_devices(context));
    ga_event *foreign = ga_user_event(other), *marker = ga_queue_mark(a);
    ga_context_free(other);
    ga_queue_after(a, GA_EVENTS(marker, foreign));
    assert_failed(GA_ERR_QUEUE, "ga_queue_after: event 1 is of another context");
    ga_queue_after(a, GA_EVENTS(marker, NULL));
    assert_failed(GA_ERR_ARGUMENT, "an event to wait for is NULL");
    ga_queue_after(a, (ga_events){NULL, 2});
    assert_failed(GA_ERR_ARGUMENT, "has length 2 and is NULL");
    assert_ok(ga_queue_after(a, (ga_events){0}));

    ga_event_signal(marker);
    assert_failed(GA_ERR_ARGUMENT, "not from ga_user_event");
    assert_ok(ga_event_signal(foreign));
    ga_event_signal(foreign);
    assert_failed(GA_ERR_ARGUMENT, "signalled before");
    assert_ok(ga_event_wait(foreign));
    ga_event_poll(marker, NULL);
    assert_failed(GA_ERR_ARGUMENT, "ended is NULL");
    cr_assert_null(ga_queue_mark(NULL));
    assert_failed(GA_ERR_ARGUMENT, "ga_queue_mark: the queue is NULL");
    ga_event_free(foreign);
    ga_event_free(marker);
}
