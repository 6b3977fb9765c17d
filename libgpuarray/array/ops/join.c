/* Concatenating and stacking. */
#include <gpuarray/move.h>

#include "array/operand.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "layout/rearrange.h"
#include "recipe/draft.h"

static ga_status check_arrays(const ga_array *out, ga_args arrays)
{
    if (arrays.n < 1 || !arrays.v)
        return ga_fail(GA_ERR_ARGUMENT, "there must be an array to join, but the list has %d%s",
                       arrays.n, arrays.v ? "" : " at NULL");
    if (arrays.n > GA_MAX_JOINED)
        return ga_fail(GA_ERR_LIMIT, "%d arrays are more than the limit of %d", arrays.n,
                       GA_MAX_JOINED);
    for (int i = 0; i < arrays.n; i++) {
        GA_TRY(ga_operand_check(&arrays.v[i], "an array to join"));
        if (!ga_array_in(&arrays.v[i]))
            return ga_fail(GA_ERR_ARGUMENT, "item %d is a number, and only arrays can be joined",
                           i);
        const ga_array *pair[] = {arrays.v[0].array, arrays.v[i].array};
        ga_queue *queue;
        GA_TRY(ga_submit_queue(out, pair, GA_LENGTH(pair), &queue));
    }
    return GA_OK;
}

static ga_dtype promote_all(ga_args arrays)
{
    ga_type types[GA_DTYPE_END];
    ga_dtypes seen = 0;
    int count = 0;
    for (int i = 0; i < arrays.n; i++) {
        const ga_type type = ga_operand_type(&arrays.v[i]);
        if (!(seen & GA_DTYPE_BIT(type.dtype)))
            types[count++] = type;
        seen |= GA_DTYPE_BIT(type.dtype);
    }
    return ga_types_promote(types, count);
}

static bool agree_but_along(const ga_layout *a, const ga_layout *b, int along)
{
    if (a->rank != b->rank)
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (axis != along && a->shape[axis] != b->shape[axis])
            return false;
    return true;
}

typedef struct joining {
    int axis;
    ga_layout whole; /* only its shape is meant */
    ga_view *parts;  /* those that are not empty */
    int part_count;
} joining;

static ga_status collect_parts(joining *join, ga_args arrays, int axis, bool new_axis)
{
    const ga_layout *first = &arrays.v[0].array->view.layout;
    join->whole = *first;
    if (new_axis)
        GA_TRY(ga_layout_expand(&join->whole, GA_AXES(axis)));
    GA_TRY(ga_axis_resolve(axis, join->whole.rank, &join->axis));

    int64_t length = 0;
    for (int i = 0; i < arrays.n; i++) {
        ga_view *part = &join->parts[join->part_count];
        *part = arrays.v[i].array->view;
        if (!agree_but_along(first, &part->layout, new_axis ? -1 : join->axis))
            return ga_fail(GA_ERR_SHAPE,
                           "arrays 0 and %d, of shapes %s and %s, cannot be %s axis %d", i,
                           ga_layout_text(first).text, ga_layout_text(&part->layout).text,
                           new_axis ? "stacked on a new" : "joined along", join->axis);
        if (new_axis)
            GA_TRY(ga_layout_expand(&part->layout, GA_AXES(axis)));
        length += part->layout.shape[join->axis];
        join->whole.shape[join->axis] = length;
        GA_TRY(ga_shape_check(ga_layout_shape(&join->whole)));
        join->part_count += ga_layout_size(&part->layout) > 0;
    }
    return GA_OK;
}

static ga_array *submit_joined(ga_array *out, const joining *join, ga_args arrays)
{
    const ga_dtype dtype = promote_all(arrays);
    ga_node node;
    ga_view value;
    if (join->part_count == 0) {
        ga_view_filled(&value, dtype, ga_value_signed(0), &join->whole);
    } else {
        ga_draft(&node, &value, GA_NODE_CONCAT, dtype, &join->whole, join->parts, join->part_count);
        node.concat_axis = join->axis;
    }
    return ga_submit_exact(out, &value, GA_CASTING_SAME_KIND, arrays.v[0].array);
}

static ga_array *join_arrays(ga_array *out, ga_args arrays, int axis, bool new_axis)
{
    if (check_arrays(out, arrays) != GA_OK)
        return NULL;
    ga_view few[8];
    joining join = {
        .parts = arrays.n <= GA_LENGTH(few) ? few : ga_allocate((size_t)arrays.n, sizeof *few),
    };
    const bool collected = join.parts && collect_parts(&join, arrays, axis, new_axis) == GA_OK;
    out = collected ? submit_joined(out, &join, arrays) : NULL;
    if (join.parts != few)
        free(join.parts);
    return out;
}

ga_array *ga_concat(ga_array *out, ga_args arrays, int axis)
{
    GA_ENTER();
    return join_arrays(out, arrays, axis, false);
}

ga_array *ga_stack(ga_array *out, ga_args arrays, int axis)
{
    GA_ENTER();
    return join_arrays(out, arrays, axis, true);
}
