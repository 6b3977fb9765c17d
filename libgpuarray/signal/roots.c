#include "signal/roots.h"

#include <gpuarray/gpuarray.h>

/* A table of so many takes 2 MiB in double, so a few dozen of them fit the cache. */
enum { MOST_TABLED_ROOTS = 1 << 17 };

static ga_array *tabled_roots(ga_queue *queue, const ga_root_table *roots, int later_axes)
{
    return ga_along_axis(
        ga_cached_vector(queue, ga_make_root_table, roots, GA_ROOT_KEY_BYTES, NULL), later_axes + 1,
        0);
}

static ga_array *computed_roots(ga_queue *queue, const ga_root_table *roots, int later_axes)
{
    ga_array *k = ga_stepping(queue, roots->first, roots->step, roots->count, later_axes);
    ga_array *unit = ga_internal(GA_OP_UNIT_ROOT, roots->dtype, GA_ARGS(k, roots->turn));
    if (roots->first_scale == roots->scale)
        return ga_scaled(unit, roots->scale);
    return ga_where(GA_LAZY, ga_equal(GA_LAZY, k, roots->first),
                    ga_scaled(unit, roots->first_scale), ga_scaled(unit, roots->scale));
}

ga_array *ga_roots_along(ga_queue *queue, const ga_root_table *roots, int later_axes)
{
    return roots->count <= MOST_TABLED_ROOTS ? tabled_roots(queue, roots, later_axes)
                                             : computed_roots(queue, roots, later_axes);
}
