/* The nodes that send elements to places. An element whose position is uncertain widens the totals
 * of all the places that it may reach. */
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "reference/evaluator.h"
#include "reference/walk.h"

typedef struct total {
    uint64_t bits;
    long double re, im, lost_re, lost_im;
    double sizes;      /* of the terms */
    double limit;      /* the sum of their bounds */
    double less, more; /* how far uncertain positions can move the sum */
    bool is_inexact;
} total;

typedef struct totals {
    total *all;
    int64_t count;
    bool is_unknown;
} totals;

static void widen(totals *t, const ga_estimate *position, const ga_estimate *x)
{
    enum { MOST_REACHED = 64 };
    const ga_interval reach = ga_outcomes_hull(&position->outcomes);
    const double size = ga_value_is_finite(x->value)
                            ? (double)ga_modulus(x->value) + ga_bound_limit(ga_estimate_bound(x))
                            : INFINITY;
    const bool is_plain = !ga_value_is_complex(x->value) && ga_estimate_is_exact(x);
    for (int i = 0; i < position->outcomes.count && !t->is_unknown; i++) {
        const ga_interval part = position->outcomes.intervals[i];
        t->is_unknown = part.high - part.low > MOST_REACHED || !(reach.high < (double)t->count);
        for (int64_t at = (int64_t)fmax(part.low, 0); !t->is_unknown && at <= (int64_t)part.high;
             at++) {
            const bool may_fall = (at == (int64_t)position->value.bits) == (x->value.re > 0);
            t->all[at].less += may_fall || !is_plain ? size : 0;
            t->all[at].more += !may_fall || !is_plain ? size : 0;
        }
    }
}

static void add_term(total *t, const ga_estimate *x)
{
    t->bits += x->value.bits;
    ga_add_exactly(&t->re, &t->lost_re, x->value.re);
    ga_add_exactly(&t->im, &t->lost_im, x->value.im);
    t->sizes += (double)ga_modulus(x->value);
    t->limit += ga_bound_limit(ga_estimate_bound(x));
    t->is_inexact |= x->value.re != rintl(x->value.re) || x->value.im != rintl(x->value.im);
}

/* The kernels add in fixed point, and round once. */
static ga_estimate estimate_of(const total *t, ga_dtype dtype)
{
    const bool is_float = ga_dtype_is_float(dtype);
    const ga_value value = is_float ? ga_value_complex(t->re + t->lost_re, t->im + t->lost_im)
                                    : ga_value_unsigned(t->bits);
    const double epsilon = is_float ? (double)ga_working_epsilon(dtype) : 0;
    const bool is_exact = !t->is_inexact && t->sizes * epsilon <= 1;
    const double limit = t->limit + (is_exact ? 0 : 2 * epsilon * t->sizes),
                 moved = fmax(t->less, t->more);
    if (!ga_value_is_finite(value) || isinf(moved) || limit + moved == 0)
        return (t->limit + moved == 0 ? ga_estimate_exact : ga_estimate_unknown)(dtype, value);
    if (ga_dtype_is_complex(dtype) || (is_float && moved == 0))
        return ga_estimate_near(dtype, value, (ga_bound){.shared = limit + moved});
    if (!is_float && t->sizes + limit + moved > 0x1p52)
        return ga_estimate_unknown(dtype, value);
    const double sum = (double)(t->re + t->lost_re), slack = limit + 2 * epsilon * moved;
    const ga_interval range = {sum - t->less - slack, sum + t->more + slack};
    return ga_estimate_among(dtype, value, &(ga_outcomes){.count = 1, .intervals = {range}});
}

ga_status ga_evaluate_totals(const ga_evaluation *job)
{
    const ga_host_view *positions = &job->inputs[0], *terms = &job->inputs[1];
    totals t = {ga_allocate((size_t)job->result->count, sizeof *t.all),
                .count = job->result->count};
    if (!t.all)
        return GA_ERR_MEMORY;
    ga_walk at = ga_walk_over(&positions->layout), from = ga_walk_over(&terms->layout);
    for (int64_t left = ga_layout_size(&positions->layout); left > 0; left--) {
        const ga_estimate position = ga_estimate_at(GA_I64, positions, ga_walk_next(&at));
        ga_estimate x = ga_estimate_at(job->node->dtype, terms, ga_walk_next(&from));
        if (position.value.re >= 0)
            add_term(&t.all[position.value.bits], &x);
        widen(&t, &position, &x);
    }

    ga_status status = GA_OK;
    for (int64_t k = 0; k < t.count && status == GA_OK; k++) {
        ga_estimate x = estimate_of(&t.all[k], job->result->dtype);
        ga_estimate_allow_flushing(job->result->dtype, &x);
        status = ga_host_array_set(job->result, k, &x);
    }
    free(t.all);
    GA_TRY(status);
    return t.is_unknown ? ga_host_array_set_unknown(job->result) : GA_OK;
}

ga_status ga_evaluate_winners(const ga_evaluation *job)
{
    const ga_host_view *positions = &job->inputs[0], *ordinals = &job->inputs[1];
    memset(job->result->bytes, 0, (size_t)job->result->count * sizeof(int32_t));
    bool is_exact = true;
    ga_walk at = ga_walk_over(&positions->layout), from = ga_walk_over(&ordinals->layout);
    for (int64_t left = ga_layout_size(&positions->layout); left > 0; left--) {
        const ga_estimate position = ga_estimate_at(GA_I64, positions, ga_walk_next(&at));
        const ga_value ordinal = ga_value_at(GA_I32, ordinals, ga_walk_next(&from));
        const int64_t place = (int64_t)position.value.bits;
        is_exact &= ga_estimate_is_exact(&position);
        if (place >= 0 && ordinal.re > ga_host_array_get(job->result, place).value.re)
            ga_host_array_set_value(job->result, place, ordinal);
    }
    return is_exact ? GA_OK : ga_host_array_set_unknown(job->result);
}
