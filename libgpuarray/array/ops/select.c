/* A mask is computed once, and packed into words of 32 bits. A running sum of the words' set bits
 * then gives each chosen element its rank, which is where a scatter puts it. */
#include <gpuarray/gpuarray.h>

#include "array/ops/compose.h"
#include "array/ops/gather.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "engine/engine.h"
#include "layout/rearrange.h"

typedef struct selection {
    ga_array *out, *count;
    ga_queue *queue;
    ga_dtype dtype;
    ga_layout result; /* only the extents after the first are meant */

    /* The values go to the whole output, or else each to a column of it. They have the mask's
     * shape. */
    const ga_array *mask, *values[GA_MAX_RANK];
    int value_count;
    bool in_columns;
    int64_t width; /* the chosen elements that make one result */

    const ga_array *words, *ends;
} selection;

/* ---- Arguments ---- */

static ga_status begin(selection *s, ga_array *out, const ga_array *a, const ga_array *mask,
                       ga_array *count)
{
    *s = (selection){out, count, .result.rank = 1, .width = 1};
    GA_TRY(ga_handle_check(a, "a"));
    GA_TRY(ga_handle_check(mask, "mask"));
    if (out == GA_LAZY)
        return ga_fail(GA_ERR_ARGUMENT,
                       "the result's size depends on the values, so `out` cannot be GA_LAZY");
    if (count)
        GA_TRY(ga_handle_check_writable(count, "count"));
    if (count && (count->view.dtype != GA_I64 || ga_rank(count) != 0))
        return ga_fail(ga_rank(count) ? GA_ERR_SHAPE : GA_ERR_DTYPE,
                       "count must be a 0-d array of i64, not %s of %s",
                       ga_layout_text(&count->view.layout).text, ga_dtype_name(count->view.dtype));
    return ga_submit_queue(out, (const ga_array *[]){a, mask, count}, 3, &s->queue);
}

static ga_status check_output(selection *s)
{
    const ga_view *out = &s->out->view;
    GA_TRY(ga_handle_check_writable(s->out, "the output"));
    GA_TRY(ga_casting_check(s->dtype, out->dtype, GA_CASTING_SAME_KIND));
    s->result.shape[0] = out->layout.rank ? out->layout.shape[0] : 0;
    if (!ga_layout_has_shape(&out->layout, s->result.rank, s->result.shape))
        return ga_fail(
            GA_ERR_SHAPE,
            "the output has shape %s, but needs %d axes: the room, and then results of shape %s",
            ga_layout_text(&out->layout).text, s->result.rank,
            ga_shape_text(s->result.rank - 1, s->result.shape + 1).text);
    if (s->count && ga_views_may_overlap(out, &s->count->view))
        return ga_fail(GA_ERR_ARGUMENT, "the output and the count overlap");
    return GA_OK;
}

/* ---- Ranks ---- */

/* Packs `rows` words of `bits` elements each, from element `first` of a vector. */
static ga_array *packed(const ga_array *flags, const ga_array *powers, int64_t first, int64_t rows,
                        int64_t bits)
{
    const ga_array *lines =
        ga_reshape(ga_narrowed(flags, 0, first, rows * bits), GA_SHAPE(rows, bits));
    return ga_reduce(GA_LAZY, GA_REDUCE_SUM,
                     ga_multiply(GA_LAZY, lines, ga_narrowed(powers, 0, 0, bits)),
                     GA_REDUCE_OPTS(.axes = GA_AXES(1), .dtype = GA_U32));
}

/* Gives a recipe of the number of results. */
static const ga_array *count_chosen(selection *s)
{
    const ga_array *flags = ga_reshaped(ga_astype(GA_LAZY, s->mask, GA_BOOL), GA_SHAPE(-1));
    if (!flags || ga_size(flags) == 0)
        return ga_count_nonzero(GA_LAZY, flags, GA_ALL_AXES);
    const int64_t whole = ga_size(flags) / GA_MASK_WORD_BITS,
                  rest = ga_size(flags) % GA_MASK_WORD_BITS;
    const ga_array *shifts =
        ga_astype(GA_LAZY, ga_counting(s->queue, 0, GA_MASK_WORD_BITS, 0), GA_U32);
    const ga_array *powers = ga_stored(ga_bitwise_left_shift(GA_LAZY, 1, shifts));
    const ga_array *words = packed(flags, powers, 0, whole, GA_MASK_WORD_BITS);
    s->words =
        rest ? ga_concat(GA_NEW,
                         GA_ARGS(words, packed(flags, powers, whole * GA_MASK_WORD_BITS, 1, rest)),
                         0)
             : ga_copy(GA_NEW, words);
    s->ends =
        ga_accumulate(GA_NEW, GA_REDUCE_SUM, ga_internal(GA_OP_POPCOUNT, GA_U32, GA_ARGS(s->words)),
                      GA_ACCUMULATE_OPTS(.dtype = GA_I64));
    const ga_array *total = ga_slice(s->ends, "-1");
    return s->width > 1 ? ga_floor_divide(GA_LAZY, total, s->width) : total;
}

static const ga_array *ranks_of(const selection *s, int64_t room)
{
    const ga_array *k = ga_counting(s->queue, 0, ga_size(s->mask), 0);
    const ga_array *word = ga_floor_divide(GA_LAZY, k, (int)GA_MASK_WORD_BITS);
    const ga_array *ranks =
        ga_internal(GA_OP_RANK, GA_I64,
                    GA_ARGS(ga_taken(s->words, word, 0), ga_taken(s->ends, word, 0), k, room));
    return ga_reshape(ranks, ga_shape(s->mask));
}

/* ---- Results ---- */

/* `submit` runs each job, or only prepares it. */
static ga_status write_results(const selection *s, const ga_array *total, const ga_array *counted,
                               ga_status (*submit)(ga_queue *, const ga_job *))
{
    for (int k = 0; k < s->value_count && s->words && ga_size(s->out) > 0; k++) {
        const ga_array *target = s->in_columns ? ga_slice(s->out, ":, %d", k) : s->out;
        const ga_array *ranks = target && s->values[k] ? ranks_of(s, ga_size(target)) : NULL;
        if (!ranks)
            return ga_last_status();
        const ga_output output = {&target->view, &s->values[k]->view};
        GA_TRY(submit(s->queue, &(ga_job){&output, 1, .positions = &ranks->view}));
    }
    return counted ? submit(s->queue, GA_JOB(&counted->view, &total->view)) : GA_OK;
}

static ga_status allocate_output(selection *s, const ga_array *total)
{
    GA_TRY(ga_read(s->result.shape, sizeof(int64_t), GA_AUTO, total));
    s->out = ga_empty(s->queue, s->dtype, ga_layout_shape(&s->result));
    return s->out ? GA_OK : ga_last_status();
}

static ga_status run(selection *s)
{
    const bool is_new = s->out == GA_NEW;
    if (!is_new)
        GA_TRY(check_output(s));
    const ga_array *total = count_chosen(s), *counted = s->count;
    if (!total)
        return ga_last_status();
    if (is_new)
        GA_TRY(allocate_output(s, total));

    if (!is_new && !counted && ga_extent(s->out, 0) < ga_size(s->mask) / s->width) {
        total = ga_required(ga_less_equal(GA_LAZY, total, ga_extent(s->out, 0)), GA_FAULT_NO_ROOM,
                            GA_OPERAND(total));
        counted = total ? ga_empty_like(total) : NULL;
        if (!counted)
            return ga_last_status();
    }
    /* A kernel that does not build must not leave the results half written. */
    GA_TRY(write_results(s, total, counted, ga_engine_prepare));
    return write_results(s, total, counted, ga_engine_run);
}

static ga_array *end(ga_scope scope, selection *s)
{
    return ga_scope_return(scope, s->mask && run(s) == GA_OK ? s->out : NULL);
}

/* ---- The functions ---- */

static void choose(selection *s, const ga_array *values, const ga_array *mask)
{
    if (!values)
        return;
    s->dtype = values->view.dtype;
    s->values[s->value_count++] = values;
    s->mask = ga_on_queue(mask, s->queue);
}

ga_array *ga_flatnonzero(ga_array *out, const ga_array *a, ga_array *count)
{
    GA_ENTER();
    selection s;
    if (begin(&s, out, a, a, count) != GA_OK)
        return NULL;
    const ga_scope scope = GA_LOCAL_SCOPE();
    choose(&s, ga_reshaped(ga_counting(s.queue, 0, ga_size(a), 0), ga_shape(a)), a);
    return end(scope, &s);
}

ga_array *ga_argwhere(ga_array *out, const ga_array *a, ga_array *count)
{
    GA_ENTER();
    selection s;
    if (begin(&s, out, a, a, count) != GA_OK)
        return NULL;
    const ga_scope scope = GA_LOCAL_SCOPE();
    s.dtype = GA_I64;
    s.in_columns = true;
    s.mask = ga_on_queue(a, s.queue);
    ga_layout_append(&s.result, ga_rank(a), 0);
    for (int axis = 0; axis < ga_rank(a); axis++) {
        const ga_array *along = ga_counting(s.queue, 0, ga_extent(a, axis), ga_rank(a) - 1 - axis);
        s.values[s.value_count++] = ga_broadcast_to(along, ga_shape(a));
    }
    return end(scope, &s);
}

ga_array *ga_masked_select(ga_array *out, const ga_array *a, const ga_array *mask, ga_array *count)
{
    GA_ENTER();
    selection s;
    if (begin(&s, out, a, mask, count) != GA_OK)
        return NULL;
    if (mask->view.dtype != GA_BOOL)
        return ga_fail_null(GA_ERR_DTYPE, "the mask must be bool, not %s",
                            ga_dtype_name(mask->view.dtype));
    const ga_layout *layout = &a->view.layout;
    const int leading = ga_rank(mask);
    if (leading > layout->rank || !ga_layout_has_shape(&mask->view.layout, leading, layout->shape))
        return ga_fail_null(GA_ERR_SHAPE, "a mask of shape %s does not match shape %s",
                            ga_layout_text(&mask->view.layout).text, ga_layout_text(layout).text);
    if (ga_rank_check(layout->rank - leading + 1) != GA_OK)
        return NULL;

    /* The mask is spread over the later axes, unless that would leave nothing to count. */
    ga_view spread = mask->view;
    for (int axis = leading; axis < layout->rank; axis++) {
        ga_layout_append(&s.result, layout->shape[axis], 0);
        ga_layout_append(&spread.layout, ga_larger(layout->shape[axis], 1), 0);
        s.width *= ga_larger(layout->shape[axis], 1);
    }
    const ga_scope scope = GA_LOCAL_SCOPE();
    choose(&s, a, ga_handle_new(s.queue, &spread));
    return end(scope, &s);
}

/* Whether each element of a sorted vector differs from the one before it. */
static const ga_array *are_first(const ga_array *sorted)
{
    if (!sorted || ga_size(sorted) == 0)
        return sorted;
    const ga_array *k = ga_counting(sorted->queue, 0, ga_size(sorted), 0);
    const ga_array *before =
        ga_taken(sorted, ga_maximum(GA_LAZY, ga_subtract(GA_LAZY, k, 1), 0), 0);
    return ga_eval(GA_LAZY, "k, x, before -> (k == 0) | ((x != before) & ~isnan(before))",
                   GA_ARGS(k, sorted, before));
}

ga_array *ga_unique(ga_array *out, const ga_array *a, ga_array *count)
{
    GA_ENTER();
    selection s;
    if (begin(&s, out, a, a, count) != GA_OK)
        return NULL;
    const ga_scope scope = GA_LOCAL_SCOPE();
    const ga_array *sorted =
        ga_sort(GA_NEW, ga_reshaped(ga_on_queue(a, s.queue), GA_SHAPE(-1)), NULL);
    choose(&s, sorted, are_first(sorted));
    return end(scope, &s);
}
