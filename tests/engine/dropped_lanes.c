/* Kernels compute whole runs and whole rows, and drop what the result does not hold. */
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
