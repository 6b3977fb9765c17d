/* clFFT: forward transforms, out of place, on the same device. */
#include <clFFT.h>

#include "buffers.h"
#include "failure.h"

static struct clfft_state {
    bool set_up, planned;
    clfftPlanHandle plan;
    cl_mem scratch;
} state;

static bool accepts(const rig *on, const bench_case *c)
{
    (void)on;
    for (int i = 0; i < c->axis_count; i++)
        if (!is_smooth(c->x.shape[c->axes[i]], 13))
            return false;
    return c->work == WORK_FFT || c->work == WORK_RFFT;
}

/* clFFT lists axes from the fastest. The one axis that is not transformed, if any, is the batch. */
static bool describe(const rig *on, const bench_case *c)
{
    const clfftDim rank = (clfftDim)c->axis_count;
    size_t lengths[CASE_MAX_RANK], x_strides[CASE_MAX_RANK], z_strides[CASE_MAX_RANK];
    size_t batch = (size_t)type_size(&c->x);
    for (int i = 0; i < c->axis_count; i++) {
        const int64_t axis = c->axes[c->axis_count - 1 - i];
        lengths[i] = (size_t)c->x.shape[axis];
        x_strides[i] = (size_t)type_stride(&c->x, axis);
        z_strides[i] = (size_t)type_stride(&c->z, axis);
        batch /= lengths[i];
    }
    const int64_t batch_axis = c->axis_count == c->x.rank ? -1 : c->axes[0] ? 0 : c->x.rank - 1;

    const bool real = c->work == WORK_RFFT;
    state.planned = CALL(clfftCreateDefaultPlan, &state.plan, on->context, rank, lengths);
    const clfftPlanHandle plan = state.plan;
    return state.planned &&
           CALL(clfftSetPlanPrecision, plan, c->x.dtype == GA_C128 ? CLFFT_DOUBLE : CLFFT_SINGLE) &&
           CALL(clfftSetLayout, plan, real ? CLFFT_REAL : CLFFT_COMPLEX_INTERLEAVED,
                real ? CLFFT_HERMITIAN_INTERLEAVED : CLFFT_COMPLEX_INTERLEAVED) &&
           CALL(clfftSetResultLocation, plan, CLFFT_OUTOFPLACE) &&
           CALL(clfftSetPlanInStride, plan, rank, x_strides) &&
           CALL(clfftSetPlanOutStride, plan, rank, z_strides) &&
           CALL(clfftSetPlanBatchSize, plan, batch) &&
           CALL(clfftSetPlanDistance, plan, (size_t)type_stride(&c->x, batch_axis),
                (size_t)type_stride(&c->z, batch_axis));
}

static bool open_case(const rig *on, const bench_case *c)
{
    cl_command_queue commands = on->commands;
    size_t scratch_bytes = 0;
    state.set_up = buffers_open(on, c) && CALL(clfftSetup, NULL);
    return state.set_up && describe(on, c) &&
           CALL(clfftBakePlan, state.plan, 1, &commands, NULL, NULL) &&
           CALL(clfftGetTmpBufSize, state.plan, &scratch_bytes) &&
           (!scratch_bytes || buffer_create(&state.scratch, CL_MEM_READ_WRITE, scratch_bytes));
}

static bool call(void)
{
    cl_command_queue commands = buffers.on->commands;
    return CALL(clfftEnqueueTransform, state.plan, CLFFT_FORWARD, 1, &commands, 0, NULL, NULL,
                &buffers.x, &buffers.z, state.scratch);
}

static void close_case(void)
{
    buffers_close();
    if (state.scratch)
        clReleaseMemObject(state.scratch);
    if (state.planned)
        clfftDestroyPlan(&state.plan);
    if (state.set_up)
        clfftTeardown();
    state = (struct clfft_state){0};
}

const contender subject = {
    "clfft", accepts, open_case, call, buffers_finish, buffers_poison, buffers_read, close_case,
};
