#include <gpuarray/array.h>

#include "array/handle.h"
#include "base/error.h"
#include "layout/shape.h"

ga_ints ga_shape(const ga_array *a)
{
    GA_ENTER();
    return ga_handle_check(a, "a") == GA_OK ? ga_layout_shape(&a->view.layout) : GA_FAILED_INTS;
}

int ga_rank(const ga_array *a)
{
    GA_ENTER();
    return ga_handle_check(a, "a") == GA_OK ? a->view.layout.rank : -1;
}

int64_t ga_extent(const ga_array *a, int axis)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK ||
        ga_axis_resolve(axis, a->view.layout.rank, &axis) != GA_OK)
        return -1;
    return a->view.layout.shape[axis];
}

ga_ints ga_strides(const ga_array *a)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK)
        return GA_FAILED_INTS;
    if (a->view.source == GA_SOURCE_BUFFER)
        return (ga_ints){a->view.layout.strides, a->view.layout.rank};
    ga_record_failure(GA_ERR_ARGUMENT, "a recipe has no strides: run it with ga_copy first");
    return GA_FAILED_INTS;
}

int64_t ga_size(const ga_array *a)
{
    GA_ENTER();
    return ga_handle_check(a, "a") == GA_OK ? ga_layout_size(&a->view.layout) : -1;
}

ga_dtype ga_dtype_of(const ga_array *a)
{
    GA_ENTER();
    return ga_handle_check(a, "a") == GA_OK ? a->view.dtype : GA_AUTO;
}

ga_queue *ga_queue_of(const ga_array *a)
{
    GA_ENTER();
    return ga_handle_check(a, "a") == GA_OK ? a->queue : NULL;
}

bool ga_is_recipe(const ga_array *a)
{
    GA_ENTER();
    return ga_handle_check(a, "a") == GA_OK && a->view.source != GA_SOURCE_BUFFER;
}

bool ga_is_writable(const ga_array *a)
{
    GA_ENTER();
    return ga_handle_check(a, "a") == GA_OK && !a->read_only;
}

bool ga_is_contiguous(const ga_array *a)
{
    GA_ENTER();
    return ga_handle_check(a, "a") == GA_OK && a->view.source == GA_SOURCE_BUFFER &&
           ga_layout_is_contiguous(&a->view.layout);
}
