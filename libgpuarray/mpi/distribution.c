#include "mpi/distribution.h"

#include "base/integer.h"

ga_distribution ga_divided(const ga_distribution *like, int by_rows, int by_columns)
{
    ga_distribution d = *like;
    d.axes[0] = d.grid[0] > 1 ? by_rows : GA_NO_AXIS;
    d.axes[1] = d.grid[1] > 1 ? by_columns : GA_NO_AXIS;
    d.root = GA_NO_ROOT;
    return d;
}

ga_distribution ga_rooted(const ga_distribution *like, int root)
{
    ga_distribution d = ga_divided(like, GA_NO_AXIS, GA_NO_AXIS);
    d.root = root;
    return d;
}

static ga_axes divided_by(const ga_distribution *d, int side)
{
    return d->axes[side] == GA_NO_AXIS ? 0 : GA_AXIS_BIT(d->axes[side]);
}

ga_axes ga_divided_axes(const ga_distribution *d)
{
    return divided_by(d, 0) | divided_by(d, 1);
}

bool ga_divided_alike(const ga_distribution *a, const ga_distribution *b)
{
    return a->axes[0] == b->axes[0] && a->axes[1] == b->axes[1] && a->root == b->root;
}

ga_share ga_share_of(int64_t extent, int shares, int index)
{
    const int64_t least = extent / shares, longer = extent % shares;
    return (ga_share){least * index + ga_lesser(index, longer), least + (index < longer)};
}

ga_subgroup ga_subgroup_along(const ga_distribution *d, int rank, ga_axes axes)
{
    const int rows = d->grid[0], columns = d->grid[1];
    const bool spans_rows = divided_by(d, 0) & axes, spans_columns = divided_by(d, 1) & axes;
    return (ga_subgroup){
        .first = (spans_rows ? 0 : rank - rank % columns) + (spans_columns ? 0 : rank % columns),
        .stride = spans_columns ? 1 : columns,
        .count = (spans_rows ? rows : 1) * (spans_columns ? columns : 1),
    };
}

bool ga_subgroup_has(ga_subgroup subgroup, int rank)
{
    const int distance = rank - subgroup.first;
    return distance >= 0 && distance % subgroup.stride == 0 &&
           distance / subgroup.stride < subgroup.count;
}

bool ga_supplies(const ga_distribution *d, int from, int to)
{
    return d->root == GA_NO_ROOT
               ? ga_subgroup_has(ga_subgroup_along(d, to, ga_divided_axes(d)), from)
               : from == d->root;
}

ga_box ga_part_box(const ga_distribution *d, int rank)
{
    ga_box part = d->whole;
    if (d->root != GA_NO_ROOT && rank != d->root)
        part.shape[0] = 0;
    for (int side = 0; side < GA_GRID_SIDES; side++) {
        const int axis = d->axes[side];
        if (axis == GA_NO_AXIS)
            continue;
        const ga_subgroup subgroup = ga_subgroup_along(d, rank, GA_AXIS_BIT(axis));
        const ga_share share = ga_share_of(d->whole.shape[axis], subgroup.count,
                                           (rank - subgroup.first) / subgroup.stride);
        part.start[axis] = share.start;
        part.shape[axis] = share.count;
    }
    return part;
}

ga_box ga_largest_part(const ga_distribution *d)
{
    return ga_part_box(d, d->root == GA_NO_ROOT ? 0 : d->root);
}

bool ga_block_between(ga_block *block, const ga_box *source, const ga_box *target)
{
    block->source.rank = block->target.rank = source->rank;
    for (int axis = 0; axis < source->rank; axis++) {
        const int64_t start = ga_larger(source->start[axis], target->start[axis]);
        const int64_t stop = ga_lesser(source->start[axis] + source->shape[axis],
                                       target->start[axis] + target->shape[axis]);
        if (stop <= start)
            return false;
        block->source.start[axis] = start - source->start[axis];
        block->target.start[axis] = start - target->start[axis];
        block->source.shape[axis] = block->target.shape[axis] = stop - start;
    }
    return true;
}

/* The outermost axis that can be cut finely enough, as that keeps runs long; or else the longest.
 */
static int axis_for_waves(const ga_box *part, ga_axes intact, int64_t waves)
{
    int longest = GA_NO_AXIS;
    for (int axis = 0; axis < part->rank; axis++) {
        if (intact & GA_AXIS_BIT(axis))
            continue;
        if (part->shape[axis] >= waves)
            return axis;
        if (longest == GA_NO_AXIS || part->shape[axis] > part->shape[longest])
            longest = axis;
    }
    return longest;
}

ga_waves ga_waves_of(const ga_distribution *d, ga_axes intact, int64_t elements)
{
    const ga_box part = ga_largest_part(d);
    const int64_t wanted = ga_divide_up(ga_box_size(&part), elements);
    const int axis = axis_for_waves(&part, intact, wanted);
    if (wanted <= 1 || axis == GA_NO_AXIS)
        return (ga_waves){.axis = GA_NO_AXIS, .count = 1};
    const int64_t rows = ga_divide_up(part.shape[axis], wanted);
    return (ga_waves){axis, rows, ga_divide_up(part.shape[axis], rows)};
}

ga_box ga_wave_of(ga_box part, const ga_waves *waves, int64_t wave)
{
    if (waves->axis != GA_NO_AXIS) {
        const int64_t skipped = ga_lesser(wave * waves->rows, part.shape[waves->axis]);
        part.start[waves->axis] += skipped;
        part.shape[waves->axis] = ga_lesser(waves->rows, part.shape[waves->axis] - skipped);
    }
    return part;
}
