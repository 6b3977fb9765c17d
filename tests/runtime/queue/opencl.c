#include <time.h>

#include <gpuarray/opencl.h>

#include "support/support.h"

/* The objects of a program that had its own OpenCL before it met the library. */
static cl_device_id device;
static cl_context context;
static cl_command_queue raw_queue;
static ga_queue *queue;
static ga_scope scope;

static void set_up(void)
{
    silence_errors();
    device = ga_device_cl(ga_device_find(NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    raw_queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    queue = ga_queue_from_cl(raw_queue);
    cr_assert_not_null(queue, "%s", ga_last_error());

    /* From here on, only the library's references keep them. */
    clReleaseCommandQueue(raw_queue);
    clReleaseContext(context);
    scope = ga_scope_begin();
}

static void tear_down(void)
{
    ga_scope_end(scope);
    ga_queue_free(queue);
}

TestSuite(opencl, .init = set_up, .fini = tear_down);

enum { LENGTH = 2048, BYTES = LENGTH * sizeof(float) };

static cl_mem counting_buffer(cl_mem_flags flags)
{
    float values[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        values[i] = (float)i;
    cl_mem memory = clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, BYTES, values, NULL);
    cr_assert_not_null(memory);
    return memory;
}

static cl_uint references_to(cl_mem memory)
{
    cl_uint count = 0;
    clGetMemObjectInfo(memory, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}

Test(opencl, one_cl_context_is_one_context)
{
    cr_assert_eq(ga_queue_cl(queue), raw_queue);
    cr_assert_eq(ga_queue_device(queue), ga_device_find(NULL));
    cr_assert_eq(ga_context_cl(ga_queue_context(queue)), context);
    ga_context *again = ga_context_from_cl(context), *shared = ga_context_open(NULL);
    ga_context *round_trip = ga_context_from_cl(ga_context_cl(shared));
    cr_assert(ga_context_equal(again, ga_queue_context(queue)));
    cr_assert(ga_context_equal(round_trip, shared));
    cr_assert_not(ga_context_equal(again, shared));
    ga_context_free(again);
    ga_context_free(shared);
    ga_context_free(round_trip);

    cr_assert_null(ga_context_from_cl(NULL));
    assert_failed(GA_ERR_ARGUMENT, "ga_context_from_cl: the context is NULL");
}

Test(opencl, a_queue_that_runs_out_of_order_is_refused)
{
    cl_command_queue unordered =
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!unordered)
        cr_skip_test("the device has no out-of-order queues");
    cr_assert_null(ga_queue_from_cl(unordered));
    assert_failed(GA_ERR_UNSUPPORTED, "out of order");
    clReleaseCommandQueue(unordered);
}

Test(opencl, an_adopted_buffer_is_worked_on_in_place_and_stays_the_users)
{
    cl_mem memory = counting_buffer(CL_MEM_READ_WRITE);
    ga_array *a = ga_array_from_cl(queue, GA_F32, GA_SHAPE(4), memory, 16);
    cr_assert_eq(references_to(memory), 2);
    size_t offset;
    cr_assert(ga_array_cl(a, &offset) == memory && offset == 16);
    cr_assert_eq(ga_add(a, a, a), a, "%s", ga_last_error());
    ga_free(a);

    float values[6];
    clEnqueueReadBuffer(raw_queue, memory, CL_TRUE, 12, sizeof values, values, 0, NULL, NULL);
    cr_assert_arr_eq(values, ((float[]){3, 8, 10, 12, 14, 8}), sizeof values);
    cr_assert_eq(
        ga_counter(queue, GA_COUNT_BYTES_IN_USE) + ga_counter(queue, GA_COUNT_BYTES_POOLED), 0);
    clReleaseMemObject(memory);

    memory = counting_buffer(CL_MEM_READ_WRITE);
    ga_free(ga_array_from_cl(queue, GA_F32, GA_SHAPE(4), memory, 0));
    cr_assert_eq(references_to(memory), 1);
    clReleaseMemObject(memory);
}

Test(opencl, arrays_over_one_buffer_are_ordered_as_views_are)
{
    enum { START = LENGTH / 2 };
    cl_mem memory = counting_buffer(CL_MEM_READ_WRITE);
    const cl_buffer_region half = {START * sizeof(float), BYTES / 2};
    cl_mem part = clCreateSubBuffer(memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL);
    ga_queue *other = ga_queue_new(ga_queue_context(queue), 0, 0);
    ga_array *written = ga_array_from_cl(queue, GA_F32, GA_SHAPE_0D, memory, half.origin + 4);
    ga_array *read = ga_array_from_cl(other, GA_F32, GA_SHAPE(2), part, 0);
    cr_assert_null(ga_array_from_cl(other, GA_F32, GA_SHAPE(START + 1), part, 0));
    assert_failed(GA_ERR_BOUNDS, "in a buffer of 4096");
    clReleaseMemObject(part);
    clReleaseMemObject(memory);

    float *values = ga_host_alloc(other, 2 * sizeof(float)); /* so that the read need not block */
    ga_event *done;
    queue_hold *hold = hold_queue(queue);
    assert_ok(ga_write(written, &(float){-1}, sizeof(float), GA_F32));
    assert_ok(ga_read_async(values, 2 * sizeof(float), GA_F32, read, &done));
    nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL); /* time for a read that is not held */
    lift_hold(hold);
    assert_ok(ga_event_wait(done));
    cr_assert_arr_eq(values, ((float[]){START, -1}), 2 * sizeof(float));
    ga_host_free(other, values);
    ga_event_free(done);
    ga_queue_free(other);
}

Test(opencl, the_librarys_own_buffer_is_adopted_only_while_it_is_in_use)
{
    ga_array *own = ga_empty(queue, GA_U8, GA_SHAPE(256));
    cl_mem memory = ga_array_cl(own, NULL);
    ga_array *again = ga_array_from_cl(queue, GA_I32, GA_SHAPE(64), memory, 0);
    ga_free(own);
    cr_assert_eq(ga_counter(queue, GA_COUNT_BYTES_IN_USE), 256);
    ga_free(again);
    cr_assert_eq(ga_counter(queue, GA_COUNT_BYTES_POOLED), 256);
    cr_assert_null(ga_array_from_cl(queue, GA_I32, GA_SHAPE(64), memory, 0));
    assert_failed(GA_ERR_ARGUMENT, "the pool has taken it back");
}

Test(opencl, a_buffer_that_cannot_hold_the_array_is_refused)
{
    cl_mem memory = counting_buffer(CL_MEM_READ_ONLY);
    ga_array_from_cl(queue, GA_F32, GA_SHAPE(LENGTH), memory, 4);
    assert_failed(GA_ERR_BOUNDS, "takes 8192 bytes, which do not fit at 4 in a buffer of 8192");
    ga_array_from_cl(queue, GA_F32, GA_SHAPE(1), memory, SIZE_MAX - 3);
    assert_failed(GA_ERR_BOUNDS, "do not fit");
    ga_array_from_cl(queue, GA_F32, GA_SHAPE(1), memory, 2);
    assert_failed(GA_ERR_ARGUMENT, "not a multiple of f32's 4 bytes");
    ga_queue *elsewhere = open_queue();
    ga_array_from_cl(elsewhere, GA_F32, GA_SHAPE(1), memory, 0);
    assert_failed(GA_ERR_QUEUE, "another context");
    ga_queue_free(elsewhere);
    cr_assert_eq(references_to(memory), 1);
    ga_copy(ga_array_from_cl(queue, GA_F32, GA_SHAPE(1), memory, 0), 0);
    assert_failed(GA_ERR_ARGUMENT, "read-only memory");
    clReleaseMemObject(memory);

    memory = counting_buffer(CL_MEM_WRITE_ONLY);
    ga_array_from_cl(queue, GA_F32, GA_SHAPE(1), memory, 0);
    assert_failed(GA_ERR_UNSUPPORTED, "CL_MEM_WRITE_ONLY");
    clReleaseMemObject(memory);

    static _Alignas(128) float host[64];
    memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 128, host + 1, NULL);
    ga_array_from_cl(queue, GA_F32, GA_SHAPE(1), memory, 0);
    assert_failed(GA_ERR_UNSUPPORTED, "not aligned to 128 bytes");
    clReleaseMemObject(memory);
}

Test(opencl, an_array_may_not_reach_a_partial_last_word)
{
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, 10, NULL, NULL);
    cr_assert_not_null(ga_array_from_cl(queue, GA_U8, GA_SHAPE(7), memory, 1));
    cr_assert_not_null(ga_array_from_cl(queue, GA_U8, GA_SHAPE(0), memory, 10));
    cr_assert_null(ga_array_from_cl(queue, GA_U8, GA_SHAPE(8), memory, 1));
    assert_failed(GA_ERR_UNSUPPORTED, "make the buffer 12 bytes long");
    cr_assert_null(ga_array_from_cl(queue, GA_I16, GA_SHAPE(5), memory, 0));
    assert_failed(GA_ERR_UNSUPPORTED, "partial word of a buffer of 10 bytes");
    clReleaseMemObject(memory);
}

Test(opencl, events_cross_in_both_directions)
{
    cl_event raw_gate = clCreateUserEvent(context, NULL);
    ga_event *gate = ga_event_from_cl(raw_gate);
    cr_assert_eq(ga_event_cl(gate), raw_gate);
    assert_ok(ga_queue_after(queue, GA_EVENTS(gate)));
    ga_event_free(gate); /* the signal is still the user's to give */
    ga_event *marker = ga_queue_mark(queue);
    bool ended;
    cr_assert(ga_event_poll(marker, &ended) == GA_OK && !ended);
    cr_assert_eq(clSetUserEventStatus(raw_gate, CL_COMPLETE), CL_SUCCESS);
    clReleaseEvent(raw_gate);

    cl_event raw_marker = ga_event_cl(marker);
    cr_assert_eq(clWaitForEvents(1, &raw_marker), CL_SUCCESS);
    ga_event *twin = ga_event_from_cl(raw_marker);
    double seconds = -1;
    assert_ok(ga_event_elapsed(marker, twin, &seconds));
    cr_assert_eq(seconds, 0);
    ga_event_free(marker);
    ga_event_free(twin);
}

Test(opencl, an_event_that_failed_fails_a_poll_and_a_wait)
{
    cl_event raw = clCreateUserEvent(context, NULL);
    ga_event *event = ga_event_from_cl(raw);
    clSetUserEventStatus(raw, CL_OUT_OF_RESOURCES);
    clReleaseEvent(raw);
    bool ended;
    cr_assert(ga_event_poll(event, &ended) == GA_ERR_DEVICE && ended);
    ga_event_wait(event);
    assert_failed(GA_ERR_DEVICE, "ga_event_wait: the event's work failed");
    ga_event_free(event);
}
