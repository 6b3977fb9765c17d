/* IIR filters, one sample after another.
 *
 * An error that enters anywhere reaches a result or a number of the state by an impulse response,
 * so it grows by at most the sum of that response's magnitudes. Those gains are followed along with
 * the signal, and are applied to the greatest errors so far. */
#include <gpuarray/filter.h>

#include "base/error.h"
#include "base/memory.h"
#include "reference/evaluator.h"
#include "reference/walk.h"

enum { B0, B1, B2, A1, A2 };
enum { SAMPLES, TABLE, STATE };
enum { MOST_ORDER = 2 * GA_MAX_SECTIONS };

/* From the input, or from the state of one section. */
typedef struct response {
    long double state[MOST_ORDER];
    long double gains[MOST_ORDER + 1]; /* to each number of the state, and then to the result */
    long double greatest;              /* of the sizes that are rounded there */
    bool has_faded;
} response;

typedef struct filter {
    const ga_evaluation *job;
    int sections, order;
    long double coefficients[GA_MAX_SECTIONS][GA_SECTION_COEFFICIENTS];

    long double state[2][MOST_ORDER]; /* its real and imaginary parts */
    ga_bound inherited;               /* the greatest of the samples' */
    bool has_nan;
    response responses[GA_MAX_SECTIONS + 1]; /* the input's is the last */
} filter;

/* If `roundings` is not NULL, it learns of the sizes that each section adds up. */
static long double step(const filter *f, long double *state, long double x, response *roundings)
{
    for (int k = 0; k < f->sections; k++, state += 2) {
        const long double *c = f->coefficients[k], y = c[B0] * x + state[0];
        if (roundings) {
            const long double sizes = fabsl(x) * (fabsl(c[B0]) + fabsl(c[B1]) + fabsl(c[B2])) +
                                      fabsl(y) * (1 + fabsl(c[A1]) + fabsl(c[A2])) +
                                      fabsl(state[1]);
            roundings[k].greatest = sizes <= roundings[k].greatest ? roundings[k].greatest : sizes;
        }
        state[0] = c[B1] * x + state[1] - c[A1] * y;
        state[1] = c[B2] * x - c[A2] * y;
        x = y;
    }
    return x;
}

static void follow_response(const filter *f, response *r, long double x)
{
    r->gains[f->order] += fabsl(step(f, r->state, x, NULL));
    r->has_faded = true;
    for (int k = 0; k < f->order; k++) {
        r->gains[k] += fabsl(r->state[k]);
        r->has_faded &= fabsl(r->state[k]) <= 0x1p-40L * r->gains[k];
    }
}

static ga_estimate input_at(const filter *f, int input, int64_t start, int64_t index)
{
    const ga_host_view *view = &f->job->inputs[input];
    return ga_estimate_at(f->job->node->dtype, view,
                          start + index * view->layout.strides[f->job->node->iir.axis]);
}

static void start_line(filter *f, int64_t state_start)
{
    f->inherited = (ga_bound){0};
    f->has_nan = false;
    memset(f->responses, 0, (size_t)(f->sections + 1) * sizeof *f->responses);
    for (int k = 0; k < f->order; k++) {
        const ga_value x = input_at(f, STATE, state_start, k).value;
        f->state[0][k] = x.re;
        f->state[1][k] = x.im;
        f->responses[k / 2].state[k] = k % 2 == 0;
        f->responses[k / 2].gains[k] = 1;
    }
}

static ga_value take_sample(filter *f, ga_estimate x, bool is_first)
{
    response *roundings = f->job->result->noise ? f->responses : NULL;
    const ga_bound bound = ga_estimate_bound(&x);
    f->has_nan |= ga_value_is_nan(x.value) && ga_estimate_is_exact(&x);
    f->inherited = (ga_bound){fmax(f->inherited.noise, bound.noise),
                              fmax(f->inherited.rounding, bound.rounding),
                              fmax(f->inherited.shared, bound.shared)};
    for (int k = 0; k <= f->sections && roundings; k++)
        if (!f->responses[k].has_faded)
            follow_response(f, &f->responses[k], is_first && k == f->sections);
    const long double re = step(f, f->state[0], x.value.re, roundings);
    return ga_value_is_complex(x.value)
               ? ga_value_complex(re, step(f, f->state[1], x.value.im, roundings))
               : ga_value_real(re);
}

/* `entry` is a number of the state, or the order for the result. */
static ga_status set_result(const filter *f, int64_t index, ga_value value, int entry)
{
    enum { EPSILONS = 4 };
    ga_host_array *result = f->job->result;
    const ga_precision *precision = ga_precision_of(f->job->node->dtype);
    ga_bound bound = ga_bound_scaled((double)f->responses[f->sections].gains[entry], f->inherited);
    bool may_overflow = false;
    for (const response *r = f->responses; r < f->responses + f->sections; r++) {
        may_overflow |= !(r->greatest < precision->greatest / EPSILONS);
        if (r->greatest > 0)
            bound.shared += (double)(EPSILONS * r->gains[entry] *
                                     (precision->epsilon * r->greatest + precision->least_normal));
    }
    const bool is_unknown =
        may_overflow || !ga_value_is_finite(value) || !isfinite(ga_bound_limit(bound));
    const ga_estimate x = f->has_nan || !result->noise ? (ga_estimate){.value = value}
                          : is_unknown                 ? ga_estimate_unknown(result->dtype, value)
                                       : ga_estimate_near(result->dtype, value, bound);
    return ga_host_array_set(result, index, &x);
}

static ga_status filter_line(filter *f, int64_t start, int64_t place)
{
    const ga_iir_node *iir = &f->job->node->iir;
    const int64_t stride = f->job->layout.strides[iir->axis];
    for (int64_t k = 0; k < f->job->inputs[SAMPLES].layout.shape[iir->axis]; k++) {
        const ga_value y = take_sample(f, input_at(f, SAMPLES, start, k), k == 0);
        if (!iir->gives_state)
            GA_TRY(set_result(f, place + k * stride, y, f->order));
    }
    const bool is_complex = ga_dtype_is_complex(f->job->node->dtype);
    for (int k = 0; k < f->order && iir->gives_state; k++)
        GA_TRY(set_result(f, place + k * stride,
                          is_complex ? ga_value_complex(f->state[0][k], f->state[1][k])
                                     : ga_value_real(f->state[0][k]),
                          k));
    return GA_OK;
}

ga_status ga_evaluate_iir(const ga_evaluation *job)
{
    filter *f = ga_allocate(1, sizeof *f);
    if (!f)
        return GA_ERR_MEMORY;
    f->job = job;
    f->sections = job->node->iir.sections;
    f->order = 2 * f->sections;
    for (int k = 0; k < f->sections * GA_SECTION_COEFFICIENTS; k++)
        f->coefficients[k / GA_SECTION_COEFFICIENTS][k % GA_SECTION_COEFFICIENTS] =
            input_at(f, TABLE, job->inputs[TABLE].layout.offset, k).value.re;

    const ga_axes lines = ~ga_core_axes(job->node);
    ga_walk samples = ga_walk_along(&job->inputs[SAMPLES].layout, lines);
    ga_walk states = ga_walk_along(&job->inputs[STATE].layout, lines);
    ga_walk results = ga_walk_along(&job->layout, lines);
    ga_status status = GA_OK;
    for (int64_t left = ga_layout_size(&results.layout); left > 0 && status == GA_OK; left--) {
        start_line(f, ga_walk_next(&states));
        status = filter_line(f, ga_walk_next(&samples), ga_walk_next(&results));
    }
    free(f);
    return status;
}
