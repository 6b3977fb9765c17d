/* Lending the driver's objects, and adopting the user's. */
#include "runtime/queue/opencl.h"

#include "base/memory.h"
#include "runtime/queue/event.h"

enum { BUFFER_ALIGNMENT = 128 };

static bool is_usable(const void *handle, const char *what)
{
    if (!handle)
        ga_fail_null_argument(what);
    return handle && ga_refuse_forked_child() == GA_OK;
}

cl_device_id ga_device_cl(const ga_device *device)
{
    GA_ENTER();
    return is_usable(device, "the device") ? device->handle : NULL;
}

cl_context ga_context_cl(const ga_context *context)
{
    GA_ENTER();
    return is_usable(context, "the context") ? ga_context_handle(context) : NULL;
}

cl_command_queue ga_queue_cl(const ga_queue *q)
{
    GA_ENTER();
    if (!is_usable(q, "the queue"))
        return NULL;
    ga_context_timelines(ga_context_of(q))->is_exposed = true;
    return ga_queue_handle(q);
}

cl_event ga_event_cl(const ga_event *event)
{
    GA_ENTER();
    return is_usable(event, "the event") ? ga_event_handle(event) : NULL;
}

const ga_device *ga_device_from_cl(cl_device_id device)
{
    GA_ENTER();
    return is_usable(device, "the device") ? ga_device_adopt(device) : NULL;
}

static bool adopt_devices(cl_context context, const ga_device **devices, size_t count)
{
    cl_device_id *handles = ga_allocate(count, sizeof(cl_device_id));
    if (!handles)
        return false;
    const cl_int code = clGetContextInfo(context, CL_CONTEXT_DEVICES, count * sizeof(cl_device_id),
                                         (void *)handles, NULL);
    bool adopted = ga_driver_status(code, "query the context") == GA_OK;
    for (size_t i = 0; adopted && i < count; i++) {
        devices[i] = ga_device_adopt(handles[i]);
        adopted = devices[i];
    }
    free((void *)handles);
    return adopted;
}

ga_context *ga_context_from_cl(cl_context context)
{
    GA_ENTER();
    if (!is_usable(context, "the context"))
        return NULL;
    ga_context *known = ga_context_known_as(context);
    if (known)
        return known;
    size_t bytes = 0;
    const cl_int code = clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &bytes);
    if (ga_driver_status(code, "query the context") != GA_OK)
        return NULL;

    const size_t count = bytes / sizeof(cl_device_id);
    const ga_device **devices = ga_allocate(count, sizeof(ga_device *));
    ga_context *adopted = devices && adopt_devices(context, devices, count)
                              ? ga_context_around(context, (ga_devices){devices, (int)count})
                              : NULL;
    free((void *)devices);
    return adopted;
}

/* The context's own devices are searched first, since no other list has the emulator. */
static const ga_device *device_in(const ga_context *context, cl_device_id handle)
{
    const ga_devices devices = ga_context_devices(context);
    for (int i = 0; i < devices.n; i++) {
        if (devices.v[i]->handle == handle)
            return devices.v[i];
    }
    return ga_device_adopt(handle);
}

ga_queue *ga_queue_from_cl(cl_command_queue queue)
{
    GA_ENTER();
    if (!is_usable(queue, "the queue"))
        return NULL;
    cl_command_queue_properties properties;
    cl_context its_context;
    cl_device_id its_device;
    if (GA_QUERY(CommandQueue, queue, CL_QUEUE_PROPERTIES, &properties) != GA_OK ||
        GA_QUERY(CommandQueue, queue, CL_QUEUE_CONTEXT, &its_context) != GA_OK ||
        GA_QUERY(CommandQueue, queue, CL_QUEUE_DEVICE, &its_device) != GA_OK)
        return NULL;
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return ga_fail_null(
            GA_ERR_UNSUPPORTED,
            "the queue runs out of order: make one that runs in order, on its context");

    ga_context *context = ga_context_from_cl(its_context);
    const ga_device *device = context ? device_in(context, its_device) : NULL;
    ga_queue *adopted = device ? ga_queue_around(context, device, queue) : NULL;
    if (adopted)
        ga_context_timelines(context)->is_exposed = true;
    ga_context_free(context);
    return adopted;
}

ga_event *ga_event_from_cl(cl_event event)
{
    GA_ENTER();
    if (!is_usable(event, "the event"))
        return NULL;
    cl_context its_context;
    cl_command_queue its_queue;
    if (GA_QUERY(Event, event, CL_EVENT_CONTEXT, &its_context) != GA_OK ||
        GA_QUERY(Event, event, CL_EVENT_COMMAND_QUEUE, &its_queue) != GA_OK)
        return NULL;
    ga_context *context = ga_context_from_cl(its_context);
    ga_event *adopted = context ? ga_event_around(context, event) : NULL;
    if (adopted)
        ga_context_timelines(context)->is_exposed = true;
    ga_context_free(context);
    if (!adopted)
        return NULL;
    if (its_queue)
        clFlush(its_queue);
    return adopted;
}

static ga_status check_memory(const ga_context *context, cl_mem memory, cl_mem whole)
{
    cl_mem_object_type type;
    GA_TRY(GA_QUERY(MemObject, memory, CL_MEM_TYPE, &type));
    if (type != CL_MEM_OBJECT_BUFFER)
        return ga_fail(GA_ERR_UNSUPPORTED, "the memory object is not a buffer");

    cl_context its_context;
    GA_TRY(GA_QUERY(MemObject, memory, CL_MEM_CONTEXT, &its_context));
    if (its_context != ga_context_handle(context))
        return ga_fail(GA_ERR_QUEUE, "the buffer is of another context than the queue: adopt its "
                                     "own with ga_context_from_cl");

    void *address;
    GA_TRY(GA_QUERY(MemObject, whole, CL_MEM_HOST_PTR, &address));
    if ((uintptr_t)address % BUFFER_ALIGNMENT != 0)
        return ga_fail(GA_ERR_UNSUPPORTED,
                       "the buffer's host memory, at %p, is not aligned to %d bytes", address,
                       BUFFER_ALIGNMENT);
    return GA_OK;
}

ga_status ga_region_adopt(ga_context *context, cl_mem memory, ga_region *region)
{
    if (!is_usable(memory, "the buffer"))
        return ga_last_status();
    cl_mem parent;
    GA_TRY(GA_QUERY(MemObject, memory, CL_MEM_ASSOCIATED_MEMOBJECT, &parent));
    cl_mem whole = parent ? parent : memory;
    GA_TRY(check_memory(context, memory, whole));

    cl_mem_flags flags;
    GA_TRY(GA_QUERY(MemObject, memory, CL_MEM_FLAGS, &flags));
    if (flags & CL_MEM_WRITE_ONLY)
        return ga_fail(GA_ERR_UNSUPPORTED,
                       "the buffer is CL_MEM_WRITE_ONLY, and kernels read arrays");

    *region = (ga_region){.read_only = flags & CL_MEM_READ_ONLY};
    GA_TRY(GA_QUERY(MemObject, memory, CL_MEM_OFFSET, &region->start));
    GA_TRY(GA_QUERY(MemObject, memory, CL_MEM_SIZE, &region->bytes));
    GA_TRY(GA_QUERY(MemObject, whole, CL_MEM_SIZE, &region->whole_bytes));
    const cl_int code = ga_pool_adopt(ga_context_pool(context), whole, (int64_t)region->whole_bytes,
                                      &region->buffer);
    if (code == CL_INVALID_MEM_OBJECT)
        return ga_fail(GA_ERR_ARGUMENT,
                       "the buffer's array was freed, and the pool has taken it back");
    return ga_driver_status(code, "adopt the buffer");
}

ga_status ga_region_check_end(const ga_region *region, size_t end)
{
    const size_t whole_words = region->whole_bytes / sizeof(uint32_t);
    if (end <= whole_words * sizeof(uint32_t))
        return GA_OK;
    return ga_fail(GA_ERR_UNSUPPORTED,
                   "the array ends in the last, partial word of a buffer of %zu bytes, and "
                   "kernels read whole words: make the buffer %zu bytes long",
                   region->whole_bytes, (whole_words + 1) * sizeof(uint32_t));
}
