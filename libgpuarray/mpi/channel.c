#include "mpi/channel.h"

#include <gpuarray/gpuarray.h>
#include <gpuarray/opencl.h>

#include "base/error.h"
#include "mpi/device.h"
#include "mpi/operand.h"

/* OpenCL allows a transfer between a CL_MEM_USE_HOST_PTR buffer and its own host memory, and a
 * CPU's driver skips that copy. So kernels pack straight into the memory that MPI sends. */
static ga_array *array_over(ga_queue *queue, void *host, int64_t bytes)
{
    cl_int code;
    cl_mem buffer =
        clCreateBuffer(ga_context_cl(ga_queue_context(queue)),
                       CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, (size_t)bytes, host, &code);
    if (!buffer)
        return ga_fail_null(GA_ERR_DEVICE, "cannot make a buffer over host memory: error %d", code);
    ga_array *array = ga_array_from_cl(queue, GA_U8, GA_SHAPE(bytes), buffer, 0);
    clReleaseMemObject(buffer);
    return array;
}

static ga_queue *queue_beside(const ga_queue *queue)
{
    ga_context *context = ga_queue_context(queue);
    const ga_devices devices = ga_context_devices(context);
    int index = 0;
    while (index < devices.n - 1 && devices.v[index] != ga_queue_device(queue))
        index++;
    return ga_queue_new(context, index, 0);
}

ga_status ga_channel_open(ga_channel *channel, ga_queue *queue, int64_t chunk_bytes)
{
    const bool on_cpu = ga_type_of_queue(queue) == GA_DEVICE_CPU;
    *channel = (ga_channel){.compute = queue, .transfer = on_cpu ? queue : queue_beside(queue)};
    GA_TRY(ga_status_of(channel->transfer));
    for (ga_channel_slot *slot = channel->slots; slot < channel->slots + GA_CHANNEL_SLOTS; slot++) {
        slot->host = ga_host_alloc(queue, (size_t)chunk_bytes);
        GA_TRY(ga_status_of(slot->host));
        slot->device = ga_keep(on_cpu ? array_over(queue, slot->host, chunk_bytes)
                                      : ga_empty(queue, GA_U8, GA_SHAPE(chunk_bytes)));
        GA_TRY(ga_status_of(slot->device));
    }
    return GA_OK;
}

void ga_channel_close(ga_channel *channel)
{
    if (channel->transfer != channel->compute)
        ga_queue_free(channel->transfer);
    for (ga_channel_slot *slot = channel->slots; slot < channel->slots + GA_CHANNEL_SLOTS; slot++) {
        ga_free(slot->device);
        ga_host_free(channel->compute, slot->host);
    }
}

/* The start of the slot's device memory, as an array like `piece`. */
static ga_array *packed_like(const ga_channel_slot *slot, const ga_array *piece)
{
    const ga_range used = {GA_RANGE_SLICE, 0, ga_size(piece), 1};
    ga_array *elements = ga_reinterpret(slot->device, ga_dtype_of(piece));
    return ga_reshape(ga_slice_ranges(elements, (ga_ranges){&used, 1}), ga_shape(piece));
}

ga_status ga_channel_download(const ga_channel *channel, const ga_channel_slot *slot,
                              const ga_array *piece, ga_event **busy)
{
    GA_TRY(ga_status_of(piece));
    if (!ga_is_contiguous(piece))
        piece = ga_copy(packed_like(slot, piece), piece);
    GA_TRY(ga_status_of(piece));
    return ga_read_async(slot->host, ga_bytes_in(piece), GA_AUTO,
                         ga_on_queue(piece, channel->transfer), busy);
}

ga_status ga_channel_upload(const ga_channel *channel, const ga_channel_slot *slot, ga_array *piece,
                            ga_event **busy)
{
    GA_TRY(ga_status_of(piece));
    ga_array *landed = ga_is_contiguous(piece) ? piece : packed_like(slot, piece);
    GA_TRY(ga_write_async(ga_on_queue(landed, channel->transfer), slot->host, ga_bytes_in(piece),
                          GA_AUTO, busy));
    if (landed == piece)
        return GA_OK;

    /* On a CPU the kernel reads the host's memory, so the slot is busy until that has ended. */
    GA_TRY(ga_status_of(ga_copy(piece, landed)));
    ga_event *unpacked = ga_queue_mark(channel->compute);
    GA_TRY(ga_status_of(unpacked));
    ga_event_free(*busy);
    *busy = unpacked;
    return GA_OK;
}
