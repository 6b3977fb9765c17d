/* The values are compared with NumPy's in differential/test_sorting.py. */
#include "array/fixture.h"

ARRAY_SUITE(sort);

Test(sort, refuses_bad_arguments)
{
    const ga_array *a = counted(queue, GA_F32, GA_SHAPE(2, 5)), *one = ga_slice(a, "0, 0");
    const ga_array *z = counted(queue, GA_C64, GA_SHAPE(4));
    assert_refused(ga_sort(GA_NEW, one, NULL), GA_ERR_SHAPE, "0-d array has no axis");
    assert_refused(ga_sort(GA_NEW, a, GA_SORT_OPTS(.axes = GA_ALL_AXES)), GA_ERR_SHAPE,
                   "one axis, not 2");
    assert_refused(ga_argsort(ga_empty_like(z), a, NULL), GA_ERR_SHAPE,
                   "the result has shape (2, 5)");
    assert_refused(ga_argtop_k(GA_NEW, a, 6, NULL), GA_ERR_ARGUMENT, "k is 6, and axis 1 has 5");
    assert_refused(ga_top_k(GA_NEW, a, -1, NULL), GA_ERR_ARGUMENT, "k is -1");
    assert_refused(ga_median(GA_NEW, ga_broadcast_to(one, GA_SHAPE(1 << 16, 1 << 15)), GA_ALL_AXES),
                   GA_ERR_LIMIT, "limit of 2147483647");
    assert_refused(ga_quantile(GA_NEW, a, 1.01, GA_ALL_AXES), GA_ERR_ARGUMENT, "not 1.01");
    assert_refused(ga_quantile(GA_NEW, a, NAN, GA_ALL_AXES), GA_ERR_ARGUMENT, "from 0 to 1");
    assert_refused(ga_quantile(GA_NEW, z, 0.5, GA_ALL_AXES), GA_ERR_DTYPE, "complex");
    assert_refused(ga_searchsorted(GA_NEW, a, a, GA_SIDE_LEFT), GA_ERR_SHAPE, "must be a vector");
    assert_refused(ga_searchsorted(GA_NEW, z, a, (ga_side)2), GA_ERR_ARGUMENT,
                   "2 is not a ga_side");
}

Test(sort, takes_empty_and_0d_arrays)
{
    const ga_array *empty = ga_empty(queue, GA_F32, GA_SHAPE(2, 0)),
                   *one = array_of(queue, GA_F32, GA_SHAPE_0D, 7);
    assert_form(ga_argsort(GA_NEW, empty, NULL), "i64 (2, 0)");
    assert_form(ga_median(GA_NEW, empty, GA_AXES(0)), "f32 (0,)");
    assert_means(ga_median(GA_LAZY, empty, GA_AXES(1)), "f32 (2,)", NAN, NAN);
    assert_means(ga_quantile(GA_LAZY, empty, vector_of(queue, GA_F32, 0.5), GA_AXES(1)),
                 "f32 (1, 2)", NAN, NAN);
    assert_means(ga_median(GA_LAZY, one, GA_ALL_AXES), "f32 ()", 7);
    assert_means(ga_searchsorted(GA_LAZY, ga_slice(empty, "0"), one, GA_SIDE_RIGHT), "i64 ()", 0);
}

static int64_t count_launches(const ga_array *recipe)
{
    char plan[4096];
    cr_assert_geq(ga_explain(plan, sizeof plan, GA_NEW, recipe), 0, "%s", ga_last_error());
    int64_t lines = 0;
    for (const char *c = plan; *c; c++)
        lines += *c == '\n';
    return lines;
}

Test(sort, fuses_with_light_work_and_runs_once)
{
    FOR_EACH_STYLE (q) {
        const ga_array *x = ga_empty(q, GA_F32, GA_SHAPE(40, 101));
        const ga_array *sorted = ga_sort(GA_LAZY, ga_abs(GA_LAZY, x), NULL);
        const ga_array *medians = ga_median(GA_LAZY, x, GA_AXES(1));
        cr_expect_eq(count_launches(ga_multiply(GA_LAZY, sorted, x)), 1);
        cr_expect_eq(count_launches(ga_sqrt(GA_LAZY, ga_slice(sorted, ":, 90:"))), 1);
        cr_expect_eq(count_launches(ga_diff(GA_LAZY, sorted, 1, 1)), 2);
        cr_expect_eq(count_launches(ga_subtract(GA_LAZY, x, ga_slice(medians, ":, None"))), 2);
        cr_expect_eq(count_launches(ga_searchsorted(GA_LAZY, ga_slice(x, "0"), x, GA_SIDE_LEFT)),
                     1);
    }
}

static bool passes(const ga_array *got, const ga_array *recipe)
{
    const ga_status status = ga_check(got, recipe, NULL);
    ga_clear_error();
    return status == GA_OK;
}

/* 0.1 * 10 is within a rounding of 1, and 0.3 * 10 of nothing else. */
Test(sort, the_checker_lets_only_close_elements_change_places)
{
    const ga_array *x = ga_multiply(GA_LAZY, vector_of(queue, GA_F32, 0.3, 0.1, 1),
                                    vector_of(queue, GA_F32, 10, 10, 1));
    const ga_array *order = ga_argsort(GA_LAZY, x, NULL), *sorted = ga_sort(GA_LAZY, x, NULL);
    cr_expect(passes(vector_of(queue, GA_I64, 1, 2, 0), order));
    cr_expect(passes(vector_of(queue, GA_I64, 2, 1, 0), order));
    cr_expect_not(passes(vector_of(queue, GA_I64, 1, 0, 2), order));
    cr_expect(passes(vector_of(queue, GA_F32, 1 - 0x1p-24, 1, 3), sorted));
    cr_expect_not(passes(vector_of(queue, GA_F32, 1, 1, 3.0001), sorted));

    order = ga_argsort(GA_LAZY, vector_of(queue, GA_F32, 1, 1), NULL);
    cr_expect_not(passes(vector_of(queue, GA_I64, 1, 0), order));
}
