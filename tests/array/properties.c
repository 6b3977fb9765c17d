#include "array/fixture.h"

ARRAY_SUITE(properties);

Test(properties, count_axes_from_either_end)
{
    const ga_array *a = ga_copy(GA_LAZY, ga_empty(queue, GA_U8, GA_SHAPE(2, 0, 5)));
    cr_assert_eq(ga_rank(a), 3);
    cr_assert(ga_extent(a, 0) == 2 && ga_extent(a, 1) == 0 && ga_extent(a, 2) == 5);
    cr_assert(ga_extent(a, -3) == 2 && ga_extent(a, -1) == 5);
    cr_assert_eq(ga_rank(ga_empty(queue, GA_U8, GA_SHAPE_0D)), 0);

    cr_assert_eq(ga_extent(a, 3), -1);
    assert_failed(GA_ERR_SHAPE, "ga_extent: axis 3 is out of range for a 3-d array");
    cr_assert_eq(ga_extent(a, -4), -1);
    assert_failed(GA_ERR_SHAPE, "axis -4");
}

Test(properties, of_an_array_that_failed_are_minus_one_and_keep_its_failure)
{
    const ga_array *failed = ga_empty(queue, GA_U8, GA_SHAPE(-1));
    cr_assert(ga_rank(failed) == -1 && ga_extent(failed, 0) == -1 && ga_size(failed) == -1);
    assert_failed(GA_ERR_SHAPE, "ga_empty");
}
