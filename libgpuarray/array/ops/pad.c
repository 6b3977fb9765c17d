/* Padding is a gather: along a padded axis, a coordinate that may lie outside the array is folded
 * back into it. A constant then replaces the elements whose coordinates had to be folded. */
#include <gpuarray/gpuarray.h>

#include "array/operand.h"
#include "array/ops/compose.h"
#include "array/ops/gather.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "layout/shape.h"

typedef struct padding {
    ga_pad_mode mode;
    int64_t before[GA_MAX_RANK], after[GA_MAX_RANK];
    ga_axes padded;
    ga_layout result; /* only its shape is meant */
} padding;

/* Each maps `k` into an axis. `width` is the furthest that it lies outside. */
typedef ga_array *folding(const ga_array *k, int64_t extent, int64_t width);

static ga_array *fold_to_edge(const ga_array *k, int64_t extent, int64_t width)
{
    (void)width;
    return ga_clip(GA_LAZY, k, 0, extent - 1);
}

static ga_array *fold_around(const ga_array *k, int64_t extent, int64_t width)
{
    if (width > extent)
        return ga_remainder(GA_LAZY, k, extent);
    ga_array *lowered =
        ga_where(GA_LAZY, ga_less(GA_LAZY, k, extent), k, ga_subtract(GA_LAZY, k, extent));
    return ga_where(GA_LAZY, ga_less(GA_LAZY, k, 0), ga_add(GA_LAZY, k, extent), lowered);
}

static ga_array *fold_back(const ga_array *k, int64_t extent, int64_t width)
{
    const int64_t last = extent - 1;
    if (last == 0)
        return fold_to_edge(k, extent, width);
    ga_array *outward = width > last ? ga_remainder(GA_LAZY, k, 2 * last) : ga_abs(GA_LAZY, k);
    return ga_minimum(GA_LAZY, outward, ga_subtract(GA_LAZY, 2 * last, outward));
}

static ga_array *fold_over(const ga_array *k, int64_t extent, int64_t width)
{
    ga_array *outward = width > extent ? ga_remainder(GA_LAZY, k, 2 * extent)
                                       : ga_maximum(GA_LAZY, k, ga_subtract(GA_LAZY, -1, k));
    return ga_minimum(GA_LAZY, outward, ga_subtract(GA_LAZY, 2 * extent - 1, outward));
}

static folding *const foldings[] = {
    [GA_PAD_CONSTANT] = fold_to_edge, [GA_PAD_EDGE] = fold_to_edge,   [GA_PAD_WRAP] = fold_around,
    [GA_PAD_REFLECT] = fold_back,     [GA_PAD_SYMMETRIC] = fold_over,
};

static ga_status read_widths(int64_t *widths, ga_ints given, const char *what,
                             const ga_layout *layout)
{
    GA_TRY(ga_ints_check(given, what));
    if (given.n != 1 && given.n != layout->rank)
        return ga_fail(GA_ERR_SHAPE, "%s has %d widths for shape %s", what, given.n,
                       ga_layout_text(layout).text);
    for (int i = 0; i < given.n; i++)
        if (given.v[i] < 0 || given.v[i] > GA_MAX_SIZE)
            return ga_fail(given.v[i] < 0 ? GA_ERR_ARGUMENT : GA_ERR_LIMIT,
                           "the widths in %s must be from 0 to 2^58, not %s", what,
                           ga_shape_text(given.n, given.v).text);
    for (int axis = 0; axis < layout->rank; axis++)
        widths[axis] = given.v[given.n == 1 ? 0 : axis];
    return GA_OK;
}

static ga_status plan_padding(padding *pad, const ga_array *a, ga_ints before, ga_ints after,
                              ga_pad_mode mode)
{
    GA_TRY(ga_handle_check(a, "a"));
    if ((unsigned)mode >= (unsigned)GA_LENGTH(foldings))
        return ga_fail(GA_ERR_ARGUMENT, "%d is not a ga_pad_mode", (int)mode);
    const ga_layout *layout = &a->view.layout;
    *pad = (padding){.mode = mode, .result = *layout};
    GA_TRY(read_widths(pad->before, before, "`before`", layout));
    GA_TRY(read_widths(pad->after, after, "`after`", layout));
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t added = pad->before[axis] + pad->after[axis];
        if (added == 0)
            continue;
        if (layout->shape[axis] == 0 && mode != GA_PAD_CONSTANT)
            return ga_fail(GA_ERR_SHAPE, "axis %d of shape %s is empty: only a constant can pad it",
                           axis, ga_layout_text(layout).text);
        pad->padded |= GA_AXIS_BIT(axis);
        pad->result.shape[axis] += added;
    }
    return ga_shape_check(ga_layout_shape(&pad->result));
}

static const ga_array *pad_by_gathering(const ga_array *a, const padding *pad,
                                        const ga_array *constant)
{
    const ga_layout *layout = &a->view.layout;
    const ga_array *gathered = a, *inside = NULL;
    for (int axis = 0; axis < layout->rank; axis++) {
        if (!(pad->padded & GA_AXIS_BIT(axis)))
            continue;
        const int64_t length = pad->result.shape[axis];
        const int64_t width = ga_larger(pad->before[axis], pad->after[axis]);
        ga_array *k = ga_counting(a->queue, -pad->before[axis], length, layout->rank - 1 - axis);
        if (length < INT32_MAX / 4) /* which takes a third of the instructions, on a GPU */
            k = ga_astype(GA_LAZY, k, GA_I32);
        ga_array *folded = foldings[pad->mode](k, layout->shape[axis], width);
        if (pad->mode == GA_PAD_CONSTANT) {
            ga_array *kept = ga_equal(GA_LAZY, folded, k);
            inside = gathered == a ? kept : ga_logical_and(GA_LAZY, inside, kept);
        }
        gathered = ga_gathered(gathered, axis, ga_astype(GA_LAZY, folded, GA_I64));
    }
    return pad->mode == GA_PAD_CONSTANT ? ga_where(GA_LAZY, inside, gathered, constant) : gathered;
}

static const ga_array *pad_by_joining(const ga_array *a, const padding *pad,
                                      const ga_array *constant)
{
    for (int axis = pad->result.rank - 1; axis >= 0 && a; axis--) {
        if (!(pad->padded & GA_AXIS_BIT(axis)))
            continue;
        ga_layout grown = a->view.layout;
        grown.shape[axis] = pad->result.shape[axis];
        const ga_array *filled = ga_broadcast_to(constant, ga_layout_shape(&grown));
        ga_array *head = ga_narrowed(filled, axis, 0, pad->before[axis]);
        ga_array *tail = ga_narrowed(filled, axis, 0, pad->after[axis]);
        a = ga_concat(GA_LAZY, GA_ARGS(head, a, tail), axis);
    }
    return a;
}

/* A gather is one launch, and fuses into any consumer. A join writes its parts with plain copies,
 * and lets a transform or a scan of any length store its result in place. */
static const ga_array *padded(const ga_array *a, const padding *pad, const ga_array *constant,
                              bool lazy)
{
    if (!a || pad->padded == 0)
        return a;
    if (ga_size(a) == 0)
        return ga_broadcast_to(constant, ga_layout_shape(&pad->result));
    const bool only_copies = !lazy && __builtin_popcount(pad->padded) == 1;
    if (pad->mode == GA_PAD_CONSTANT && (only_copies || ga_view_has_core(&a->view)))
        return pad_by_joining(a, pad, constant);
    return pad_by_gathering(a, pad, constant);
}

static ga_array *submit_padded(ga_array *out, const ga_array *a, const padding *pad,
                               ga_operand value)
{
    const ga_array *inputs[] = {a, ga_array_in(&value)};
    if (inputs[1] && inputs[1]->view.layout.rank != 0)
        return ga_fail_null(GA_ERR_SHAPE, "the value must be a number or 0-d, not of shape %s",
                            ga_layout_text(&inputs[1]->view.layout).text);
    ga_queue *queue;
    if (ga_submit_queue(out, inputs, GA_LENGTH(inputs), &queue) != GA_OK)
        return NULL;

    const ga_scope scope = GA_LOCAL_SCOPE();
    const ga_dtype dtype = a->view.dtype;
    const ga_array *constant = ga_astype(GA_LAZY, ga_operand_handle(queue, &value, dtype), dtype);
    return ga_compose_end(
        scope, out, constant ? padded(ga_on_queue(a, queue), pad, constant, out == GA_LAZY) : NULL);
}

ga_array *ga_pad(ga_array *out, const ga_array *a, ga_ints before, ga_ints after, ga_pad_mode mode)
{
    GA_ENTER();
    padding pad;
    if (plan_padding(&pad, a, before, after, mode) != GA_OK)
        return NULL;
    return submit_padded(out, a, &pad, ga_operand_int(0));
}

ga_array *(ga_pad_constant)(ga_array *out, const ga_array *a, ga_ints before, ga_ints after,
                            ga_operand value)
{
    GA_ENTER();
    padding pad;
    if (ga_operand_check(&value, "value") != GA_OK ||
        plan_padding(&pad, a, before, after, GA_PAD_CONSTANT) != GA_OK)
        return NULL;
    return submit_padded(out, a, &pad, value);
}
