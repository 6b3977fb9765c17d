#include "array/fixture.h"

#include <stdlib.h>

ARRAY_SUITE(compare);

#define assert_differs(call, fragment)            \
    do {                                          \
        cr_assert_eq(call, GA_ERR_MISMATCH);      \
        assert_failed(GA_ERR_MISMATCH, fragment); \
    } while (0)

Test(compare, a_mismatch_gives_the_count_and_the_worst_element)
{
    const ga_array *got = array_of(queue, GA_F32, GA_SHAPE(2, 3), 1, 2.5, 3, 4, 5, 9);
    const ga_array *right = array_of(queue, GA_I8, GA_SHAPE(2, 3), 1, 2, 3, 4, 5, 6);
    ga_check_report report;
    assert_differs(ga_compare(got, right, GA_CHECK_OPTS(.absolute = 0.25, .report = &report)),
                   "ga_compare: 2 of 6 elements differ; the worst, at (1, 2), is 9 where 6 is "
                   "expected; its error is 3, and 0.25 is allowed");
    cr_assert(report.size == 6 && report.differing == 2 && report.unchecked == 0);
    cr_assert(report.index[0] == 1 && report.index[1] == 2);
    cr_assert(report.got.re == 9 && report.expected.re == 6);
    cr_assert_float_eq(report.l2, sqrt(9.25 / 91), 1e-15);
}

Test(compare, each_tolerance_ends_where_it_says)
{
    need_fp64();
    const ga_array *got = vector_of(queue, GA_F32, 4 + 0x3p-21, 3);
    const ga_array *right = vector_of(queue, GA_F64, 4, 3);
    const size_t size = sizeof(ga_check_opts);
    const ga_check_opts pairs[][2] = {
        {{size, .absolute = 0x3p-21}, {size, .absolute = 0x2p-21}},
        {{size, .relative = 0x3p-23}, {size, .relative = 0x2p-23}},
        {{size, .ulps = 3}, {size, .ulps = 2}},
        {{size, .l2 = 0x3p-21 / 4.9}, {size, .l2 = 0x3p-21 / 5.1}},
        {{size, .ulps = 2, .absolute = 0x1p-21}, {size, .ulps = 3, .l2 = 1e-9}},
        {{size, .exact = false}, {size, .exact = true}},
    };
    for (int i = 0; i < GA_LENGTH(pairs); i++) {
        assert_ok(ga_compare(got, right, &pairs[i][0]));
        assert_differs(ga_compare(got, right, &pairs[i][1]), "1 of 2 elements");
    }
}

Test(compare, defaults_suit_the_dtype_and_the_length)
{
    need_fp64();
    const ga_array *near = vector_of(queue, GA_F64, 1 + 1e-7, 1e-9);
    assert_differs(ga_compare(vector_of(queue, GA_F64, 1, 1e-9), near, NULL), "at (0,)");
    assert_ok(ga_compare(vector_of(queue, GA_F32, 1, 1e-9), near, NULL));

    const ga_array *spectrum = vector_of(queue, GA_F32, 1, 1e-7);
    assert_differs(ga_compare(spectrum, near, NULL), "at (1,)");
    assert_ok(ga_compare(spectrum, near, GA_CHECK_OPTS(.length = 1024)));
    assert_differs(ga_compare(vector_of(queue, GA_F32, 1, 1e-5), near, GA_CHECK_OPTS(.length = 8)),
                   "the relative L2 error is 1e-05");

    const uint64_t top = UINT64_MAX, below = top - 1;
    assert_differs(ga_compare_host(ga_from_host(queue, GA_U64, GA_SHAPE_0D, &top), &below,
                                   sizeof below, GA_AUTO, NULL),
                   "is 18446744073709551615 where 18446744073709551614");
    assert_differs(ga_compare(vector_of(queue, GA_C64, 1, -2), vector_of(queue, GA_F32, 1), NULL),
                   "is 1-2j where 1 is");
}

Test(compare, nans_follow_the_rule_and_infinities_equal_only_themselves)
{
    const ga_array *odd = vector_of(queue, GA_F32, NAN, INFINITY, 0);
    const ga_array *other = vector_of(queue, GA_F32, 1, INFINITY, -0.0);
    ga_check_report report;
    assert_ok(ga_compare(odd, odd, NULL));
    assert_differs(ga_compare(odd, odd, GA_CHECK_OPTS(.nans = GA_NANS_DIFFER)), "1 of 3");
    assert_differs(ga_compare(other, odd, GA_CHECK_OPTS(.l2 = 1)), "is 1 where nan");
    assert_ok(ga_compare(other, odd, GA_CHECK_OPTS(.nans = GA_NANS_SKIP, .report = &report)));
    cr_assert_eq(report.unchecked, 1);
    assert_differs(ga_compare(odd, other, GA_CHECK_OPTS(.nans = GA_NANS_SKIP)), "is nan where 1");
    assert_differs(
        ga_compare(vector_of(queue, GA_F32, NAN, 1e38, 0), odd, GA_CHECK_OPTS(.relative = 1)),
        "where inf");
}

Test(compare, large_arrays_are_compared_piece_by_piece)
{
    need_fp64();
    const ga_ints shapes[] = {GA_SHAPE(2, 3, 70001), GA_SHAPE(2, 701, 100)};
    for (int i = 0; i < GA_LENGTH(shapes); i++) {
        const ga_array *a = counted(queue, GA_F64, shapes[i]);
        const size_t size = (size_t)ga_size(a);
        double *host = numbers_in(a);
        assert_ok(ga_compare_host(a, host, size * sizeof *host, GA_F64, NULL));
        host[65536]++;
        host[size - 1] += 100;
        ga_check_report report;
        assert_differs(ga_compare(a, ga_from_host(queue, GA_F64, shapes[i], host),
                                  GA_CHECK_OPTS(.report = &report)),
                       "2 of");
        cr_assert_eq(report.size, (int64_t)size);
        for (int axis = 0; axis < 3; axis++)
            cr_assert_eq(report.index[axis], shapes[i].v[axis] - 1);
        free(host);
    }
}

Test(compare, bad_arguments_are_refused)
{
    const ga_array *a = vector_of(queue, GA_F32, 1, 2),
                   *none = ga_empty(queue, GA_F32, GA_SHAPE(0));
    assert_ok(ga_compare_host(none, NULL, 0, GA_AUTO, NULL));
    ga_compare(a, none, NULL);
    assert_failed(GA_ERR_SHAPE, "got has shape (2,), but expected has (0,)");
    ga_compare(a, a, GA_CHECK_OPTS(.ulps = -1));
    assert_failed(GA_ERR_ARGUMENT, "`ulps` is negative");
    ga_compare(a, a, GA_CHECK_OPTS(.l2 = NAN));
    assert_failed(GA_ERR_ARGUMENT, "`l2` is not finite");
    ga_compare_host(a, "abc", 4, GA_AUTO, NULL);
    assert_failed(GA_ERR_ARGUMENT, "takes 8 bytes, but nbytes is 4");
    ga_compare_host(a, NULL, 8, GA_AUTO, NULL);
    assert_failed(GA_ERR_ARGUMENT, "expected is NULL");
}
