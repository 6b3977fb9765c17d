#include "runtime/queue/allocate.h"
#include "support/kernels.h"

static const int64_t mebibyte = 1 << 20;
static ga_queue *queue;

static void set_up(void)
{
    silence_errors();
    queue = open_queue();
}

static void tear_down(void)
{
    ga_queue_free(queue);
}

TestSuite(pool, .init = set_up, .fini = tear_down);

static int64_t bytes_held(void)
{
    return ga_counter(queue, GA_COUNT_BYTES_IN_USE) + ga_counter(queue, GA_COUNT_BYTES_POOLED);
}

Test(pool, gives_a_buffer_again_only_after_its_last_release)
{
    ga_buffer *first = ga_buffer_new(queue, 1000);
    ga_buffer_release(ga_buffer_retain(first));
    cr_assert_eq(ga_counter(queue, GA_COUNT_BYTES_IN_USE), 1024);
    ga_buffer_release(first);
    cr_assert_eq(ga_counter(queue, GA_COUNT_BYTES_IN_USE), 0);
    cr_assert_eq(ga_counter(queue, GA_COUNT_BYTES_POOLED), 1024);

    cr_assert_eq(ga_buffer_new(queue, 1024), first);
    cr_assert_eq(ga_counter(queue, GA_COUNT_ALLOCATIONS), 1);
    ga_buffer_release(first);
    ga_queue_trim(queue);
    cr_assert_eq(bytes_held(), 0);
}

Test(pool, rounds_a_size_up_by_less_than_an_eighth)
{
    for (int64_t bytes = 0; bytes < mebibyte; bytes += 1 + bytes / 37) {
        ga_buffer *buffer = ga_buffer_new(queue, bytes);
        const int64_t capacity = ga_counter(queue, GA_COUNT_BYTES_IN_USE);
        cr_assert_geq(capacity, bytes);
        cr_assert(capacity == 256 || capacity < bytes + bytes / 8, "%lld", (long long)bytes);
        ga_buffer_release(buffer);
    }
}

static ga_array *empty_mebibytes(int64_t count)
{
    return ga_empty(queue, GA_U8, GA_SHAPE(count * mebibyte));
}

Test(pool, does_not_starve_its_user_or_outgrow_its_bound)
{
    assert_ok(ga_context_set_budget(ga_queue_context(queue), 64 * mebibyte));
    for (int64_t size = 20; size <= 40; size++) {
        ga_array *a = empty_mebibytes(size);
        cr_assert_not_null(a, "%s", ga_last_error());
        cr_assert_leq(bytes_held(), 64 * mebibyte);
        ga_free(a);
        cr_assert_leq(bytes_held(), 32 * mebibyte);
    }
}

Test(pool, a_call_past_the_budget_fails_and_the_next_small_one_works)
{
    assert_ok(ga_context_set_budget(ga_queue_context(queue), 4 * mebibyte));
    ga_array *held = empty_mebibytes(3);
    cr_assert_null(empty_mebibytes(2));
    assert_failed(GA_ERR_MEMORY, "2097152 bytes, with 3145728 in use of a budget of 4194304");

    int32_t value = 0;
    ga_array *small = ga_from_host(queue, GA_I32, GA_SHAPE(1), &(int32_t){7});
    assert_ok(ga_read(&value, sizeof value, GA_AUTO, small));
    cr_assert_eq(value, 7);

    assert_ok(ga_context_set_budget(ga_queue_context(queue), 0));
    ga_array *large = empty_mebibytes(2);
    cr_assert_not_null(large);
    ga_free(large);
    ga_free(small);
    ga_free(held);
}

Test(pool, arrays_outlast_a_lower_budget_and_the_pool_does_not)
{
    ga_array *large = empty_mebibytes(8), *small = empty_mebibytes(1);
    ga_free(empty_mebibytes(2));
    assert_ok(ga_context_set_budget(ga_queue_context(queue), 4 * mebibyte));
    cr_assert_eq(bytes_held(), 9 * mebibyte);
    ga_free(small);
    cr_assert_eq(bytes_held(), 8 * mebibyte);
    ga_free(large);
    cr_assert_eq(bytes_held(), 0);
}

Test(pool, a_budget_needs_a_context_and_no_sign)
{
    cr_assert_eq(ga_context_set_budget(NULL, 1), GA_ERR_ARGUMENT);
    assert_failed(GA_ERR_ARGUMENT, "ga_context_set_budget: the context is NULL");
    cr_assert_eq(ga_context_set_budget(ga_queue_context(queue), -5), GA_ERR_ARGUMENT);
    assert_failed(GA_ERR_ARGUMENT, "the budget is -5");
}

static ga_buffer *hoard;

static void *create_hoard(ga_context *context)
{
    (void)context;
    hoard = ga_buffer_new(queue, 3 * mebibyte);
    return &hoard;
}

static void drop_hoard(void *state)
{
    ga_buffer_release(*(ga_buffer **)state);
    hoard = NULL;
}

Test(pool, trims_the_slots_before_it_gives_up)
{
    static const ga_slot_type hoarder = {
        .create = create_hoard, .trim = drop_hoard, .destroy = drop_hoard};
    ga_context_set_budget(ga_context_of(queue), 4 * mebibyte);
    ga_context_slot(ga_context_of(queue), GA_SLOT_TABLES, &hoarder);
    cr_assert_not_null(hoard);

    ga_buffer *buffer = ga_buffer_new(queue, 2 * mebibyte);
    cr_assert(buffer && !hoard);
    cr_assert_eq(ga_last_status(), GA_OK);

    cr_assert_null(ga_buffer_new(queue, 3 * mebibyte));
    assert_failed(GA_ERR_MEMORY, "for 3145728 bytes, with 2097152 in use");
    cr_assert_eq(bytes_held(), 2 * mebibyte);
    ga_buffer_release(buffer);
}

Test(pool, refuses_a_buffer_past_the_device_maximum)
{
    cr_assert_null(ga_buffer_new(queue, ga_queue_traits(queue)->max_buffer_bytes + 1));
    assert_failed(GA_ERR_MEMORY, "the largest buffer");
    cr_assert_null(ga_buffer_new(queue, INT64_MAX));
    assert_failed(GA_ERR_MEMORY, "9223372036854775807 bytes");
    cr_assert_eq(ga_counter(queue, GA_COUNT_ALLOCATIONS), 0);
}

Test(pool, prefers_a_buffer_that_the_same_queue_had)
{
    ga_queue *other = open_queue();
    ga_buffer *mine = ga_buffer_new(queue, BYTES);
    ga_buffer *theirs = ga_buffer_new(other, BYTES);
    ga_buffer_release(mine);
    ga_buffer_release(theirs);
    cr_assert_eq(ga_buffer_new(queue, BYTES), mine);
    ga_buffer_release(mine);
    ga_queue_free(other);
}
