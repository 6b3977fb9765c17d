#include "mpi/operand.h"

#include <gpuarray/gpuarray.h>
#include <gpuarray/opencl.h>

#include "base/error.h"

bool ga_box_has_shape(const ga_box *box, ga_ints shape)
{
    bool same = shape.n == box->rank;
    for (int axis = 0; same && axis < box->rank; axis++)
        same = shape.v[axis] == box->shape[axis];
    return same;
}

ga_array *ga_box_view(const ga_array *a, const ga_box *box)
{
    ga_range ranges[GA_MAX_RANK];
    for (int axis = 0; axis < box->rank; axis++)
        ranges[axis] =
            (ga_range){GA_RANGE_SLICE, box->start[axis], box->start[axis] + box->shape[axis], 1};
    return ga_slice_ranges(a, (ga_ranges){ranges, box->rank});
}

static ga_status check_array(const ga_collective *call, const ga_array *a, const ga_box *box,
                             const char *what)
{
    if (!a)
        return ga_fail_null_argument(what);
    if (a == GA_NEW || a == GA_LAZY)
        return ga_fail(GA_ERR_ARGUMENT, "%s cannot be %s", what,
                       a == GA_NEW ? "GA_NEW" : "GA_LAZY");
    const ga_ints shape = ga_shape(a);
    if (!ga_box_has_shape(box, shape))
        return ga_fail(GA_ERR_SHAPE, "%s has shape %s, but this rank's must be %s", what,
                       ga_shape_text(shape.n, shape.v).text, ga_box_text(box).text);
    if (!ga_context_equal(ga_queue_context(ga_queue_of(a)), ga_queue_context(call->team->queue)))
        return ga_fail(GA_ERR_QUEUE, "%s is not in the team's context: make it on ga_mpi_queue",
                       what);
    return GA_OK;
}

ga_status ga_take_input(ga_collective *call, const ga_array **a, const ga_box *part,
                        const char *what)
{
    GA_TRY(check_array(call, *a, part, what));
    return ga_status_of(*a = ga_on_queue(*a, call->team->queue));
}

ga_status ga_take_part(ga_collective *call, const ga_array **a, const ga_box *part)
{
    GA_TRY(ga_take_input(call, a, part, "a"));
    ga_state(call, ", dtype %s", ga_dtype_name(ga_dtype_of(*a)));
    return GA_OK;
}

ga_status ga_take_output(ga_collective *call, ga_array **out, ga_dtype dtype, ga_ints shape)
{
    ga_queue *queue = call->team->queue;
    if (*out == GA_NEW)
        return ga_status_of(*out = ga_empty(queue, dtype, shape));

    const ga_box box = ga_box_of(shape.n, shape.v);
    GA_TRY(check_array(call, *out, &box, "out"));
    if (!ga_is_writable(*out))
        return ga_fail(GA_ERR_ARGUMENT, "out is read-only");
    if (ga_dtype_of(*out) != dtype)
        return ga_fail(GA_ERR_DTYPE, "out is %s, but the result is %s",
                       ga_dtype_name(ga_dtype_of(*out)), ga_dtype_name(dtype));
    return ga_status_of(*out = ga_on_queue(*out, queue));
}

bool ga_share_memory(const ga_array *a, const ga_array *b)
{
    return ga_size(a) > 0 && ga_size(b) > 0 && ga_array_cl(a, NULL) == ga_array_cl(b, NULL);
}

ga_status ga_settle(const ga_array **a, const ga_array *out)
{
    if (ga_is_recipe(*a) || (out && ga_share_memory(*a, out)))
        *a = ga_copy(GA_NEW, *a);
    return ga_status_of(*a);
}

ga_array *ga_stand_in(const ga_array *part, const ga_distribution *d)
{
    return ga_broadcast_to(ga_empty(ga_queue_of(part), ga_dtype_of(part), GA_SHAPE_0D),
                           ga_box_shape(&d->whole));
}
