#include "reference/verdict.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/options.h"
#include "base/plain_locale.h"
#include "reference/precision.h"

// NOLINTNEXTLINE(bugprone-sizeof-expression): the last field is a pointer
GA_ASSERT_ENDS_WITH(ga_check_opts, report);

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

ga_status ga_verdict_begin(ga_verdict *verdict, const ga_check_opts *opts, const ga_layout *shape,
                           ga_dtype got, ga_dtype expected)
{
    *verdict = (ga_verdict){.got_dtype = got,
                            .expected_dtype = expected,
                            .coarser = coarser_float(got, expected),
                            .shape = *shape,
                            .worst_excess = -1};
    GA_TRY(ga_options_read(&verdict->opts, sizeof verdict->opts, opts));
    GA_TRY(check_options(&verdict->opts));
    verdict->has_tolerance = limits_elements(&verdict->opts) || verdict->opts.l2 > 0;
    if (!verdict->has_tolerance && verdict->coarser != GA_AUTO)
        fill_defaults(&verdict->opts, verdict->coarser);
    return GA_OK;
}

static long double spacing_at(ga_dtype dtype, long double size)
{
    if (dtype == GA_AUTO)
        return 1;
    const ga_precision *precision = ga_precision_of(dtype);
    return ldexpl(precision->epsilon, ilogbl(fmaxl(size, precision->least_normal)));
}

static long double tolerance_at(const ga_verdict *verdict, ga_value expected)
{
    if (!ga_value_is_finite(expected))
        return 0;
    const ga_check_opts *opts = &verdict->opts;
    const long double size = ga_modulus(expected);
    return opts->absolute + opts->relative * size + opts->ulps * spacing_at(verdict->coarser, size);
}

/* ---- Elements ---- */

static void judge(ga_verdict *verdict, ga_value got, ga_value expected, long double allowed)
{
    const ga_check_opts *opts = &verdict->opts;
    ga_check_report *report = &verdict->report;
    const int64_t at = report->size++;
    const bool expects_nan = ga_value_is_nan(expected);
    if (isinf(allowed) || (expects_nan && opts->nans == GA_NANS_SKIP)) {
        report->unchecked++;
        return;
    }

    const long double error =
        expects_nan && opts->nans == GA_NANS_DIFFER ? INFINITY : ga_distance(got, expected);
    if (ga_value_is_finite(got) && ga_value_is_finite(expected)) {
        verdict->error_squares += error * error;
        verdict->expected_squares += expected.re * expected.re + expected.im * expected.im;
    }
    const bool left_to_l2 = opts->l2 > 0 && !limits_elements(opts) && isfinite(error);
    verdict->unequal += error > 0;
    report->differing += error > allowed && !left_to_l2;

    /* Where nothing is allowed, the greater error is still the worse. */
    const long double excess = error / (allowed > 0 ? allowed : DBL_TRUE_MIN / 2.0L);
    if (excess <= verdict->worst_excess)
        return;
    verdict->worst_excess = excess;
    verdict->worst_at = at;
    report->got = (ga_host_value){got.re, got.im};
    report->expected = (ga_host_value){expected.re, expected.im};
    report->error = (double)error;
    report->allowed = (double)allowed;
}

void ga_verdict_add(ga_verdict *verdict, const char *got, const char *expected,
                    const double *bounds, int64_t count)
{
    const int64_t got_bytes = ga_dtype_bytes(verdict->got_dtype);
    const int64_t expected_bytes = ga_dtype_bytes(verdict->expected_dtype);
    for (int64_t i = 0; i < count; i++) {
        const ga_value right =
            ga_value_load(verdict->expected_dtype, expected + i * expected_bytes);
        judge(verdict, ga_value_load(verdict->got_dtype, got + i * got_bytes), right,
              bounds ? bounds[i] : tolerance_at(verdict, right));
    }
}

/* ---- The report ---- */

static bool exceeds_l2(const ga_verdict *verdict)
{
    return verdict->opts.l2 > 0 && verdict->report.l2 > verdict->opts.l2;
}

bool ga_verdict_end(ga_verdict *verdict)
{
    ga_check_report *report = &verdict->report;
    int64_t rest = verdict->worst_at;
    for (int axis = verdict->shape.rank - 1; rest > 0; axis--) {
        report->index[axis] = rest % verdict->shape.shape[axis];
        rest /= verdict->shape.shape[axis];
    }
    if (verdict->error_squares > 0)
        report->l2 = (double)sqrtl(verdict->error_squares / verdict->expected_squares);
    if (report->differing == 0 && exceeds_l2(verdict))
        report->differing = verdict->unequal;
    if (verdict->opts.report)
        *verdict->opts.report = *report;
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

static phrase excess_text(const ga_verdict *verdict)
{
    const ga_check_report *report = &verdict->report;
    const bool by_l2 = exceeds_l2(verdict);
    phrase p;
    snprintf(p.text, sizeof p.text, "%s is %.3g, and %.3g is allowed",
             by_l2 ? "the relative L2 error" : "its error", by_l2 ? report->l2 : report->error,
             by_l2 ? verdict->opts.l2 : report->allowed);
    return p;
}

ga_status ga_verdict_fail(const ga_verdict *verdict, const char *preface, const char *ending)
{
    const ga_check_report *report = &verdict->report;
    const locale_t before = ga_enter_plain_locale();
    const phrase got = value_text(verdict->got_dtype, report->got);
    const phrase expected = value_text(verdict->expected_dtype, report->expected);
    const phrase excess = excess_text(verdict);
    ga_leave_plain_locale(before);
    return ga_fail(GA_ERR_MISMATCH,
                   "%s%" PRId64 " of %" PRId64
                   " elements differ; the worst, at %s, is %s where %s is expected; %s%s",
                   preface, report->differing, report->size,
                   ga_shape_text(verdict->shape.rank, report->index).text, got.text, expected.text,
                   excess.text, ending);
}
