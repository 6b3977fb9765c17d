/* The clFFT engine. Its kernels build slowly, so the tests share a few lengths. */
#include <clFFT.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <gpuarray/opencl.h>

#include "array/fixture.h"
#include "support/fourier.h"

ARRAY_SUITE(clfft);

#define BY_CLFFT(...) GA_FFT_OPTS(.engine = GA_ENGINE_CLFFT, __VA_ARGS__)

static void expect_as_fftw(ga_transform transform, const ga_array *a, const ga_fft_opts *opts)
{
    const ga_array *result = fourier_calls[transform].run(GA_NEW, a, opts);
    const double error = error_against_fftw(result, transform, a, opts);
    cr_expect(error <= fourier_limit(ga_dtype_of(result), 1), "%s: error %g. %s",
              fourier_calls[transform].name, error, ga_last_error());
}

Test(clfft_build, prints_nothing, .init = cr_redirect_stderr)
{
    setenv("POCL_KERNEL_CACHE", "0", 1);
    ga_queue *q = open_queue();
    const ga_scope scope = ga_scope_begin();
    ga_prepare(GA_NEW, ga_fft(GA_LAZY, ga_empty(q, GA_C64, GA_SHAPE(2)), BY_CLFFT()));
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
    cr_assert_stderr_eq_str("");
}

Test(clfft, all_four_transforms_take_views_axes_lengths_and_norms)
{
    need_fp64();
    const ga_array *z = ga_slice(noise(queue, GA_C64, GA_SHAPE(8, 3, 6)), "::-1, 1:, :4");
    expect_as_fftw(GA_TRANSFORM_FORWARD, z, BY_CLFFT(.axes = GA_AXES(0, 2), .n = GA_INTS(5, 5)));
    expect_as_fftw(GA_TRANSFORM_REAL_INVERSE, z, BY_CLFFT(.axes = GA_AXES(0), .n = GA_INTS(10)));
    expect_as_fftw(GA_TRANSFORM_REAL_INVERSE, z, BY_CLFFT(.axes = GA_AXES(2), .n = GA_INTS(5)));
    expect_as_fftw(GA_TRANSFORM_REAL_FORWARD, noise(queue, GA_I16, GA_SHAPE(3, 9)),
                   BY_CLFFT(.axes = GA_AXES(1), .n = GA_INTS(10), .norm = GA_NORM_FORWARD));
    expect_as_fftw(GA_TRANSFORM_INVERSE, noise(queue, GA_C128, GA_SHAPE(2, 3)),
                   BY_CLFFT(.axes = GA_AXES(1), .norm = GA_NORM_ORTHO));
}

Test(clfft, the_edge_cases_are_as_in_the_native_engine)
{
    assert_near(ga_irfft(GA_NEW, vector_of(queue, GA_C64, 1, 5, 2, 1, 3, 7), BY_CLFFT()),
                "f32 (4,)", 2, -1, 0, 0);
    assert_near(ga_irfft(GA_NEW, vector_of(queue, GA_C64, 5, 2), BY_CLFFT(.n = GA_INTS(1))),
                "f32 (1,)", 5);
    assert_near(ga_rfft(GA_NEW, array_of(queue, GA_F32, GA_SHAPE(2, 1), 1, 3),
                        BY_CLFFT(.axes = GA_AXES(0, 1))),
                "c64 (2, 1)", 4, 0, -2, 0);
    assert_form(ga_fft(GA_NEW, ga_empty(queue, GA_C64, GA_SHAPE(0, 4)), BY_CLFFT()), "c64 (0, 4)");
}

Test(clfft, nothing_fuses_with_it)
{
    const ga_array *x = ga_empty(queue, GA_F32, GA_SHAPE(3, 1000));
    char plan[512];
    ga_explain(plan, sizeof plan, GA_NEW, ga_abs(GA_LAZY, ga_rfft(GA_LAZY, x, BY_CLFFT())));
    cr_expect_not_null(
        strstr(plan, "c64]\nclFFT of 3 rows of 500: t0 -> t1 (12000 bytes: clFFT writes it)\nmap"),
        "%s", plan);
}

Test(clfft, is_refused_by_a_strict_cache)
{
    const ga_array *z = ga_empty(queue, GA_C64, GA_SHAPE(2, 5));
    assert_ok(ga_prepare(GA_NEW, ga_fft(GA_LAZY, z, BY_CLFFT())));
    ga_queue_trim(queue); /* which drops the plan, and keeps the native kernels around it */
    assert_ok(ga_kernel_cache_set_strict(queue, true));
    assert_refused(ga_fft(GA_NEW, z, BY_CLFFT()), GA_ERR_BUILD, "clFFT's kernels would have to");
}

Test(clfft, a_length_that_it_cannot_do_is_refused_at_the_call)
{
    need_fp64();
    const ga_array *x = ga_empty(queue, GA_F64, GA_SHAPE(34, 8));
    assert_refused(
        ga_fft(GA_LAZY, x, BY_CLFFT(.axes = GA_AXES(0, 1))), GA_ERR_UNSUPPORTED,
        "ga_fft: clFFT cannot do length 34, which has a prime factor above 13: pad to 35");
    assert_refused(ga_rfft(GA_LAZY, x, BY_CLFFT(.n = GA_INTS(1 << 23))), GA_ERR_UNSUPPORTED,
                   "up to 4194304 in c128, not 8388608");
    const ga_array *many = ga_broadcast_to(x, GA_SHAPE(1 << 23, 34, 8));
    cr_expect_eq(ga_prepare(GA_NEW, ga_fft(GA_LAZY, many, BY_CLFFT())), GA_ERR_LIMIT);
    assert_failed(GA_ERR_LIMIT, "fewer than 2^31 points");
}

Test(clfft, a_long_plan_takes_its_scratch_from_the_pool_once)
{
    const ga_fft_opts *opts = BY_CLFFT(.axes = GA_AXES(1));
    const ga_array *x = noise(queue, GA_C64, GA_SHAPE(3, 1 << 13));
    ga_array *y = ga_empty_like(x);
    assert_ok(ga_prepare(y, ga_fft(GA_LAZY, x, opts)));
    const int64_t builds = ga_counter(queue, GA_COUNT_BUILDS);
    ga_fft(y, x, opts);
    cr_expect_geq(ga_counter(queue, GA_COUNT_BYTES_POOLED), 3 * ga_size(x) * 8);

    const int64_t allocations = ga_counter(queue, GA_COUNT_ALLOCATIONS);
    cr_expect_leq(error_against_fftw(ga_fft(y, x, opts), GA_TRANSFORM_FORWARD, x, opts), 5e-7);
    cr_expect_eq(ga_counter(queue, GA_COUNT_ALLOCATIONS), allocations);
    cr_expect_eq(ga_counter(queue, GA_COUNT_BUILDS), builds);
}

typedef struct worker {
    pthread_t thread;
    fourier_pair pair;
    double error;
} worker;

static void *work(void *argument)
{
    worker *w = argument;
    ga_queue *own = ga_queue_open(NULL);
    const fourier_trial trial = {GA_TRANSFORM_FORWARD, GA_F32, .engine = GA_ENGINE_CLFFT};
    for (int turn = 0; turn < 10; turn++) {
        w->error += error_on_pair(own, &w->pair, trial) / 10;
        if (turn % 3 == 0)
            ga_queue_trim(own);
    }
    ga_queue_free(own);
    return NULL;
}

Test(clfft, threads_bake_run_and_drop_plans_at_once)
{
    worker workers[4] = {0};
    for (int k = 0; k < GA_LENGTH(workers); k++)
        workers[k].pair = make_pair(3 + k / 3, 5 - k % 3);
    for (int k = 0; k < GA_LENGTH(workers); k++)
        cr_assert_eq(pthread_create(&workers[k].thread, NULL, work, &workers[k]), 0);
    for (int k = 0; k < GA_LENGTH(workers); k++) {
        pthread_join(workers[k].thread, NULL);
        cr_expect_leq(workers[k].error, 5e-7);
        free_pair(&workers[k].pair);
    }
}

/* A driver's thread may let go of the last command only after the wait for it has ended. */
static cl_uint settled_references(cl_context context)
{
    enum { MOST_PAUSES = 5000 };
    cl_uint references = 0;
    for (int pause = 0; pause < MOST_PAUSES; pause++) {
        clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references, NULL);
        if (references == 1)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return references;
}

Test(clfft_lifetime, it_lets_go_of_a_context_and_works_in_the_next)
{
    fourier_pair pair = make_pair(3, 5);
    for (int turn = 0; turn < 2; turn++) {
        ga_queue *q = open_queue();
        cl_context context;
        clGetCommandQueueInfo(ga_queue_cl(q), CL_QUEUE_CONTEXT, sizeof(cl_context),
                              (void *)&context, NULL);
        cr_assert_eq(clRetainContext(context), CL_SUCCESS);
        const fourier_trial trial = {GA_TRANSFORM_FORWARD, GA_F32, .engine = GA_ENGINE_CLFFT};
        cr_expect_leq(error_on_pair(q, &pair, trial), 5e-7);
        ga_queue_free(q);

        const cl_uint references = settled_references(context);
        cr_expect_eq(references, 1, "%u references", references);
        clReleaseContext(context);
    }
    free_pair(&pair);
}

Test(clfft_lifetime, a_programs_own_plan_outlives_the_librarys)
{
    ga_queue *q = open_queue();
    cl_context context;
    clGetCommandQueueInfo(ga_queue_cl(q), CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context,
                          NULL);
    fourier_pair pair = make_pair(3, 5);
    const fourier_trial trial = {GA_TRANSFORM_FORWARD, GA_F32, .engine = GA_ENGINE_CLFFT};
    cr_expect_leq(error_on_pair(q, &pair, trial), 5e-7);

    clfftPlanHandle own;
    cr_assert_eq(clfftSetup(NULL), CLFFT_SUCCESS);
    cr_assert_eq(clfftCreateDefaultPlan(&own, context, CLFFT_1D, &(size_t){64}), CLFFT_SUCCESS);
    ga_queue_trim(q);
    cr_expect_leq(error_on_pair(q, &pair, trial), 5e-7);
    ga_queue_free(q);
    free_pair(&pair);

    size_t length = 0;
    cr_expect_eq(clfftGetPlanLength(own, CLFFT_1D, &length), CLFFT_SUCCESS);
    cr_expect_eq(length, 64);
    cr_expect_eq(clfftDestroyPlan(&own), CLFFT_SUCCESS);
}

static void exit_with_a_live_plan(void)
{
    setenv("GPUARRAY_TEST_LEAKS", "1", 1);
    ga_queue *q = ga_queue_open(NULL);
    fourier_pair pair = make_pair(3, 5);
    const fourier_trial trial = {GA_TRANSFORM_FORWARD, GA_F32, .engine = GA_ENGINE_CLFFT};
    exit(error_on_pair(q, &pair, trial) <= 5e-7 ? EXIT_SUCCESS : EXIT_FAILURE);
}

Test(clfft_lifetime, a_process_exits_with_no_warning)
{
    FILE *errors = tmpfile();
    cr_assert_not_null(errors);
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        exit_with_a_live_plan();
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect_eq(status, 0);

    char text[1 << 14] = "";
    cr_expect_geq(pread(fileno(errors), text, sizeof text - 1, 0), 0);
    cr_expect_null(strstr(text, "clFFT resources not freed"), "%s", text);
    fclose(errors);
}
