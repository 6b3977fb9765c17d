#include "engine/verify.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"
#include "reference/comparison.h"
#include "reference/interpreter.h"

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

static ga_status scatter(ga_host_array *out, const ga_host_array *values,
                         const ga_host_array *positions)
{
    for (int64_t i = 0; i < positions->count; i++) {
        const ga_estimate position = ga_host_array_get(positions, i);
        const ga_estimate x = ga_host_array_get(values, i);
        const int64_t at = (int64_t)position.value.bits;
        if (!ga_estimate_is_exact(&position))
            return ga_host_array_set_unknown(out);
        if (at >= 0)
            GA_TRY(ga_host_array_set(out, at, &x));
    }
    return GA_OK;
}

static ga_status interpret(ga_queue *queue, const ga_view *view, ga_dtype dtype,
                           ga_host_array *result)
{
    return ga_interpret(queue, view, dtype, GA_INTERPRET_ASIDE, result);
}

static ga_status find_expected(ga_queue *queue, const ga_job *job, const ga_output *output,
                               ga_host_array *expected)
{
    const ga_dtype dtype = output->out->dtype;
    if (!job->positions)
        return interpret(queue, output->value, dtype, expected);

    ga_host_array values = {0}, positions = {0};
    ga_status status = interpret(queue, output->out, dtype, expected);
    if (status == GA_OK)
        status = interpret(queue, output->value, dtype, &values);
    if (status == GA_OK)
        status = interpret(queue, job->positions, GA_I64, &positions);
    if (status == GA_OK)
        status = scatter(expected, &values, &positions);
    ga_host_array_free(&values);
    ga_host_array_free(&positions);
    return status;
}

/* ---- What it holds ---- */

static ga_status fail_wrong(ga_queue *queue, const ga_job *job, int64_t number,
                            const ga_comparison *comparison)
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
    const ga_status status = ga_comparison_fail(comparison, preface, has_plan ? plan.bytes : "");
    ga_text_free(&plan);
    return status;
}

static ga_status judge(ga_queue *queue, const ga_job *job, const ga_view *out,
                       const ga_host_array *expected, const ga_host_array *got)
{
    ga_comparison comparison;
    GA_TRY(ga_comparison_begin(&comparison, GA_CHECK_OPTS(.exact = true), &out->layout, out->dtype,
                               out->dtype));
    ga_comparison_add_reference(&comparison, got->bytes, expected, got->count);
    totals.elements += comparison.report.size;
    totals.unchecked += comparison.report.unchecked;
    const int64_t number = ++totals.operations;
    return ga_comparison_end(&comparison) ? GA_OK : fail_wrong(queue, job, number, &comparison);
}

/* The host goes first, as the job may overwrite its inputs. */
ga_status ga_verify(ga_queue *queue, const ga_job *job, ga_job_runner *run)
{
    ga_host_array *expected = ga_allocate((size_t)job->count, sizeof *expected);
    if (!expected)
        return GA_ERR_MEMORY;
    ga_status status = GA_OK;
    for (int k = 0; k < job->count && status == GA_OK; k++)
        status = find_expected(queue, job, &job->outputs[k], &expected[k]);
    if (status == GA_OK)
        status = run(queue, job);
    for (int k = 0; k < job->count; k++) {
        const ga_view *out = job->outputs[k].out;
        ga_host_array got = {0};
        if (status == GA_OK)
            status = interpret(queue, out, out->dtype, &got);
        if (status == GA_OK)
            status = judge(queue, job, out, &expected[k], &got);
        ga_host_array_free(&expected[k]);
        ga_host_array_free(&got);
    }
    free(expected);
    return status;
}
