#include <stdlib.h>

#include "base/integer.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/queue_private.h"
#include "runtime/queue/transfer.h"
#include "support/kernels.h"

enum { LARGE = 1 << 20 };
static ga_queue *queue;
static ga_buffer *buffer;

static void set_up(void)
{
    silence_errors();
    queue = open_queue();
    buffer = ga_buffer_new(queue, LARGE);
}

static void tear_down(void)
{
    ga_buffer_release(buffer);
    ga_queue_free(queue);
}

TestSuite(transfer, .init = set_up, .fini = tear_down);

Test(transfer, consumes_the_data_at_every_size_and_offset)
{
    const int64_t sizes[] = {0, 1, GA_MAX_STAGED_BYTES, GA_MAX_STAGED_BYTES + 1, LARGE - 3};
    for (int i = 0; i < GA_LENGTH(sizes); i++) {
        uint8_t *expected = random_data(GA_U8, sizes[i]);
        uint8_t *data = random_data(GA_U8, sizes[i]);
        memcpy(data, expected, sizes[i]);
        assert_ok(ga_buffer_write(queue, buffer, 3, data, sizes[i]));
        memset(data, 0, sizes[i]);
        assert_ok(ga_buffer_read(queue, buffer, 3, data, sizes[i]));
        cr_assert_arr_eq(data, expected, sizes[i]);
        free(data);
        free(expected);
    }
}

Test(transfer, of_many_pieces_is_bounced_whole)
{
    enum { BYTES = 2 * GA_BOUNCE_BYTES + 12345, OFFSET = 7 };
    queue->uses_bounce_buffer = true;
    ga_buffer *large = ga_buffer_new(queue, OFFSET + BYTES);
    uint8_t *expected = random_data(GA_U8, BYTES);
    uint8_t *pinned = ga_host_alloc(queue, BYTES), *plain = calloc(BYTES, 1);

    assert_ok(ga_buffer_write(queue, large, OFFSET, expected, BYTES));
    cr_assert_not_null(queue->bounce_buffer.pieces);
    assert_ok(ga_buffer_read(queue, large, OFFSET, pinned, BYTES));
    assert_ok(ga_buffer_read(queue, large, OFFSET, plain, BYTES));
    cr_assert_eq(memcmp(pinned, expected, BYTES), 0);
    cr_assert_eq(memcmp(plain, expected, BYTES), 0);

    free(plain);
    ga_host_free(queue, pinned);
    free(expected);
    ga_buffer_release(large);
}

Test(transfer, outside_the_buffer_is_refused)
{
    char bytes[2] = "";
    ga_buffer_write(queue, buffer, LARGE - 1, bytes, 2);
    assert_failed(GA_ERR_BOUNDS, "2 bytes at 1048575 are outside a buffer of 1048576");
    ga_buffer_read(queue, buffer, -1, bytes, 2);
    assert_failed(GA_ERR_BOUNDS, "at -1");
    ga_buffer_read_async(queue, buffer, INT64_MAX, bytes, 2, NULL);
    assert_failed(GA_ERR_BOUNDS, "outside");
}

Test(transfer, small_writes_do_not_wait_for_the_queue)
{
    enum { PIECE = 1 << 12 };
    uint8_t *expected = random_data(GA_U8, LARGE);
    uint8_t *data = random_data(GA_U8, LARGE);
    queue_hold *hold = hold_queue(queue);
    for (int offset = 0; offset < LARGE; offset += PIECE)
        assert_ok(
            ga_buffer_write(queue, buffer, offset, memcpy(data, expected + offset, PIECE), PIECE));
    lift_hold(hold);
    assert_ok(ga_buffer_read(queue, buffer, 0, data, LARGE));
    cr_assert_arr_eq(data, expected, LARGE);
    free(data);
    free(expected);
}

Test(transfer, staging_memory_does_not_grow_with_the_number_of_writes)
{
    static uint8_t data[GA_MAX_STAGED_BYTES];
    for (int i = 0; i < 200; i++) {
        assert_ok(ga_buffer_write(queue, buffer, 0, data, sizeof data));
        assert_ok(ga_queue_finish(queue));
    }
    cr_assert_leq(queue->staging.block_count, 2);
}

Test(transfer, asynchronous_ones_use_pinned_memory_when_their_turn_comes)
{
    uint8_t *up = ga_host_alloc(queue, LARGE);
    uint8_t *down = ga_host_alloc(queue, LARGE);
    cr_assert(up && down && (uintptr_t)up % 128 == 0);
    memset(up, 7, LARGE);
    memset(down, 0, LARGE);

    ga_event *read, *empty;
    queue_hold *hold = hold_queue(queue);
    assert_ok(ga_buffer_write_async(queue, buffer, 0, up, LARGE, NULL));
    assert_ok(ga_buffer_read_async(queue, buffer, 0, down, LARGE, &read));
    assert_ok(ga_buffer_write_async(queue, buffer, 0, NULL, 0, &empty));
    cr_assert_eq(down[0], 0);
    lift_hold(hold);
    assert_ok(ga_event_wait(read));
    cr_assert_arr_eq(down, up, LARGE);
    assert_ok(ga_event_wait(empty));

    ga_event_free(read);
    ga_event_free(empty);
    ga_host_free(queue, up);
    ga_host_free(queue, down);
}

Test(transfer, pinned_memory_outlives_its_queue_and_is_freed_once)
{
    ga_queue *other = open_queue();
    void *memory = ga_host_alloc(other, 0);
    cr_assert_not_null(memory);
    ga_queue_free(other);
    ga_host_free(queue, memory);
    cr_assert_eq(ga_last_status(), GA_OK);

    ga_host_free(queue, memory);
    assert_failed(GA_ERR_ARGUMENT, "is not live memory from ga_host_alloc");
    cr_assert_null(ga_host_alloc(queue, SIZE_MAX));
    assert_failed(GA_ERR_MEMORY, "ga_host_alloc: cannot pin");
}

Test(transfer, counts_the_calls_that_wait)
{
    uint8_t *data = random_data(GA_U8, LARGE);
    assert_ok(ga_buffer_write(queue, buffer, 0, data, GA_MAX_STAGED_BYTES));
    cr_assert_eq(ga_counter(queue, GA_COUNT_WAITS), 0);
    assert_ok(ga_buffer_write(queue, buffer, 0, data, LARGE));
    assert_ok(ga_buffer_read(queue, buffer, 0, data, 1));
    assert_ok(ga_queue_finish(queue));
    cr_assert_eq(ga_counter(queue, GA_COUNT_WAITS), 3);
    free(data);
}
