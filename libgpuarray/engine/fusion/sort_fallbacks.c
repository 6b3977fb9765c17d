/* The sorts that are made of other sorts: those of complex numbers, and selections of a few.
 *
 * For example, the 8 largest of 4096 lie in the 8 chunks of 16 whose own largest are largest. So
 * one reduction reads the line, and the sorts see only 256 maxima and then 128 candidates. */
#include <math.h>

#include "engine/fusion/drafts.h"
#include "engine/fusion/fallbacks.h"
#include "engine/hardware.h"
#include "engine/sort/sort.h"

static const ga_view *sorted(const drafter *b, const ga_view *input, ga_sort_node how,
                             int64_t count)
{
    if (!input)
        return NULL;
    ga_layout result = input->layout;
    result.shape[b->axis] = count;
    const ga_view *view =
        draft(b->arena, GA_NODE_SORT, how.gives_indices ? GA_I64 : input->dtype, &result, input, 1);
    how.axis = b->axis;
    if (view)
        view->node->sort = how;
    return view;
}

static const ga_view *reduced(const drafter *b, ga_reducer reducer, const ga_view *input, int axis)
{
    if (!input)
        return NULL;
    const ga_node how = {.dtype = input->dtype, .reduce = {reducer, .accumulator = input->dtype}};
    return reduced_like(b->arena, &how, input, GA_AXIS_BIT(axis));
}

static int64_t length_of(const drafter *b)
{
    return extent_of(b, b->node->inputs);
}

static int64_t count_of(const drafter *b)
{
    return b->node->shape[b->axis];
}

static const ga_view *whole_input(const drafter *b)
{
    return cast_input(b, b->node->inputs->dtype, length_of(b));
}

/* ---- NaN ---- */

static const ga_view *with_nan_apart(const drafter *b)
{
    const ga_view *x = whole_input(b);
    const ga_dtype dtype = b->node->dtype;
    ga_view *nan = leaf(b, GA_SOURCE_NUMBER, dtype);
    if (nan)
        nan->number = ga_number_of(dtype, ga_value_real(NAN));
    const ga_view *has_nan = reduced(b, GA_REDUCER_MAX, APPLY(b, ISNAN, GA_BOOL, x), b->axis);
    return APPLY(b, WHERE, dtype, has_nan, nan,
                 sorted(b, x, (ga_sort_node){.first = b->node->sort.first}, count_of(b)));
}

/* ---- Complex numbers ---- */

/* Stable sorts by each key in turn, from the one that matters least. */
static const ga_view *by_parts(const drafter *b)
{
    const ga_sort_node *how = &b->node->sort;
    const ga_view *z = whole_input(b);
    const ga_dtype part = ga_dtype_part(b->node->inputs->dtype);
    const ga_view *re = APPLY(b, REAL, part, z), *im = APPLY(b, IMAG, part, z);
    const ga_view *nans = APPLY(b, ADD, GA_U8, APPLY(b, CAST, GA_U8, APPLY(b, ISNAN, GA_BOOL, im)),
                                APPLY(b, WHERE, GA_U8, APPLY(b, ISNAN, GA_BOOL, re),
                                      number(b, GA_U8, 2), number(b, GA_U8, 0)));

    const ga_sort_node by_part = {.descending = how->descending, .gives_indices = true};
    const ga_sort_node by_nans = {.first = how->first, .gives_indices = true};
    const ga_view *order = sorted(b, im, by_part, length_of(b));
    order = take(b, order, sorted(b, take(b, re, order), by_part, length_of(b)));
    order = take(b, order, sorted(b, take(b, nans, order), by_nans, count_of(b)));
    return how->gives_indices ? order : take(b, z, order);
}

/* ---- Selections ---- */

/* The least key of each whole chunk. */
static const ga_view *best_keys(const drafter *b, const ga_view *x, int64_t chunk)
{
    const ga_dtype dtype = ga_dtype_bytes(b->node->inputs->dtype) > 4 ? GA_U64 : GA_U32;
    ga_view *chunks =
        copy_of(b, APPLY(b, SORT_KEY, dtype, x, number(b, GA_BOOL, b->node->sort.descending)));
    if (!chunks)
        return NULL;
    ga_layout_insert(&chunks->layout, b->axis, length_of(b) / chunk,
                     chunk * chunks->layout.strides[b->axis]);
    chunks->layout.shape[b->axis + 1] = chunk;
    ga_view *best = copy_of(b, reduced(b, GA_REDUCER_MIN, chunks, b->axis + 1));
    if (best)
        ga_layout_drop_axes(&best->layout, GA_AXIS_BIT(b->axis + 1));
    return best;
}

/* The candidates are the best chunks and what follows the last whole one. They keep their order in
 * the line, so that the first of equal elements still wins. */
static const ga_view *by_chunks(const drafter *b)
{
    const int64_t length = length_of(b), count = count_of(b);
    const int64_t chunk =
        ga_larger(ga_pow2_below((int64_t)sqrt((double)length / (double)count)), 16);
    const ga_view *x = whole_input(b);
    const ga_view *best =
        sorted(b, best_keys(b, x, chunk), (ga_sort_node){.gives_indices = true}, count);
    const ga_view *chosen = sorted(b, APPLY(b, CAST, GA_I32, best), (ga_sort_node){0}, count);

    const ga_view *k = range(b, count * chunk + length % chunk, 0, 1);
    const ga_view *bits = number(b, GA_I64, __builtin_ctzll((uint64_t)chunk));
    const ga_view *slot = APPLY(b, BITWISE_RIGHT_SHIFT, GA_I64, k, bits);
    const ga_view *source =
        take(b, chosen, APPLY(b, MINIMUM, GA_I64, slot, number(b, GA_I64, count - 1)));
    source = APPLY(b, WHERE, GA_I64, is_less(b, slot, count), APPLY(b, CAST, GA_I64, source),
                   number(b, GA_I64, length / chunk));
    const ga_view *places =
        APPLY(b, ADD, GA_I64, k,
              APPLY(b, BITWISE_LEFT_SHIFT, GA_I64, APPLY(b, SUBTRACT, GA_I64, source, slot), bits));
    const ga_view *top = sorted(b, take(b, x, places), b->node->sort, count);
    return b->node->sort.gives_indices ? take(b, places, top) : top;
}

/* A small array that one launch can sort gains nothing from three more. */
static bool selects_few(const drafter *b, bool is_short)
{
    enum { LEAST_LENGTH = 512, LEAST_RATIO = 64 };
    const ga_view *input = b->node->inputs;
    return b->node->sort.first == 0 && !b->node->sort.spreads_nan && b->rank < GA_MAX_RANK &&
           length_of(b) >= ga_larger(LEAST_LENGTH, LEAST_RATIO * count_of(b)) &&
           (!is_short ||
            ga_layout_size(&input->layout) * ga_dtype_bytes(input->dtype) > GA_SMALL_BYTES);
}

ga_status ga_replace_sort(ga_arena *arena, const ga_traits *traits, const ga_node *node,
                          const ga_view **replacement)
{
    const drafter b = {arena, node, node->rank, .axis = node->sort.axis};
    const bool is_complex = ga_dtype_is_complex(node->inputs->dtype);
    const bool is_short = !is_complex && length_of(&b) <= ga_longest_network(traits, node);
    const ga_view *(*rewrite)(const drafter *) = node->sort.spreads_nan && !is_short
                                                     ? with_nan_apart
                                                 : is_complex                ? by_parts
                                                 : selects_few(&b, is_short) ? by_chunks
                                                                             : NULL;
    *replacement = rewrite ? rewrite(&b) : NULL;
    return rewrite && !*replacement ? GA_ERR_MEMORY : GA_OK;
}
