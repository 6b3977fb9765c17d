/* The roofs: what the driver takes for a copy, a transfer or a launch with no library above it. */
#include <stdlib.h>

#include "buffers.h"
#include "data.h"
#include "failure.h"

enum { GROUP_SIZE = 256 };

static struct bare_state {
    cl_program program;
    cl_kernel kernel;
    size_t global, local;
    cl_mem pinned; /* mapped at `host` */
    void *host;
} state;

static bool accepts(const rig *on, const bench_case *c)
{
    (void)on;
    return c->work == WORK_COPY || work_is_tiny(c->work) || work_is_transfer(c->work);
}

static bool open_kernel(const rig *on, const bench_case *c)
{
    const char *source = "kernel void add(global float *z, global const float *x,\n"
                         "                global const float *y, uint count)\n"
                         "{\n"
                         "    const uint i = get_global_id(0);\n"
                         "    if (i < count)\n"
                         "        z[i] = x[i] + y[i];\n"
                         "}\n";
    cl_int status;
    state.program = clCreateProgramWithSource(on->context, 1, &source, NULL, &status);
    if (!succeeded(status, "clCreateProgramWithSource") ||
        !CALL(clBuildProgram, state.program, 1, &on->device, "", NULL, NULL))
        return false;
    state.kernel = clCreateKernel(state.program, "add", &status);
    if (!succeeded(status, "clCreateKernel") ||
        !CALL(clGetKernelWorkGroupInfo, state.kernel, on->device, CL_KERNEL_WORK_GROUP_SIZE,
              sizeof state.local, &state.local, NULL))
        return false;

    const cl_uint count = (cl_uint)type_size(&c->z);
    state.local = state.local < GROUP_SIZE ? state.local : GROUP_SIZE;
    state.global = (count + state.local - 1) / state.local * state.local;
    return CALL(clSetKernelArg, state.kernel, 0, sizeof(cl_mem), &buffers.z) &&
           CALL(clSetKernelArg, state.kernel, 1, sizeof(cl_mem), &buffers.x) &&
           CALL(clSetKernelArg, state.kernel, 2, sizeof(cl_mem), &buffers.y) &&
           CALL(clSetKernelArg, state.kernel, 3, sizeof count, &count);
}

static void *map_pinned(const rig *on, size_t bytes)
{
    if (!buffer_create(&state.pinned, CL_MEM_ALLOC_HOST_PTR, bytes))
        return NULL;
    cl_int status;
    void *host = clEnqueueMapBuffer(on->commands, state.pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                    0, bytes, 0, NULL, NULL, &status);
    return succeeded(status, "clEnqueueMapBuffer") ? host : NULL;
}

static bool open_case(const rig *on, const bench_case *c)
{
    if (!buffers_open(on, c))
        return false;
    if (work_is_tiny(c->work))
        return open_kernel(on, c);
    if (c->work == WORK_COPY)
        return true;

    state.host = c->pinned ? map_pinned(on, type_bytes(&c->x)) : allocate(type_bytes(&c->x));
    const operand x = operand_x(c);
    if (state.host)
        operand_write(&x, state.host, type_size(&c->x));
    return state.host;
}

static bool call(void)
{
    cl_command_queue commands = buffers.on->commands;
    const work kind = buffers.of->work;
    if (work_is_tiny(kind))
        return CALL(clEnqueueNDRangeKernel, commands, state.kernel, 1, NULL, &state.global,
                    &state.local, 0, NULL, NULL);

    const size_t bytes = type_bytes(&buffers.of->z);
    if (kind == WORK_UPLOAD)
        return CALL(clEnqueueWriteBuffer, commands, buffers.z, CL_TRUE, 0, bytes, state.host, 0,
                    NULL, NULL);
    if (kind == WORK_DOWNLOAD)
        return CALL(clEnqueueReadBuffer, commands, buffers.x, CL_TRUE, 0, bytes, state.host, 0,
                    NULL, NULL);
    return CALL(clEnqueueCopyBuffer, commands, buffers.x, buffers.z, 0, 0, bytes, 0, NULL, NULL);
}

static bool poison(void)
{
    if (buffers.of->work == WORK_DOWNLOAD)
        return host_poison(buffers.of, state.host);
    return buffers_poison();
}

static bool read_output(void *elements, int64_t first, int64_t count)
{
    if (buffers.of->work == WORK_DOWNLOAD)
        return host_read(buffers.of, state.host, elements, first, count);
    return buffers_read(elements, first, count);
}

static void close_case(void)
{
    if (state.kernel)
        clReleaseKernel(state.kernel);
    if (state.program)
        clReleaseProgram(state.program);
    if (state.pinned && state.host)
        clEnqueueUnmapMemObject(buffers.on->commands, state.pinned, state.host, 0, NULL, NULL);
    if (state.pinned)
        clReleaseMemObject(state.pinned);
    else
        free(state.host);
    state = (struct bare_state){0};
    buffers_close();
}

const contender bare = {
    "opencl", accepts, open_case, call, buffers_finish, poison, read_output, close_case,
};
