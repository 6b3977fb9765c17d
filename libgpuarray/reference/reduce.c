/* Reductions and scans: one element after another, and variances in two passes. */
#include <math.h>

#include "base/error.h"
#include "base/integer.h"
#include "recipe/host.h"
#include "reference/bound_line.h"
#include "reference/bound_map.h"
#include "reference/evaluator.h"

/* ---- Sums and products ---- */

/* A float sum carries its rounding errors, so that no length wears out long double's lead. A float
 * product is `value` times 2 to the `exponent`, so that no partial one overflows. */
typedef struct total {
    ga_reducer reducer; /* a product, or else a sum */
    ga_dtype dtype;
    bool started;
    ga_value value;
    long double lost_re, lost_im;
    int64_t exponent;
} total;

static ga_value scaled(ga_value x, int64_t exponent)
{
    const int clamped = (int)ga_clamped(exponent, INT16_MIN, INT16_MAX);
    return (ga_value){x.kind, .re = ldexpl(x.re, clamped), .im = ldexpl(x.im, clamped)};
}

static void move_exponent_out(total *t)
{
    const long double size = fabsl(t->value.re) + fabsl(t->value.im);
    if (size == 0 || !isfinite(size) || (size > 0x1p-500L && size < 0x1p500L))
        return;
    t->exponent += ilogbl(size);
    t->value = scaled(t->value, -ilogbl(size));
}

static void absorb(total *t, ga_value term)
{
    if (!t->started) {
        t->started = true;
        t->value = term;
    } else if (t->reducer != GA_REDUCER_PROD && ga_dtype_is_float(t->dtype)) {
        ga_add_exactly(&t->value.re, &t->lost_re, term.re);
        ga_add_exactly(&t->value.im, &t->lost_im, term.im);
    } else {
        const ga_host_operands in = {.a = t->value, .b = term};
        t->value = t->reducer == GA_REDUCER_PROD ? ga_host_multiply(&in) : ga_host_add(&in);
        if (ga_dtype_is_float(t->dtype))
            move_exponent_out(t);
        else
            t->value = ga_value_cast(t->dtype, t->value);
    }
}

static ga_value value_of(const total *t)
{
    if (!t->started)
        return ga_value_cast(t->dtype, ga_value_bool(t->reducer == GA_REDUCER_PROD));
    ga_value value = t->exponent ? scaled(t->value, t->exponent) : t->value;
    if (t->lost_re != 0)
        value.re += t->lost_re;
    if (t->lost_im != 0)
        value.im += t->lost_im;
    return value;
}

static ga_value total_of(ga_line *l, ga_reducer reducer)
{
    total t = {.reducer = reducer, .dtype = l->accumulator};
    for (int64_t i = 0; i < l->count; i++)
        absorb(&t, ga_line_value(l));
    return value_of(&t);
}

static ga_value mean_of(ga_line *l)
{
    const ga_value sum = total_of(l, GA_REDUCER_SUM);
    const long double count = (long double)l->count;
    return sum.kind == GA_KIND_COMPLEX ? ga_value_complex(sum.re / count, sum.im / count)
                                       : ga_value_real(sum.re / count);
}

static long double variance_of(ga_line *l, double correction)
{
    const ga_value mean = mean_of(l);
    total squares = {.reducer = GA_REDUCER_SUM, .dtype = GA_F64};
    for (int64_t i = 0; i < l->count; i++) {
        const ga_value x = ga_line_value(l);
        const long double re = x.re - mean.re, im = x.im - mean.im;
        absorb(&squares, ga_value_real(re * re + im * im));
    }
    return value_of(&squares).re / fmaxl((long double)l->count - correction, 0);
}

/* ---- Extremes ---- */

/* The first NaN, or else the first element that no other beats; or where that is. */
static ga_value extreme_of(ga_line *l, ga_host_function *beats, bool wants_place)
{
    ga_value best = ga_line_value(l);
    int64_t place = 0;
    for (int64_t i = 1; i < l->count; i++) {
        const ga_host_operands in = {.a = ga_line_value(l), .b = best};
        if (!ga_value_is_nan(best) && (ga_value_is_nan(in.a) || beats(&in).bits)) {
            best = in.a;
            place = i;
        }
    }
    return wants_place ? ga_value_signed(place) : best;
}

/* ---- The nodes ---- */

static ga_value reduced(ga_line *l, const ga_reduce_node *how)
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

static ga_line line_of(const ga_evaluation *job)
{
    const ga_reduce_node *how = &job->node->reduce;
    ga_line l = {job->inputs, how->accumulator,
                 .walk = ga_walk_along(&job->inputs->layout, how->axes)};
    l.walk.layout.offset = 0;
    l.count = ga_layout_size(&l.walk.layout);
    return l;
}

static ga_status set_result(const ga_evaluation *job, int64_t index, ga_line *l)
{
    const ga_reduce_node *how = &job->node->reduce;
    const ga_value value = reduced(l, how);
    if (!job->result->noise) {
        ga_host_array_set_value(job->result, index, value);
        return GA_OK;
    }
    if (how->reducer >= GA_REDUCER_MIN)
        return ga_set_extreme(job->result, index, how->reducer, l, value);

    ga_tally tally = {.how = how};
    while (tally.count < l->count) {
        const ga_estimate term = ga_line_estimate(l);
        ga_tally_add(&tally, &term);
    }
    const ga_estimate x = ga_tally_estimate(&tally, job->result->dtype, value);
    return ga_host_array_set(job->result, index, &x);
}

ga_status ga_evaluate_reduce(const ga_evaluation *job)
{
    ga_line l = line_of(job);
    ga_walk starts = ga_walk_along(&job->inputs->layout, ~job->node->reduce.axes);
    for (int64_t index = 0; index < job->result->count; index++) {
        l.start = ga_walk_next(&starts);
        GA_TRY(set_result(job, index, &l));
    }
    return GA_OK;
}

static ga_status scan_line(const ga_evaluation *job, ga_line *l, int64_t index, int64_t stride)
{
    const ga_reduce_node *how = &job->node->reduce;
    total t = {.reducer = how->reducer, .dtype = l->accumulator};
    ga_tally tally = {.how = how};
    for (int64_t i = 0; i < l->count; i++) {
        const ga_estimate term = ga_line_estimate(l);
        absorb(&t, term.value);
        ga_estimate x = {.value = value_of(&t)};
        if (job->result->noise) {
            ga_tally_add(&tally, &term);
            x = ga_tally_estimate(&tally, job->result->dtype, x.value);
            /* Each result passes its error on to all that follow it. */
            x.bound = ga_bound_all_shared(x.bound);
        }
        GA_TRY(ga_host_array_set(job->result, index + i * stride, &x));
    }
    return GA_OK;
}

/* An estimate by slopes would widen by a rounding at every term, and one by intervals does not. */
static ga_estimate extreme_of_pair(const ga_operation *extreme, const ga_estimate *pair)
{
    if (ga_dtype_is_complex(extreme->dtype) ||
        (ga_estimate_is_exact(pair) && ga_estimate_is_exact(pair + 1)))
        return ga_estimate_map(extreme, pair);
    const ga_value values[] = {pair[0].value, pair[1].value};
    return ga_estimate_by_intervals(extreme, pair, ga_operation_value(extreme, values));
}

/* Each result is the elementwise extreme of the result before it and its own term. */
static ga_status scan_extremes(const ga_evaluation *job, ga_line *l, int64_t index, int64_t stride)
{
    const bool is_min = job->node->reduce.reducer == GA_REDUCER_MIN;
    const ga_operation extreme = {ga_op_of(is_min ? GA_OP_MINIMUM : GA_OP_MAXIMUM),
                                  .dtype = l->accumulator};
    ga_estimate pair[2];
    for (int64_t i = 0; i < l->count; i++) {
        pair[1] = ga_line_estimate(l);
        pair[0] = i == 0 ? pair[1] : extreme_of_pair(&extreme, pair);
        ga_estimate x = pair[0];
        x.bound = ga_bound_all_shared(x.bound);
        GA_TRY(ga_host_array_set(job->result, index + i * stride, &x));
    }
    return GA_OK;
}

ga_status ga_evaluate_scan(const ga_evaluation *job)
{
    const ga_axes axis = job->node->reduce.axes;
    ga_line l = line_of(job);
    ga_walk starts = ga_walk_along(&job->inputs->layout, ~axis);
    ga_walk result_starts = ga_walk_along(&job->layout, ~axis);
    const int64_t stride = ga_walk_along(&job->layout, axis).layout.strides[0];
    for (int64_t left = ga_layout_size(&starts.layout); left > 0; left--) {
        l.start = ga_walk_next(&starts);
        const bool is_extreme = job->node->reduce.reducer >= GA_REDUCER_MIN;
        GA_TRY((is_extreme ? scan_extremes : scan_line)(job, &l, ga_walk_next(&result_starts),
                                                        stride));
    }
    return GA_OK;
}
