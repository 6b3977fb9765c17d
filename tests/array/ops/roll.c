#include "array/fixture.h"

ARRAY_SUITE(roll);

Test(roll, shifts_along_axes_or_in_c_order)
{
    const ga_array *a = counted(queue, GA_I32, GA_SHAPE(2, 3));
    const ga_ints flat = GA_DEFAULT_AXES;
    assert_means(ga_roll(GA_LAZY, a, GA_INTS(1), flat), "i32 (2, 3)", 5, 0, 1, 2, 3, 4);
    assert_means(ga_roll(GA_LAZY, ga_permute(a, GA_ALL_AXES), GA_INTS(-1), flat), "i32 (3, 2)", 3,
                 1, 4, 2, 5, 0);
    assert_means(ga_roll(GA_LAZY, a, GA_INTS(1), GA_ALL_AXES), "i32 (2, 3)", 5, 3, 4, 2, 0, 1);
    assert_means(ga_roll(GA_LAZY, a, GA_INTS(INT64_MIN, 4), GA_AXES(1, 0)), "i32 (2, 3)", 2, 0, 1,
                 5, 3, 4);
    assert_means(ga_roll(GA_LAZY, ga_slice(a, "1, 1"), GA_INTS(3), flat), "i32 ()", 4);
    assert_form(ga_roll(GA_NEW, ga_slice(a, ":0"), GA_INTS(1), GA_ALL_AXES), "i32 (0, 3)");
    assert_refused(ga_roll(GA_NEW, a, GA_INTS(1, 2), GA_AXES(0)), GA_ERR_SHAPE, "2 shifts for 1");
    assert_refused(ga_roll(GA_NEW, a, GA_INTS(1), GA_AXES(2)), GA_ERR_SHAPE, "ga_roll: axis 2");
}

Test(roll, works_in_place)
{
    FOR_EACH_STYLE (q) {
        ga_array *a = counted(q, GA_I32, GA_SHAPE(2, 3));
        assert_array(ga_roll(a, a, GA_INTS(-1), GA_AXES(1)), "i32 (2, 3)", 1, 2, 0, 4, 5, 3);
        assert_array(ga_roll(a, a, GA_INTS(1), GA_ALL_AXES), "i32 (2, 3)", 3, 4, 5, 0, 1, 2);
        assert_array(ga_roll(a, a, GA_INTS(2), GA_DEFAULT_AXES), "i32 (2, 3)", 1, 2, 3, 4, 5, 0);
    }
}
