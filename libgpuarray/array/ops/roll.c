#include <gpuarray/gpuarray.h>

#include "array/ops/compose.h"
#include "array/ops/gather.h"
#include "base/error.h"
#include "layout/shape.h"

/* The shift of each axis, from 0 to its extent, and the axes that move at all. */
typedef struct rotation {
    int64_t shifts[GA_MAX_RANK];
    ga_axes moving;
} rotation;

static ga_status plan_rotation(rotation *roll, const ga_layout *layout, ga_ints shifts,
                               ga_ints axes)
{
    ga_axis_list list;
    GA_TRY(ga_axes_resolve(axes, layout->rank, GA_AXIS_BIT(0), &list));
    GA_TRY(ga_ints_check(shifts, "the list of shifts"));
    if (shifts.n != 1 && shifts.n != list.count)
        return ga_fail(GA_ERR_SHAPE, "there are %d shifts for %d axes", shifts.n, list.count);

    *roll = (rotation){0};
    for (int i = 0; i < list.count && ga_layout_size(layout) > 0; i++) {
        const int axis = list.axes[i];
        const int64_t extent = layout->shape[axis];
        roll->shifts[axis] = (shifts.v[shifts.n == 1 ? 0 : i] % extent + extent) % extent;
        if (roll->shifts[axis] != 0)
            roll->moving |= GA_AXIS_BIT(axis);
    }
    return GA_OK;
}

static const ga_array *roll_by_gathering(const ga_array *a, const rotation *roll)
{
    for (int axis = 0; axis < GA_MAX_RANK; axis++)
        if (roll->moving & GA_AXIS_BIT(axis))
            a = ga_rotated(a, axis, roll->shifts[axis]);
    return a;
}

static ga_array *roll_by_joining(const ga_array *a, int axis, int64_t shift)
{
    const int64_t rest = a->view.layout.shape[axis] - shift;
    ga_array *fallen = ga_narrowed(a, axis, rest, shift);
    return ga_concat(GA_LAZY, GA_ARGS(fallen, ga_narrowed(a, axis, 0, rest)), axis);
}

/* Two plain copies are faster than a gather, but only a gather fuses with work on both sides. */
static const ga_array *rolled(const ga_array *a, ga_ints shifts, ga_ints axes, bool lazy)
{
    rotation roll;
    if (!a || plan_rotation(&roll, &a->view.layout, shifts, axes) != GA_OK)
        return NULL;
    if (roll.moving == 0)
        return a;
    if (lazy || ga_view_has_core(&a->view) || __builtin_popcount(roll.moving) > 1)
        return roll_by_gathering(a, &roll);
    const int axis = __builtin_ctz(roll.moving);
    return roll_by_joining(a, axis, roll.shifts[axis]);
}

ga_array *ga_roll(ga_array *out, const ga_array *a, ga_ints shifts, ga_ints axes)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK)
        return NULL;
    const ga_scope scope = GA_LOCAL_SCOPE();
    if (axes.v || axes.n != 0)
        return ga_compose_end(scope, out, rolled(a, shifts, axes, out == GA_LAZY));
    const ga_array *flat =
        rolled(ga_reshaped(a, GA_SHAPE(ga_size(a))), shifts, axes, out == GA_LAZY);
    return ga_compose_end(scope, out, ga_reshape(flat, ga_shape(a)));
}
