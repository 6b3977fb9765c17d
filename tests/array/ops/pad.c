#include "array/fixture.h"

ARRAY_SUITE(pad);

/* Walks out from the array one element at a time. */
static double padded_value(int64_t k, int64_t extent, ga_pad_mode mode)
{
    while (k < 0 || k >= extent) {
        if (mode == GA_PAD_CONSTANT)
            return 0;
        if (mode == GA_PAD_EDGE || extent == 1)
            k += k < 0 ? 1 : -1;
        else if (mode == GA_PAD_WRAP)
            k += k < 0 ? extent : -extent;
        else
            k = k < 0 ? -k : 2 * (extent - 1) - k;
    }
    return (double)(k + 1);
}

Test(pad, folds_any_width_into_its_axis)
{
    need_fp64();
    const ga_array *all = vector_of(queue, GA_F64, 1, 2, 3, 4);
    for (int trial = 0; trial < 4 * 4 * 10 * 10; trial++) {
        const ga_pad_mode mode = (ga_pad_mode)(trial % 4);
        const int extent = 1 + trial / 4 % 4, before = trial / 16 % 10, after = trial / 160;
        const ga_array *a = ga_slice(all, ":%d", extent);
        const ga_array *padded = ga_pad(GA_LAZY, a, GA_INTS(before), GA_INTS(after), mode);
        double got[32], want[32];
        const int length = before + extent + after;
        for (int i = 0; i < length; i++)
            want[i] = padded_value(i - before, extent, mode);
        assert_ok(ga_reference(got, (size_t)length * sizeof *got, GA_F64, padded));
        cr_assert_arr_eq(got, want, (size_t)length * sizeof *got, "trial %d", trial);
    }
}

Test(pad, extends_several_axes_in_one_launch)
{
    FOR_EACH_STYLE (q) {
        const ga_array *a = ga_slice(counted(q, GA_I32, GA_SHAPE(3, 3)), ":0:-1");
        const ga_ints before = GA_INTS(1, 0), after = GA_INTS(0, 2);
        new_launches();
        assert_array(ga_pad_constant(GA_NEW, a, before, after, -1.5), "i32 (3, 5)", -1, -1, -1, -1,
                     -1, 6, 7, 8, -1, -1, 3, 4, 5, -1, -1);
        assert_array(ga_pad(GA_NEW, a, before, after, GA_PAD_EDGE), "i32 (3, 5)", 6, 7, 8, 8, 8, 6,
                     7, 8, 8, 8, 3, 4, 5, 5, 5);
        assert_array(ga_pad(GA_NEW, a, before, after, GA_PAD_WRAP), "i32 (3, 5)", 3, 4, 5, 3, 4, 6,
                     7, 8, 6, 7, 3, 4, 5, 3, 4);
        assert_array(ga_pad(GA_NEW, ga_add(GA_LAZY, a, 1), before, after, GA_PAD_REFLECT),
                     "i32 (3, 5)", 4, 5, 6, 5, 4, 7, 8, 9, 8, 7, 4, 5, 6, 5, 4);
        cr_assert_eq(new_launches(), 4);

        assert_array(ga_pad_constant(GA_NEW, a, GA_INTS(0, 1), GA_INTS(0), ga_slice(a, "0, 2")),
                     "i32 (2, 4)", 8, 6, 7, 8, 8, 3, 4, 5);
    }
}

Test(pad, checks_its_widths_and_its_value)
{
    const ga_array *none = ga_empty(queue, GA_U8, GA_SHAPE(0, 1));
    const ga_ints one = GA_INTS(1), zero = GA_INTS(0);
    assert_means(ga_pad_constant(GA_LAZY, none, one, zero, 7), "u8 (1, 2)", 7, 7);
    assert_form(ga_pad(GA_NEW, none, GA_INTS(0, 2), zero, GA_PAD_WRAP), "u8 (0, 3)");
    assert_refused(ga_pad(GA_NEW, none, one, one, GA_PAD_EDGE), GA_ERR_SHAPE, "axis 0");
    assert_refused(ga_pad(GA_NEW, none, one, one, (ga_pad_mode)5), GA_ERR_ARGUMENT, "5 is not");
    assert_refused(ga_pad_constant(GA_NEW, none, one, GA_INTS(-1), 0), GA_ERR_ARGUMENT, "(-1,)");
    assert_refused(ga_pad_constant(GA_NEW, none, GA_INTS(INT64_MAX), one, 0), GA_ERR_LIMIT, "2^58");
    assert_refused(ga_pad_constant(GA_NEW, none, GA_INTS(1, 1, 1), one, 0), GA_ERR_SHAPE,
                   "3 widths");
    assert_refused(ga_pad_constant(GA_NEW, none, one, one, 256), GA_ERR_DTYPE, "256 does not fit");
    assert_refused(ga_pad_constant(GA_NEW, none, one, one, none), GA_ERR_SHAPE, "or 0-d");
}
