#include "array/fixture.h"
#include "runtime/queue/queue_private.h"

ARRAY_SUITE(submit);

static void count_failure(ga_status status, const char *message, void *count)
{
    (void)status;
    (void)message;
    ++*(int *)count;
}

Test(submit, carries_one_failure_through_a_chain)
{
    ga_array *a = counted(queue, GA_I32, GA_SHAPE(3, 4)), *b = counted(queue, GA_I32, GA_SHAPE(5));
    int failures = 0;
    ga_set_error_handler(count_failure, &failures);
    ga_array *bad = ga_add(GA_LAZY, a, b);
    const ga_ints one = GA_INTS(1);
    ga_array *const results[] = {
        ga_sum(GA_NEW, ga_slice(ga_transpose(GA_LAZY, bad, GA_ALL_AXES), "0"), GA_ALL_AXES),
        ga_zeros(ga_queue_of(bad), ga_dtype_of(bad), ga_shape(bad)),
        ga_reshape(a, ga_shape(bad)),
        ga_copy(bad, a),
        ga_copy_region(a, NULL, bad, ":"),
        ga_full_like(a, bad),
        ga_concat(GA_NEW, GA_ARGS(a, bad), 0),
        ga_take(GA_NEW, a, bad, 0),
        ga_put(a, b, bad),
        ga_roll(bad, a, one, one),
        ga_tile(bad, a, one),
        ga_pad_constant(GA_NEW, a, one, one, bad),
        ga_eye(GA_NEW, ga_queue_of(bad), GA_I32, 1, 1, 0),
        ga_arange(GA_NEW, ga_queue_of(bad), ga_dtype_of(bad), 0, ga_size(bad), 1),
        ga_keep(bad),
    };
    for (int i = 0; i < GA_LENGTH(results); i++)
        cr_assert_null(results[i], "call %d", i);
    cr_assert_eq(ga_read(NULL, 0, GA_AUTO, bad), GA_ERR_SHAPE);
    cr_assert_eq(ga_format(NULL, 0, bad), -1);
    cr_assert_eq(failures, 1);
    assert_failed(GA_ERR_SHAPE, "ga_add: shapes (3, 4) and (5,) do not broadcast");

    assert_refused(ga_flip(NULL, one), GA_ERR_ARGUMENT, "ga_flip: a is NULL");
    assert_refused(ga_sum(GA_NEW, GA_LAZY, one), GA_ERR_ARGUMENT, "not GA_LAZY");
    assert_array(b, "i32 (5,)", 0, 1, 2, 3, 4);
}

Test(submit, refuses_an_output_that_cannot_take_the_result)
{
    ga_array *row = array_of(queue, GA_F32, GA_SHAPE(1, 3), 1, 1, 1);
    ga_array *rows = array_of(queue, GA_F32, GA_SHAPE(2, 3), 1, 1, 1, 1, 1, 1);
    assert_refused(ga_add(row, row, rows), GA_ERR_SHAPE, "(2, 3) does not broadcast to (1, 3)");
    assert_refused(ga_add(ga_slice(row, "0"), row, 1), GA_ERR_SHAPE, "does not broadcast");
    assert_refused(ga_sum(rows, rows, GA_AXES(0)), GA_ERR_SHAPE, "result has shape (3,)");
    assert_refused(ga_add(ga_reinterpret(row, GA_I32), row, 1), GA_ERR_DTYPE, "f32 cannot go");
    assert_refused(ga_copy(row, counted(queue, GA_C64, GA_SHAPE(3))), GA_ERR_DTYPE, "imaginary");
    assert_refused(ga_copy(ga_broadcast_to(row, GA_SHAPE(2, 3)), 0), GA_ERR_ARGUMENT, "read-only");
    assert_refused(ga_copy(ga_copy(GA_LAZY, row), 0), GA_ERR_ARGUMENT, "a recipe");
    assert_array(row, "f32 (1, 3)", 1, 1, 1);
    cr_assert_eq(new_launches(), 0);
}

Test(submit, runs_on_the_queue_of_its_output_or_else_of_all_its_arrays)
{
    ga_queue *other = open_queue();
    ga_array *here = counted(queue, GA_I32, GA_SHAPE(3));
    ga_array *there = counted(other, GA_I32, GA_SHAPE(3));
    assert_refused(ga_add(GA_NEW, here, there), GA_ERR_QUEUE, "ga_on_queue");
    assert_refused(ga_concat(GA_LAZY, GA_ARGS(here, here, there), 0), GA_ERR_QUEUE, "queues");
    assert_refused(ga_take(GA_LAZY, here, there, 0), GA_ERR_QUEUE, "queues");
    assert_refused(ga_copy(GA_NEW, 1), GA_ERR_QUEUE, "no queue");

    ga_array *sum = ga_add(GA_NEW, ga_on_queue(here, other), there);
    cr_assert_eq(ga_queue_of(sum), other);
    ga_queue_free(other);
    assert_array(ga_add(ga_empty_like(here), sum, there), "i32 (3,)", 0, 3, 6);
}

Test(submit, refuses_f64_by_name_on_a_device_without_it)
{
    queue->traits.has_fp64 = false;
    assert_refused(ga_empty(queue, GA_C128, GA_SHAPE(1)), GA_ERR_UNSUPPORTED, "c128 needs fp64");
    assert_refused(ga_mean(GA_NEW, counted(queue, GA_I32, GA_SHAPE(3)), GA_ALL_AXES),
                   GA_ERR_UNSUPPORTED, "f64");
}

Test(contexts, are_crossed_only_by_copies, .init = silence_errors)
{
    setenv("POCL_DEVICES", "pthread pthread", 1);
    ga_queue *first = ga_queue_open("cpu:0"), *second = ga_queue_open("cpu:1");
    if (!second)
        cr_skip_test("PoCL gives no second device");
    const ga_scope scope = ga_scope_begin();
    ga_array *from = counted(first, GA_I32, GA_SHAPE(4)),
             *to = counted(second, GA_I32, GA_SHAPE(4));
    assert_refused(ga_add(to, to, from), GA_ERR_QUEUE, "move it with ga_copy");
    assert_refused(ga_on_queue(from, second), GA_ERR_QUEUE, "another context");
    assert_array(ga_copy_region(to, ":2", from, "2:"), "i32 (4,)", 2, 3, 2, 3);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(first);
    ga_queue_free(second);
}
