/* Transfers with strided host memory. The axes of both sides are put in the order of the host's
 * addresses, so that the device does any transposing or reversing, and the host only closes gaps.
 */
#include <gpuarray/transfer.h>

#include <string.h>

#include "array/transfer.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "layout/rearrange.h"

typedef struct strided_transfer {
    ga_array array; /* borrows from the caller's */
    ga_layout host; /* from offset 0, with strides that fall and are not negative */
    ga_dtype dtype;
    size_t packed_bytes;
} strided_transfer;

static ga_status check_reach(const ga_layout *layout, ga_ints strides, size_t nbytes,
                             ga_dtype dtype)
{
    GA_TRY(ga_ints_check(strides, "the list of strides"));
    if (strides.n != layout->rank)
        return ga_fail(GA_ERR_SHAPE, "shape %s and strides %s differ in length",
                       ga_layout_text(layout).text, ga_shape_text(strides.n, strides.v).text);
    if (ga_layout_size(layout) == 0)
        return GA_OK;

    const size_t elements = nbytes / ga_dtype_size(dtype);
    int64_t room = (elements < GA_MAX_SIZE ? (int64_t)elements : GA_MAX_SIZE) - 1;
    for (int axis = 0; axis < layout->rank && room >= 0; axis++) {
        int64_t reach;
        const bool fits =
            !__builtin_mul_overflow(layout->shape[axis] - 1, strides.v[axis], &reach) &&
            reach >= -room && reach <= room;
        room = fits ? room - ga_magnitude(reach) : -1;
    }
    if (room < 0)
        return ga_fail(GA_ERR_BOUNDS, "shape %s of %s with strides %s does not fit in %zu bytes",
                       ga_layout_text(layout).text, ga_dtype_name(dtype),
                       ga_shape_text(strides.n, strides.v).text, nbytes);
    return GA_OK;
}

static ga_status sort_axes(ga_layout *device, ga_layout *host, const int64_t *strides)
{
    const bool empty = ga_layout_size(device) == 0;
    int64_t order[GA_MAX_RANK];
    *host = (ga_layout){0};
    for (int axis = 0; axis < device->rank; axis++) {
        const int64_t stride = device->shape[axis] > 1 && !empty ? strides[axis] : 0;
        if (stride < 0)
            GA_TRY(ga_layout_flip(device, GA_AXES(axis)));
        ga_layout_append(host, device->shape[axis], ga_magnitude(stride));
        int at = axis;
        for (; at > 0 && host->strides[order[at - 1]] < host->strides[axis]; at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
    GA_TRY(ga_layout_permute(device, (ga_ints){order, device->rank}));
    return ga_layout_permute(host, (ga_ints){order, host->rank});
}

static ga_status plan_transfer(strided_transfer *transfer, const ga_array *a, size_t nbytes,
                               ga_dtype dtype, ga_ints strides)
{
    GA_TRY(check_reach(&a->view.layout, strides, nbytes, dtype));
    transfer->array = (ga_array){.view = a->view, .queue = a->queue};
    transfer->dtype = dtype;
    transfer->packed_bytes = (size_t)(ga_layout_size(&a->view.layout) * ga_dtype_bytes(dtype));
    return sort_axes(&transfer->array.view.layout, &transfer->host, strides.v);
}

/* Copies between the caller's memory and packed memory, in runs as long as have no gaps. */
static void repack(char *to, const char *from, const strided_transfer *transfer,
                   ga_direction direction)
{
    const ga_layout *host = &transfer->host;
    const int64_t bytes = ga_dtype_bytes(transfer->dtype);
    int rank = host->rank;
    int64_t run = 1;
    while (rank > 0 && (host->shape[rank - 1] == 1 || host->strides[rank - 1] == run))
        run *= host->shape[--rank];

    int64_t index[GA_MAX_RANK] = {0}, strided = 0;
    for (int64_t packed = 0, size = ga_layout_size(host); packed < size; packed += run) {
        memcpy(to + (direction == GA_TO_HOST ? strided : packed) * bytes,
               from + (direction == GA_TO_HOST ? packed : strided) * bytes, (size_t)(run * bytes));
        for (int axis = rank - 1; axis >= 0; axis--) {
            strided += host->strides[axis];
            if (++index[axis] < host->shape[axis])
                break;
            strided -= host->shape[axis] * host->strides[axis];
            index[axis] = 0;
        }
    }
}

ga_status ga_write_strided(ga_array *dst, const void *data, size_t nbytes, ga_dtype dtype,
                           ga_ints strides)
{
    GA_ENTER();
    strided_transfer transfer;
    GA_TRY(ga_transfer_check(dst, GA_TO_DEVICE, data, &dtype));
    GA_TRY(plan_transfer(&transfer, dst, nbytes, dtype, strides));
    if (ga_layout_is_contiguous(&transfer.host))
        return ga_write(&transfer.array, data, transfer.packed_bytes, dtype);

    char *packed = ga_reallocate(NULL, 1, transfer.packed_bytes);
    if (!packed)
        return GA_ERR_MEMORY;
    repack(packed, data, &transfer, GA_TO_DEVICE);
    const ga_status status = ga_write(&transfer.array, packed, transfer.packed_bytes, dtype);
    free(packed);
    return status;
}

ga_status ga_read_strided(void *data, size_t nbytes, ga_dtype dtype, ga_ints strides,
                          const ga_array *src)
{
    GA_ENTER();
    strided_transfer transfer;
    GA_TRY(ga_transfer_check(src, GA_TO_HOST, data, &dtype));
    GA_TRY(plan_transfer(&transfer, src, nbytes, dtype, strides));
    if (ga_layout_is_contiguous(&transfer.host))
        return ga_read(data, transfer.packed_bytes, dtype, &transfer.array);
    if (ga_layout_may_repeat(&transfer.host))
        return ga_fail(GA_ERR_ARGUMENT, "strides %s may put two elements of shape %s in one place",
                       ga_shape_text(strides.n, strides.v).text,
                       ga_layout_text(&src->view.layout).text);

    char *packed = ga_reallocate(NULL, 1, transfer.packed_bytes);
    if (!packed)
        return GA_ERR_MEMORY;
    const ga_status status = ga_read(packed, transfer.packed_bytes, dtype, &transfer.array);
    if (status == GA_OK)
        repack(data, packed, &transfer, GA_TO_HOST);
    free(packed);
    return status;
}
