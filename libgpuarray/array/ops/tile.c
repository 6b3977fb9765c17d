/* Tiling is a broadcast: each axis of the result is split into one that counts the repeats, with
 * stride 0, and one that runs through the array. */
#include <gpuarray/move.h>
#include <gpuarray/scope.h>

#include "array/submit.h"
#include "base/error.h"
#include "layout/reshape.h"
#include "recipe/draft.h"

/* Puts leading axes of extent 1 before a layout, up to a rank. */
static void raise_rank(ga_layout *layout, int rank)
{
    int64_t shape[GA_MAX_RANK];
    const int added = rank - layout->rank;
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = axis < added ? 1 : layout->shape[axis - added];
    ga_layout_reshape(layout, rank, shape);
}

/* Axes of extent 1 are left out, to keep within the rank limit. */
static ga_status append_axis(ga_layout *layout, int64_t extent, int64_t stride)
{
    if (extent == 1)
        return GA_OK;
    GA_TRY(ga_rank_check(layout->rank + 1));
    ga_layout_append(layout, extent, stride);
    return GA_OK;
}

static ga_status plan_tiling(const ga_layout *layout, ga_ints repeats, ga_layout *split,
                             ga_layout *result)
{
    GA_TRY(ga_ints_check(repeats, "the list of repeats"));
    ga_layout tile = *layout;
    if (tile.rank < repeats.n)
        raise_rank(&tile, repeats.n);

    int64_t shape[GA_MAX_RANK];
    *split = (ga_layout){.offset = tile.offset};
    for (int axis = 0, i = repeats.n - tile.rank; axis < tile.rank; axis++, i++) {
        const int64_t times = i < 0 ? 1 : repeats.v[i];
        if (times < 0)
            return ga_fail(GA_ERR_ARGUMENT, "the repeats %s include a negative one",
                           ga_shape_text(repeats.n, repeats.v).text);
        if (__builtin_mul_overflow(times, tile.shape[axis], &shape[axis]))
            shape[axis] = INT64_MAX;
        GA_TRY(append_axis(split, shape[axis] ? times : 0, 0));
        GA_TRY(append_axis(split, shape[axis] ? tile.shape[axis] : 1, tile.strides[axis]));
    }
    GA_TRY(ga_shape_check((ga_ints){shape, tile.rank}));
    ga_layout_contiguous(result, tile.rank, shape);
    return GA_OK;
}

/* This splits the output's axes rather than merging the value's, so the work is a plain strided
 * copy. */
static bool tile_into(const ga_array *out, const ga_view *split, const ga_array *a)
{
    ga_array target = {.view = out->view, .queue = out->queue, .read_only = out->read_only};
    ga_layout_reshape(&target.view.layout, split->layout.rank, split->layout.shape);
    return ga_submit_exact(&target, split, GA_CASTING_SAME_KIND, a) != NULL;
}

ga_array *ga_tile(ga_array *out, const ga_array *a, ga_ints repeats)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK)
        return NULL;
    ga_view split = a->view;
    ga_layout result;
    if (plan_tiling(&a->view.layout, repeats, &split.layout, &result) != GA_OK)
        return NULL;

    if (out == GA_NEW) {
        ga_array *tiled = ga_handle_allocate(a->queue, split.dtype, result.rank, result.shape);
        if (!tiled || tile_into(tiled, &split, a))
            return tiled;
        ga_free(tiled);
        return NULL;
    }
    if (ga_is_handle(out) && ga_layout_has_shape(&out->view.layout, result.rank, result.shape))
        return tile_into(out, &split, a) ? out : NULL;

    ga_node copy;
    ga_view value;
    ga_draft_cast(&copy, &value, &split, split.dtype);
    value.layout = result;
    return ga_submit_exact(out, &value, GA_CASTING_SAME_KIND, a);
}
