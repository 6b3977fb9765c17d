/* The commands are small writes, so no kernel is built. */
#include <pthread.h>
#include <time.h>

#include "runtime/queue/allocate.h"
#include "runtime/queue/queue_private.h"
#include "runtime/queue/transfer.h"
#include "support/kernels.h"

enum { BOUND = GA_THROTTLE_STRIDE * (GA_THROTTLE_MARKERS + 1) };

static ga_queue *queue;
static ga_buffer *buffer;
static atomic_int writes;

static void set_up(void)
{
    queue = open_queue();
    buffer = buffer_of(queue, 0);
}

static void tear_down(void)
{
    ga_buffer_release(buffer);
    ga_queue_free(queue);
}

TestSuite(throttle, .init = set_up, .fini = tear_down);

static void *write_past_the_bound(void *on)
{
    for (int k = 0; k < BOUND + 2 * GA_THROTTLE_STRIDE; k++, writes++)
        assert_ok(ga_buffer_write(on, buffer, 0, &(int32_t){0}, sizeof(int32_t)));
    return NULL;
}

Test(throttle, stops_the_host_while_the_queue_is_behind_but_holds_no_lock)
{
    /* To the library, this hold looks like slow work. */
    queue_hold *hold = hold_queue(queue);
    queue->timeline.set->is_exposed = false;
    pthread_t writer;
    cr_assert_eq(pthread_create(&writer, NULL, write_past_the_bound, queue), 0);
    while (writes < BOUND - 2)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);

    ga_queue *other = open_queue();
    ga_buffer *apart = buffer_of(other, 7);
    cr_assert(holds(other, apart, 7));
    ga_buffer_release(apart);
    ga_queue_free(other);
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    cr_assert_lt(writes, BOUND);
    lift_hold(hold);
    pthread_join(writer, NULL);
}

Test(throttle, does_not_wait_behind_a_user_event_even_at_one_remove)
{
    ga_queue *other = open_queue();
    ga_event *gate = ga_user_event(ga_queue_context(queue));
    assert_ok(ga_queue_after(queue, GA_EVENTS(gate)));
    write_past_the_bound(queue);
    write_past_the_bound(other);
    cr_assert_eq(queue->throttle.room + other->throttle.room, 2 * GA_THROTTLE_MARKERS);
    ga_event_free(gate);
    ga_queue_free(other);
}

Test(throttle, gives_way_behind_a_hold_on_a_lent_queue)
{
    queue_hold *hold = hold_queue(queue);
    write_past_the_bound(queue);
    lift_hold(hold);
}

Test(throttle, gives_way_behind_an_adopted_event)
{
    cl_event gate = clCreateUserEvent(ga_context_handle(queue->context), NULL);
    ga_event *adopted = ga_event_from_cl(gate);
    assert_ok(ga_queue_after(queue, GA_EVENTS(adopted)));
    ga_event_free(adopted);
    write_past_the_bound(queue);
    lift_hold((queue_hold *)gate);
}

Test(throttle, lets_megabytes_of_small_writes_pile_up_behind_a_user_event)
{
    static const char piece[GA_MAX_STAGED_BYTES];
    ga_buffer *large = ga_buffer_new(queue, sizeof piece);
    ga_event *gate = ga_user_event(ga_queue_context(queue));
    assert_ok(ga_queue_after(queue, GA_EVENTS(gate)));
    for (int k = 0; k < 200; k++)
        assert_ok(ga_buffer_write(queue, large, 0, piece, sizeof piece));
    ga_event_free(gate);
    ga_buffer_release(large);
}
