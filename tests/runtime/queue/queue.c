#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/queue/allocate.h"
#include "runtime/queue/transfer.h"
#include "support/kernels.h"

TestSuite(queue, .init = silence_errors);

Test(queue, of_either_style_shares_the_context_of_its_device)
{
    ga_queue *gpu = open_queue_in_style(GA_STYLE_GPU);
    ga_queue *cpu = open_queue_in_style(GA_STYLE_CPU);
    cr_assert_eq(ga_context_of(gpu), ga_context_of(cpu));
    cr_assert_eq(ga_queue_device(gpu), ga_queue_device(cpu));
    cr_assert_str_not_empty(ga_device_name(ga_queue_device(gpu)));
    cr_assert_eq(ga_queue_traits(gpu)->style, GA_STYLE_GPU);
    cr_assert_eq(ga_queue_traits(cpu)->style, GA_STYLE_CPU);
    ga_queue_free(gpu);
    ga_queue_free(cpu);
}

Test(queue, names_the_variable_whose_value_makes_no_sense)
{
    ga_queue *queue = open_queue();
    setenv("GPUARRAY_DEVICE", "abacus", 1);
    cr_assert_null(ga_queue_open(NULL));
    assert_failed(GA_ERR_NO_DEVICE, "ga_queue_open: no device matches GPUARRAY_DEVICE \"abacus\"");

    setenv("GPUARRAY_KERNEL_STYLE", "fast", 1);
    cr_assert_null(ga_queue_open("opencl"));
    assert_failed(GA_ERR_ARGUMENT, "GPUARRAY_KERNEL_STYLE is \"fast\"");
    cr_assert_eq(ga_counter(queue, (ga_counter_id)99), -1);
    assert_failed(GA_ERR_ARGUMENT, "no counter 99");
    ga_queue_free(queue);
}

Test(queue, that_is_null_fails_a_call_and_keeps_the_cause)
{
    cr_assert_eq(ga_queue_finish(NULL), GA_ERR_ARGUMENT);
    assert_failed(GA_ERR_ARGUMENT, "ga_queue_finish: the queue is NULL");
    cr_assert_eq(ga_event_wait(NULL), GA_ERR_ARGUMENT);
    assert_failed(GA_ERR_ARGUMENT, "ga_event_wait: the event is NULL");

    ga_queue *missing = ga_queue_open("abacus");
    cr_assert_eq(ga_queue_finish(missing), GA_ERR_NO_DEVICE);
    cr_assert_eq(ga_counter(missing, GA_COUNT_BUILDS), -1);
    cr_assert_null(ga_host_alloc(missing, 1));
    cr_assert_str_empty(ga_device_name(ga_queue_device(missing)));
    ga_queue_trim(missing);
    ga_queue_free(missing);
    assert_failed(GA_ERR_NO_DEVICE, "abacus");
}

Test(queue, of_another_device_has_its_own_context)
{
    const ga_devices devices = two_devices();
    ga_queue *first = ga_queue_open(ga_device_text(devices.v[0], GA_TEXT_FILTER));
    ga_queue *second = ga_queue_open(ga_device_text(devices.v[1], GA_TEXT_FILTER));
    cr_assert_eq(ga_queue_device(second), devices.v[1]);
    cr_assert_neq(ga_context_of(first), ga_context_of(second));

    ga_buffer *buffer = buffer_of(first, 1);
    cr_assert_not(holds(second, buffer, 1));
    assert_failed(GA_ERR_DEVICE, "CL_INVALID_CONTEXT");
    ga_buffer_release(buffer);
    ga_queue_free(first);
    ga_queue_free(second);
}

Test(queue, reopens_a_context_that_died_with_its_kernels)
{
    for (int round = 0; round < 10; round++) {
        ga_queue *queue = open_queue();
        cr_assert_eq(ga_counter(queue, GA_COUNT_CACHED_KERNELS), 0);
        ga_buffer *x = buffer_of(queue, round);
        assert_ok(run_map(queue, ADD, x, x, 5));
        cr_assert(holds(queue, x, round + 5));
        cr_assert_eq(ga_counter(queue, GA_COUNT_LAUNCHES), 1);
        ga_buffer_release(x);
        ga_queue_free(queue);
    }
}

Test(queue, reports_a_fault_once_at_the_wait_that_covers_it)
{
    ga_queue *queue = open_queue();
    ga_program *raise;
    assert_ok(get_probe(queue, "global long *fault",
                        "if (i == 0) { fault[0] = 1; fault[1] = -7; fault[2] = 5; }", NULL,
                        &raise));
    const ga_argument faults = {GA_ARGUMENT_WRITE, .buffer = ga_queue_fault_buffer(queue)};
    cr_assert_eq(ga_counter(queue, GA_COUNT_BYTES_IN_USE), 0);
    ga_buffer *x = buffer_of(queue, 1);

    assert_ok(ga_dispatch(queue, raise, &probe_grid, &faults, 1, NULL));
    cr_assert_eq(ga_queue_finish(queue), GA_ERR_BOUNDS);
    assert_failed(GA_ERR_BOUNDS, "index -7, which is out of bounds for extent 5");
    assert_ok(ga_dispatch(queue, raise, &probe_grid, &faults, 1, NULL));
    cr_assert_not(holds(queue, x, 1));
    assert_failed(GA_ERR_BOUNDS, "index -7");

    int32_t value;
    ga_event *before, *after;
    assert_ok(ga_buffer_read_async(queue, x, 0, &value, sizeof value, &before));
    assert_ok(ga_dispatch(queue, raise, &probe_grid, &faults, 1, NULL));
    assert_ok(ga_buffer_read_async(queue, x, 0, &value, sizeof value, &after));
    assert_ok(ga_event_wait(before));
    cr_assert_eq(ga_event_wait(after), GA_ERR_BOUNDS);

    /* A later kernel that is given the buffer, and raises nothing, finds it lowered. */
    const ga_grid one = {1, {1}, {1}};
    ga_program *add;
    assert_ok(get_probe(queue, MAP_PARAMETERS, ADD, NULL, &add));
    const ga_argument unchanged[] = {
        faults, faults, {GA_ARGUMENT_VALUE, .value = &(int32_t){0}, .size = 4}};
    assert_ok(ga_dispatch(queue, add, &one, unchanged, 3, NULL));
    assert_ok(ga_queue_finish(queue));

    ga_event_free(before);
    ga_event_free(after);
    ga_program_release(add);
    ga_program_release(raise);
    ga_buffer_release(x);
    ga_queue_free(queue);
}

static bool all_work_is_refused(ga_queue *queue, ga_buffer *x)
{
    int32_t value = 0;
    const bool refused =
        !ga_queue_open(NULL) && !ga_buffer_new(queue, 1) && !ga_host_alloc(queue, 1) &&
        run_map(queue, ADD, x, x, 1) == GA_ERR_DEVICE && ga_queue_finish(queue) == GA_ERR_DEVICE &&
        ga_buffer_write(queue, x, 0, &value, sizeof value) == GA_ERR_DEVICE &&
        ga_buffer_read(queue, x, 0, &value, sizeof value) == GA_ERR_DEVICE;
    ga_buffer_release(x);
    ga_queue_free(queue);
    return refused && strstr(ga_last_error(), "forked child");
}

Test(queue, fails_at_once_in_a_forked_child)
{
    ga_queue *queue = open_queue();
    ga_buffer *x = buffer_of(queue, 1);
    assert_ok(run_map(queue, ADD, x, x, 1));

    const pid_t child = fork();
    if (child == 0)
        _exit(all_work_is_refused(queue, x) ? 0 : 1);
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);

    cr_assert(holds(queue, x, 2));
    ga_buffer_release(x);
    ga_queue_free(queue);
}

/* The scope and the marker keep it all reachable, so a leak checker does not change the status. */
static int run_and_leave_everything(void)
{
    static ga_event *volatile marker;
    ga_scope_begin();
    const float ones[] = {1, 1, 1, 1};
    ga_array *a = ga_from_host(ga_queue_open(NULL), GA_F32, GA_SHAPE(4), ones);
    float sum[4];
    if (ga_read(sum, sizeof sum, GA_F32, ga_add(GA_NEW, a, a)) != GA_OK || sum[3] != 2)
        return 1;
    marker = ga_queue_mark(ga_queue_of(ga_add(GA_NEW, a, a)));
    return marker ? 0 : 1;
}

Test(queue, lets_a_process_exit_with_live_arrays_and_work_in_flight)
{
    const pid_t child = fork();
    if (child == 0)
        exit(run_and_leave_everything());
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
}
