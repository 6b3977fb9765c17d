/* Sorts. Raising an element never lowers the one of any rank. So where the elements are uncertain,
 * each result lies between that rank among their least values, and that among their greatest. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "recipe/host.h"
#include "reference/evaluator.h"
#include "reference/walk.h"

typedef struct entry {
    ga_value key; /* the value, negated in a descending sort */
    int64_t index;
    bool is_exact;
    ga_interval range; /* of the key */
} entry;

typedef struct line {
    const ga_evaluation *job;
    int64_t start, stride, length;
    entry *entries;

    int64_t numbers; /* the entries that are not NaN */
    bool is_exact, is_unknown;
    double *lows, *highs; /* each in rising order */
    double widest;
} line;

static int compare_entries(const void *one, const void *other)
{
    const entry *a = one, *b = other;
    if (ga_host_precedes(&(ga_host_operands){.a = a->key, .b = b->key}).bits)
        return -1;
    if (ga_host_precedes(&(ga_host_operands){.a = b->key, .b = a->key}).bits)
        return 1;
    return a->index < b->index ? -1 : 1;
}

static int compare_doubles(const void *one, const void *other)
{
    const double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

static ga_interval directed(const line *l, ga_interval range)
{
    return l->job->node->sort.descending ? (ga_interval){-range.high, -range.low} : range;
}

/* A sort that spreads NaN compares floats, where the others compare their bits. */
static ga_estimate element_at(const line *l, int64_t index)
{
    const ga_host_view *input = l->job->inputs;
    ga_estimate x = ga_estimate_at(input->dtype, input, l->start + index * l->stride);
    if (l->job->node->sort.spreads_nan && l->job->result->noise)
        ga_estimate_allow_flushing(input->dtype, &x);
    return x;
}

static void sort_line(line *l)
{
    l->numbers = 0;
    l->widest = 0;
    l->is_exact = true;
    l->is_unknown = false;
    for (int64_t k = 0; k < l->length; k++) {
        const ga_estimate x = element_at(l, k);
        const ga_outcomes outcomes = ga_estimate_outcomes(&x);
        entry *e = &l->entries[k];
        *e =
            (entry){x.value, k, ga_estimate_is_exact(&x), directed(l, ga_outcomes_hull(&outcomes))};
        if (l->job->node->sort.descending)
            e->key = (ga_value){x.value.kind, .re = -x.value.re, .im = -x.value.im};
        l->is_exact &= e->is_exact;
        l->is_unknown |= !e->is_exact && (outcomes.has_nan || ga_value_is_complex(x.value));
        if (ga_value_is_nan(x.value))
            continue;
        l->lows[l->numbers] = e->range.low;
        l->highs[l->numbers++] = e->range.high;
        l->widest = fmax(l->widest, e->range.high - e->range.low);
    }
    qsort(l->entries, (size_t)l->length, sizeof *l->entries, compare_entries);
    if (!l->is_exact) {
        qsort(l->lows, (size_t)l->numbers, sizeof *l->lows, compare_doubles);
        qsort(l->highs, (size_t)l->numbers, sizeof *l->highs, compare_doubles);
    }
}

/* Any element may have a rank whose range it reaches. */
static ga_estimate index_of_rank(const line *l, int64_t rank)
{
    enum { MOST_RIVALS = 64 };
    const ga_value value = ga_value_signed(l->entries[rank].index);
    const ga_interval range = {l->lows[rank], l->highs[rank]};
    int64_t first = rank, end = rank + 1;
    while (end - first <= MOST_RIVALS && first > 0 &&
           !(l->entries[first - 1].key.re + l->widest < range.low))
        first--;
    while (end - first <= MOST_RIVALS && end < l->numbers &&
           !(l->entries[end].key.re - l->widest > range.high))
        end++;
    if (end - first > MOST_RIVALS)
        return ga_estimate_unknown(GA_I64, value);

    ga_outcomes outcomes = {0};
    bool are_exact = true;
    for (const entry *e = l->entries + first; e < l->entries + end; e++) {
        if (e->range.high >= range.low && e->range.low <= range.high) {
            ga_outcomes_add(&outcomes, (double)e->index, (double)e->index);
            are_exact &= e->is_exact;
        }
    }
    return are_exact ? ga_estimate_exact(GA_I64, value)
                     : ga_estimate_among(GA_I64, value, &outcomes);
}

static ga_estimate result_of_rank(const line *l, int64_t rank)
{
    const ga_sort_node *how = &l->job->node->sort;
    const ga_dtype dtype = l->job->result->dtype;
    const int64_t index = l->entries[rank].index;
    const bool is_spoiled = how->spreads_nan && l->numbers < l->length;
    const ga_value value = how->gives_indices ? ga_value_signed(index)
                           : is_spoiled       ? ga_value_real(NAN)
                                              : element_at(l, index).value;
    if (l->is_unknown)
        return ga_estimate_unknown(dtype, value);
    if (l->is_exact || is_spoiled || rank >= l->numbers)
        return ga_estimate_exact(dtype, value);
    if (how->gives_indices)
        return index_of_rank(l, rank);
    const ga_interval range = directed(l, (ga_interval){l->lows[rank], l->highs[rank]});
    return ga_estimate_among(dtype, value, &(ga_outcomes){.count = 1, .intervals = {range}});
}

static ga_status sort_lines(line *l)
{
    const ga_evaluation *job = l->job;
    const int axis = job->node->sort.axis;
    ga_walk starts = ga_walk_along(&job->inputs->layout, ~GA_AXIS_BIT(axis));
    ga_walk results = ga_walk_along(&job->layout, ~GA_AXIS_BIT(axis));
    for (int64_t left = ga_layout_size(&starts.layout); left > 0; left--) {
        l->start = ga_walk_next(&starts);
        sort_line(l);
        const int64_t place = ga_walk_next(&results);
        for (int64_t k = 0; k < job->layout.shape[axis]; k++) {
            const ga_estimate x = result_of_rank(l, job->node->sort.first + k);
            GA_TRY(ga_host_array_set(job->result, place + k * job->layout.strides[axis], &x));
        }
    }
    return GA_OK;
}

ga_status ga_evaluate_sort(const ga_evaluation *job)
{
    const ga_layout *input = &job->inputs->layout;
    const int axis = job->node->sort.axis;
    line l = {job, .stride = input->strides[axis], .length = input->shape[axis]};
    l.entries = ga_reallocate(NULL, (size_t)l.length, sizeof *l.entries);
    l.lows = l.entries ? ga_reallocate(NULL, (size_t)l.length, 2 * sizeof *l.lows) : NULL;
    l.highs = l.lows ? l.lows + l.length : NULL;
    const ga_status status = l.lows ? sort_lines(&l) : GA_ERR_MEMORY;
    free(l.entries);
    free(l.lows);
    return status;
}
