/* CLBlast: matmul and matvec, on the same device. */
#include <string.h>

#include <clblast_c.h>

#include "buffers.h"
#include "failure.h"
#include "primitives.h"

/* x is rows x depth, and y is depth x columns. */
static struct clblast_state {
    size_t rows, depth, columns;
    cl_mem scratch;
} state;

static bool accepts(const rig *on, const bench_case *c)
{
    (void)on;
    const char *name = c->primitive ? c->primitive->name : "";
    return strcmp(name, "matmul") == 0 || strcmp(name, "matvec") == 0;
}

/* GEMM would allocate its scratch in every call if it were not given one. */
static bool open_case(const rig *on, const bench_case *c)
{
    state.rows = (size_t)c->x.shape[0];
    state.depth = (size_t)c->x.shape[1];
    state.columns = (size_t)type_stride(&c->y, 0);
    if (!buffers_open(on, c))
        return false;
    if (c->y.rank == 1)
        return true;

    cl_command_queue commands = on->commands;
    size_t scratch_bytes = 0;
    return CALL(CLBlastSGemmTempBufferSize, CLBlastLayoutRowMajor, CLBlastTransposeNo,
                CLBlastTransposeNo, state.rows, state.columns, state.depth, 0, state.depth, 0,
                state.columns, 0, state.columns, &commands, &scratch_bytes) &&
           (!scratch_bytes || buffer_create(&state.scratch, CL_MEM_READ_WRITE, scratch_bytes));
}

static bool call(void)
{
    cl_command_queue commands = buffers.on->commands;
    if (buffers.of->y.rank == 1)
        return CALL(CLBlastSgemv, CLBlastLayoutRowMajor, CLBlastTransposeNo, state.rows,
                    state.depth, 1, buffers.x, 0, state.depth, buffers.y, 0, 1, 0, buffers.z, 0, 1,
                    &commands, NULL);
    return CALL(CLBlastSgemmWithTempBuffer, CLBlastLayoutRowMajor, CLBlastTransposeNo,
                CLBlastTransposeNo, state.rows, state.columns, state.depth, 1, buffers.x, 0,
                state.depth, buffers.y, 0, state.columns, 0, buffers.z, 0, state.columns, &commands,
                NULL, state.scratch);
}

/* GEMV multiplies the old z by a beta of 0, which would keep a NaN. */
static bool poison(void)
{
    const cl_float huge = CL_FLT_MAX;
    return CALL(clEnqueueFillBuffer, buffers.on->commands, buffers.z, &huge, sizeof huge, 0,
                type_bytes(&buffers.of->z), 0, NULL, NULL);
}

static void close_case(void)
{
    buffers_close();
    if (state.scratch)
        clReleaseMemObject(state.scratch);
    CLBlastClearCache();
    state = (struct clblast_state){0};
}

const contender subject = {
    "clblast", accepts, open_case, call, buffers_finish, poison, buffers_read, close_case,
};
