/* The halo is filled one axis at a time. Each exchange takes along the halos of the other axes, and
 * that carries the corners. */
#include <gpuarray/gpuarray.h>
#include <gpuarray/opencl.h>

#include <inttypes.h>
#include <string.h>

#include "base/options.h"
#include "layout/shape.h"
#include "mpi/exchange.h"
#include "mpi/operand.h"
#include "mpi/split.h"

typedef struct halo {
    const ga_distribution *distribution;
    int64_t widths[GA_MAX_RANK];
    ga_axes periodic;
    ga_box padded; /* this rank's array */
    int axis;      /* in hand */
} halo;

/* The last two are for periodic axes alone. */
enum { BEFORE, AFTER, WRAPPED_BEFORE, WRAPPED_AFTER, WAVES };

static bool route_halo(const void *plan, int64_t wave, int from, int to, ga_block *block)
{
    const halo *h = plan;
    const ga_distribution *d = h->distribution;
    const int axis = h->axis;
    if (!ga_subgroup_has(ga_subgroup_along(d, to, GA_AXIS_BIT(axis)), from))
        return false;

    const ga_box sender = ga_part_box(d, from), receiver = ga_part_box(d, to);
    const bool after = wave == AFTER || wave == WRAPPED_AFTER;
    const int64_t width = h->widths[axis], period = wave > AFTER ? d->whole.shape[axis] : 0;
    const int64_t side = after ? width + receiver.shape[axis] : 0; /* in the receiver's array */
    ga_box held = h->padded, wanted = h->padded;
    held.start[axis] = sender.start[axis] + (after ? period : -period);
    held.shape[axis] = sender.shape[axis];
    wanted.start[axis] = receiver.start[axis] - width + side;
    wanted.shape[axis] = width;
    if (!ga_block_between(block, &held, &wanted))
        return false;
    block->source.start[axis] += width;
    block->target.start[axis] += side;
    return true;
}

static ga_status take_widths(ga_collective *call, halo *h, ga_ints widths)
{
    const ga_box *whole = &h->distribution->whole;
    GA_TRY(ga_ints_check(widths, "widths"));
    if (widths.n != 1 && widths.n != whole->rank)
        return ga_fail(GA_ERR_SHAPE, "there are %d widths for %d axes", widths.n, whole->rank);
    for (int axis = 0; axis < whole->rank; axis++) {
        const int64_t width = h->widths[axis] = widths.v[axis % widths.n];
        const bool wraps = h->periodic & GA_AXIS_BIT(axis);
        const int64_t most = wraps ? whole->shape[axis] : GA_MAX_SIZE;
        if (width < 0 || width > most)
            return ga_fail(GA_ERR_SHAPE,
                           "the width on %saxis %d is %" PRId64 ", not from 0 to %" PRId64,
                           wraps ? "periodic " : "", axis, width, most);
        h->padded.shape[axis] += 2 * width;
    }
    ga_state(call, ", widths %s", ga_shape_text(whole->rank, h->widths).text);
    return ga_shape_check(ga_box_shape(&h->padded));
}

static ga_status prepare(ga_collective *call, halo *h, ga_array **out, const ga_array **a,
                         const ga_mpi_split *split, ga_ints widths, const ga_mpi_halo_opts *opts)
{
    ga_mpi_halo_opts options;
    ga_axis_list periodic;
    GA_TRY(ga_take_split(call, split, "split"));
    GA_TRY(ga_take_part(call, a, &split->part));
    GA_TRY(ga_options_read(&options, sizeof options, opts));
    GA_TRY(ga_axes_resolve(options.periodic, split->part.rank, 0, &periodic));
    ga_state_axes(call, "periodic axes", periodic.set);
    *h = (halo){.distribution = &split->distribution,
                .periodic = periodic.set,
                .padded = ga_box_of(split->part.rank, split->part.shape)};
    GA_TRY(take_widths(call, h, widths));
    return ga_take_output(call, out, ga_dtype_of(*a), ga_box_shape(&h->padded));
}

/* They have one shape and dtype. */
static bool are_same_elements(const ga_array *a, const ga_array *b)
{
    if (ga_is_recipe(a) || ga_size(a) == 0)
        return false;
    size_t a_offset = 0, b_offset = 0;
    const ga_ints strides = ga_strides(a);
    return ga_array_cl(a, &a_offset) == ga_array_cl(b, &b_offset) && a_offset == b_offset &&
           memcmp(strides.v, ga_strides(b).v, (size_t)strides.n * sizeof *strides.v) == 0;
}

static ga_status fill_interior(const halo *h, ga_array *out, bool is_new, const ga_array *a)
{
    const ga_ints shape = ga_shape(a);
    ga_box box = ga_box_of(shape.n, shape.v);
    memcpy(box.start, h->widths, sizeof box.start);
    if (is_new && h->periodic != ga_every_axis(box.rank))
        GA_TRY(ga_status_of(ga_copy(out, 0)));
    ga_array *interior = ga_box_view(out, &box);
    GA_TRY(ga_status_of(interior));
    return are_same_elements(a, interior) ? GA_OK : ga_status_of(ga_copy(interior, a));
}

ga_array *ga_mpi_halo(ga_array *out, const ga_array *a, const ga_mpi_split *split, ga_ints widths,
                      const ga_mpi_halo_opts *opts)
{
    GA_ENTER();
    ga_collective call;
    if (ga_collective_begin(&call, __func__, ga_team_of(split, NULL)) != GA_OK)
        return NULL;
    halo h = {0};
    ga_array *result = out;
    if (ga_all_agree(&call, prepare(&call, &h, &result, &a, split, widths, opts))) {
        ga_note(&call, fill_interior(&h, result, out == GA_NEW, a));
        for (h.axis = 0; h.axis < h.padded.rank; h.axis++) {
            const bool wraps = h.periodic & GA_AXIS_BIT(h.axis);
            ga_exchange_run(&call, &(ga_exchange){.dtype = ga_dtype_of(a),
                                                  .waves = wraps ? WAVES : WRAPPED_BEFORE,
                                                  .source = result,
                                                  .target = result,
                                                  .route = route_halo,
                                                  .plan = &h});
        }
    }
    return ga_collective_return(&call, out, result);
}
