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
