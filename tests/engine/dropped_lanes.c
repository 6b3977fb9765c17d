/* Kernels compute whole runs and whole rows, and drop what the result does not hold. */
#include <math.h>

#include "support/support.h"

Test(dropped_lanes, their_indices_are_not_checked)
{
    ga_queue *q = open_queue_in_style(GA_STYLE_GPU);
    const ga_scope scope = ga_scope_begin();

    /* A run of the scan would count on to 4. */
    const ga_array *table = ga_from_host(q, GA_I64, GA_SHAPE(4), (const int64_t[]){5, 6, 7, 8});
    const ga_array *ones = ga_from_host(q, GA_I64, GA_SHAPE(3), (const int64_t[]){1, 1, 1});
    const ga_array *taken = ga_take(GA_NEW, table, ga_cumulative_sum(GA_LAZY, ones, 0), 0);
    int64_t got[3];
    assert_ok(ga_read(got, sizeof got, GA_I64, taken));
    cr_expect(got[0] == 6 && got[1] == 7 && got[2] == 8);

    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

Test(dropped_lanes, one_sample_of_a_long_real_inverse_is_the_right_one)
{
    enum { LENGTH = 1 << 15, SAMPLE = 777 };
    ga_queue *q = open_queue_in_style(GA_STYLE_CPU);
    const ga_scope scope = ga_scope_begin();

    const ga_array *tone = ga_from_host(q, GA_C64, GA_SHAPE(2), (const float[]){0, 0, 0.5F, 0});
    const ga_array *cosine =
        ga_irfft(GA_LAZY, tone, GA_FFT_OPTS(.n = GA_INTS(LENGTH), .norm = GA_NORM_FORWARD));
    float got;
    assert_ok(ga_read(&got, sizeof got, GA_F32, ga_copy(GA_NEW, ga_slice(cosine, "%d", SAMPLE))));
    cr_expect_float_eq(got, cos(2 * acos(-1) * SAMPLE / LENGTH), 1e-5);

    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}
