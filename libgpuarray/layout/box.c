#include "layout/box.h"

#include "base/integer.h"
#include "layout/rearrange.h"

ga_box ga_box_of(int rank, const int64_t *shape)
{
    ga_box box = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        box.shape[axis] = shape[axis];
    return box;
}

int64_t ga_box_size(const ga_box *box)
{
    int64_t size = 1;
    for (int axis = 0; axis < box->rank; axis++)
        size *= box->shape[axis];
    return size;
}

ga_box ga_box_around(const ga_box *a, const ga_box *b)
{
    if (ga_box_size(a) == 0 || ga_box_size(b) == 0)
        return ga_box_size(a) == 0 ? *b : *a;
    ga_box both = *a;
    for (int axis = 0; axis < a->rank; axis++) {
        both.start[axis] = ga_lesser(a->start[axis], b->start[axis]);
        both.shape[axis] =
            ga_larger(a->start[axis] + a->shape[axis], b->start[axis] + b->shape[axis]) -
            both.start[axis];
    }
    return both;
}

/* The indices that a layout reaches on the array's axis of this stride and extent. False if they
 * carry into the axis before it. */
static bool find_reach(const ga_layout *layout, int64_t stride, int64_t extent, int64_t *low,
                       int64_t *high)
{
    const int64_t first = layout->offset / stride % extent;
    *low = *high = first;
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t steps = layout->shape[axis] - 1;
        if (steps == 0)
            continue;
        const int64_t step = (layout->offset + layout->strides[axis]) / stride % extent - first;
        if (ga_magnitude(step) > (step < 0 ? *low : extent - 1 - *high) / steps)
            return false;
        *(step < 0 ? low : high) += step * steps;
    }
    return true;
}

/* The box around a run of a C-contiguous array's elements. */
static ga_box box_of_run(int64_t first, int64_t last, int rank, const int64_t *shape)
{
    ga_box box = ga_box_of(rank, shape);
    int64_t stride = ga_box_size(&box);
    for (int axis = 0; axis < rank && (axis == 0 || box.shape[axis - 1] == 1); axis++) {
        stride /= shape[axis];
        box.start[axis] = first / stride % shape[axis];
        box.shape[axis] = last / stride - first / stride + 1;
    }
    return box;
}

ga_box ga_box_reached(const ga_layout *layout, int rank, const int64_t *shape)
{
    ga_box box = {.rank = rank};
    int64_t stride = 1, low, high;
    for (int axis = rank - 1; axis >= 0; stride *= shape[axis--]) {
        if (!find_reach(layout, stride, shape[axis], &low, &high)) {
            ga_layout_span(layout, &low, &high);
            return box_of_run(low, high, rank, shape);
        }
        box.start[axis] = low;
        box.shape[axis] = high - low + 1;
    }
    return box;
}

void ga_layout_narrow_to(ga_layout *layout, const ga_box *box)
{
    for (int axis = 0; axis < box->rank; axis++)
        ga_layout_narrow(layout, axis, box->start[axis], box->shape[axis]);
}

/* How much of an axis a piece may take, where `*room` is what the later axes have left of the
 * limit. An axis that does not fit whole leaves room for one index on each earlier axis. */
static int64_t take_room(int64_t extent, int64_t *room)
{
    const int64_t taken = ga_lesser(extent, *room);
    *room /= taken;
    return taken;
}

int64_t ga_box_count_pieces(const ga_box *box, int64_t limit)
{
    int64_t count = ga_box_size(box) > 0;
    for (int axis = box->rank - 1; axis >= 0 && count > 0; axis--)
        count *= ga_divide_up(box->shape[axis], take_room(box->shape[axis], &limit));
    return count;
}

ga_box ga_box_piece(const ga_box *box, int64_t limit, int64_t index)
{
    ga_box piece = *box;
    for (int axis = box->rank - 1; axis >= 0; axis--) {
        const int64_t extent = box->shape[axis], step = take_room(extent, &limit);
        const int64_t cuts = ga_divide_up(extent, step), skipped = index % cuts * step;
        piece.start[axis] += skipped;
        piece.shape[axis] = ga_lesser(step, extent - skipped);
        index /= cuts;
    }
    return piece;
}
