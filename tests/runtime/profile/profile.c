#include "runtime/profile/profile.h"

#include <stdlib.h>

#include "runtime/profile/trace.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/queue_private.h"
#include "runtime/queue/transfer.h"
#include "support/kernels.h"

static ga_queue *open_timed_queue(void)
{
    ga_context *context = ga_context_open(NULL);
    ga_queue *q = ga_queue_new(context, 0, GA_QUEUE_TIMED);
    cr_assert_not_null(q, "%s", ga_last_error());
    ga_context_free(context);
    return q;
}

static ga_profile_row row_named(const ga_profile *profile, const char *name)
{
    const ga_profile_row *row;
    for (int i = 0; (row = ga_profile_row_at(profile, i)); i++) {
        if (strcmp(row->name, name) == 0)
            return *row;
    }
    return (ga_profile_row){0};
}

Test(profile, holds_the_kernels_and_transfers_between_start_and_stop)
{
    ga_queue *q = open_timed_queue();
    ga_buffer *x = buffer_of(q, 1);
    assert_ok(ga_profile_start(q));
    ga_buffer *y = buffer_of(q, 0);
    for (int i = 0; i < 3; i++)
        assert_ok(run_map(q, ADD, y, x, 2));
    cr_assert(holds(q, y, 3));
    int32_t half[COUNT / 2];
    ga_event *done;
    assert_ok(ga_buffer_read_async(q, y, 0, half, sizeof half, &done));
    ga_profile *profile = ga_profile_stop(q);
    assert_ok(ga_event_wait(done));
    assert_ok(run_map(q, ADD, y, x, 2));
    ga_event_free(done);
    ga_buffer_release(x);
    ga_buffer_release(y);
    ga_queue_free(q);

    cr_assert_eq(row_named(profile, "probe").count, 3);
    cr_assert_gt(row_named(profile, "probe").nanoseconds, 0);
    cr_assert_eq(row_named(profile, "host to device").bytes, BYTES);
    cr_assert_eq(row_named(profile, "device to host").bytes, BYTES + sizeof half);
    cr_assert_null(ga_profile_row_at(profile, 3));
    cr_assert_null(ga_profile_row_at(profile, -1));
    cr_assert_eq(profile->missing, 0);
    ga_profile_free(profile);
}

Test(profile, shows_a_users_kernel_by_its_name_with_its_arrays_bytes)
{
    ga_queue *q = open_timed_queue();
    const ga_scope scope = ga_scope_begin();
    ga_kernel *clear = ga_kernel_new(GA_KERNEL_DESC(.name = "clear", .params = "global float *y",
                                                    .body = "y[get_global_id(0)] = 0;"));
    ga_array *y = ga_slice(ga_empty(q, GA_F32, GA_SHAPE(100)), "90:");
    ga_event *done;
    assert_ok(ga_profile_start(q));
    assert_ok(ga_launch(clear, GA_LAUNCH_OPTS(.global = GA_INTS(10), .done = &done), GA_ARGS(y)));
    ga_profile *profile = ga_profile_stop(q);

    double seconds;
    assert_ok(ga_event_duration(done, &seconds));
    cr_assert_eq(row_named(profile, "clear").bytes, 40);
    cr_assert_float_eq((double)row_named(profile, "clear").nanoseconds, seconds * 1e9, 0.5);
    ga_profile_free(profile);

    float host[10] = {0};
    assert_ok(ga_profile_start(q));
    assert_ok(ga_launch(clear, GA_LAUNCH_OPTS(.global = GA_INTS(10), .queue = q),
                        GA_ARGS(ga_host_buffer(host, sizeof host, GA_F32))));
    profile = ga_profile_stop(q);
    cr_assert_eq(row_named(profile, "clear").bytes, sizeof host);
    ga_profile_free(profile);
    ga_event_free(done);
    ga_kernel_free(clear);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

Test(profile, counts_a_bounced_transfer_once)
{
    ga_queue *q = open_timed_queue();
    q->uses_bounce_buffer = true;
    char *data = calloc(GA_BOUNCE_BYTES, 1);
    ga_buffer *buffer = ga_buffer_new(q, GA_BOUNCE_BYTES);
    assert_ok(ga_profile_start(q));
    assert_ok(ga_buffer_write(q, buffer, 0, data, GA_BOUNCE_BYTES));
    ga_profile *profile = ga_profile_stop(q);
    const ga_profile_row row = row_named(profile, "host to device");
    cr_assert(row.count == 1 && row.bytes == GA_BOUNCE_BYTES && row.nanoseconds > 0);
    ga_profile_free(profile);
    ga_buffer_release(buffer);
    free(data);
    ga_queue_free(q);
}

Test(profile, keeps_events_only_of_work_in_flight)
{
    ga_queue *q = open_timed_queue();
    ga_buffer *x = buffer_of(q, 1);
    cr_assert_null(q->profiler.oldest);
    assert_ok(ga_profile_start(q));
    queue_hold *hold = hold_queue(q);
    const int32_t value = 7;
    for (int i = 0; i < 100; i++)
        assert_ok(ga_buffer_write(q, x, 0, &value, sizeof value));
    cr_assert_not_null(q->profiler.oldest);
    lift_hold(hold);
    assert_ok(ga_queue_finish(q));
    cr_assert_null(q->profiler.oldest);
    cr_assert_eq(q->profiler.outputs[GA_OWN_PROFILE].profile->span_count, 100);
    ga_buffer_release(x);
    ga_queue_free(q);
}

Test(profile, stays_bounded_and_still_counts_everything)
{
    enum { NAMES = GA_MAX_PROFILE_ROWS + 9, SPANS = 70 * NAMES };
    ga_profile *profile = ga_profile_new();
    for (int i = 0; i < SPANS; i++) {
        char name[16];
        snprintf(name, sizeof name, "k%d", i % NAMES);
        ga_profile_add(profile, 0, (ga_label){name, 1}, i, 1);
    }
    ga_profile_rank(profile);
    cr_assert_eq(profile->row_count, GA_MAX_PROFILE_ROWS);
    cr_assert_str_eq(ga_profile_row_at(profile, 0)->name, "(others)");
    cr_assert_eq(ga_profile_row_at(profile, 0)->count, 70 * 10);
    cr_assert_eq(row_named(profile, "k17").count, 70);

    char *trace;
    size_t size;
    FILE *stream = open_memstream(&trace, &size);
    cr_assert(ga_profile_write_trace(profile, stream));
    fclose(stream);
    char left_out[32];
    snprintf(left_out, sizeof left_out, "\"left out\":\"%d\"", SPANS - GA_MAX_PROFILE_SPANS);
    cr_assert_not_null(strstr(trace, left_out));
    free(trace);
    ga_profile_free(profile);
}

Test(profile, prints_a_table_with_the_slowest_first)
{
    ga_profile *profile = ga_profile_new();
    ga_profile_add(profile, 0, (ga_label){"quick\n", 0}, 0, 1000000);
    ga_profile_add(profile, 0, (ga_label){"slow", 4000000}, 0, 1000000);
    ga_profile_add(profile, 0, (ga_label){"slow", 3500000}, 0, 2000000);
    ga_profile_rank(profile);
    char table[512] = "";
    FILE *stream = fmemopen(table, sizeof table, "w");
    assert_ok(ga_profile_print(profile, stream));
    fclose(stream);
    cr_assert_str_eq(
        table, "    count    total ms     each us        GB/s  share of the time          name\n"
               "        2       3.000      1500.0        2.50   75% ###############       slow\n"
               "        1       1.000      1000.0           -   25% #####                 quick?\n"
               "        3       4.000      1333.3        1.88  100% ####################  total\n");
    ga_profile_free(profile);
}

Test(profile, refuses_what_it_cannot_do)
{
    silence_errors();
    unsetenv("GPUARRAY_PROFILE");
    ga_queue *untimed = open_queue(), *q = open_timed_queue();
    ga_profile_start(untimed);
    assert_failed(GA_ERR_QUEUE, "GA_QUEUE_TIMED");
    cr_assert_null(ga_profile_stop(q));
    assert_failed(GA_ERR_QUEUE, "ga_profile_stop: the queue is not being profiled");
    assert_ok(ga_profile_start(q));
    ga_profile_start(q);
    assert_failed(GA_ERR_QUEUE, "already");

    ga_profile *profile = ga_profile_stop(q);
    ga_profile_save_trace(profile, path_in(temporary_folder(), "absent/trace.json"));
    assert_failed(GA_ERR_IO, "absent/trace.json");
    ga_profile_save_trace(profile, "/dev/full");
    assert_failed(GA_ERR_IO, "/dev/full");
    ga_profile_print(NULL, stdout);
    assert_failed(GA_ERR_ARGUMENT, "the profile is NULL");
    cr_assert_null(ga_profile_stop(NULL));
    assert_failed(GA_ERR_ARGUMENT, "the queue is NULL");

    setenv("GPUARRAY_PROFILE", "trace", 1);
    cr_assert_null(ga_queue_open(NULL));
    assert_failed(GA_ERR_ARGUMENT, "GPUARRAY_PROFILE is \"trace\"");
    setenv("GPUARRAY_PROFILE", path_in(temporary_folder(), "absent/trace.json"), 1);
    cr_assert_null(ga_queue_open(NULL));
    assert_failed(GA_ERR_IO, "GPUARRAY_PROFILE");
    ga_profile_free(profile);
    ga_queue_free(untimed);
    ga_queue_free(q);
}
