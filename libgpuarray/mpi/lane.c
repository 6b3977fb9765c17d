#include "mpi/lane.h"

#include <gpuarray/gpuarray.h>
#include <gpuarray/opencl.h>

#include "base/error.h"
#include "mpi/device.h"
#include "mpi/operand.h"

/* OpenCL allows a transfer between such a buffer and the very memory beneath it, which a CPU's
 * driver skips. So kernels pack straight into what MPI sends. */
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

ga_status ga_lane_open(ga_lane *lane, ga_queue *queue, int64_t chunk_bytes)
{
    const bool on_cpu = ga_type_of_queue(queue) == GA_DEVICE_CPU;
    *lane = (ga_lane){.compute = queue, .transfer = on_cpu ? queue : queue_beside(queue)};
    GA_TRY(ga_status_of(lane->transfer));
    for (ga_berth *berth = lane->berths; berth < lane->berths + GA_BERTHS; berth++) {
        berth->host = ga_host_alloc(queue, (size_t)chunk_bytes);
        GA_TRY(ga_status_of(berth->host));
        berth->device = ga_keep(on_cpu ? array_over(queue, berth->host, chunk_bytes)
                                       : ga_empty(queue, GA_U8, GA_SHAPE(chunk_bytes)));
        GA_TRY(ga_status_of(berth->device));
    }
    return GA_OK;
}

void ga_lane_close(ga_lane *lane)
{
    if (lane->transfer != lane->compute)
        ga_queue_free(lane->transfer);
    for (ga_berth *berth = lane->berths; berth < lane->berths + GA_BERTHS; berth++) {
        ga_free(berth->device);
        ga_host_free(lane->compute, berth->host);
    }
}

/* The start of the berth's device memory, as an array like `piece`. */
static ga_array *packed_like(const ga_berth *berth, const ga_array *piece)
{
    const ga_range used = {GA_RANGE_SLICE, 0, ga_size(piece), 1};
    ga_array *elements = ga_reinterpret(berth->device, ga_dtype_of(piece));
    return ga_reshape(ga_slice_ranges(elements, (ga_ranges){&used, 1}), ga_shape(piece));
}

ga_status ga_lane_download(const ga_lane *lane, const ga_berth *berth, const ga_array *piece,
                           ga_event **busy)
{
    GA_TRY(ga_status_of(piece));
    if (!ga_is_contiguous(piece))
        piece = ga_copy(packed_like(berth, piece), piece);
    GA_TRY(ga_status_of(piece));
    return ga_read_async(berth->host, ga_bytes_in(piece), GA_AUTO,
                         ga_on_queue(piece, lane->transfer), busy);
}

ga_status ga_lane_upload(const ga_lane *lane, const ga_berth *berth, ga_array *piece,
                         ga_event **busy)
{
    GA_TRY(ga_status_of(piece));
    ga_array *landed = ga_is_contiguous(piece) ? piece : packed_like(berth, piece);
    GA_TRY(ga_write_async(ga_on_queue(landed, lane->transfer), berth->host, ga_bytes_in(piece),
                          GA_AUTO, busy));
    if (landed == piece)
        return GA_OK;

    /* On a CPU the kernel reads the host's memory, so the berth is busy until that has ended. */
    GA_TRY(ga_status_of(ga_copy(piece, landed)));
    ga_event *unpacked = ga_queue_mark(lane->compute);
    GA_TRY(ga_status_of(unpacked));
    ga_event_free(*busy);
    *busy = unpacked;
    return GA_OK;
}
