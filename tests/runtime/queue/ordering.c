/* Queue A is held while B is given work, so that B would run first if nothing ordered the two. */
#include <time.h>

#include "runtime/queue/command.h"
#include "runtime/queue/queue_private.h"
#include "runtime/queue/transfer.h"
#include "support/kernels.h"

static ga_queue *a, *b;
static ga_buffer *x, *y;

static void set_up(void)
{
    a = open_queue();
    b = open_queue();
    x = buffer_of(a, 1);
    y = buffer_of(a, 0);
    assert_ok(run_map(a, ADD, x, x, 0));
    assert_ok(ga_queue_finish(a));
}

static void tear_down(void)
{
    ga_buffer_release(x);
    ga_buffer_release(y);
    ga_queue_free(a);
    ga_queue_free(b);
}

TestSuite(ordering, .init = set_up, .fini = tear_down);

/* The pause gives work that is wrongly free the chance to run. Right results do not need it. */
static void let_b_run_then_lift(queue_hold *hold)
{
    clFlush(ga_queue_cl(b));
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    lift_hold(hold);
}

static int count_markers(const ga_queue *queue)
{
    int count = 0;
    for (int i = 0; i < GA_MARKERS; i++)
        count += queue->timeline.markers[i].event != NULL;
    return count;
}

Test(ordering, a_read_follows_a_write)
{
    queue_hold *hold = hold_queue(a);
    assert_ok(run_map(a, ADD, x, x, 10));
    assert_ok(run_map(b, ADD, y, x, 100));
    let_b_run_then_lift(hold);
    cr_assert(holds(b, y, 111));
}

Test(ordering, a_write_follows_a_read)
{
    const int32_t zeros[COUNT] = {0};
    queue_hold *hold = hold_queue(a);
    assert_ok(run_map(a, ADD, y, x, 0));
    assert_ok(ga_buffer_write(b, x, 0, zeros, BYTES));
    let_b_run_then_lift(hold);
    cr_assert(holds(a, y, 1));
    cr_assert(holds(a, x, 0));
}

Test(ordering, a_write_follows_a_write)
{
    queue_hold *hold = hold_queue(a);
    assert_ok(run_map(a, ADD, y, x, 10));
    assert_ok(run_map(b, ADD, y, x, 20));
    let_b_run_then_lift(hold);
    assert_ok(ga_queue_finish(a));
    cr_assert(holds(b, y, 21));
}

Test(ordering, reuse_by_the_pool_follows_the_old_use)
{
    queue_hold *hold = hold_queue(a);
    assert_ok(run_map(a, ADD, y, x, 1));
    ga_buffer_release(x);
    cr_assert_eq(buffer_of(b, 9), x);
    let_b_run_then_lift(hold);
    cr_assert(holds(a, y, 2));
    cr_assert(holds(a, x, 9));
}

Test(ordering, a_write_follows_more_readers_than_a_buffer_remembers)
{
    enum { READERS = GA_READERS + 2 };
    ga_queue *readers[READERS];
    ga_buffer *copies[READERS];
    for (int i = 0; i < READERS; i++) {
        readers[i] = open_queue();
        copies[i] = buffer_of(readers[i], 0);
    }
    for (int held = 0; held < READERS; held++) {
        queue_hold *hold = hold_queue(readers[held]);
        for (int i = 0; i < READERS; i++)
            assert_ok(run_map(readers[i], ADD, copies[i], x, 0));
        assert_ok(run_map(b, ADD, x, x, 1));
        let_b_run_then_lift(hold);
        for (int i = 0; i < READERS; i++)
            cr_assert(holds(readers[i], copies[i], 1 + held));
    }
    for (int i = 0; i < READERS; i++) {
        ga_buffer_release(copies[i]);
        ga_queue_free(readers[i]);
    }
}

Test(ordering, queues_that_only_share_reads_make_no_events_and_do_not_wait)
{
    queue_hold *hold = hold_queue(a);
    assert_ok(run_map(a, ADD, y, x, 1));
    cr_assert(holds(b, x, 1));
    lift_hold(hold);
    cr_assert(holds(a, y, 2));
    cr_assert_eq(count_markers(a) + count_markers(b), 0);
}

Test(ordering, a_pipeline_does_not_wait_for_the_next_piece)
{
    assert_ok(run_map(a, ADD, x, x, 1));
    cr_assert(holds(b, x, 2));

    assert_ok(run_map(a, ADD, x, x, 1));
    queue_hold *hold = hold_queue(a);
    assert_ok(run_map(a, ADD, y, y, 1));
    cr_assert(holds(b, x, 3));
    lift_hold(hold);
    cr_assert(holds(b, y, 1));
}

Test(ordering, holds_over_long_turns_and_past_the_end_of_a_queue)
{
    int32_t sum = 1;
    for (int turn = 0; turn < 40; turn++) {
        for (int64_t left = 1 + random_below(2 * GA_MARKERS); left > 0; left--, sum++)
            assert_ok(run_map(turn % 2 ? b : a, ADD, x, x, 1));
    }
    ga_queue_free(b);
    b = open_queue();
    cr_assert(holds(b, x, sum));
}

Test(ordering, covers_commands_enqueued_on_the_raw_objects)
{
    queue_hold *hold = hold_queue(a);
    assert_ok(run_map(a, ADD, x, x, 10));

    ga_command command;
    assert_ok(ga_command_begin(&command, b));
    cl_mem from = ga_command_reads(&command, x);
    cl_mem to = ga_command_writes(&command, y);
    command.code = clEnqueueCopyBuffer(command.handle, from, to, 0, 0, BYTES, 0, NULL, NULL);
    cr_assert_eq(ga_command_end(&command), CL_SUCCESS);

    let_b_run_then_lift(hold);
    cr_assert(holds(a, y, 11));
}
