#include "mpi/split.h"

#include <gpuarray/view.h>

#include "base/error.h"
#include "base/memory.h"
#include "layout/shape.h"
#include "mpi/operand.h"

ga_mpi_team *ga_team_of(const ga_mpi_split *split, const ga_mpi_split *other)
{
    return split ? split->team : other ? other->team : NULL;
}

ga_status ga_take_split(ga_collective *call, const ga_mpi_split *split, const char *what)
{
    if (!split)
        return ga_fail_null_argument(what);
    if (split->team != call->team)
        return ga_fail(GA_ERR_ARGUMENT, "the two splits are of different teams");
    const ga_distribution *d = &split->distribution;
    ga_state(call, ", %s %s", what, ga_box_text(&d->whole).text);
    for (int side = 0; side < GA_GRID_SIDES; side++)
        if (d->axes[side] != GA_NO_AXIS)
            ga_state(call, " with axis %d over the %s", d->axes[side], side ? "columns" : "rows");
    return GA_OK;
}

static ga_status resolve_axes(ga_ints axes, int rank, int resolved[GA_GRID_SIDES])
{
    GA_TRY(ga_ints_check(axes, "the list of axes"));
    if (rank == 0)
        return ga_fail(GA_ERR_SHAPE, "a 0-d array has no axis to split");
    if (axes.n > GA_GRID_SIDES || (axes.n == 0 && axes.v))
        return ga_fail(GA_ERR_SHAPE, "a split takes one axis or two, not %d", axes.n);
    for (int side = 0; side < GA_GRID_SIDES; side++) {
        const int64_t axis = axes.n == 0 ? 0 : axes.v[side % axes.n];
        resolved[side] = GA_NO_AXIS;
        if (axis != GA_MPI_COPIES)
            GA_TRY(ga_axis_resolve(axis, rank, &resolved[side]));
    }
    return GA_OK;
}

static ga_status make_split(ga_collective *call, ga_ints shape, ga_ints axes, ga_mpi_split **made)
{
    ga_mpi_team *team = call->team;
    int resolved[GA_GRID_SIDES];
    GA_TRY(ga_shape_check(shape));
    GA_TRY(resolve_axes(axes, shape.n, resolved));
    const ga_distribution undivided = {.whole = ga_box_of(shape.n, shape.v),
                                       .grid = {team->grid[0], team->grid[1]}};
    ga_mpi_split split = {team, .distribution = ga_divided(&undivided, resolved[0], resolved[1])};
    split.part = ga_part_box(&split.distribution, team->rank);
    GA_TRY(ga_take_split(call, &split, "shape"));
    return ga_status_of(*made = ga_duplicate(&split, sizeof split));
}

ga_mpi_split *ga_end_with_split(ga_collective *call, ga_ints shape, ga_ints axes)
{
    ga_mpi_split *split = NULL;
    if (ga_is_sound(call))
        ga_note(call, make_split(call, shape, axes, &split));
    if (ga_collective_end(call) != GA_OK) {
        free(split);
        return NULL;
    }
    call->team->references++;
    return split;
}

ga_mpi_split *ga_mpi_split_new(ga_mpi_team *team, ga_ints shape, ga_ints axes)
{
    GA_ENTER();
    ga_collective call;
    if (ga_collective_begin(&call, __func__, team) != GA_OK)
        return NULL;
    return ga_end_with_split(&call, shape, axes);
}

void ga_mpi_split_free(ga_mpi_split *split)
{
    if (split)
        ga_mpi_team_free(split->team);
    free(split);
}

static ga_ints fail_without_split(void)
{
    ga_fail_null_argument("the split");
    return GA_FAILED_INTS;
}

ga_ints ga_mpi_whole_shape(const ga_mpi_split *split)
{
    GA_ENTER();
    return split ? ga_box_shape(&split->distribution.whole) : fail_without_split();
}

ga_ints ga_mpi_part_shape(const ga_mpi_split *split)
{
    GA_ENTER();
    return split ? ga_box_shape(&split->part) : fail_without_split();
}

ga_ints ga_mpi_part_start(const ga_mpi_split *split)
{
    GA_ENTER();
    return split ? (ga_ints){split->part.start, split->part.rank} : fail_without_split();
}

ga_array *ga_mpi_part_of(const ga_array *whole, const ga_mpi_split *split)
{
    GA_ENTER();
    const ga_ints shape = ga_mpi_whole_shape(split);
    if (!whole)
        ga_fail_null_argument("whole");
    if (!whole || !split)
        return NULL;
    const ga_ints own = ga_shape(whole);
    ga_layout layout;
    ga_layout_contiguous(&layout, own.n, own.v);
    if (ga_layout_broadcast(&layout, shape.n, shape.v) != GA_OK)
        return NULL;

    ga_array *stretched = ga_broadcast_to(whole, shape);
    ga_array *part = ga_box_view(stretched, &split->part);
    ga_free(stretched);
    return part;
}
