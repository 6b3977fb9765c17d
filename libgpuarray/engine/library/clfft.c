#include "engine/library/clfft.h"

#include <clFFT.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/hush.h"
#include "base/memory.h"
#include "dispatch/large_stack.h"
#include "engine/fft/method.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/command.h"

enum { LONGEST_FLOAT = 1 << 24, LONGEST_DOUBLE = 1 << 22, GREATEST_PRIME = 13 };

struct ga_clfft {
    clfftPlanHandle handle;
    clfftDirection direction;

    /* A long plan may hold scratch of its own. Each run writes this, so that queues take turns. */
    ga_buffer *turn;
};

/* clFFT's state is the whole process's, the program's own plans included, and baking from two
 * threads aborts. This lock is taken before a context's, and no failure is recorded under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int plan_count; /* of ours */
static bool watches_exit, has_exited;

ga_status ga_clfft_check(int64_t length, ga_dtype dtype)
{
    const int longest = dtype == GA_C128 ? LONGEST_DOUBLE : LONGEST_FLOAT;
    if (length > longest)
        return ga_fail(GA_ERR_UNSUPPORTED,
                       "clFFT takes lengths up to %d in %s, not %" PRId64 ": use the native engine",
                       longest, ga_dtype_name(dtype), length);
    const int64_t next = ga_fft_smooth_length(length, GREATEST_PRIME);
    if (next != length)
        return ga_fail(GA_ERR_UNSUPPORTED,
                       "clFFT cannot do length %" PRId64 ", which has a prime factor above %d: pad "
                       "to %" PRId64 ", or use the native engine",
                       length, GREATEST_PRIME, next);
    return GA_OK;
}

/* clFFT's codes are OpenCL's, and then its own. */
static ga_status status_of(clfftStatus code, const char *action)
{
    if (code < CLFFT_BUGCHECK)
        return ga_driver_status(code, action);
    return ga_fail(GA_ERR_UNSUPPORTED, "cannot %s: clfftStatus %d", action, code);
}

#define CLFFT_TRY(call)                   \
    do {                                  \
        const clfftStatus code_ = (call); \
        if (code_ != CLFFT_SUCCESS)       \
            return code_;                 \
    } while (0)

/* clFFT prints a warning if it is not torn down before its static objects go. */
static void tear_down_at_exit(void)
{
    if (ga_in_forked_child)
        return;
    pthread_mutex_lock(&lock);
    has_exited = true;
    clfftTeardown();
    pthread_mutex_unlock(&lock);
}

/* The first setup makes those objects, and a handler that is added later runs earlier. */
static clfftStatus set_up(void)
{
    CLFFT_TRY(clfftSetup(NULL));
    watches_exit = watches_exit || atexit(tear_down_at_exit) == 0;
    return CLFFT_SUCCESS;
}

typedef struct baking {
    clfftPlanHandle plan;
    cl_command_queue queue;
    clfftStatus code;
} baking;

static void build_kernels(void *subject)
{
    baking *b = subject;
    b->code = clfftBakePlan(b->plan, 1, &b->queue, NULL, NULL);
}

static clfftStatus bake(ga_clfft *baked, cl_command_queue queue, const ga_clfft_rows *rows,
                        size_t *scratch_bytes)
{
    const size_t length = (size_t)rows->length;
    cl_context context;
    CLFFT_TRY(
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, NULL));
    if (plan_count == 0)
        CLFFT_TRY(set_up());
    CLFFT_TRY(clfftCreateDefaultPlan(&baked->handle, context, CLFFT_1D, &length));
    plan_count++;

    const clfftPlanHandle plan = baked->handle;
    CLFFT_TRY(clfftSetPlanPrecision(plan, rows->dtype == GA_C128 ? CLFFT_DOUBLE : CLFFT_SINGLE));
    CLFFT_TRY(clfftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    CLFFT_TRY(clfftSetPlanBatchSize(plan, (size_t)rows->count));
    CLFFT_TRY(clfftSetPlanDistance(plan, length, length));

    /* A scale is only a float, so the consumer applies it. */
    CLFFT_TRY(clfftSetPlanScale(plan, CLFFT_BACKWARD, 1));
    baking b = {plan, queue, CLFFT_SUCCESS};
    const ga_hush hush = ga_hush_begin();
    ga_call_with_large_stack(build_kernels, &b);
    ga_hush_end(hush);
    CLFFT_TRY(b.code);
    return clfftGetTmpBufSize(plan, scratch_bytes);
}

ga_status ga_clfft_bake(ga_queue *queue, const ga_clfft_rows *rows, ga_clfft **baked,
                        int64_t *scratch_bytes)
{
    ga_clfft *made = *baked = ga_allocate(1, sizeof *made);
    if (!made)
        return GA_ERR_MEMORY;
    made->direction = rows->inverse ? CLFFT_BACKWARD : CLFFT_FORWARD;
    made->turn = ga_buffer_new(queue, 0);
    if (!made->turn)
        return ga_last_status();

    size_t bytes = 0;
    cl_command_queue handle = ga_queue_handle(queue);
    pthread_mutex_lock(&lock);
    const clfftStatus code = bake(made, handle, rows, &bytes);
    pthread_mutex_unlock(&lock);
    *scratch_bytes = (int64_t)bytes;
    return status_of(code, "bake a plan of clFFT's");
}

/* clFFT numbers plans from 1 as it makes them, so a new one's handle is above all the others. */
static clfftPlanHandle next_handle(clfftPlanHandle any_plan)
{
    cl_context context;
    clfftPlanHandle probe;
    if (clfftGetPlanContext(any_plan, &context) != CLFFT_SUCCESS ||
        clfftCreateDefaultPlan(&probe, context, CLFFT_1D, &(size_t){1}) != CLFFT_SUCCESS)
        return 0;
    const clfftPlanHandle next = probe;
    clfftDestroyPlan(&probe);
    return next;
}

static bool has_plan_below(clfftPlanHandle end)
{
    for (clfftPlanHandle plan = 1; plan < end; plan++)
        if (clfftGetPlanBatchSize(plan, &(size_t){0}) == CLFFT_SUCCESS)
            return true;
    return false;
}

/* Only a teardown releases clFFT's programs, which hold their contexts. It also destroys every
 * plan, so it must wait while the program has one of its own. */
static void destroy_plan(clfftPlanHandle plan)
{
    const clfftPlanHandle end = --plan_count == 0 ? next_handle(plan) : 0;
    clfftDestroyPlan(&plan);
    if (end && !has_plan_below(end))
        clfftTeardown();
}

void ga_clfft_free(ga_clfft *baked)
{
    if (!baked || ga_in_forked_child)
        return;
    pthread_mutex_lock(&lock);
    if (baked->handle && !has_exited)
        destroy_plan(baked->handle);
    pthread_mutex_unlock(&lock);
    ga_buffer_release(baked->turn);
    free(baked);
}

ga_status ga_clfft_enqueue(ga_queue *queue, const ga_clfft *baked, ga_buffer *out, ga_buffer *in,
                           ga_buffer *scratch)
{
    GA_TRY(ga_refuse_forked_child());
    pthread_mutex_lock(&lock);
    ga_command command;
    ga_command_begin(&command, queue); /* fails only in a forked child */
    ga_command_writes(&command, baked->turn);
    cl_mem to = ga_command_writes(&command, out), from = ga_command_writes(&command, in);
    cl_mem spare = ga_command_writes(&command, scratch);
    if (command.code == CL_SUCCESS)
        command.code = clfftEnqueueTransform(baked->handle, baked->direction, 1, &command.handle, 0,
                                             NULL, NULL, &from, &to, spare);
    const cl_int code = ga_command_end(&command);
    pthread_mutex_unlock(&lock);

    GA_TRY(status_of(code, "run clFFT"));
    ga_context_count(ga_context_of(queue), GA_COUNT_LAUNCHES, 1);
    return GA_OK;
}
