#include <pthread.h>

#include "custom/samples.h"
#include "dispatch/program.h"
#include "dispatch/range.h"

KERNEL_SUITE(kernel_launch);

#define RANGES(global_sizes, local_sizes) \
    GA_LAUNCH_OPTS(.global = (global_sizes), .local = (local_sizes))

Test(kernel_launch, refuses_each_bad_range_with_its_own_message)
{
    ga_kernel *k = sample("reverse");
    ga_array *x = counted(queue, GA_I32, GA_SHAPE(4));
    const ga_args args = GA_ARGS(x, 2);
    const ga_ints none = {0};
    const int64_t most = ga_queue_traits(queue)->max_group_size;
    const struct {
        ga_ints global, local;
        const char *message;
    } cases[] = {
        {none, none, "there is no global range"},
        {GA_INTS(1, 1, 1, 1), none, "global range has 4 dimensions"},
        {GA_INTS(1), GA_INTS(1, 1, 1, 1), "local range has 4 dimensions"},
        {GA_INTS(4, 1), GA_INTS(2), "rank 2, but the local one has rank 1"},
        {GA_INTS(4, 0), none, "global size on axis 1 is 0"},
        {GA_INTS(4), GA_INTS(-2), "local size on axis 0 is -2"},
        {GA_INTS(4), GA_INTS(3), "3 does not divide the global size 4 on axis 0"},
        {GA_INTS(most, 2), GA_INTS(most, 2), "items exceeds the device's limit"},
    };
    for (int i = 0; i < GA_LENGTH(cases); i++)
        assert_launch_fails(k, RANGES(cases[i].global, cases[i].local), args, GA_ERR_LAUNCH,
                            cases[i].message);
    assert_launch_fails(k, NULL, args, GA_ERR_LAUNCH, "no global range");
    assert_launch_fails(k, RANGES(GA_INTS(INT64_MAX, 4), none), args, GA_ERR_LIMIT, "2^58");
    assert_launch_fails(k, OVER(4), GA_ARGS(x, 1 << 28), GA_ERR_LAUNCH, "bytes of local memory");

    ga_kernel *pairs = sample("pairs");
    assert_launch_fails(pairs, OVER(4), GA_ARGS(x), GA_ERR_LAUNCH,
                        "requires work-groups of 2 x 1 x 1, not 1 x 1 x 1");
    assert_launch_fails(pairs, RANGES(GA_INTS(3), none), GA_ARGS(x), GA_ERR_LAUNCH, "not divide");
    cr_assert_eq(ga_counter(queue, GA_COUNT_LAUNCHES), 0);

    assert_ok(ga_launch(k, RANGES(GA_INTS(4), GA_INTS(2)), args));
    assert_array(x, "i32 (4,)", 1, 0, 3, 2);
    assert_ok(ga_launch(pairs, RANGES(GA_INTS(4), none), GA_ARGS(x)));
    assert_array(x, "i32 (4,)", 2, 2, 2, 2);
}

/* No kernel is sure to have limits below its device's, so this one is made up. */
Test(kernel_launch, refuses_a_group_past_the_limit_of_its_kernel_or_an_axis)
{
    const ga_program program = {.entry = "k", .max_group_size = 2, .max_group_extents = {4, 4, 1}};
    if (ga_queue_traits(queue)->max_group_size < 4)
        cr_skip_test("the device's work-groups are under 4 items");
    ga_grid_fit(&(ga_grid){3, {1, 1, 2}, {1, 1, 2}}, queue, &program, 0);
    assert_failed(GA_ERR_LAUNCH, "limit of 1 on axis 2");
    const ga_status status = ga_grid_fit(&(ga_grid){1, {4, 1, 1}, {4, 1, 1}}, queue, &program, 0);
    if (ga_queue_traits(queue)->is_nvidia)
        assert_ok(status);
    else
        assert_failed(GA_ERR_LAUNCH, "4 items exceeds kernel k's limit of 2");
}

static bool has_ended(ga_event *event)
{
    bool ended;
    assert_ok(ga_event_poll(event, &ended));
    return ended;
}

Test(kernel_launch, is_ordered_across_queues_by_events_and_by_its_arrays)
{
    ga_kernel *add = sample("add");
    ga_queue *other = open_queue();
    ga_array *a = vector_of(queue, GA_F32, 1, 1), *b = vector_of(queue, GA_F32, 1, 1);
    ga_array *c = vector_of(queue, GA_F32, 0, 0), *apart = vector_of(other, GA_F32, 1, 1);
    assert_launch_fails(add, OVER(2), GA_ARGS(c, a, apart), GA_ERR_QUEUE, "different queues");

    ga_event *gate = ga_user_event(ga_queue_context(queue)), *first, *second, *released;
    assert_ok(ga_launch(add, OVER(2, .after = GA_EVENTS(gate), .done = &first), GA_ARGS(c, a, b)));
    assert_ok(ga_launch(
        add,
        OVER(2, .queue = other, .after = GA_EVENTS(first), .done = &second, .released = &released),
        GA_ARGS(b, a, c)));
    cr_assert(!has_ended(first) && !has_ended(second) && !has_ended(released));
    assert_ok(ga_event_signal(gate));
    assert_ok(ga_event_wait(released));
    cr_assert(has_ended(second));
    assert_array(b, "f32 (2,)", 3, 3);

    queue_hold *hold = hold_queue(queue);
    assert_ok(ga_launch(add, OVER(2), GA_ARGS(c, a, b)));
    assert_ok(ga_launch(add, OVER(2, .queue = other), GA_ARGS(b, a, c)));
    lift_hold(hold);
    assert_array(b, "f32 (2,)", 5, 5);

    ga_event *none = first;
    assert_launch_fails(add, OVER(0, .done = &none), GA_ARGS(c, a, b), GA_ERR_LAUNCH, "is 0");
    cr_assert_null(none);
    ga_event *const events[] = {gate, first, second, released};
    for (int i = 0; i < GA_LENGTH(events); i++)
        ga_event_free(events[i]);
    ga_queue_free(other);
}

Test(kernel_launch, may_put_its_event_in_the_place_of_one_that_it_follows)
{
    ga_array *x = vector_of(queue, GA_F32, 1);
    ga_event *const gate = ga_user_event(ga_queue_context(queue)), *latest = gate;
    assert_ok(ga_launch(sample("add"), OVER(1, .after = {&latest, 1}, .done = &latest),
                        GA_ARGS(x, x, x)));
    cr_assert(latest != gate && !has_ended(latest));
    ga_event_free(gate);
    assert_ok(ga_event_wait(latest));
    assert_array(x, "f32 (1,)", 2);
    ga_event_free(latest);
}

Test(kernel_launch, of_kernels_described_afresh_builds_once_and_takes_the_new_arguments)
{
    ga_array *x = vector_of(queue, GA_F32, 1), *y = vector_of(queue, GA_F32, 0);
    for (int round = 1; round <= 10; round++) {
        char *copy = strdup(sample_source);
        ga_kernel *k = ga_kernel_new(
            GA_KERNEL_DESC(.name = "axpy", .source = copy, .defaults = GA_NAMED("a", round)));
        free(copy);
        assert_ok(ga_launch(k, OVER(1, .named = GA_NAMED("x", x)), GA_ARGS(y)));
        ga_kernel_free(k);
    }
    assert_ok(ga_launch(sample("add"), OVER(1), GA_ARGS(y, y, x)));
    assert_array(y, "f32 (1,)", 56);
    cr_assert_eq(ga_counter(queue, GA_COUNT_BUILDS) + ga_counter(queue, GA_COUNT_DISK_HITS), 1);
    cr_assert_eq(ga_counter(queue, GA_COUNT_CACHE_HITS), 10);

    float host = 0;
    const ga_operand buffer = ga_host_buffer(&host, sizeof host, GA_F32);
    assert_launch_fails(sample("add"), OVER(1), GA_ARGS(buffer, buffer, buffer), GA_ERR_QUEUE,
                        "set `queue`");
}

Test(kernel_launch, shows_in_a_profile_with_its_name_and_its_views_bytes)
{
    ga_queue *timed = ga_queue_new(ga_queue_context(queue), 0, GA_QUEUE_TIMED);
    ga_array *x = ga_slice(counted(timed, GA_F32, GA_SHAPE(8)), ":2");
    ga_event *done;
    assert_ok(ga_profile_start(timed));
    assert_ok(ga_launch(sample("add"), OVER(2, .done = &done), GA_ARGS(x, x, x)));
    ga_profile *profile = ga_profile_stop(timed);
    const ga_profile_row *row = ga_profile_row_at(profile, 0);
    cr_assert(row && has_ended(done));
    cr_assert_str_eq(row->name, "add");
    cr_assert(row->count == 1 && row->bytes == 3 * 2 * sizeof(float));
    ga_profile_free(profile);
    ga_event_free(done);
    ga_queue_free(timed);
}

enum { THREADS = 4, ROUNDS = 200 };

typedef struct worker {
    pthread_t thread;
    ga_kernel *shared;
    ga_array *x, *y;
    int step, failures;
} worker;

static void *work(void *argument)
{
    worker *self = argument;
    for (int round = 0; round < ROUNDS; round++) {
        ga_kernel *own = ga_kernel_new(GA_KERNEL_DESC(.name = "add", .source = sample_source));
        self->failures += ga_launch(own, OVER(1), GA_ARGS(self->y, self->y, self->x)) != GA_OK;
        ga_kernel_free(own);
        self->failures +=
            ga_launch(self->shared, OVER(1), GA_ARGS(self->y, self->step, self->x)) != GA_OK;
    }
    return NULL;
}

Test(kernel_launch, from_threads_that_share_a_kernel_keeps_their_arguments_apart)
{
    ga_kernel *shared = sample("axpy");
    assert_ok(ga_kernel_build(shared, queue));
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.shared = shared, .step = i};
        workers[i].x = vector_of(queue, GA_F32, 1);
        workers[i].y = vector_of(queue, GA_F32, 0);
        cr_assert_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        cr_assert_eq(workers[i].failures, 0);
        assert_array(workers[i].y, "f32 (1,)", ROUNDS * (i + 1));
    }
}

/* With no fixture, as finding the devices must be the first use of OpenCL. */
TestSuite(kernel_devices, .init = silence_errors);

static void add_on_each(ga_devices devices)
{
    const ga_scope scope = ga_scope_begin();
    ga_context *context = ga_context_new(devices);
    ga_queue *first = ga_queue_new(context, 0, 0), *second = ga_queue_new(context, 1, 0);
    ga_queue *outside = open_queue();
    ga_kernel *add = ga_kernel_new(GA_KERNEL_DESC(.name = "add", .source = sample_source));
    ga_array *a = vector_of(first, GA_F32, 1), *b = vector_of(first, GA_F32, 1);
    ga_array *c = vector_of(first, GA_F32, 0);
    ga_event *done;
    assert_ok(ga_launch(add, OVER(1, .done = &done), GA_ARGS(c, a, b)));
    assert_ok(ga_launch(add, OVER(1, .queue = second, .after = GA_EVENTS(done)), GA_ARGS(b, a, c)));
    assert_array(b, "f32 (1,)", 3);
    assert_launch_fails(add, OVER(1, .queue = outside), GA_ARGS(b, a, c), GA_ERR_QUEUE,
                        "another context");

    ga_event_free(done);
    ga_kernel_free(add);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(first);
    ga_queue_free(second);
    ga_queue_free(outside);
    ga_context_free(context);
}

Test(kernel_devices, one_kernel_serves_two_devices)
{
    add_on_each(two_devices());
}

Test(kernel_devices, one_kernel_serves_two_sub_devices)
{
    add_on_each(ga_partition_equally(divisible_device(), 2));
}
