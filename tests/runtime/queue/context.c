#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/device/device.h"
#include "support/kernels.h"

TestSuite(context, .init = silence_errors);

Test(context, of_a_device_is_shared_and_a_new_one_is_not)
{
    const ga_device *device = ga_device_find(NULL);
    ga_queue *queue = open_queue();
    ga_context *shared[] = {ga_context_open(NULL), ga_context_for(device),
                            ga_context_open(ga_device_text(device, GA_TEXT_FILTER))};
    ga_context *own = ga_context_new(GA_DEVICES(device));
    for (int i = 0; i < 3; i++) {
        cr_assert(ga_context_equal(shared[i], ga_queue_context(queue)));
        cr_assert_eq(ga_context_hash(shared[i]), ga_context_hash(ga_queue_context(queue)));
        cr_assert_not(ga_context_equal(shared[i], own));
        cr_assert_neq(ga_context_hash(shared[i]), ga_context_hash(own));
        ga_context_free(shared[i]);
    }
    cr_assert_not(ga_context_equal(NULL, NULL));
    cr_assert(ga_context_devices(own).n == 1 && ga_context_devices(own).v[0] == device);

    char expected[512];
    snprintf(expected, sizeof expected, "context of %s (%s)", device->filter, device->name);
    cr_assert_str_eq(ga_context_describe(own), expected);

    /* A queue keeps its context, and a copy takes an array to it. */
    ga_queue *apart = ga_queue_new(own, 0, 0);
    ga_context_free(own);
    const ga_scope scope = ga_scope_begin();
    int32_t values[] = {4, 5, 6};
    ga_array *from = ga_from_host(queue, GA_I32, GA_SHAPE(3), values);
    ga_array *to = ga_empty(apart, GA_I32, GA_SHAPE(3));
    cr_assert_null(ga_add(to, from, from));
    assert_failed(GA_ERR_QUEUE, "move it with ga_copy");
    assert_ok(ga_read(values, sizeof values, GA_I32, ga_copy(to, ga_slice(from, "1:2"))));
    cr_assert_arr_eq(values, ((int32_t[]){5, 5, 5}), sizeof values);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(apart);
    ga_queue_free(queue);
}

static void *open_default(void *unused)
{
    (void)unused;
    for (int round = 0; round < 5; round++)
        ga_queue_free(ga_queue_open(NULL));
    return ga_context_open(NULL);
}

Test(context, is_one_for_threads_that_race_to_open_it)
{
    /* PoCL's LLVM gives the thread that loads it a signal stack, which AddressSanitizer cannot
     * free. */
    cr_assert_gt(ga_root_devices().n, 0);

    pthread_t threads[4];
    void *contexts[4];
    for (int i = 0; i < 4; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, open_default, NULL), 0);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], &contexts[i]);
        cr_assert(ga_context_equal(contexts[i], contexts[0]));
    }
    for (int i = 0; i < 4; i++)
        ga_context_free(contexts[i]);
}

Test(context, refuses_a_list_or_a_queue_that_makes_no_sense)
{
    const ga_device *device = ga_device_find(NULL);
    cr_assert_null(ga_context_new((ga_devices){0}));
    assert_failed(GA_ERR_ARGUMENT, "ga_context_new: the list of devices is empty");
    cr_assert_null(ga_context_new(GA_DEVICES(device, NULL)));
    assert_failed(GA_ERR_ARGUMENT, "a device is NULL");
    cr_assert_null(ga_context_new(GA_DEVICES(device, device)));
    assert_failed(GA_ERR_ARGUMENT, "devices 0 and 1 of the list are the same");
    const ga_device foreign = {.name = "abacus", .platform_name = "Beads"};
    cr_assert_null(ga_context_new(GA_DEVICES(device, &foreign)));
    assert_failed(GA_ERR_ARGUMENT, "abacus (Beads) are of different platforms");

    ga_context *missing = ga_context_open("abacus");
    cr_assert_null(ga_queue_new(missing, 0, 0));
    cr_assert_eq(ga_context_devices(missing).n, -1);
    cr_assert_str_empty(ga_context_describe(missing));
    assert_failed(GA_ERR_NO_DEVICE, "ga_context_open: no device matches");

    ga_context *context = ga_context_for(device);
    cr_assert_null(ga_queue_new(context, 1, 0));
    assert_failed(GA_ERR_ARGUMENT, "no device 1 among the 1 of the context of");
    cr_assert_null(ga_queue_new(context, 0, 6));
    assert_failed(GA_ERR_ARGUMENT, "flags is 0x6");
    ga_context_free(context);
}

/* The devices take turns on one array with the same call, which each must build for itself. */
static void take_turns(ga_queue *const queues[2])
{
    const ga_scope scope = ga_scope_begin();
    float values[] = {1, 1, 1, 1};
    ga_array *a = ga_from_host(queues[0], GA_F32, GA_SHAPE(4), values);
    ga_array *turns[] = {a, ga_on_queue(a, queues[1])};
    for (int turn = 0; turn < 6; turn++)
        ga_add(turns[turn % 2], a, a);
    assert_ok(ga_read(values, sizeof values, GA_F32, a));
    cr_assert_arr_eq(values, ((float[]){64, 64, 64, 64}), sizeof values);
    assert_ok(ga_scope_end(scope));
    cr_assert_eq(ga_counter(queues[0], GA_COUNT_CACHED_KERNELS), 2);
}

/* Gives how many kernels were compiled. The last device goes first, and so builds first. */
static int64_t work_across(ga_devices devices)
{
    ga_context *context = ga_context_new(devices);
    cr_assert_eq(ga_context_devices(context).n, 2, "%s", ga_last_error());
    ga_queue *queues[2];
    for (int i = 0; i < 2; i++) {
        queues[1 - i] = ga_queue_new(context, i, 0);
        cr_assert_eq(ga_queue_device(queues[1 - i]), devices.v[i]);
        cr_assert_eq(ga_context_devices(context).v[i], devices.v[i]);
    }
    take_turns(queues);
    const int64_t builds = ga_counter(queues[0], GA_COUNT_BUILDS);
    ga_context_free(context);
    ga_queue_free(queues[0]);
    ga_queue_free(queues[1]);
    return builds;
}

Test(context, of_two_devices_shares_arrays_and_saves_its_kernels)
{
    const ga_devices devices = two_devices();
    setenv("GPUARRAY_CACHE_DIR", temporary_folder(), 1);
    cr_assert_gt(work_across(devices), 0);
    cr_assert_eq(work_across(devices), 0);
}

Test(context, of_sub_devices_shares_arrays_and_saves_its_kernels)
{
    const ga_devices parts = ga_partition_by_counts(divisible_device(), GA_INTS(1, 3));
    setenv("GPUARRAY_CACHE_DIR", temporary_folder(), 1);
    cr_assert_gt(work_across(parts), 0);
    cr_assert_eq(work_across(parts), 0);

    ga_context *first = ga_context_for(parts.v[0]), *second = ga_context_for(parts.v[1]);
    cr_assert_not(ga_context_equal(first, second));
    cr_assert(strstr(ga_context_describe(second), "context of 3-unit part of opencl:"));
    ga_context_free(first);
    ga_context_free(second);
}

/* No driver can be made to announce an error, so the test calls what the driver was given. */
typedef void CL_CALLBACK announcer(const char *, const void *, size_t, void *);
static _Thread_local announcer *announce;
static _Thread_local void *announce_data;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
cl_context __real_clCreateContext(const cl_context_properties *, cl_uint, const cl_device_id *,
                                  announcer *, void *, cl_int *);
cl_context __wrap_clCreateContext(const cl_context_properties *properties, cl_uint count,
                                  const cl_device_id *devices, announcer *callback, void *data,
                                  cl_int *code)
{
    announce = callback;
    announce_data = data;
    return __real_clCreateContext(properties, count, devices, callback, data, code);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void note(ga_status status, const char *message, void *heard)
{
    snprintf(heard, 1024, "%d %s", status, message);
}

Test(context, passes_its_drivers_errors_to_the_handler_even_after_its_end)
{
    char heard[1024] = "", expected[1024];
    ga_set_driver_error_handler(note, heard);
    ga_context_free(ga_context_open(NULL));
    cr_assert_not_null(announce);
    announce("100%s on fire", NULL, 0, announce_data);
    snprintf(expected, sizeof expected, "%d gpuarray: the driver of %s reports: 100%%s on fire",
             GA_ERR_DEVICE, ga_device_name(ga_device_find(NULL)));
    cr_assert_str_eq(heard, expected);

    ga_set_driver_error_handler(NULL, NULL);
    announce("unheard", NULL, 0, announce_data);
    cr_assert_str_eq(heard, expected);
}
