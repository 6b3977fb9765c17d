#include "buffers.h"

#include <stdlib.h>

#include "data.h"
#include "failure.h"

case_buffers buffers;

bool buffer_create(cl_mem *buffer, cl_mem_flags flags, size_t bytes)
{
    cl_int status;
    *buffer = clCreateBuffer(buffers.on->context, flags, bytes, NULL, &status);
    return succeeded(status, "clCreateBuffer");
}

/* Uploads one period, and doubles it on the device. */
static bool create_operand(cl_mem *buffer, operand source)
{
    cl_command_queue commands = buffers.on->commands;
    const size_t total = type_bytes(source.type);
    size_t done = (size_t)source.period * ga_dtype_size(source.type->dtype);
    void *period = operand_period(&source);
    bool ok =
        period && buffer_create(buffer, CL_MEM_READ_WRITE, total) &&
        CALL(clEnqueueWriteBuffer, commands, *buffer, CL_TRUE, 0, done, period, 0, NULL, NULL);
    free(period);
    for (; ok && done < total; done *= 2)
        ok = CALL(clEnqueueCopyBuffer, commands, *buffer, *buffer, 0, done,
                  done < total - done ? done : total - done, 0, NULL, NULL);
    return ok;
}

bool buffers_open(const rig *on, const bench_case *c)
{
    buffers = (case_buffers){.on = on, .of = c};
    return create_operand(&buffers.x, operand_x(c)) &&
           (c->y.dtype == GA_AUTO || create_operand(&buffers.y, operand_y(c))) &&
           buffer_create(&buffers.z, CL_MEM_READ_WRITE, type_bytes(&c->z));
}

bool buffers_finish(void)
{
    return CALL(clFinish, buffers.on->commands);
}

bool buffers_poison(void)
{
    const cl_uint nan_bits = CL_UINT_MAX; /* as a float, and twice over as a double */
    return CALL(clEnqueueFillBuffer, buffers.on->commands, buffers.z, &nan_bits, sizeof nan_bits, 0,
                type_bytes(&buffers.of->z), 0, NULL, NULL);
}

bool buffers_read(void *elements, int64_t first, int64_t count)
{
    const size_t element = ga_dtype_size(buffers.of->z.dtype);
    return CALL(clEnqueueReadBuffer, buffers.on->commands, buffers.z, CL_TRUE,
                (size_t)first * element, (size_t)count * element, elements, 0, NULL, NULL);
}

void buffers_close(void)
{
    clFinish(buffers.on->commands);
    const cl_mem all[] = {buffers.x, buffers.y, buffers.z};
    for (size_t i = 0; i < sizeof all / sizeof(cl_mem); i++)
        if (all[i])
            clReleaseMemObject(all[i]);
    buffers = (case_buffers){0};
}
