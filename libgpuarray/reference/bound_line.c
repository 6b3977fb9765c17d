/* The bounds of the nodes that combine whole lines: reductions, scans and transforms. */
#include "base/integer.h"
#include "reference/bound.h"

/* The kernels compensate their sums, so the error does not grow with the length. It is this many
 * epsilons of the sum of the terms' sizes. */
enum { SUM_EPSILONS = 12 };

/* ---- Reductions and scans ---- */

/* What the bounds need to know of the terms so far. Sizes count only the finite ones. */
typedef struct tally {
    const ga_reduce_node *how;
    int64_t count;
    bool has_fraction, has_special;
    long double sizes, squares, bounds, bound_squares, greatest_bound;
    long double product, widened_product; /* of the sizes, and of those plus their bounds */
    long double growth, decay;            /* the extremes of a partial product, in any order */
} tally;

static tally new_tally(const ga_node *node)
{
    return (tally){&node->reduce, .product = 1, .widened_product = 1, .growth = 1, .decay = 1};
}

static void count_term(tally *t, ga_estimate x)
{
    t->count++;
    t->bounds += x.bound;
    t->bound_squares += x.bound * x.bound;
    t->greatest_bound = fmaxl(t->greatest_bound, x.bound);
    if (!ga_value_is_finite(x.value)) {
        t->has_special = true;
        return;
    }
    const long double size = ga_modulus(x.value);
    t->has_fraction =
        t->has_fraction || x.value.re != rintl(x.value.re) || x.value.im != rintl(x.value.im);
    t->sizes += size;
    t->squares += size * size;
    if (t->how->reducer != GA_REDUCER_PROD)
        return;
    t->product *= size;
    t->widened_product *= size + x.bound;
    t->growth *= fmaxl(size + x.bound, 1);
    t->decay *= size > 0 ? fminl(size, 1) : 1;
}

static long double sum_bound(const tally *t)
{
    if (!ga_dtype_is_float(t->how->accumulator))
        return t->bounds;
    const ga_precision *precision = ga_precision_of(t->how->accumulator);
    if (t->sizes + t->bounds > precision->greatest / 2 ||
        (t->has_special && ga_dtype_is_complex(t->how->accumulator)))
        return INFINITY;
    /* Small whole numbers add up exactly in any order. */
    if (!t->has_fraction && t->bounds == 0 && t->sizes * precision->epsilon <= 2)
        return 0;
    return t->bounds + SUM_EPSILONS * precision->epsilon * (t->sizes + t->bounds);
}

static long double product_bound(const tally *t)
{
    if (!ga_dtype_is_float(t->how->accumulator))
        return t->bounds > 0 ? INFINITY : 0;
    const ga_precision *precision = ga_precision_of(t->how->accumulator);
    if (t->has_special || t->growth > precision->greatest / 2 || t->decay < precision->least_normal)
        return INFINITY;
    if (!t->has_fraction && t->bounds == 0 && t->growth * precision->epsilon <= 1)
        return 0;
    const long double drift = expm1l(2 * (long double)t->count * precision->epsilon);
    return t->widened_product - t->product + drift * t->widened_product;
}

/* Rounding acts as a small change to each term, and a deviation moves no further than they do. */
static long double spread_bound(const tally *t, long double result)
{
    const ga_precision *precision = ga_precision_of(t->how->accumulator);
    const long double freedom = (long double)t->count - t->how->correction;
    if (t->has_special || freedom <= 0 || t->squares > precision->greatest / 8)
        return INFINITY;
    const long double rounding = SUM_EPSILONS * precision->epsilon * sqrtl(t->squares);
    const long double moved =
        (sqrtl(t->bound_squares) + rounding) / sqrtl(freedom) + sqrtl(precision->least_normal);
    return t->how->reducer == GA_REDUCER_STD ? moved : moved * (2 * sqrtl(result) + moved);
}

static long double tally_bound(const tally *t, ga_value result)
{
    const ga_dtype accumulator = t->how->accumulator;
    switch (t->how->reducer) {
    case GA_REDUCER_SUM:
        return sum_bound(t);
    case GA_REDUCER_PROD:
        return product_bound(t);
    case GA_REDUCER_MEAN:
        return (sum_bound(t) + 4 * ga_working_epsilon(accumulator) * t->sizes) /
               (long double)ga_larger(t->count, 1);
    case GA_REDUCER_VAR:
    case GA_REDUCER_STD:
        return spread_bound(t, result.re);
    default:
        return t->bounds > 0 && ga_dtype_is_complex(accumulator) ? INFINITY : t->greatest_bound;
    }
}

static void set_bound(const ga_host_result *result, int64_t position, const tally *t)
{
    const ga_value value = ga_result_at(result, position);
    const long double bound = tally_bound(t, value);
    /* The result may have overflowed, or saturated, only as it left the accumulator. */
    const bool is_lost = bound > 0 && !t->has_special && !ga_value_is_finite(value);
    result->bounds[position] =
        ga_bound_stored(result->dtype, (ga_estimate){value, is_lost ? INFINITY : bound});
}

/* Whether an error could give an extreme's place to another element. */
static bool is_contested(const tally *t, const ga_host_view *input, ga_walk line, int64_t place)
{
    if (t->bounds == 0 || isinf(t->bounds))
        return t->bounds > 0;
    ga_walk to_winner = line;
    for (int64_t i = 0; i < place; i++)
        ga_walk_next(&to_winner);
    const ga_estimate winner = ga_estimate_at(t->how->accumulator, input, ga_walk_next(&to_winner));
    for (int64_t i = 0; i < t->count; i++) {
        const ga_estimate x = ga_estimate_at(t->how->accumulator, input, ga_walk_next(&line));
        const long double reach = x.bound + winner.bound;
        if (i != place && reach > 0 && fabsl(x.value.re - winner.value.re) <= reach)
            return true;
    }
    return false;
}

void ga_bound_reduce(const ga_node *node, const ga_host_view *input, const ga_host_result *result)
{
    const ga_reduce_node *how = &node->reduce;
    ga_walk starts = ga_walk_along(&input->view->layout, ~how->axes);
    ga_walk line = ga_walk_along(&input->view->layout, how->axes);
    const int64_t size = ga_layout_size(&result->layout), count = ga_layout_size(&line.layout);
    for (int64_t at = 0; at < size; at++) {
        line.layout.offset = ga_walk_next(&starts);
        tally t = new_tally(node);
        while (t.count < count)
            count_term(&t, ga_estimate_at(how->accumulator, input, ga_walk_next(&line)));
        if (how->reducer != GA_REDUCER_ARGMIN && how->reducer != GA_REDUCER_ARGMAX)
            set_bound(result, at, &t);
        else if (is_contested(&t, input, line, (int64_t)ga_result_at(result, at).bits))
            result->bounds[at] = INFINITY;
    }
}

void ga_bound_scan(const ga_node *node, const ga_host_view *input, const ga_host_result *result)
{
    const ga_axes axis = node->reduce.axes;
    ga_walk starts = ga_walk_along(&input->view->layout, ~axis);
    ga_walk line = ga_walk_along(&input->view->layout, axis);
    ga_walk result_starts = ga_walk_along(&result->layout, ~axis);
    ga_walk result_line = ga_walk_along(&result->layout, axis);
    for (int64_t left = ga_layout_size(&starts.layout); left > 0; left--) {
        line.layout.offset = ga_walk_next(&starts);
        result_line.layout.offset = ga_walk_next(&result_starts);
        for (tally t = new_tally(node); t.count < line.layout.shape[0];) {
            count_term(&t, ga_estimate_at(node->reduce.accumulator, input, ga_walk_next(&line)));
            set_bound(result, ga_walk_next(&result_line), &t);
        }
    }
}

/* ---- Transforms ---- */

/* One bound serves a whole row. The inputs' errors may all line up in one output, and a
 * transform's own error goes with its greatest output. */
static long double row_bound(const ga_node *node, const ga_host_view *input, int64_t start,
                             long double peak)
{
    const ga_fft_node *fft = &node->fft;
    const ga_layout *layout = &input->view->layout;
    const bool is_mirrored = fft->transform == GA_TRANSFORM_REAL_INVERSE;
    const int64_t taken =
        ga_lesser(layout->shape[fft->axis], is_mirrored ? fft->length / 2 + 1 : fft->length);
    long double sizes = 0, bounds = 0;
    for (int64_t j = 0; j < taken; j++) {
        const ga_estimate x = ga_estimate_at(ga_dtype_complex(node->dtype), input,
                                             start + j * layout->strides[fft->axis]);
        sizes += ga_modulus(x.value);
        bounds += is_mirrored ? 2 * x.bound : x.bound;
    }
    const ga_precision *precision = ga_precision_of(node->dtype);
    if (!(sizes < precision->greatest / 8))
        return INFINITY;
    const long double epsilons = 4 + log2l((long double)fft->length);
    return fabs(fft->scale) * bounds + epsilons * precision->epsilon * peak;
}

void ga_bound_fft(const ga_node *node, const ga_host_view *input, const ga_host_result *result)
{
    const ga_axes axis = GA_AXIS_BIT(node->fft.axis);
    ga_walk starts = ga_walk_along(&input->view->layout, ~axis);
    ga_walk result_starts = ga_walk_along(&result->layout, ~axis);
    ga_walk row = ga_walk_along(&result->layout, axis);
    for (int64_t left = ga_layout_size(&result_starts.layout); left > 0; left--) {
        row.layout.offset = ga_walk_next(&result_starts);
        long double peak = 0;
        for (int64_t k = 0; k < row.layout.shape[0]; k++)
            peak = fmaxl(peak, ga_modulus(ga_result_at(result, ga_walk_next(&row))));
        const ga_estimate greatest = {ga_value_real(peak),
                                      row_bound(node, input, ga_walk_next(&starts), peak)};
        const double bound = ga_bound_stored(result->dtype, greatest);
        for (int64_t k = 0; k < row.layout.shape[0]; k++)
            result->bounds[ga_walk_next(&row)] = bound;
    }
}
