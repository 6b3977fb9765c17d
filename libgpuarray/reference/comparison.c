#include "reference/comparison.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/options.h"
#include "base/plain_locale.h"

/* ---- Tolerances ---- */

static ga_status check_options(const ga_check_opts *opts)
{
    const struct {
        const char *name;
        double value;
    } limits[] = {{"absolute", opts->absolute},
                  {"relative", opts->relative},
                  {"ulps", opts->ulps},
                  {"l2", opts->l2},
                  {"length", (double)opts->length}};
    for (int i = 0; i < GA_LENGTH(limits); i++)
        if (limits[i].value < 0 || !isfinite(limits[i].value))
            return ga_fail(GA_ERR_ARGUMENT, "the option `%s` is %s", limits[i].name,
                           limits[i].value < 0 ? "negative" : "not finite");
    if ((unsigned)opts->nans > GA_NANS_SKIP)
        return ga_fail(GA_ERR_ARGUMENT, "%d is not a ga_nan_rule", (int)opts->nans);
    return GA_OK;
}

static ga_dtype coarser_float(ga_dtype a, ga_dtype b)
{
    if (!ga_dtype_is_float(a))
        return ga_dtype_is_float(b) ? b : GA_AUTO;
    return ga_dtype_is_float(b) && ga_dtype_part(b) < ga_dtype_part(a) ? b : a;
}

static void fill_defaults(ga_check_opts *opts, ga_dtype dtype)
{
    if (opts->length > 1)
        opts->l2 = (4 + log2((double)opts->length)) * (double)ga_precision_of(dtype)->epsilon;
    else
        opts->ulps = dtype == GA_F16 ? 2 : ga_dtype_is_complex(dtype) ? 16 : 8;
}

static bool limits_elements(const ga_check_opts *opts)
{
    return opts->exact || opts->absolute > 0 || opts->relative > 0 || opts->ulps > 0;
}

ga_status ga_comparison_begin(ga_comparison *comparison, const ga_check_opts *opts,
                              const ga_layout *shape, ga_dtype got, ga_dtype expected)
{
    *comparison = (ga_comparison){.got_dtype = got,
                                  .expected_dtype = expected,
                                  .coarser = coarser_float(got, expected),
                                  .shape = *shape,
                                  .worst_excess = -1};
    GA_TRY(ga_options_read(&comparison->opts, sizeof comparison->opts, opts));
    GA_TRY(check_options(&comparison->opts));
    comparison->has_tolerance = limits_elements(&comparison->opts) || comparison->opts.l2 > 0;
    if (!comparison->has_tolerance && comparison->coarser != GA_AUTO)
        fill_defaults(&comparison->opts, comparison->coarser);
    return GA_OK;
}

static long double spacing_at(ga_dtype dtype, long double size)
{
    if (dtype == GA_AUTO)
        return 1;
    const ga_precision *precision = ga_precision_of(dtype);
    return ldexpl(precision->epsilon, ilogbl(fmaxl(size, precision->least_normal)));
}

static long double tolerance_at(const ga_comparison *comparison, ga_value expected)
{
    if (!ga_value_is_finite(expected))
        return 0;
    const ga_check_opts *opts = &comparison->opts;
    const long double size = ga_modulus(expected);
    return opts->absolute + opts->relative * size +
           opts->ulps * spacing_at(comparison->coarser, size);
}

/* ---- Elements ---- */

static void judge(ga_comparison *comparison, ga_value got, ga_value expected, long double allowed)
{
    const ga_check_opts *opts = &comparison->opts;
    ga_check_report *report = &comparison->report;
    const int64_t at = report->size++;
    const bool expects_nan = ga_value_is_nan(expected);
    if (expects_nan && opts->nans == GA_NANS_SKIP) {
        report->unchecked++;
        return;
    }

    const long double error =
        expects_nan && opts->nans == GA_NANS_DIFFER ? INFINITY : ga_distance(got, expected);
    if (ga_value_is_finite(got) && ga_value_is_finite(expected)) {
        comparison->error_squares += error * error;
        comparison->expected_squares += expected.re * expected.re + expected.im * expected.im;
    }
    const bool left_to_l2 = opts->l2 > 0 && !limits_elements(opts) && isfinite(error);
    comparison->unequal += error > 0;
    report->differing += error > allowed && !left_to_l2;

    /* Where nothing is allowed, the greater error is still the worse. */
    const long double excess = error / (allowed > 0 ? allowed : DBL_TRUE_MIN / 2.0L);
    if (excess <= comparison->worst_excess)
        return;
    comparison->worst_excess = excess;
    comparison->worst_at = at;
    report->got = (ga_host_value){got.re, got.im};
    report->expected = (ga_host_value){expected.re, expected.im};
    report->error = (double)error;
    report->allowed = (double)allowed;
}

void ga_comparison_add(ga_comparison *comparison, const char *got, const char *expected,
                       int64_t count)
{
    const int64_t got_bytes = ga_dtype_bytes(comparison->got_dtype);
    const int64_t expected_bytes = ga_dtype_bytes(comparison->expected_dtype);
    for (int64_t i = 0; i < count; i++) {
        const ga_value right =
            ga_value_load(comparison->expected_dtype, expected + i * expected_bytes);
        judge(comparison, ga_value_load(comparison->got_dtype, got + i * got_bytes), right,
              tolerance_at(comparison, right));
    }
}

/* ---- Estimates ---- */

/* The outcome that is nearest to an element is taken for its expected value. */
static void judge_by_estimate(ga_comparison *comparison, ga_value got, const ga_estimate *x)
{
    const bool is_skipped = comparison->opts.nans == GA_NANS_SKIP && ga_value_is_nan(x->value);
    if (!ga_estimate_has_outcomes(x) || is_skipped) {
        judge(comparison, got, x->value, ga_bound_limit(x->bound));
        return;
    }
    const bool is_allowed_nan = x->outcomes.has_nan && comparison->opts.nans != GA_NANS_DIFFER;
    if (ga_outcomes_are_all(comparison->got_dtype, &x->outcomes) &&
        (!ga_value_is_nan(got) || is_allowed_nan)) {
        comparison->report.size++;
        comparison->report.unchecked++;
        return;
    }
    ga_value nearest = x->value;
    if (!ga_value_is_nan(got) || is_allowed_nan)
        nearest.re = ga_outcomes_nearest(&x->outcomes, got.re);
    else if (ga_value_is_nan(nearest))
        nearest = ga_value_real(ga_outcomes_nearest(&x->outcomes, 0));
    judge(comparison, got, nearest, 0);
}

/* Takes single-precision elements for as long as they pass and are not the worst so far, as nearly
 * all do. Gives their number. */
static int64_t skim(ga_comparison *comparison, const char *got, const ga_host_array *expected,
                    int64_t index, int64_t count)
{
    const float *right = (const float *)expected->bytes;
    const int parts = expected->dtype == GA_C64 ? 2 : 1;
    const double excess = (double)fminl(comparison->worst_excess, 1);
    double error_squares = 0, expected_squares = 0;
    int64_t taken = 0;
    for (; taken < count && excess >= 0; taken++, index++) {
        double square = 0, size = 0;
        for (int part = 0; part < parts; part++) {
            const double a = ((const float *)got)[taken * parts + part],
                         b = right[index * parts + part];
            square += (a - b) * (a - b);
            size += b * b;
        }
        const double most = excess * ga_bound_limit(ga_host_array_bound(expected, index));
        if (!(square <= most * most) || (expected->has_shared && expected->outcomes[index]))
            break;
        error_squares += square;
        expected_squares += size;
    }
    comparison->error_squares += error_squares;
    comparison->expected_squares += expected_squares;
    comparison->report.size += taken;
    return taken;
}

void ga_comparison_add_reference(ga_comparison *comparison, const char *got,
                                 const ga_host_array *expected, int64_t count)
{
    const ga_dtype dtype = comparison->got_dtype;
    const int64_t bytes = ga_dtype_bytes(dtype), first = comparison->report.size - expected->first;
    if (!expected->noise && count > 0) {
        const int64_t offset = first * ga_dtype_bytes(comparison->expected_dtype);
        ga_comparison_add(comparison, got, expected->bytes + offset, count);
        return;
    }
    comparison->opts.l2 = 0;
    for (int64_t i = 0; i < count; i++) {
        if (ga_dtype_is_single(dtype))
            i += skim(comparison, got + i * bytes, expected, first + i, count - i);
        if (i == count)
            break;
        const ga_estimate x = ga_host_array_get(expected, first + i);
        judge_by_estimate(comparison, ga_value_load(dtype, got + i * bytes), &x);
    }
}

/* ---- The report ---- */

static bool exceeds_l2(const ga_comparison *comparison)
{
    return comparison->opts.l2 > 0 && comparison->report.l2 > comparison->opts.l2;
}

bool ga_comparison_end(ga_comparison *comparison)
{
    ga_check_report *report = &comparison->report;
    int64_t rest = comparison->worst_at;
    for (int axis = comparison->shape.rank - 1; rest > 0; axis--) {
        report->index[axis] = rest % comparison->shape.shape[axis];
        rest /= comparison->shape.shape[axis];
    }
    if (comparison->error_squares > 0)
        report->l2 = (double)sqrtl(comparison->error_squares / comparison->expected_squares);
    if (report->differing == 0 && exceeds_l2(comparison))
        report->differing = comparison->unequal;
    if (comparison->opts.report)
        *comparison->opts.report = *report;
    return report->differing == 0;
}

typedef struct phrase {
    char text[96];
} phrase;

/* With enough digits to tell it from its neighbours. */
static phrase value_text(ga_dtype dtype, ga_host_value x)
{
    const ga_dtype part = ga_dtype_part(dtype);
    const int digits = part == GA_F16 ? 5 : part == GA_F32 ? 9 : part == GA_F64 ? 17 : 20;
    phrase p;
    if (ga_dtype_is_complex(dtype))
        snprintf(p.text, sizeof p.text, "%.*Lg%+.*Lgj", digits, x.re, digits, x.im);
    else
        snprintf(p.text, sizeof p.text, "%.*Lg", digits, x.re);
    return p;
}

static phrase excess_text(const ga_comparison *comparison)
{
    const ga_check_report *report = &comparison->report;
    const bool by_l2 = exceeds_l2(comparison);
    phrase p;
    snprintf(p.text, sizeof p.text, "%s is %.3g, and %.3g is allowed",
             by_l2 ? "the relative L2 error" : "its error", by_l2 ? report->l2 : report->error,
             by_l2 ? comparison->opts.l2 : report->allowed);
    return p;
}

ga_status ga_comparison_fail(const ga_comparison *comparison, const char *preface,
                             const char *ending)
{
    const ga_check_report *report = &comparison->report;
    const locale_t before = ga_enter_plain_locale();
    const phrase got = value_text(comparison->got_dtype, report->got);
    const phrase expected = value_text(comparison->expected_dtype, report->expected);
    const phrase excess = excess_text(comparison);
    ga_leave_plain_locale(before);
    return ga_fail(GA_ERR_MISMATCH,
                   "%s%" PRId64 " of %" PRId64
                   " elements differ; the worst, at %s, is %s where %s is expected; %s%s",
                   preface, report->differing, report->size,
                   ga_shape_text(comparison->shape.rank, report->index).text, got.text,
                   expected.text, excess.text, ending);
}
