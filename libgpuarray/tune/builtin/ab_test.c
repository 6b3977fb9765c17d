#include "tune/builtin/ab_test.h"

#include <math.h>

#include <gpuarray/gpuarray.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/integer.h"
#include "runtime/queue/queue.h"
#include "tune/median.h"

enum { BATCH_NANOSECONDS = 5000000, MOST_CALLS = 100 };

static ga_status time_calls(ga_array *out, const ga_array *work, ga_tuning tuning, int64_t calls,
                            int64_t *nanoseconds)
{
    ga_queue_set_tuning(ga_queue_of(out), tuning);
    const int64_t start = ga_nanoseconds();
    for (int64_t call = 0; call < calls; call++)
        if (!ga_copy(out, work))
            return ga_last_status();
    GA_TRY(ga_queue_finish(ga_queue_of(out)));
    *nanoseconds = ga_larger(ga_nanoseconds() - start, 1);
    return GA_OK;
}

/* Compares on the device, because the arrays are large. The tolerance allows for tunings that round
 * differently. */
static ga_status compare(const ga_array *got, const ga_array *expected)
{
    ga_array *errors = ga_abs(GA_LAZY, ga_subtract(GA_LAZY, got, expected));
    ga_array *sizes = ga_abs(GA_LAZY, expected);
    float error = 0, size = 0;
    GA_TRY(ga_read(&error, sizeof error, GA_F32, ga_max(GA_LAZY, errors, GA_ALL_AXES)));
    GA_TRY(ga_read(&size, sizeof size, GA_F32, ga_max(GA_LAZY, sizes, GA_ALL_AXES)));
    return error <= 1e-5F * size ? GA_OK : ga_fail(GA_ERR_MISMATCH, "a result is wrong");
}

static ga_status check(const ga_ab_test *test, const ga_array *work, ga_array *out)
{
    ga_array *expected = ga_copy(GA_NEW, work);
    if (!expected || !ga_copy(out, NAN))
        return ga_last_status();
    int64_t unused;
    const ga_status status = time_calls(out, work, test->candidate, 1, &unused);
    ga_queue_set_tuning(ga_queue_of(out), test->baseline);
    return status == GA_OK ? compare(out, expected) : status;
}

/* The two tunings alternate, and swap their order each round, so that a drift in clock speed
 * affects both alike. */
static ga_status time_both(const ga_ab_test *test, const ga_array *work, ga_array *out,
                           double *ratio)
{
    int64_t times[2] = {1, 1};
    GA_TRY(time_calls(out, work, test->baseline, 1, times));
    const int64_t calls = ga_clamped(BATCH_NANOSECONDS / times[0], 1, MOST_CALLS);

    const ga_tuning tunings[] = {test->baseline, test->candidate};
    double ratios[GA_MAX_ROUNDS];
    for (int round = 0; round < test->rounds; round++) {
        const int first = round % 2;
        GA_TRY(time_calls(out, work, tunings[first], calls, &times[first]));
        GA_TRY(time_calls(out, work, tunings[!first], calls, &times[!first]));
        ratios[round] = (double)times[1] / (double)times[0];
    }
    *ratio = ga_sort_to_median(ratios, test->rounds);
    return GA_OK;
}

ga_status ga_ab_test_run(const ga_ab_test *test, const ga_probe *probe, double *ratio)
{
    ga_queue_set_tuning(ga_queue_of(test->input), test->baseline);
    const ga_scope scope = ga_scope_begin();
    const ga_array *work = ga_probe_recipe(probe, test->input);
    ga_array *out = ga_empty_like(work);
    ga_status status = out ? check(test, work, out) : ga_last_status();
    if (status == GA_OK)
        status = time_both(test, work, out, ratio);
    ga_scope_end(scope);
    return status;
}
