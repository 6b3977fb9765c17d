/* VkFFT's OpenCL back end: forward transforms, out of place, on the same device. */
#define VKFFT_BACKEND 3
#include <vkFFT.h>

#include "buffers.h"
#include "failure.h"

/* VkFFT keeps pointers to these. */
static struct vkfft_state {
    bool planned;
    VkFFTApplication plan;
    rig on;
    uint64_t x_bytes, z_bytes;
} state;

static bool accepts(const rig *on, const bench_case *c)
{
    (void)on;
    return c->work == WORK_FFT || c->work == WORK_RFFT;
}

/* VkFFT lists axes from the fastest. Those before the first transformed one are the batch. */
static void describe_axes(const bench_case *c, VkFFTConfiguration *configuration)
{
    const int64_t first = c->axes[0], last = c->axes[c->axis_count - 1];
    configuration->numberBatches = (uint64_t)(first ? c->x.shape[0] : 1);
    for (int64_t axis = c->x.rank - 1; axis >= first; axis--) {
        const uint64_t i = configuration->FFTdim++;
        configuration->size[i] = (uint64_t)c->x.shape[axis];
        configuration->omitDimension[i] = axis > last;
        configuration->inputBufferStride[i] = (uint64_t)type_stride(&c->x, axis - 1);
        configuration->bufferStride[i] = (uint64_t)type_stride(&c->z, axis - 1);
    }
}

static bool open_case(const rig *on, const bench_case *c)
{
    if (!buffers_open(on, c))
        return false;
    state.on = *on;
    state.x_bytes = type_bytes(&c->x);
    state.z_bytes = type_bytes(&c->z);
    VkFFTConfiguration configuration = {
        .device = &state.on.device,
        .context = &state.on.context,
        .isInputFormatted = 1,
        .inputBuffer = &buffers.x,
        .inputBufferSize = &state.x_bytes,
        .buffer = &buffers.z,
        .bufferSize = &state.z_bytes,
        .doublePrecision = c->x.dtype == GA_C128,
        .performR2C = c->work == WORK_RFFT,
        .makeForwardPlanOnly = 1,
    };
    describe_axes(c, &configuration);
    state.planned = CALL(initializeVkFFT, &state.plan, configuration);
    return state.planned;
}

static bool call(void)
{
    enum { FORWARD = -1 };
    VkFFTLaunchParams launch = {.commandQueue = &state.on.commands};
    return CALL(VkFFTAppend, &state.plan, FORWARD, &launch);
}

static void close_case(void)
{
    buffers_close();
    if (state.planned)
        deleteVkFFT(&state.plan);
    state = (struct vkfft_state){0};
}

const contender subject = {
    "vkfft", accepts, open_case, call, buffers_finish, buffers_poison, buffers_read, close_case,
};
