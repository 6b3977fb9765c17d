#include "array/handle.h"

#include <gpuarray/scope.h>

#include "base/error.h"
#include "base/memory.h"
#include "layout/shape.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/queue.h"

static bool is_of_draft(const ga_view *view)
{
    return view->source == GA_SOURCE_NODE &&
           atomic_load_explicit(&view->node->references, memory_order_relaxed) == 0;
}

/* Completes a handle whose view is set and counted. */
static ga_array *enrol(ga_array *a, ga_queue *queue)
{
    a->queue = ga_queue_retain(queue);
    a->read_only = a->view.source != GA_SOURCE_BUFFER;
    ga_scope_join(a);
    return a;
}

ga_array *ga_handle_new(ga_queue *queue, const ga_view *view)
{
    ga_array *a = ga_reallocate(NULL, 1, sizeof *a);
    if (!a)
        return NULL;
    a->view = *view;
    if (!is_of_draft(view)) {
        ga_view_retain(view);
        return enrol(a, queue);
    }
    a->view.node = ga_node_new(view->node);
    if (a->view.node)
        return enrol(a, queue);
    free(a);
    return NULL;
}

ga_status ga_request_check(const ga_queue *q, ga_dtype dtype, ga_ints shape)
{
    if (!q)
        return ga_fail_null_argument("q");
    GA_TRY(ga_shape_check(shape));
    return ga_dtype_check(dtype);
}

ga_status ga_handle_check_dtype(const ga_queue *queue, ga_dtype dtype)
{
    if ((GA_DTYPE_BIT(dtype) & GA_DTYPES_FP64) && !ga_queue_traits(queue)->has_fp64)
        return ga_fail(GA_ERR_UNSUPPORTED, "%s needs fp64, which the device %s lacks",
                       ga_dtype_name(dtype), ga_device_name(ga_queue_device(queue)));
    return GA_OK;
}

ga_array *ga_handle_allocate(ga_queue *queue, ga_dtype dtype, int rank, const int64_t *shape)
{
    if (ga_handle_check_dtype(queue, dtype) != GA_OK)
        return NULL;
    ga_array *a = ga_reallocate(NULL, 1, sizeof *a);
    if (!a)
        return NULL;
    a->view.source = GA_SOURCE_BUFFER;
    a->view.dtype = dtype;
    ga_layout_contiguous(&a->view.layout, rank, shape);
    a->view.buffer = ga_buffer_new(queue, ga_layout_size(&a->view.layout) * ga_dtype_bytes(dtype));
    if (a->view.buffer)
        return enrol(a, queue);
    free(a);
    return NULL;
}

void ga_free(ga_array *a)
{
    GA_ENTER();
    if (!ga_is_handle(a) || ga_scope_leave(a) != GA_OK)
        return;
    ga_view_release(&a->view); /* first, as the queue keeps its context alive */
    ga_queue_release(a->queue);
    free(a);
}

ga_status ga_fail_not_handle(const ga_array *a, const char *what)
{
    if (!a)
        return ga_fail_null_argument(what);
    return ga_fail(GA_ERR_ARGUMENT, "%s must be an array, not %s", what,
                   a == GA_NEW ? "GA_NEW" : "GA_LAZY");
}

ga_status ga_handle_check_writable(const ga_array *a, const char *what)
{
    GA_TRY(ga_handle_check(a, what));
    if (a->read_only)
        return ga_fail(
            GA_ERR_ARGUMENT, "%s is read-only: it is %s", what,
            a->view.source == GA_SOURCE_BUFFER
                ? "a broadcast or overlapping view, a view of one, or in read-only memory"
                : "a recipe");
    return GA_OK;
}

ga_status ga_handle_check_context(const ga_array *a, const ga_queue *queue)
{
    if (a->queue == queue || ga_context_of(a->queue) == ga_context_of(queue))
        return GA_OK;
    return ga_fail(GA_ERR_QUEUE,
                   "an array on %s cannot be used on %s, in another context: move it with ga_copy",
                   ga_device_name(ga_queue_device(a->queue)),
                   ga_device_name(ga_queue_device(queue)));
}
