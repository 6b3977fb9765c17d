/* Reductions and scans: one element after another, and variances in two passes. */
#include <math.h>

#include "recipe/host.h"
#include "reference/elements.h"

/* The elements that make one result. Reading all `count` of them starts the line again. */
typedef struct line {
    const ga_host_view *input;
    ga_dtype accumulator;
    int64_t start, count;
    ga_walk walk; /* from 0 */
} line;

static line line_of(const ga_node *node, const ga_host_view *input)
{
    line l = {input, node->reduce.accumulator,
              .walk = ga_walk_along(&input->view->layout, node->reduce.axes)};
    l.walk.layout.offset = 0;
    l.count = ga_layout_size(&l.walk.layout);
    return l;
}

static ga_value next(line *l)
{
    return ga_element_as(l->accumulator, l->input, l->start + ga_walk_next(&l->walk));
}

/* ---- Sums and products ---- */

/* A float sum carries its rounding errors, so that no length wears out long double's lead. */
typedef struct total {
    ga_reducer reducer; /* a product, or else a sum */
    ga_dtype dtype;
    bool started;
    ga_value value;
    long double lost_re, lost_im;
} total;

static void add_exactly(long double *sum, long double *lost, long double term)
{
    const long double rounded = *sum + term, taken = rounded - *sum;
    if (isfinite(rounded))
        *lost += (*sum - (rounded - taken)) + (term - taken);
    *sum = rounded;
}

static void absorb(total *t, ga_value term)
{
    if (!t->started) {
        t->started = true;
        t->value = term;
    } else if (t->reducer != GA_REDUCER_PROD && ga_dtype_is_float(t->dtype)) {
        add_exactly(&t->value.re, &t->lost_re, term.re);
        add_exactly(&t->value.im, &t->lost_im, term.im);
    } else {
        const ga_host_operands in = {.a = t->value, .b = term};
        t->value = t->reducer == GA_REDUCER_PROD ? ga_host_multiply(&in) : ga_host_add(&in);
        if (!ga_dtype_is_float(t->dtype))
            t->value = ga_value_cast(t->dtype, t->value);
    }
}

static ga_value value_of(const total *t)
{
    if (!t->started)
        return ga_value_cast(t->dtype, ga_value_bool(t->reducer == GA_REDUCER_PROD));
    ga_value value = t->value;
    if (t->lost_re != 0)
        value.re += t->lost_re;
    if (t->lost_im != 0)
        value.im += t->lost_im;
    return value;
}

static ga_value total_of(line *l, ga_reducer reducer)
{
    total t = {.reducer = reducer, .dtype = l->accumulator};
    for (int64_t i = 0; i < l->count; i++)
        absorb(&t, next(l));
    return value_of(&t);
}

static ga_value mean_of(line *l)
{
    const ga_value sum = total_of(l, GA_REDUCER_SUM);
    const long double count = (long double)l->count;
    return sum.kind == GA_KIND_COMPLEX ? ga_value_complex(sum.re / count, sum.im / count)
                                       : ga_value_real(sum.re / count);
}

static long double variance_of(line *l, double correction)
{
    const ga_value mean = mean_of(l);
    total squares = {.reducer = GA_REDUCER_SUM, .dtype = GA_F64};
    for (int64_t i = 0; i < l->count; i++) {
        const ga_value x = next(l);
        const long double re = x.re - mean.re, im = x.im - mean.im;
        absorb(&squares, ga_value_real(re * re + im * im));
    }
    return value_of(&squares).re / fmaxl((long double)l->count - correction, 0);
}

/* ---- Extremes ---- */

/* The first NaN, or else the first element that no other beats; or where that is. */
static ga_value extreme_of(line *l, ga_host_function *beats, bool wants_place)
{
    ga_value best = next(l);
    int64_t place = 0;
    for (int64_t i = 1; i < l->count; i++) {
        const ga_host_operands in = {.a = next(l), .b = best};
        if (!ga_value_is_nan(best) && (ga_value_is_nan(in.a) || beats(&in).bits)) {
            best = in.a;
            place = i;
        }
    }
    return wants_place ? ga_value_signed(place) : best;
}

/* ---- The nodes ---- */

static ga_value reduced(line *l, const ga_reduce_node *how)
{
    switch (how->reducer) {
    case GA_REDUCER_MEAN:
        return mean_of(l);
    case GA_REDUCER_VAR:
        return ga_value_real(variance_of(l, how->correction));
    case GA_REDUCER_STD:
        return ga_value_real(sqrtl(variance_of(l, how->correction)));
    case GA_REDUCER_MIN:
    case GA_REDUCER_ARGMIN:
        return extreme_of(l, ga_host_less, how->reducer == GA_REDUCER_ARGMIN);
    case GA_REDUCER_MAX:
    case GA_REDUCER_ARGMAX:
        return extreme_of(l, ga_host_greater, how->reducer == GA_REDUCER_ARGMAX);
    default:
        return total_of(l, how->reducer);
    }
}

ga_status ga_evaluate_reduce(const ga_node *node, const ga_host_view *inputs,
                             const ga_host_result *result)
{
    line l = line_of(node, inputs);
    ga_walk starts = ga_walk_along(&inputs->view->layout, ~node->reduce.axes);
    const int64_t size = ga_layout_size(&result->layout);
    for (int64_t at = 0; at < size; at++) {
        l.start = ga_walk_next(&starts);
        ga_set_element(result, at, reduced(&l, &node->reduce));
    }
    return GA_OK;
}

ga_status ga_evaluate_scan(const ga_node *node, const ga_host_view *inputs,
                           const ga_host_result *result)
{
    line l = line_of(node, inputs);
    ga_walk starts = ga_walk_along(&inputs->view->layout, ~node->reduce.axes);
    ga_walk result_starts = ga_walk_along(&result->layout, ~node->reduce.axes);
    ga_walk result_line = ga_walk_along(&result->layout, node->reduce.axes);
    for (int64_t left = ga_layout_size(&starts.layout); left > 0; left--) {
        l.start = ga_walk_next(&starts);
        const int64_t result_start = ga_walk_next(&result_starts);
        total t = {.reducer = node->reduce.reducer, .dtype = l.accumulator};
        for (int64_t i = 0; i < l.count; i++) {
            absorb(&t, next(&l));
            ga_set_element(result, result_start + ga_walk_next(&result_line), value_of(&t));
        }
    }
    return GA_OK;
}
