#include "dispatch/range.h"

#include <inttypes.h>

#include "dispatch/program.h"

static ga_status read_range(size_t sizes[3], ga_ints range, const char *which)
{
    if (range.n < 0 || (range.n > 0 && !range.v))
        return ga_fail(GA_ERR_ARGUMENT, "the %s range is not a list of sizes", which);
    if (range.n > 3)
        return ga_fail(GA_ERR_LAUNCH, "the %s range has %d dimensions, and 3 is the most", which,
                       range.n);
    int64_t total = 1;
    for (int axis = 0; axis < range.n; axis++) {
        const int64_t size = range.v[axis];
        if (size <= 0)
            return ga_fail(GA_ERR_LAUNCH, "the %s size on axis %d is %" PRId64 ", not 1 or more",
                           which, axis, size);
        if (size > GA_MAX_SIZE / total)
            return ga_fail(GA_ERR_LIMIT, "the %s range has over 2^58 work-items", which);
        total *= size;
        sizes[axis] = (size_t)size;
    }
    return GA_OK;
}

/* The sizes past the rank are 1, unless the kernel requires others. */
static ga_status check_division(const ga_grid *grid)
{
    for (int axis = 0; axis < 3; axis++)
        if (grid->global[axis] % grid->local[axis] != 0)
            return ga_fail(GA_ERR_LAUNCH,
                           "the local size %zu does not divide the global size %zu on axis %d",
                           grid->local[axis], grid->global[axis], axis);
    return GA_OK;
}

ga_status ga_grid_from_ranges(ga_grid *grid, ga_ints global, ga_ints local)
{
    *grid = (ga_grid){global.n, {1, 1, 1}, {local.n != 0, 1, 1}};
    if (global.n == 0)
        return ga_fail(GA_ERR_LAUNCH, "there is no global range: set `global` in the options");
    GA_TRY(read_range(grid->global, global, "global"));
    if (local.n == 0)
        return GA_OK;
    GA_TRY(read_range(grid->local, local, "local"));
    if (local.n != global.n)
        return ga_fail(GA_ERR_LAUNCH, "the global range has rank %d, but the local one has rank %d",
                       global.n, local.n);
    return check_division(grid);
}

static ga_status meet_requirement(ga_grid *grid, const ga_program *program)
{
    const size_t *required = program->required_group;
    if (!grid->local[0])
        memcpy(grid->local, required, sizeof grid->local);
    if (memcmp(grid->local, required, sizeof grid->local) != 0)
        return ga_fail(GA_ERR_LAUNCH,
                       "kernel %s requires work-groups of %zu x %zu x %zu, not %zu x %zu x %zu",
                       program->entry, required[0], required[1], required[2], grid->local[0],
                       grid->local[1], grid->local[2]);
    return check_division(grid);
}

static ga_status check_group(const size_t local[3], const ga_traits *traits,
                             const ga_program *program)
{
    const int64_t items = (int64_t)(local[0] * local[1] * local[2]);
    if (items > traits->max_group_size)
        return ga_fail(GA_ERR_LAUNCH,
                       "a work-group of %" PRId64 " items exceeds the device's limit of %d", items,
                       traits->max_group_size);
    for (int axis = 0; axis < 3; axis++)
        if (local[axis] > program->max_group_extents[axis])
            return ga_fail(GA_ERR_LAUNCH,
                           "the local size %zu exceeds the device's limit of %zu on axis %d",
                           local[axis], program->max_group_extents[axis], axis);

    /* NVIDIA's driver may report less than a kernel can take, so there the launch decides. */
    if (items > program->max_group_size && !traits->is_nvidia)
        return ga_fail(GA_ERR_LAUNCH,
                       "a work-group of %" PRId64 " items exceeds kernel %s's limit of %" PRId64,
                       items, program->entry, program->max_group_size);
    return GA_OK;
}

ga_status ga_grid_fit(ga_grid *grid, const ga_queue *queue, const ga_program *program,
                      int64_t local_argument_bytes)
{
    const ga_traits *traits = ga_queue_traits(queue);
    if (program->required_group[0])
        GA_TRY(meet_requirement(grid, program));
    GA_TRY(check_group(grid->local, traits, program));

    /* On NVIDIA's driver, a kernel's own local arrays fit if it builds. */
    const int64_t bytes = program->local_bytes + local_argument_bytes;
    if (bytes > traits->local_bytes && (local_argument_bytes > 0 || !traits->is_nvidia))
        return ga_fail(GA_ERR_LAUNCH,
                       "kernel %s needs %" PRId64 " bytes of local memory, and the device has "
                       "%" PRId64,
                       program->entry, bytes, traits->local_bytes);
    return GA_OK;
}
