#include <gpuarray/elementwise.h>
#include <gpuarray/view.h>

#include <stdarg.h>
#include <stdio.h>

#include "array/handle.h"
#include "base/error.h"
#include "layout/rearrange.h"
#include "layout/reshape.h"
#include "layout/slice.h"
#include "recipe/draft.h"

/* Each function copies its array's view with `begin`, changes it, and gives it a handle with
 * `finish`. */
static ga_status begin(ga_view *view, const ga_array *a)
{
    GA_TRY(ga_handle_check(a, "a"));
    *view = a->view;
    return GA_OK;
}

static ga_array *finish(const ga_view *view, const ga_array *a, bool read_only)
{
    ga_array *result = ga_handle_new(a->queue, view);
    if (result)
        result->read_only |= a->read_only || read_only;
    return result;
}

static bool is_recipe(const ga_array *a)
{
    return a->view.source != GA_SOURCE_BUFFER;
}

ga_array *ga_slice_ranges(const ga_array *a, ga_ranges ranges)
{
    GA_ENTER();
    ga_view view;
    if (begin(&view, a) != GA_OK || ga_layout_slice(&view.layout, ranges, GA_BOUNDS_CLAMP) != GA_OK)
        return NULL;
    return finish(&view, a, false);
}

ga_array *ga_slice(const ga_array *a, const char *format, ...)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK)
        return NULL;
    if (!format)
        return ga_fail_null(GA_ERR_ARGUMENT, "the subscript is NULL");

    char text[GA_MAX_SLICE_TEXT + 2]; /* a text that was cut short is still too long to parse */
    va_list values;
    va_start(values, format);
    const int length = vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (length < 0)
        return ga_fail_null(GA_ERR_ARGUMENT, "the subscript \"%s\" cannot be formatted", format);

    ga_subscript subscript;
    if (ga_subscript_parse(text, &subscript) != GA_OK)
        return NULL;
    return ga_slice_ranges(a, ga_subscript_ranges(&subscript));
}

static ga_array *rearrange(const ga_array *a, ga_status (*change)(ga_layout *, ga_ints),
                           ga_ints axes)
{
    ga_view view;
    if (begin(&view, a) != GA_OK || change(&view.layout, axes) != GA_OK)
        return NULL;
    return finish(&view, a, false);
}

ga_array *ga_permute(const ga_array *a, ga_ints axes)
{
    GA_ENTER();
    return rearrange(a, ga_layout_permute, axes);
}

ga_array *ga_squeeze(const ga_array *a, ga_ints axes)
{
    GA_ENTER();
    return rearrange(a, ga_layout_squeeze, axes);
}

ga_array *ga_expand_dims(const ga_array *a, ga_ints axes)
{
    GA_ENTER();
    return rearrange(a, ga_layout_expand, axes);
}

ga_array *ga_flip(const ga_array *a, ga_ints axes)
{
    GA_ENTER();
    return rearrange(a, ga_layout_flip, axes);
}

ga_array *ga_moveaxis(const ga_array *a, int from, int to)
{
    GA_ENTER();
    ga_view view;
    if (begin(&view, a) != GA_OK || ga_axis_resolve(from, view.layout.rank, &from) != GA_OK ||
        ga_axis_resolve(to, view.layout.rank, &to) != GA_OK)
        return NULL;
    ga_layout_drop_axes(&view.layout, GA_AXIS_BIT(from));
    ga_layout_insert(&view.layout, to, a->view.layout.shape[from], a->view.layout.strides[from]);
    return finish(&view, a, false);
}

ga_array *ga_reshape(const ga_array *a, ga_ints shape)
{
    GA_ENTER();
    ga_view view;
    int64_t resolved[GA_MAX_RANK];
    if (begin(&view, a) != GA_OK || ga_reshape_resolve(&view.layout, shape, resolved) != GA_OK)
        return NULL;
    if (ga_layout_reshape(&view.layout, shape.n, resolved))
        return finish(&view, a, false);
    if (!is_recipe(a))
        return ga_fail_null(GA_ERR_SHAPE,
                            "shape %s with strides %s cannot be viewed as %s: reshape "
                            "ga_copy(GA_NEW, a) or ga_copy(GA_LAZY, a) instead",
                            ga_layout_text(&view.layout).text,
                            ga_shape_text(view.layout.rank, view.layout.strides).text,
                            ga_shape_text(shape.n, resolved).text);
    ga_node copy;
    ga_draft_cast(&copy, &view, &a->view, view.dtype);
    ga_layout_contiguous(&view.layout, shape.n, resolved);
    return finish(&view, a, false);
}

ga_array *ga_broadcast_to(const ga_array *a, ga_ints shape)
{
    GA_ENTER();
    ga_view view;
    if (begin(&view, a) != GA_OK || ga_shape_check(shape) != GA_OK ||
        ga_layout_broadcast(&view.layout, shape.n, shape.v) != GA_OK)
        return NULL;
    return finish(&view, a, true);
}

ga_array *ga_windows(const ga_array *a, int axis, int64_t length, int64_t hop)
{
    GA_ENTER();
    ga_view view;
    if (begin(&view, a) != GA_OK || ga_layout_windows(&view.layout, axis, length, hop) != GA_OK)
        return NULL;
    const int64_t count = view.layout.shape[axis < 0 ? axis + a->view.layout.rank : axis];
    return finish(&view, a, count > 1 && hop < length);
}

ga_array *ga_diagonal(const ga_array *a, int64_t offset, int axis1, int axis2)
{
    GA_ENTER();
    ga_view view;
    if (begin(&view, a) != GA_OK || ga_layout_diagonal(&view.layout, offset, axis1, axis2) != GA_OK)
        return NULL;
    return finish(&view, a, false);
}

ga_array *ga_reinterpret(const ga_array *a, ga_dtype dtype)
{
    GA_ENTER();
    ga_view view;
    if (begin(&view, a) != GA_OK || ga_dtype_check(dtype) != GA_OK)
        return NULL;
    const int64_t old_bytes = ga_dtype_bytes(view.dtype), new_bytes = ga_dtype_bytes(dtype);
    if (ga_reinterpret_check(&view.layout, old_bytes, new_bytes) != GA_OK)
        return NULL;

    ga_node copy;
    const bool has_bytes = view.source == GA_SOURCE_BUFFER || view.source == GA_SOURCE_NODE;
    if (!has_bytes || !ga_layout_reinterpret(&view.layout, old_bytes, new_bytes)) {
        if (!is_recipe(a))
            return ga_fail_null(GA_ERR_SHAPE,
                                "%s of shape %s with strides %s cannot be viewed as %s, which "
                                "needs contiguous and aligned rows: reinterpret a ga_copy instead",
                                ga_dtype_name(view.dtype), ga_layout_text(&view.layout).text,
                                ga_shape_text(view.layout.rank, view.layout.strides).text,
                                ga_dtype_name(dtype));
        ga_draft_cast(&copy, &view, &a->view, view.dtype);
        ga_layout_reinterpret(&view.layout, old_bytes, new_bytes);
    }
    view.dtype = dtype;
    return finish(&view, a, false);
}

static ga_array *view_part(const ga_array *a, int part)
{
    ga_view view;
    if (begin(&view, a) != GA_OK)
        return NULL;
    if (!ga_dtype_is_complex(view.dtype)) {
        if (part == 1)
            ga_view_filled(&view, view.dtype, ga_value_signed(0), &a->view.layout);
        return finish(&view, a, false);
    }
    if (is_recipe(a))
        return part == 0 ? ga_real(GA_LAZY, a) : ga_imag(GA_LAZY, a);
    view.dtype = ga_dtype_part(view.dtype);
    ga_layout_take_part(&view.layout, part);
    return finish(&view, a, false);
}

ga_array *ga_real_view(const ga_array *a)
{
    GA_ENTER();
    return view_part(a, 0);
}

ga_array *ga_imag_view(const ga_array *a)
{
    GA_ENTER();
    return view_part(a, 1);
}

ga_array *ga_as_strided(const ga_array *a, ga_ints shape, ga_ints strides, int64_t offset)
{
    GA_ENTER();
    ga_view view;
    if (begin(&view, a) != GA_OK)
        return NULL;
    ga_node copy;
    if (is_recipe(a) && (view.source != GA_SOURCE_NODE || !ga_layout_is_contiguous(&view.layout)))
        ga_draft_cast(&copy, &view, &a->view, view.dtype);
    if (ga_layout_restride(&view.layout, shape, strides, offset) != GA_OK)
        return NULL;
    return finish(&view, a, ga_layout_may_repeat(&view.layout));
}

ga_array *ga_on_queue(const ga_array *a, ga_queue *q)
{
    GA_ENTER();
    if (!q) {
        ga_fail_null_argument("q");
        return NULL;
    }
    if (ga_handle_check(a, "a") != GA_OK || ga_handle_check_context(a, q) != GA_OK)
        return NULL;
    ga_array *result = ga_handle_new(q, &a->view);
    if (result)
        result->read_only = a->read_only;
    return result;
}
