#include "tune/builtin/ab_test.h"

#include "support/support.h"

Test(ab_test, every_probe_can_be_planned)
{
    ga_queue *q = open_queue();
    const ga_scope scope = ga_scope_begin();
    const ga_array *input = ga_empty(q, GA_U8, GA_SHAPE(1 << 22));
    const ga_array *small = ga_slice(input, ":%d", GA_MIN_TUNE_DEVICE_BYTES);
    int applying = 0;
    for (const ga_probe *probe = ga_probes; probe < ga_probes + GA_PROBES; probe++) {
        if (ga_probe_applies(probe, input))
            cr_assert_gt(ga_explain(NULL, 0, GA_NEW, ga_probe_recipe(probe, input)), 0, "%s",
                         probe->name);
        applying += ga_probe_applies(probe, small);
    }
    cr_assert_gt(applying, GA_PROBES - 6);
    cr_assert_lt(applying, GA_PROBES);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

/* Nothing but rounding is left of it, so it differs with the order of the sum. */
static ga_array *cancelling_sum(const ga_array *x, ga_ints axes)
{
    ga_array *terms =
        ga_eval(GA_LAZY, "x, y -> exp(20 * x) - exp(20 * y)", GA_ARGS(x, ga_flip(x, GA_ALL_AXES)));
    return ga_sum(GA_LAZY, terms, axes);
}

Test(ab_test, a_candidate_with_another_result_loses)
{
    setenv("GPUARRAY_KERNEL_STYLE", "cpu", 1);
    ga_queue *q = open_emulator();
    const ga_probe probe = {GA_FAMILY_REDUCE, "noise", cancelling_sum, GA_F32, "0", .rank = 1};
    ga_array *input = ga_probe_input(q, 1 << 12);
    ga_ab_test test = {input, .rounds = 1};
    double ratio = 0;
    assert_ok(ga_ab_test_run(&test, &probe, &ratio));
    cr_assert_gt(ratio, 0);

    silence_errors();
    test.candidate = ga_knob_turned(test.baseline, GA_KNOB_CPU_REDUCE_RUN, 1);
    cr_assert_eq(ga_ab_test_run(&test, &probe, &ratio), GA_ERR_MISMATCH);
    ga_free(input);
    ga_queue_free(q);
}
