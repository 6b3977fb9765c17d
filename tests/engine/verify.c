#include "array/fixture.h"

#include <criterion/redirect.h>
#include <stdlib.h>

#include "array/handle.h"
#include "engine/verify.h"

static void open_verifying_fixture(void)
{
    setenv("GPUARRAY_VERIFY", "1", 1);
    cr_redirect_stderr(); /* the totals at exit */
    open_fixture();
}

TestSuite(verify, .init = open_verifying_fixture, .fini = close_fixture);

static ga_host_value doubled(const ga_host_value *args, ga_dtype dtype, void *calls)
{
    (void)dtype;
    ++*(int *)calls;
    return (ga_host_value){2 * args[0].re, 0};
}

static void catch_a_faulty_operation_in_place(void)
{
    int calls = 0;
    ga_op *op = ga_op_new(GA_OP_DESC(.name = "twice", .params = "x",
                                     .body = "return x == 12 ? 24.001f : 2 * x;", .host = doubled,
                                     .user = &calls));
    ga_array *x = vector_of(queue, GA_F32, 1, 3, 5);
    cr_assert(ga_op_apply(x, op, GA_ARGS(x)) && ga_op_apply(x, op, GA_ARGS(x)));
    assert_refused(ga_op_apply(x, op, GA_ARGS(x)), GA_ERR_MISMATCH,
                   "ga_op_apply: operation 3 is wrong: 1 of 3 elements differ; the worst, at (1,), "
                   "is 24.0009995 where 24 is expected");
    cr_assert(ga_op_apply(x, op, GA_ARGS(x)), "a wrong input does not make the next one wrong");

    setenv("GPUARRAY_VERIFY", "0", 1);
    ga_queue *plain = open_queue();
    x = vector_of(plain, GA_F32, 12, 12, 12);
    calls = 0;
    cr_assert(ga_op_apply(x, op, GA_ARGS(x)) && calls == 0);
    ga_queue_free(plain);
    ga_op_free(op);
}

static void leave_a_bad_index_to_the_programs_own_wait(void)
{
    ga_array *x = vector_of(queue, GA_F32, 1, 2, 3);
    cr_assert(ga_put(x, vector_of(queue, GA_I32, -1, 7), 9), "%s", ga_last_error());
    cr_assert_eq(ga_queue_finish(queue), GA_ERR_BOUNDS);
    assert_failed(GA_ERR_BOUNDS, "index 7");
    assert_array(x, "f32 (3,)", 1, 2, 9);
}

/* One test, as each process that builds a kernel pays for the compiler's start. */
Test(verify, only_the_wrong_operation_of_a_program_fails)
{
    catch_a_faulty_operation_in_place();
    leave_a_bad_index_to_the_programs_own_wait();
    const ga_array *x = noise(queue, GA_F32, GA_SHAPE(999));
    assert_ok(ga_check(GA_NEW, ga_eval(GA_LAZY, "x -> (x * x - x) / 3 > x", GA_ARGS(x)), NULL));
}

static ga_status forget_to_run(ga_queue *q, const ga_job *job)
{
    (void)q;
    (void)job;
    return GA_OK;
}

Test(verify, a_faulty_engine_is_caught)
{
    const ga_array *x = vector_of(queue, GA_F32, 0.5, 0, 0.25);
    const ga_array *sums = ga_cumulative_sum(GA_LAZY, x, 0);
    ga_verify(queue, GA_JOB(&x->view, &sums->view), forget_to_run);
    assert_failed(GA_ERR_MISMATCH, "2 of 3 elements differ; the worst, at (1,), is 0 where 0.5");

    const ga_array *nine = vector_of(queue, GA_F32, 9), *place = vector_of(queue, GA_I64, 2);
    ga_verify(queue, &(ga_job){&(ga_output){&x->view, &nine->view}, 1, &place->view, false},
              forget_to_run);
    assert_failed(GA_ERR_MISMATCH, "1 of 3 elements differ; the worst, at (2,), is 0.25 where 9");
}

Test(verify, another_setting_is_refused)
{
    setenv("GPUARRAY_VERIFY", "2", 1);
    assert_refused(ga_queue_open(NULL), GA_ERR_ARGUMENT, "GPUARRAY_VERIFY is \"2\": use 1");
}
