#include "engine/verify.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "reference/interpreter.h"
#include "reference/verdict.h"

static struct {
    _Atomic int64_t operations, wrong, first_wrong, elements, unchecked;
} totals;

/* Silence alone would not show that anything was checked. */
__attribute__((destructor)) static void print_totals(void)
{
    if (totals.operations == 0)
        return;
    char first[48] = "";
    if (totals.wrong > 0)
        snprintf(first, sizeof first, ", first operation %" PRId64, totals.first_wrong);
    fprintf(stderr,
            "GPUARRAY_VERIFY: %" PRId64 " operations, %" PRId64 " wrong%s; %" PRId64 " of %" PRId64
            " elements unchecked\n",
            totals.operations, totals.wrong, first, totals.unchecked, totals.elements);
}

/* ---- What the output should hold ---- */

static void scatter(ga_forecast *out, const ga_job *job, const ga_forecast *values,
                    const ga_forecast *positions)
{
    const ga_dtype dtype = job->out->dtype;
    const int64_t bytes = ga_dtype_bytes(dtype), count = ga_layout_size(&job->positions->layout);
    for (int64_t i = 0; i < count; i++) {
        if (positions->bounds[i] > 0) {
            for (int64_t at = ga_layout_size(&job->out->layout) - 1; at >= 0; at--)
                out->bounds[at] = INFINITY;
            return;
        }
        int64_t at;
        memcpy(&at, positions->bytes + i * (int64_t)sizeof at, sizeof at);
        if (at < 0)
            continue;
        const char *value = values->bytes + i * bytes;
        char *place = out->bytes + at * bytes;
        if (job->keep_greatest && ga_value_load(dtype, place).re >= ga_value_load(dtype, value).re)
            continue;
        memcpy(place, value, (size_t)bytes);
        out->bounds[at] = values->bounds[i];
    }
}

static ga_status foresee(ga_queue *queue, const ga_job *job, ga_forecast *expected)
{
    const ga_dtype dtype = job->out->dtype;
    if (!job->positions)
        return ga_foresee(queue, job->value, dtype, GA_BYSTANDER, expected);

    ga_forecast values = {0}, positions = {0};
    ga_status status = ga_foresee(queue, job->out, dtype, GA_BYSTANDER, expected);
    if (status == GA_OK)
        status = ga_foresee(queue, job->value, dtype, GA_BYSTANDER, &values);
    if (status == GA_OK)
        status = ga_foresee(queue, job->positions, GA_I64, GA_BYSTANDER, &positions);
    if (status == GA_OK)
        scatter(expected, job, &values, &positions);
    ga_forecast_free(&values);
    ga_forecast_free(&positions);
    return status;
}

/* ---- What it holds ---- */

static ga_status fail_wrong(ga_queue *queue, const ga_job *job, int64_t number,
                            const ga_verdict *verdict)
{
    int64_t none = 0;
    atomic_compare_exchange_strong(&totals.first_wrong, &none, number);
    totals.wrong++;

    char preface[64];
    snprintf(preface, sizeof preface, "operation %" PRId64 " is wrong: ", number);
    ga_text plan = {0};
    ga_text_add(&plan, ". Its plan:\n");
    const bool has_plan = ga_engine_describe(queue, job, &plan) == GA_OK;
    if (has_plan && plan.bytes[plan.length - 1] == '\n')
        plan.bytes[plan.length - 1] = '\0';
    const ga_status status = ga_verdict_fail(verdict, preface, has_plan ? plan.bytes : "");
    ga_text_free(&plan);
    return status;
}

static ga_status judge(ga_queue *queue, const ga_job *job, const ga_forecast *expected,
                       const ga_forecast *got)
{
    const ga_view *out = job->out;
    ga_verdict verdict;
    GA_TRY(ga_verdict_begin(&verdict, GA_CHECK_OPTS(.exact = true), &out->layout, out->dtype,
                            out->dtype));
    ga_verdict_add(&verdict, got->bytes, expected->bytes, expected->bounds,
                   ga_layout_size(&out->layout));
    totals.elements += verdict.report.size;
    totals.unchecked += verdict.report.unchecked;
    const int64_t number = ++totals.operations;
    return ga_verdict_end(&verdict) ? GA_OK : fail_wrong(queue, job, number, &verdict);
}

/* The host goes first, as the job may overwrite its inputs. */
ga_status ga_verify(ga_queue *queue, const ga_job *job, ga_job_runner *run)
{
    ga_forecast expected = {0}, got = {0};
    ga_status status = foresee(queue, job, &expected);
    if (status == GA_OK)
        status = run(queue, job);
    if (status == GA_OK)
        status = ga_foresee(queue, job->out, job->out->dtype, GA_BYSTANDER, &got);
    if (status == GA_OK)
        status = judge(queue, job, &expected, &got);
    ga_forecast_free(&expected);
    ga_forecast_free(&got);
    return status;
}
