/* The values are compared with NumPy's in differential/test_products.py. */
#include "array/fixture.h"

ARRAY_SUITE(matmul);

Test(matmul, refuses_shapes_that_do_not_meet)
{
    const ga_array *a = counted(queue, GA_F32, GA_SHAPE(2, 3)), *column = ga_slice(a, ":, :1");
    const ga_array *two = counted(queue, GA_F32, GA_SHAPE(2, 1, 1)),
                   *three = counted(queue, GA_F32, GA_SHAPE(3, 1, 1));
    assert_refused(ga_matmul(GA_NEW, a, a), GA_ERR_SHAPE, "(2, 3) and (2, 3)");
    assert_refused(ga_matmul(GA_NEW, column, a), GA_ERR_SHAPE, "1 and 2");
    assert_refused(ga_matmul(GA_NEW, two, three), GA_ERR_SHAPE, "do not broadcast");
    assert_refused(ga_matmul(GA_NEW, a, ga_slice(a, "0, 0")), GA_ERR_SHAPE, "use ga_multiply");
    assert_refused(ga_vecdot(GA_NEW, a, column, -1), GA_ERR_SHAPE, "3 and 1");
}

Test(matmul, vecdot_counts_its_axis_in_each_array)
{
    const ga_array *a = counted(queue, GA_I32, GA_SHAPE(2, 3));
    assert_means(ga_vecdot(GA_LAZY, a, vector_of(queue, GA_I32, 1, 10), 0), "i32 (3,)", 30, 41, 52);
}
