/* A reduction down a few columns of narrow elements, such as the mean colour of an RGB image.
 *
 * Its lines are not whole words, so a GPU would load one element at a time. Here several lines
 * count as one that is: (n, 3) bytes are reduced as (n / 8, 8, 3), and then the 8 results of each
 * column are, and the n % 8 lines that are left over. */
#include "base/error.h"
#include "engine/fusion/drafts.h"
#include "engine/fusion/fallbacks.h"

enum {
    WORD_BYTES = 4,
    JOINED_BYTES = 8,  /* a joined line is a multiple of this */
    LONGEST_LINE = 64, /* elements. From here on, the reduce kernel shifts its runs */
    LEAST_LINES = 256,
    LEAST_BYTES = 32 << 20 /* of input, to pay for up to two more launches */
};

/* The operation that combines the results of two parts, or GA_OP_CAST if there is none. */
static ga_op_id combiner_of(ga_reducer reducer)
{
    return reducer == GA_REDUCER_SUM || reducer == GA_REDUCER_MEAN ? GA_OP_ADD
           : reducer == GA_REDUCER_MIN                             ? GA_OP_MINIMUM
           : reducer == GA_REDUCER_MAX                             ? GA_OP_MAXIMUM
                                                                   : GA_OP_CAST;
}

/* How many lines along `axis`, the last reduced one, to join; or 0. */
static int64_t count_joined(const ga_view *input, int axis)
{
    const ga_layout *layout = &input->layout;
    const int64_t size = ga_dtype_bytes(input->dtype);
    int64_t line = 1;
    for (int after = layout->rank - 1; after > axis; line *= layout->shape[after--])
        if (layout->shape[after] > 1 && layout->strides[after] != line)
            return 0;
    const bool gains = line > 1 && line < LONGEST_LINE && line * size % WORD_BYTES != 0 &&
                       layout->strides[axis] == line && layout->shape[axis] >= LEAST_LINES &&
                       ga_layout_size(layout) >= LEAST_BYTES / size;
    return gains ? JOINED_BYTES / ga_greatest_common_divisor(JOINED_BYTES, line * size) : 0;
}

/* The whole groups of `joined` lines, reduced. At first, a new axis runs through each group. */
static const ga_view *reduce_groups(const drafter *b, const ga_node *how, int64_t joined)
{
    const ga_axes axes = how->reduce.axes;
    ga_view *groups = copy_of(b, how->inputs);
    if (!groups)
        return NULL;
    ga_layout *layout = &groups->layout;
    ga_layout_insert(layout, b->axis, layout->shape[b->axis] / joined,
                     layout->strides[b->axis] * joined);
    layout->shape[b->axis + 1] = joined;
    ga_view *partial = copy_of(b, reduced_like(b->arena, how, groups, axes));
    if (partial)
        ga_layout_drop_axes(&partial->layout, GA_AXIS_BIT(b->axis));
    return reduced_like(b->arena, how, partial, GA_AXIS_BIT(b->axis));
}

ga_status ga_replace_tall_reduction(ga_arena *arena, const ga_traits *traits, const ga_node *node,
                                    const ga_view **replacement)
{
    const ga_view *input = node->inputs;
    const ga_op_id combiner = combiner_of(node->reduce.reducer);
    const bool is_mean = node->reduce.reducer == GA_REDUCER_MEAN;
    if (traits->style != GA_STYLE_GPU || input->source != GA_SOURCE_BUFFER || !node->reduce.axes ||
        combiner == GA_OP_CAST || node->rank == GA_MAX_RANK ||
        (is_mean && !ga_dtype_is_float(node->reduce.accumulator)))
        return GA_OK;
    const drafter b = {arena, node, node->rank, .axis = 63 - __builtin_clzll(node->reduce.axes)};
    const int64_t joined = count_joined(input, b.axis), lines = extent_of(&b, input);
    if (!joined)
        return GA_OK;

    ga_node how = {.dtype = node->reduce.accumulator, .inputs = input, .reduce = node->reduce};
    how.reduce.reducer = is_mean ? GA_REDUCER_SUM : how.reduce.reducer;
    const ga_view *result = reduce_groups(&b, &how, joined);
    if (lines % joined != 0) {
        ga_view *rest = copy_of(&b, input);
        if (rest)
            ga_layout_narrow(&rest->layout, b.axis, lines - lines % joined, lines % joined);
        const ga_view *parts[] = {result, reduced_like(arena, &how, rest, how.reduce.axes)};
        result = apply_to(&b, combiner, how.dtype, parts);
    }
    if (result && is_mean) {
        const int64_t count = ga_layout_size(&input->layout) / ga_layout_size(&result->layout);
        result = APPLY(&b, DIVIDE, how.dtype, result, number(&b, how.dtype, count));
    }
    *replacement = result ? cast_view(arena, result, node->dtype) : NULL;
    return *replacement ? GA_OK : GA_ERR_MEMORY;
}
