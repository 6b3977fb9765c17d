#include "layout/slice.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "layout/shape.h"

/* A slice in the making: the axes of `old` before `axis` have been dealt with. */
typedef struct slicing {
    const ga_layout *old;
    int axis;
    ga_bounds bounds;
    ga_layout result;
} slicing;

static void take_whole(slicing *slicer, int count)
{
    for (; count > 0; count--, slicer->axis++)
        ga_layout_append(&slicer->result, slicer->old->shape[slicer->axis],
                         slicer->old->strides[slicer->axis]);
}

static ga_status fail_bounds(const slicing *slicer, const char *what, int64_t value)
{
    return ga_fail(GA_ERR_BOUNDS, "%s %" PRId64 " is out of bounds for axis %d of shape %s", what,
                   value, slicer->axis, ga_layout_text(slicer->old).text);
}

static ga_status take_index(slicing *slicer, int64_t index)
{
    const int64_t extent = slicer->old->shape[slicer->axis];
    if (index < -extent || index >= extent)
        return fail_bounds(slicer, "index", index);
    const int64_t stride = slicer->old->strides[slicer->axis++];
    slicer->result.offset += (index < 0 ? index + extent : index) * stride;
    return GA_OK;
}

/* A start or a stop lies from `lowest`, which is -1 going backwards, to `extent` above that. */
static ga_status place_end(const slicing *slicer, const char *what, int64_t given, int64_t lowest,
                           int64_t *place)
{
    if (given == GA_OMITTED)
        return GA_OK;
    const int64_t extent = slicer->old->shape[slicer->axis];
    const int64_t wanted = given < 0 ? given + extent : given;
    *place = ga_clamped(wanted, lowest, lowest + extent);
    if (*place != wanted && slicer->bounds == GA_BOUNDS_REFUSE)
        return fail_bounds(slicer, what, given);
    return GA_OK;
}

static ga_status take_slice(slicing *slicer, const ga_range *range)
{
    const int64_t step = range->step == GA_OMITTED ? 1 : range->step;
    if (step == 0)
        return ga_fail(GA_ERR_ARGUMENT, "the step along axis %d is 0", slicer->axis);
    const int64_t extent = slicer->old->shape[slicer->axis];
    const int64_t lowest = step > 0 ? 0 : -1;
    int64_t start = step > 0 ? 0 : extent - 1, stop = step > 0 ? extent : -1;
    GA_TRY(place_end(slicer, "start", range->start, lowest, &start));
    GA_TRY(place_end(slicer, "stop", range->stop, lowest, &stop));

    const int64_t distance = ga_larger(step > 0 ? stop - start : start - stop, 0);
    const int64_t count = ga_divide_up(distance, ga_magnitude(step));
    const int64_t stride = slicer->old->strides[slicer->axis++];
    if (count > 0)
        slicer->result.offset += start * stride;
    /* A step that is never taken may be large enough to overflow. */
    ga_layout_append(&slicer->result, count, count > 1 ? stride * step : stride);
    return GA_OK;
}

/* Checks the items as a whole, and finds how many axes they leave unnamed. */
static ga_status count_unnamed(const ga_layout *layout, ga_ranges ranges, int *unnamed)
{
    if (ranges.n < 0 || (ranges.n > 0 && !ranges.v))
        return ga_fail(GA_ERR_ARGUMENT, "the subscript is not a list: it has %d items%s", ranges.n,
                       ranges.v ? "" : " at NULL");
    if (ranges.n > GA_MAX_RANGES)
        return ga_fail(GA_ERR_LIMIT, "a subscript of %d items is past the limit of %d", ranges.n,
                       GA_MAX_RANGES);
    int counts[GA_RANGE_ELLIPSIS + 1] = {0};
    for (int i = 0; i < ranges.n; i++) {
        if ((unsigned)ranges.v[i].kind > GA_RANGE_ELLIPSIS)
            return ga_fail(GA_ERR_ARGUMENT, "range %d has the unknown kind %d", i,
                           (int)ranges.v[i].kind);
        counts[ranges.v[i].kind]++;
    }
    if (counts[GA_RANGE_ELLIPSIS] > 1)
        return ga_fail(GA_ERR_ARGUMENT, "a subscript may have one \"...\", not %d",
                       counts[GA_RANGE_ELLIPSIS]);
    const int named = counts[GA_RANGE_ALL] + counts[GA_RANGE_SLICE] + counts[GA_RANGE_INDEX];
    if (named > layout->rank)
        return ga_fail(GA_ERR_SHAPE, "the subscript names %d axes, but shape %s has %d", named,
                       ga_layout_text(layout).text, layout->rank);
    *unnamed = layout->rank - named;
    return ga_rank_check(layout->rank - counts[GA_RANGE_INDEX] + counts[GA_RANGE_NEW_AXIS]);
}

ga_status ga_layout_slice(ga_layout *layout, ga_ranges ranges, ga_bounds bounds)
{
    int unnamed;
    GA_TRY(count_unnamed(layout, ranges, &unnamed));
    slicing slicer = {.old = layout, .bounds = bounds, .result.offset = layout->offset};
    for (int i = 0; i < ranges.n; i++) {
        switch (ranges.v[i].kind) {
        case GA_RANGE_ALL:
            take_whole(&slicer, 1);
            break;
        case GA_RANGE_SLICE:
            GA_TRY(take_slice(&slicer, &ranges.v[i]));
            break;
        case GA_RANGE_INDEX:
            GA_TRY(take_index(&slicer, ranges.v[i].start));
            break;
        case GA_RANGE_NEW_AXIS:
            ga_layout_append(&slicer.result, 1, 0);
            break;
        case GA_RANGE_ELLIPSIS:
            take_whole(&slicer, unnamed);
            break;
        }
    }
    take_whole(&slicer, layout->rank - slicer.axis);
    *layout = slicer.result;
    return GA_OK;
}
