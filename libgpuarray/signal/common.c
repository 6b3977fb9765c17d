#include "signal/common.h"

#include <gpuarray/copy.h>
#include <gpuarray/elementwise.h>
#include <gpuarray/view.h>

#include "base/error.h"
#include "layout/rearrange.h"
#include "layout/shape.h"
#include "recipe/draft.h"

ga_status ga_real_sequence_check(const ga_queue *q, ga_dtype *dtype, int64_t length)
{
    if (*dtype == GA_AUTO)
        *dtype = GA_F64;
    GA_TRY(ga_request_check(q, *dtype, GA_SHAPE(length)));
    if (ga_dtype_kind(*dtype) != GA_KIND_REAL)
        return ga_fail(GA_ERR_DTYPE, "the dtype must be f16, f32 or f64, not %s",
                       ga_dtype_name(*dtype));
    return GA_OK;
}

ga_status ga_window_check(const ga_array *window)
{
    GA_TRY(ga_handle_check(window, "the window"));
    if (ga_dtype_is_complex(window->view.dtype))
        return ga_fail(GA_ERR_DTYPE, "the window must be real, not %s",
                       ga_dtype_name(window->view.dtype));
    if (ga_rank(window) != 1 || ga_size(window) == 0)
        return ga_fail(GA_ERR_SHAPE,
                       "the window must have one axis and not be empty, but has shape %s",
                       ga_layout_text(&window->view.layout).text);
    return GA_OK;
}

ga_array *ga_in_precision(const ga_array *a, ga_queue *queue, ga_dtype precision)
{
    if (!a)
        return NULL;
    const ga_dtype given = a->view.dtype;
    const ga_dtype wanted = ga_dtype_is_complex(given) ? ga_dtype_complex(precision) : precision;
    ga_array *moved = ga_on_queue(a, queue);
    return given == wanted ? moved : ga_astype(GA_LAZY, moved, wanted);
}

ga_array *ga_zeros_as(ga_queue *queue, ga_dtype dtype, const ga_layout *like)
{
    if (ga_request_check(queue, dtype, ga_layout_shape(like)) != GA_OK)
        return NULL;
    ga_view zeros;
    ga_view_filled(&zeros, dtype, ga_value_signed(0), like);
    return ga_handle_new(queue, &zeros);
}

ga_array *ga_cached_vector(ga_queue *queue, ga_table_maker *make, const void *key, size_t key_size,
                           int *note)
{
    ga_table table;
    if (ga_table_get(queue, make, key, key_size, &table) != GA_OK)
        return NULL;
    ga_view view = {GA_SOURCE_BUFFER, table.dtype, .buffer = table.buffer};
    ga_layout_append(&view.layout, table.count, 1);
    ga_array *vector = ga_handle_new(queue, &view);
    ga_buffer_release(table.buffer);
    if (note)
        *note = table.note;
    return vector;
}

ga_array *ga_along_axis(const ga_array *vector, int rank, int axis)
{
    if (!vector)
        return NULL;
    ga_view view = vector->view;
    view.layout.rank = 0;
    while (view.layout.rank < rank)
        ga_layout_append(&view.layout, 1, 0);
    view.layout.shape[axis] = vector->view.layout.shape[0];
    view.layout.strides[axis] = vector->view.layout.strides[0];
    return ga_handle_new(vector->queue, &view);
}

ga_array *ga_axis_moved(const ga_array *a, int from, int to)
{
    if (!a)
        return NULL;
    int64_t order[GA_MAX_RANK];
    for (int place = 0; place < ga_rank(a); place++) {
        const int among_others = place - (place > to);
        order[place] = place == to ? from : among_others + (among_others >= from);
    }
    return ga_permute(a, (ga_ints){order, ga_rank(a)});
}

ga_array *ga_axis_padded(const ga_array *a, int axis, int64_t before, int64_t after,
                         ga_pad_mode mode)
{
    if (!a)
        return NULL;
    int64_t widths[2][GA_MAX_RANK] = {{0}};
    widths[0][axis] = before;
    widths[1][axis] = after;
    const int rank = ga_rank(a);
    return ga_pad(GA_LAZY, a, (ga_ints){widths[0], rank}, (ga_ints){widths[1], rank}, mode);
}

ga_array *ga_axis_resized(const ga_array *a, int axis, int64_t length)
{
    if (!a)
        return NULL;
    const int64_t missing = length - ga_extent(a, axis);
    return missing > 0 ? ga_axis_padded(a, axis, 0, missing, GA_PAD_CONSTANT)
                       : ga_narrowed(a, axis, 0, length);
}

ga_array *ga_scaled(ga_array *a, double factor)
{
    return factor == 1 ? a : ga_multiply(GA_LAZY, a, factor);
}

ga_array *ga_axes_merged(const ga_array *a, int axis)
{
    if (!a)
        return NULL;
    ga_layout merged = a->view.layout;
    merged.shape[axis] *= merged.shape[axis + 1];
    ga_layout_drop_axes(&merged, GA_AXIS_BIT(axis + 1));
    return ga_reshaped(a, ga_layout_shape(&merged));
}
