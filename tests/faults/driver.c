/* The library's calls to OpenCL, but for those in reuse.c. */
#include "driver.h"

#include "ledger.h"

#define UNPACK(...) __VA_ARGS__

#define PLAIN(name, parameters, arguments)                        \
    WRAP(name);                                                   \
    cl_int wrapped_##name parameters                              \
    {                                                             \
        const cl_int code = injected(#name, false);               \
        return code != CL_SUCCESS ? code : real_##name arguments; \
    }

#define QUERY(name, parameters, arguments)                                                   \
    PLAIN(name, (UNPACK parameters, cl_uint what, size_t size, void *value, size_t *needed), \
          (UNPACK arguments, what, size, value, needed))

/* A wait that fails has still waited: of work that may or may not go on, nothing can be asked. */
#define WAIT(name, parameters, arguments)                          \
    WRAP(name);                                                    \
    cl_int wrapped_##name parameters                               \
    {                                                              \
        const cl_int code = real_##name arguments;                 \
        return code != CL_SUCCESS ? code : injected(#name, false); \
    }

#define ENQUEUE(name, uses_device_memory, parameters, arguments)                   \
    WRAP(name);                                                                    \
    cl_int wrapped_##name(UNPACK parameters, cl_uint count, const cl_event *after, \
                          cl_event *event)                                         \
    {                                                                              \
        cl_int code = injected(#name, uses_device_memory);                         \
        if (code == CL_SUCCESS)                                                    \
            code = real_##name(UNPACK arguments, count, after, event);             \
        if (code == CL_SUCCESS && event)                                           \
            ledger_add(*event, 0, #name);                                          \
        return code;                                                               \
    }

#define CREATE(type, name, bytes, parameters, arguments) \
    WRAP(name);                                          \
    type wrapped_##name(UNPACK parameters, cl_int *code) \
    {                                                    \
        if (refuses(#name, (bytes) > 0, code))           \
            return NULL;                                 \
        type made = real_##name(UNPACK arguments, code); \
        ledger_add(made, bytes, #name);                  \
        return made;                                     \
    }

#define COUNTED(type, Type)                       \
    WRAP(clRetain##Type);                         \
    cl_int wrapped_clRetain##Type(type object)    \
    {                                             \
        ledger_add(object, 0, "clRetain" #Type);  \
        return real_clRetain##Type(object);       \
    }                                             \
    WRAP(clRelease##Type);                        \
    cl_int wrapped_clRelease##Type(type object)   \
    {                                             \
        ledger_remove(object, "clRelease" #Type); \
        return real_clRelease##Type(object);      \
    }

static bool may_be_unallocated(cl_mem memory);

// clang-format off
COUNTED(cl_command_queue, CommandQueue)
COUNTED(cl_context, Context)
COUNTED(cl_event, Event)
COUNTED(cl_kernel, Kernel)
COUNTED(cl_mem, MemObject)
COUNTED(cl_program, Program)

CREATE(cl_mem, clCreateBuffer, size,
       (cl_context context, cl_mem_flags flags, size_t size, void *host),
       (context, flags, size, host))
CREATE(cl_command_queue, clCreateCommandQueue, 0,
       (cl_context context, cl_device_id device, cl_command_queue_properties properties),
       (context, device, properties))
CREATE(cl_kernel, clCreateKernel, 0, (cl_program program, const char *name), (program, name))
CREATE(cl_event, clCreateUserEvent, 0, (cl_context context), (context))

QUERY(clGetCommandQueueInfo, (cl_command_queue queue), (queue))
QUERY(clGetContextInfo, (cl_context context), (context))
QUERY(clGetDeviceInfo, (cl_device_id device), (device))
QUERY(clGetEventInfo, (cl_event event), (event))
QUERY(clGetEventProfilingInfo, (cl_event event), (event))
QUERY(clGetKernelInfo, (cl_kernel kernel), (kernel))
QUERY(clGetKernelWorkGroupInfo, (cl_kernel kernel, cl_device_id device), (kernel, device))
QUERY(clGetMemObjectInfo, (cl_mem memory), (memory))
QUERY(clGetPlatformInfo, (cl_platform_id platform), (platform))
QUERY(clGetProgramBuildInfo, (cl_program program, cl_device_id device), (program, device))
QUERY(clGetProgramInfo, (cl_program program), (program))

ENQUEUE(clEnqueueBarrierWithWaitList, false, (cl_command_queue queue), (queue))
ENQUEUE(clEnqueueCopyBuffer, true,
        (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_at, size_t to_at, size_t size),
        (queue, from, to, from_at, to_at, size))
ENQUEUE(clEnqueueMarkerWithWaitList, false, (cl_command_queue queue), (queue))
ENQUEUE(clEnqueueMigrateMemObjects, true,
        (cl_command_queue queue, cl_uint n, const cl_mem *memories, cl_mem_migration_flags flags),
        (queue, n, memories, flags))
ENQUEUE(clEnqueueNDRangeKernel, true,
        (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
         const size_t *global, const size_t *local),
        (queue, kernel, rank, offset, global, local))
ENQUEUE(clEnqueueReadBuffer, may_be_unallocated(memory),
        (cl_command_queue queue, cl_mem memory, cl_bool waits, size_t at, size_t size, void *host),
        (queue, memory, waits, at, size, host))
ENQUEUE(clEnqueueWriteBuffer, may_be_unallocated(memory),
        (cl_command_queue queue, cl_mem memory, cl_bool waits, size_t at, size_t size,
         const void *host),
        (queue, memory, waits, at, size, host))
ENQUEUE(clEnqueueUnmapMemObject, false, (cl_command_queue queue, cl_mem memory, void *host),
        (queue, memory, host))

WAIT(clFinish, (cl_command_queue queue), (queue))
WAIT(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events))

PLAIN(clFlush, (cl_command_queue queue), (queue))
PLAIN(clGetPlatformIDs, (cl_uint room, cl_platform_id *found, cl_uint *count), (room, found, count))
PLAIN(clGetDeviceIDs,
      (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *found,
       cl_uint *count),
      (platform, type, room, found, count))
PLAIN(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
      (kernel, index, size, value))
PLAIN(clSetMemObjectDestructorCallback,
      (cl_mem memory, void (CL_CALLBACK *call)(cl_mem, void *), void *data), (memory, call, data))
// clang-format on

/* A buffer that was made with its content has its memory. */
static bool may_be_unallocated(cl_mem memory)
{
    cl_mem_flags flags = 0;
    real_clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    return !(flags & CL_MEM_COPY_HOST_PTR);
}

WRAP(clEnqueueMapBuffer);
void *wrapped_clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool waits,
                                 cl_map_flags flags, size_t at, size_t size, cl_uint count,
                                 const cl_event *after, cl_event *event, cl_int *code)
{
    if (refuses("clEnqueueMapBuffer", true, code))
        return NULL;
    return real_clEnqueueMapBuffer(queue, memory, waits, flags, at, size, count, after, event,
                                   code);
}

/* It fails only as a trial's first failure: if it never worked, nothing could free the queue. */
WRAP(clSetUserEventStatus);
cl_int wrapped_clSetUserEventStatus(cl_event event, cl_int state)
{
    const cl_int code = has_struck() ? CL_SUCCESS : injected("clSetUserEventStatus", false);
    return code != CL_SUCCESS ? code : real_clSetUserEventStatus(event, state);
}
