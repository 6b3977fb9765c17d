/* The values are compared with NumPy's in differential/test_selecting.py. */
#include "array/fixture.h"

ARRAY_SUITE(select);

Test(select, refuses_bad_arguments)
{
    ga_array *a = counted(queue, GA_F32, GA_SHAPE(2, 3)),
             *room = ga_empty(queue, GA_I64, GA_SHAPE(6));
    const ga_array *mask = ga_greater(GA_LAZY, a, 1);
    assert_refused(ga_flatnonzero(GA_LAZY, a, NULL), GA_ERR_ARGUMENT, "cannot be GA_LAZY");
    assert_refused(ga_flatnonzero(GA_NEW, a, room), GA_ERR_SHAPE, "count must be a 0-d array");
    assert_refused(ga_unique(GA_NEW, a, ga_slice(a, "0, 0")), GA_ERR_DTYPE, "not () of f32");
    assert_refused(ga_flatnonzero(room, a, ga_slice(room, "5")), GA_ERR_ARGUMENT, "overlap");
    assert_refused(ga_argwhere(room, a, NULL), GA_ERR_SHAPE,
                   "the room, and then results of shape (2,)");
    assert_refused(ga_masked_select(room, a, mask, NULL), GA_ERR_DTYPE, "f32 cannot go into");
    assert_refused(ga_masked_select(GA_NEW, a, a, NULL), GA_ERR_DTYPE, "must be bool, not f32");
    assert_refused(ga_masked_select(GA_NEW, a, ga_slice(mask, "0"), NULL), GA_ERR_SHAPE,
                   "(3,) does not match shape (2, 3)");
}

static int64_t count_allocations(void)
{
    return ga_counter(queue, GA_COUNT_ALLOCATIONS);
}

Test(select, an_array_for_the_results_takes_no_wait)
{
    const ga_array *a = counted(queue, GA_F32, GA_SHAPE(64));
    ga_array *found = ga_empty(queue, GA_I64, GA_SHAPE(3)),
             *count = ga_empty(queue, GA_I64, GA_SHAPE_0D);
    const ga_array *mask = ga_greater(GA_LAZY, a, 59);
    ga_flatnonzero(found, mask, count);
    const int64_t allocations = count_allocations(), waits = ga_counter(queue, GA_COUNT_WAITS);
    cr_assert_eq(ga_flatnonzero(found, mask, count), found);
    cr_expect_eq(count_allocations(), allocations);
    cr_expect_eq(ga_counter(queue, GA_COUNT_WAITS), waits);
    assert_array(found, "i64 (3,)", 60, 61, 62);
    assert_array(count, "i64 ()", 4);
}
