/* Direct convolutions. Each result is the sum of just the terms that it has. */
#include "base/error.h"
#include "base/integer.h"
#include "reference/evaluator.h"
#include "reference/walk.h"

enum { SAMPLES, TAPS };

typedef struct sum {
    long double re, im, lost_re, lost_im;
    long double sizes; /* of the terms */
    ga_bound inherited;
    int64_t count;
    bool has_nan, is_unknown;
} sum;

static ga_estimate factor_at(const ga_evaluation *job, int input, int64_t position)
{
    const ga_host_view *view = &job->inputs[input];
    const ga_dtype dtype =
        ga_dtype_is_complex(view->dtype) ? job->node->dtype : ga_dtype_part(job->node->dtype);
    if (!job->result->noise)
        return (ga_estimate){.value = ga_value_at(dtype, view, position)};
    ga_estimate x = ga_estimate_at(dtype, view, position);
    ga_estimate_allow_flushing(dtype, &x);
    x.bound = ga_estimate_bound(&x);
    return x;
}

/* A tap's error goes into every result. */
static void add_errors(sum *t, const ga_estimate *x, const ga_estimate *tap)
{
    const long double size = ga_modulus(x->value), weight = ga_modulus(tap->value);
    const double x_limit = ga_bound_limit(x->bound), tap_limit = ga_bound_limit(tap->bound);
    t->count++;
    t->has_nan |= (x_limit == 0 && ga_value_is_nan(x->value)) ||
                  (tap_limit == 0 && ga_value_is_nan(tap->value));
    if (!isfinite(size * weight)) {
        t->is_unknown |= x_limit + tap_limit > 0;
        return;
    }
    t->sizes += size * weight;
    t->inherited = ga_bound_add(t->inherited, (double)weight + tap_limit, x->bound);
    t->inherited.shared += (double)size * tap_limit;
}

static void add_product(sum *t, ga_value x, ga_value tap)
{
    ga_add_exactly(&t->re, &t->lost_re, x.re * tap.re);
    if (ga_value_is_complex(x) && ga_value_is_complex(tap))
        ga_add_exactly(&t->re, &t->lost_re, -x.im * tap.im);
    if (ga_value_is_complex(x))
        ga_add_exactly(&t->im, &t->lost_im, x.im * tap.re);
    if (ga_value_is_complex(tap))
        ga_add_exactly(&t->im, &t->lost_im, x.re * tap.im);
}

static ga_value value_of(const sum *t, ga_dtype dtype)
{
    return ga_dtype_is_complex(dtype) ? ga_value_complex(t->re + t->lost_re, t->im + t->lost_im)
                                      : ga_value_real(t->re + t->lost_re);
}

/* The kernels keep to 17 roundings of the terms' sizes in each part. */
static ga_estimate estimate_of(const sum *t, ga_dtype dtype)
{
    const bool is_complex = ga_dtype_is_complex(dtype);
    const ga_precision *precision = ga_precision_of(dtype);
    const ga_value value = value_of(t, dtype);
    const double limit = ga_bound_limit(t->inherited);
    if (t->has_nan)
        return ga_estimate_exact(dtype, value);
    if (t->is_unknown || !(t->sizes + limit < precision->greatest))
        return ga_estimate_unknown(dtype, value);
    if (!ga_value_is_finite(value))
        return (is_complex ? ga_estimate_unknown : ga_estimate_exact)(dtype, value);
    ga_bound bound = t->inherited;
    if (t->sizes > 0)
        bound.rounding += (double)((is_complex ? 12 : 8.5L) * precision->epsilon * t->sizes +
                                   (long double)t->count * precision->least_normal);
    return ga_estimate_near(dtype, value, bound);
}

/* Gives the layouts of the samples and the taps that make one result's terms. */
static void find_terms(const ga_evaluation *job, const int64_t *result, ga_layout *terms)
{
    const ga_fir_node *fir = &job->node->fir;
    const ga_layout *samples = &job->inputs[SAMPLES].layout, *taps = &job->inputs[TAPS].layout;
    const int64_t *offset = fir->offsets;
    terms[SAMPLES].rank = terms[TAPS].rank = 0;
    terms[SAMPLES].offset = samples->offset;
    terms[TAPS].offset = taps->offset;
    for (int axis = 0; axis < samples->rank; axis++) {
        int64_t sample = result[axis], tap = result[axis];
        if (fir->axes & GA_AXIS_BIT(axis)) {
            const int64_t time = result[axis] * fir->down + *offset++;
            sample = ga_lesser(time / fir->up, samples->shape[axis] - 1);
            tap = time - sample * fir->up;
            const int64_t count =
                ga_lesser(ga_divide_up(ga_larger(taps->shape[axis] - tap, 0), fir->up), sample + 1);
            ga_layout_append(&terms[SAMPLES], count, -samples->strides[axis]);
            ga_layout_append(&terms[TAPS], count, count > 1 ? fir->up * taps->strides[axis] : 0);
            tap = count > 0 ? tap : 0;
        }
        terms[SAMPLES].offset += sample * samples->strides[axis];
        terms[TAPS].offset += tap * taps->strides[axis];
    }
}

ga_status ga_evaluate_fir(const ga_evaluation *job)
{
    ga_walk results = ga_walk_over(&job->layout), samples = {0}, taps = {0};
    for (int64_t index = 0; index < job->result->count; index++, ga_walk_next(&results)) {
        ga_layout terms[2];
        find_terms(job, results.index, terms);
        samples.layout = terms[SAMPLES];
        taps.layout = terms[TAPS];
        sum total = {0};
        for (int64_t left = ga_layout_size(&samples.layout); left > 0; left--) {
            const ga_estimate x = factor_at(job, SAMPLES, ga_walk_next(&samples));
            const ga_estimate tap = factor_at(job, TAPS, ga_walk_next(&taps));
            add_product(&total, x.value, tap.value);
            if (job->result->noise)
                add_errors(&total, &x, &tap);
        }
        const ga_estimate x = job->result->noise
                                  ? estimate_of(&total, job->node->dtype)
                                  : (ga_estimate){.value = value_of(&total, job->node->dtype)};
        GA_TRY(ga_host_array_set(job->result, index, &x));
    }
    return GA_OK;
}
