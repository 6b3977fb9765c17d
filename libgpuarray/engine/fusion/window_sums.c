/* A sum over overlapping windows is a direct convolution, whose kernel reads each sample once.
 *
 * For example, in sum(windows(x, 15) * h, axis 1) the view of x has the strides (1, 1). So its two
 * axes run along one line of samples, and h moves along only the summed one. */
#include "engine/fusion/drafts.h"
#include "engine/fusion/fallbacks.h"
#include "engine/row/program.h"

enum { MOST_TERMS = 2048 };

typedef struct window_sum {
    ga_fir_node fir;
    ga_layout samples;
    ga_layout taps; /* in a C-contiguous copy of the other factor */
} window_sum;

/* The axis that steps from one window to the next, by less than a window; or GA_NONE. */
static int find_hop_axis(const ga_node *sum, const ga_layout *windows, const ga_layout *weights,
                         int within, ga_axes taken)
{
    const int64_t step = ga_magnitude(windows->strides[within]);
    for (int axis = windows->rank - 1; axis >= 0 && step > 0; axis--) {
        const int64_t hop = ga_magnitude(windows->strides[axis]);
        if (sum->shape[axis] > 1 && !(taken & GA_AXIS_BIT(axis)) && weights->strides[axis] == 0 &&
            hop > 0 && hop % step == 0 && hop / step < windows->shape[within])
            return axis;
    }
    return GA_NONE;
}

/* Makes one axis of samples from an axis of hops and one within the windows. */
static void join_axes(window_sum *found, int axis, int within)
{
    ga_layout *samples = &found->samples, *taps = &found->taps;
    const int64_t count = samples->shape[within];
    int64_t step = samples->strides[within], tap_step = taps->strides[within];
    if ((step < 0) == (samples->strides[axis] < 0)) {
        taps->offset += (count - 1) * tap_step;
        tap_step = -tap_step;
    } else {
        samples->offset += (count - 1) * step;
        step = -step;
    }
    const int64_t hop = samples->strides[axis] / step;
    found->fir.axes |= GA_AXIS_BIT(axis);
    found->fir.down = ga_larger(found->fir.down, hop);
    samples->shape[axis] = (samples->shape[axis] - 1) * hop + count;
    samples->strides[axis] = step;
    taps->shape[axis] = count;
    taps->strides[axis] = tap_step;
    samples->shape[within] = taps->shape[within] = 1;
}

/* Windows that are broadcast meet a bank of filters, which is a matrix product. */
static bool find_windows(const ga_node *sum, const ga_layout *windows, const ga_layout *weights,
                         window_sum *found)
{
    *found = (window_sum){{.up = 1, .down = 1}, .samples = *windows};
    ga_layout_contiguous(&found->taps, windows->rank, windows->shape);
    for (int within = 0; within < windows->rank; within++) {
        if (windows->shape[within] > 1 && windows->strides[within] == 0)
            return false;
        if (windows->shape[within] == sum->shape[within])
            continue;
        const int axis = find_hop_axis(sum, windows, weights, within, found->fir.axes);
        if (axis == GA_NONE)
            return false;
        join_axes(found, axis, within);
    }
    const int count = ga_axis_count(found->fir.axes);
    if (count == 0 || count > (found->fir.down > 1 ? 1 : GA_MAX_FIR_AXES))
        return false;
    int64_t *offset = found->fir.offsets;
    for (ga_axes left = found->fir.axes; left; left &= left - 1)
        *offset++ = found->taps.shape[ga_first_axis(left)] - 1;
    return true;
}

static const ga_view *filtered(const drafter *b, const ga_view *windows, const ga_view *weights,
                               const window_sum *found, int64_t terms)
{
    const bool is_real =
        !ga_dtype_is_complex(windows->dtype) && !ga_dtype_is_complex(weights->dtype);
    const ga_dtype dtype =
        is_real ? ga_dtype_part(b->node->reduce.accumulator) : b->node->reduce.accumulator;
    const ga_view *all_weights = cast_view(b->arena, weights, weights->dtype);
    ga_view *inputs = ga_arena_allocate(b->arena, 2, sizeof *inputs);
    if (!all_weights || !inputs)
        return NULL;
    inputs[0] = *windows;
    inputs[0].layout = found->samples;
    inputs[1] = *all_weights;
    inputs[1].layout = found->taps;

    ga_layout result;
    ga_layout_contiguous(&result, b->rank, b->node->shape);
    const ga_view *sum = draft(b->arena, GA_NODE_FIR, dtype, &result, inputs, 2);
    if (!sum)
        return NULL;
    sum->node->fir = found->fir;
    if (b->node->reduce.reducer == GA_REDUCER_MEAN)
        sum = APPLY(b, DIVIDE, dtype, sum, number(b, ga_dtype_part(dtype), terms));
    return sum ? cast_view(b->arena, sum, b->node->dtype) : NULL;
}

/* The two factors of the terms, of which the second is 1 if they are no product. */
static bool find_factors(const drafter *b, const ga_view **factors)
{
    const ga_view *terms = b->node->inputs;
    if (ga_view_is_whole_node(terms) && terms->node->kind == GA_NODE_MAP &&
        terms->node->map.op->id == GA_OP_MULTIPLY && terms->dtype == b->node->reduce.accumulator) {
        factors[0] = &terms->node->inputs[0];
        factors[1] = &terms->node->inputs[1];
        return true;
    }
    ga_view *one = copy_of(b, terms);
    if (one)
        ga_view_filled(one, ga_dtype_part(b->node->reduce.accumulator), ga_value_signed(1),
                       &terms->layout);
    factors[0] = terms;
    factors[1] = one;
    return one;
}

/* A row program is better for a sum that is broadcast back, and for a short one before a transform.
 * A reduction is better for a few long sums. */
ga_status ga_replace_window_sum(ga_arena *arena, const ga_view *use, bool leads_to_fft,
                                const ga_view **replacement)
{
    const ga_node *node = use->node;
    const ga_reduce_node *how = &node->reduce;
    const ga_box all = ga_box_of(node->rank, node->shape);
    const int64_t results = ga_box_size(&all),
                  terms = ga_layout_size(&node->inputs->layout) / results;
    *replacement = NULL;
    if ((how->reducer != GA_REDUCER_SUM && how->reducer != GA_REDUCER_MEAN) ||
        !ga_dtype_is_float(how->accumulator) || terms <= (leads_to_fft ? GA_MAX_SERIAL_TERMS : 1) ||
        terms > ga_lesser(results, MOST_TERMS) || ga_layout_size(&use->layout) > results)
        return GA_OK;

    const drafter b = {arena, node, .rank = node->rank};
    const ga_view *factors[2];
    window_sum found;
    if (!find_factors(&b, factors))
        return GA_ERR_MEMORY;
    for (int k = 0; k < 2; k++) {
        if (find_windows(node, &factors[k]->layout, &factors[1 - k]->layout, &found)) {
            *replacement = filtered(&b, factors[k], factors[1 - k], &found, terms);
            return *replacement ? GA_OK : GA_ERR_MEMORY;
        }
    }
    return GA_OK;
}
