/* A binary search takes the same number of steps for every value, so it is a chain of gathers. */
#include <gpuarray/gpuarray.h>

#include "array/ops/compose.h"
#include "array/ops/gather.h"
#include "base/error.h"
#include "base/integer.h"

/* The element that a step compares with, after `path` has been chosen by the steps before it. The
 * array is taken to go on with copies of its last element. */
static ga_array *probed(const ga_array *sorted, const ga_array *path, ga_operand steps_left)
{
    return ga_taken(sorted,
                    ga_eval(GA_LAZY,
                            "path, left, last -> minimum(((2 * path + 1) << left) - 1, last)",
                            GA_ARGS(path, steps_left, ga_size(sorted) - 1)),
                    0);
}

/* The first steps of a search probe elements that lie a large power of two apart, and so in one
 * bank of a GPU's cache. If there are many values, each of those steps has its probes in a row of a
 * table. */
static int count_rows(int steps, int64_t values)
{
    enum { LEAST_ROWS = 7, MOST_ROWS = 13, VALUES_PER_PROBE = 32 };
    const int rows = (int)ga_lesser(steps, MOST_ROWS);
    return rows >= LEAST_ROWS && values >= (int64_t)VALUES_PER_PROBE * rows << (rows - 1) ? rows
                                                                                          : 0;
}

static ga_array *first_probes(const ga_array *sorted, int steps, int rows)
{
    const ga_array *left = ga_subtract(GA_LAZY, steps - 1, ga_counting(sorted->queue, 0, rows, 1));
    const ga_array *paths = ga_counting(sorted->queue, 0, 1 << (rows - 1), 0);
    return ga_reshape(ga_stored(probed(sorted, paths, GA_OPERAND(left))), GA_SHAPE(-1));
}

static ga_array *search(const ga_array *out, const ga_array *sorted, const ga_array *values,
                        ga_side side)
{
    if (ga_take_pair(out, &sorted, "sorted", &values, "values") != GA_OK)
        return NULL;
    if ((unsigned)side > GA_SIDE_RIGHT)
        return ga_fail_null(GA_ERR_ARGUMENT, "%d is not a ga_side", (int)side);
    if (ga_rank(sorted) != 1)
        return ga_fail_null(GA_ERR_SHAPE, "the sorted array must be a vector, not of shape %s",
                            ga_layout_text(&sorted->view.layout).text);
    const ga_dtype dtype = ga_dtype_promote(sorted->view.dtype, values->view.dtype);
    const int64_t length = ga_size(sorted);
    const ga_array *table = ga_stored(sorted), *sought = ga_astype(GA_LAZY, values, dtype);

    const int steps = ga_log2_above(length + 1);
    const int rows = count_rows(steps, ga_size(values));
    const ga_array *probes = rows ? first_probes(table, steps, rows) : NULL;

    /* Each step adds one bit to the count of the elements that come before the value. */
    const ga_dtype counter = steps < 31 ? GA_I32 : GA_I64;
    const ga_operand none = ga_scalar(counter, 0);
    const ga_array *path =
        ga_broadcast_to(ga_operand_handle(values->queue, &none, GA_AUTO), ga_shape(values));
    for (int step = 0; step < steps; step++) {
        const ga_array *probe = step < rows
                                    ? ga_taken(probes, ga_add(GA_LAZY, path, step << (rows - 1)), 0)
                                    : probed(table, path, ga_operand_int(steps - 1 - step));
        const ga_array *there = ga_astype(GA_LAZY, probe, dtype);
        const ga_array *is_before =
            side == GA_SIDE_LEFT ? ga_internal(GA_OP_PRECEDES, GA_BOOL, GA_ARGS(there, sought))
                                 : ga_logical_not(GA_LAZY, ga_internal(GA_OP_PRECEDES, GA_BOOL,
                                                                       GA_ARGS(sought, there)));
        path = ga_add(GA_LAZY, ga_add(GA_LAZY, path, path), is_before);
    }
    return ga_astype(GA_LAZY, ga_minimum(GA_LAZY, path, length), GA_I64);
}

ga_array *ga_searchsorted(ga_array *out, const ga_array *sorted, const ga_array *values,
                          ga_side side)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, search(out, sorted, values, side));
}
