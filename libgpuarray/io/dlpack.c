#include <gpuarray/dlpack.h>
#include <gpuarray/opencl.h>
#include <gpuarray/scope.h>

#include <dlpack/dlpack.h>
#include <inttypes.h>
#include <limits.h>

#include "array/handle.h"
#include "base/error.h"
#include "base/memory.h"
#include "layout/rearrange.h"
#include "runtime/queue/command.h"
#include "runtime/queue/opencl.h"

static DLDataType type_of(ga_dtype dtype)
{
    enum { BOOL_CODE = 6 }; /* kDLBool, which older headers lack */
    static const uint8_t codes[] = {
        [GA_KIND_BOOL] = BOOL_CODE, [GA_KIND_UNSIGNED] = kDLUInt,   [GA_KIND_SIGNED] = kDLInt,
        [GA_KIND_REAL] = kDLFloat,  [GA_KIND_COMPLEX] = kDLComplex,
    };
    return (DLDataType){.code = codes[ga_dtype_kind(dtype)],
                        .bits = (uint8_t)(CHAR_BIT * ga_dtype_size(dtype)),
                        .lanes = 1};
}

/* ---- Export ---- */

static void delete_export(DLManagedTensor *tensor)
{
    ga_free(tensor->manager_ctx);
    free(tensor);
}

static int device_number(const ga_queue *queue)
{
    const ga_devices devices = ga_context_devices(ga_context_of(queue));
    int number = 0;
    while (number < devices.n - 1 && devices.v[number] != ga_queue_device(queue))
        number++;
    return number;
}

DLManagedTensor *ga_to_dlpack(const ga_array *a)
{
    GA_ENTER();
    size_t byte_offset;
    cl_mem memory = ga_array_cl(a, &byte_offset);
    if (!memory)
        return NULL;
    if (a->read_only)
        return ga_fail_null(GA_ERR_ARGUMENT,
                            "a is read-only, which a tensor cannot say: export a ga_copy of it");
    if (ga_queue_finish(a->queue) != GA_OK)
        return NULL;

    DLManagedTensor *tensor = ga_allocate(1, sizeof *tensor);
    ga_array *held = tensor ? ga_handle_new(a->queue, &a->view) : NULL;
    if (!held) {
        free(tensor);
        return NULL;
    }
    const bool is_empty = ga_layout_size(&held->view.layout) == 0;
    tensor->dl_tensor = (DLTensor){.data = is_empty ? NULL : memory,
                                   .device = {kDLOpenCL, device_number(a->queue)},
                                   .ndim = held->view.layout.rank,
                                   .dtype = type_of(held->view.dtype),
                                   .shape = held->view.layout.shape,
                                   .strides = held->view.layout.strides,
                                   .byte_offset = is_empty ? 0 : byte_offset};
    tensor->manager_ctx = ga_keep(held);
    tensor->deleter = delete_export;
    return tensor;
}

/* ---- Import ---- */

static ga_status find_dtype(DLDataType type, ga_dtype *dtype)
{
    for (*dtype = GA_BOOL; *dtype <= GA_C128; ++*dtype) {
        const DLDataType known = type_of(*dtype);
        if (type.code == known.code && type.bits == known.bits && type.lanes == known.lanes)
            return GA_OK;
    }
    return ga_fail(GA_ERR_DTYPE, "no dtype has the tensor's code %d, bits %d and lanes %d",
                   type.code, type.bits, type.lanes);
}

/* Gives the tensor's dtype and shape, in C order and over no buffer yet. */
static ga_status describe(ga_view *view, const ga_queue *queue, const DLTensor *tensor)
{
    if (tensor->device.device_type != kDLOpenCL)
        return ga_fail(GA_ERR_UNSUPPORTED, "the tensor's device type is %d, and not kDLOpenCL (%d)",
                       (int)tensor->device.device_type, kDLOpenCL);
    if (tensor->ndim < 0)
        return ga_fail(GA_ERR_ARGUMENT, "the tensor's ndim is %d", tensor->ndim);
    GA_TRY(find_dtype(tensor->dtype, &view->dtype));
    GA_TRY(ga_handle_check_dtype(queue, view->dtype));
    GA_TRY(ga_shape_check((ga_ints){tensor->shape, tensor->ndim}));
    ga_layout_contiguous(&view->layout, tensor->ndim, tensor->shape);
    if (!tensor->data && ga_layout_size(&view->layout) > 0)
        return ga_fail(GA_ERR_ARGUMENT, "the tensor has shape %s, but its data is NULL",
                       ga_layout_text(&view->layout).text);
    return GA_OK;
}

static ga_status place(ga_view *view, const DLTensor *tensor, const ga_region *region)
{
    const size_t element = ga_dtype_size(view->dtype);
    if (tensor->byte_offset % element != 0)
        return ga_fail(GA_ERR_ARGUMENT,
                       "the tensor's byte_offset of %" PRIu64 " is not a whole number of %s",
                       tensor->byte_offset, ga_dtype_name(view->dtype));
    ga_layout within = {.offset = (int64_t)(region->start / element)};
    ga_layout_append(&within, (int64_t)(region->bytes / element), 1);
    const ga_ints strides = {tensor->strides ? tensor->strides : view->layout.strides,
                             tensor->ndim};
    GA_TRY(ga_layout_restride(&within, ga_layout_shape(&view->layout), strides,
                              (int64_t)(tensor->byte_offset / element)));
    if (ga_layout_size(&within) > 0) {
        int64_t lowest, highest;
        ga_layout_span(&within, &lowest, &highest);
        GA_TRY(ga_region_check_end(region, (size_t)(highest + 1) * element));
    }
    view->buffer = region->buffer;
    view->layout = within;
    return GA_OK;
}

static ga_array *adopt(ga_queue *queue, ga_view *view, const DLTensor *tensor)
{
    ga_region region;
    if (ga_region_adopt(ga_context_of(queue), tensor->data, &region) != GA_OK)
        return NULL;
    ga_array *a = place(view, tensor, &region) == GA_OK ? ga_handle_new(queue, view) : NULL;
    ga_buffer_release(region.buffer);
    if (a)
        a->read_only = region.read_only || ga_layout_may_repeat(&view->layout);
    return a;
}

typedef struct import {
    ga_loan loan;
    ga_queue *queue;
    DLManagedTensor *tensor;
} import;

static void give_back(DLManagedTensor *tensor)
{
    if (tensor->deleter)
        tensor->deleter(tensor);
}

/* The producer may reuse the memory as soon as it has it back, so all work on it ends first, and
 * its faults are reported. */
static void end_import(ga_loan *loan, ga_buffer *buffer)
{
    import *ended = (import *)loan;
    ga_command command;
    if (ga_command_begin(&command, ended->queue) == GA_OK) {
        ga_command_writes(&command, buffer);
        ga_command_end(&command);
    }
    ga_queue_finish(ended->queue);
    give_back(ended->tensor);
    ga_queue_release(ended->queue);
    free(ended);
}

ga_array *ga_from_dlpack(ga_queue *q, DLManagedTensor *tensor)
{
    GA_ENTER();
    if (!q || !tensor) {
        ga_fail_null_argument(q ? "tensor" : "q");
        return NULL;
    }
    ga_view view = {.source = GA_SOURCE_BUFFER};
    if (describe(&view, q, &tensor->dl_tensor) != GA_OK)
        return NULL;
    import *held = ga_allocate(1, sizeof *held);
    if (!held)
        return NULL;
    ga_array *a = tensor->dl_tensor.data
                      ? adopt(q, &view, &tensor->dl_tensor)
                      : ga_handle_allocate(q, view.dtype, view.layout.rank, view.layout.shape);

    /* An export of our own holds the buffer, which therefore must not hold it in turn. */
    if (a && tensor->deleter != delete_export && ga_buffer_is_adopted(a->view.buffer)) {
        *held = (import){.loan.end = end_import, .queue = ga_queue_retain(q), .tensor = tensor};
        ga_buffer_add_loan(a->view.buffer, &held->loan);
        return a;
    }
    free(held);
    if (a)
        give_back(tensor);
    return a;
}
