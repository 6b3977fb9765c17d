#include "signal/roots.h"

#include <gpuarray/gpuarray.h>

/* A table of so many takes 2 MiB in double, so a few dozen of them fit the cache. */
enum { MOST_TABLED_ROOTS = 1 << 17 };

static ga_array *tabled_roots(ga_queue *queue, const ga_root_table *roots, int later_axes)
{
    ga_view view = {.source = GA_SOURCE_BUFFER, .dtype = roots->dtype};
    if (ga_root_table_get(queue, roots, &view.buffer) != GA_OK)
        return NULL;
    ga_layout_append(&view.layout, roots->count, 1);
    while (view.layout.rank <= later_axes)
        ga_layout_append(&view.layout, 1, 0);
    ga_array *table = ga_handle_new(queue, &view);
    ga_buffer_release(view.buffer);
    return table;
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
