#include "array/fixture.h"

ARRAY_SUITE(reduction);

Test(reduction, has_the_dtype_that_numpy_gives)
{
    enum { INPUTS = 6 };
    const ga_dtype inputs[INPUTS] = {GA_BOOL, GA_I8, GA_U16, GA_F16, GA_F32, GA_C64};
    static const struct {
        ga_array *(*reduce)(ga_array *, const ga_array *, ga_ints);
        ga_dtype results[INPUTS];
    } cases[] = {
        {ga_sum, {GA_I64, GA_I64, GA_U64, GA_F16, GA_F32, GA_C64}},
        {ga_prod, {GA_I64, GA_I64, GA_U64, GA_F16, GA_F32, GA_C64}},
        {ga_mean, {GA_F64, GA_F64, GA_F64, GA_F16, GA_F32, GA_C64}},
        {ga_var, {GA_F64, GA_F64, GA_F64, GA_F16, GA_F32, GA_F32}},
        {ga_std, {GA_F64, GA_F64, GA_F64, GA_F16, GA_F32, GA_F32}},
        {ga_min, {GA_BOOL, GA_I8, GA_U16, GA_F16, GA_F32, GA_C64}},
        {ga_argmax, {GA_I64, GA_I64, GA_I64, GA_I64, GA_I64, GA_I64}},
        {ga_all, {GA_BOOL, GA_BOOL, GA_BOOL, GA_BOOL, GA_BOOL, GA_BOOL}},
        {ga_count_nonzero, {GA_I64, GA_I64, GA_I64, GA_I64, GA_I64, GA_I64}},
    };
    for (int input = 0; input < INPUTS; input++) {
        const ga_array *a = ga_empty(queue, inputs[input], GA_SHAPE(2));
        for (int i = 0; i < GA_LENGTH(cases); i++)
            cr_assert_eq(ga_dtype_of(cases[i].reduce(GA_LAZY, a, GA_ALL_AXES)),
                         cases[i].results[input], "case %d, input %d", i, input);
    }
}

Test(reduction, checks_its_options)
{
    const ga_array *a = ga_empty(queue, GA_C64, GA_SHAPE(2, 3));
    assert_form(ga_reduce(GA_LAZY, GA_REDUCE_SUM, a, NULL), "c64 ()");
    assert_form(ga_reduce(GA_LAZY, GA_REDUCE_ARGMIN, a, GA_REDUCE_OPTS(.keepdims = true)),
                "i64 (1, 1)");
    assert_refused(ga_sum(GA_LAZY, a, GA_AXES(2)), GA_ERR_SHAPE, "ga_sum: axis 2 is out of range");
    assert_refused(ga_reduce(GA_LAZY, (ga_reduction)-1, a, NULL), GA_ERR_ARGUMENT, "-1 is not");
    assert_refused(ga_reduce(GA_LAZY, GA_REDUCE_SUM, a, GA_REDUCE_OPTS(.dtype = GA_F32)),
                   GA_ERR_DTYPE, "imaginary");
    assert_refused(ga_reduce(GA_LAZY, GA_REDUCE_MEAN, a, GA_REDUCE_OPTS(.dtype = GA_I32)),
                   GA_ERR_DTYPE, "mean takes a floating dtype");
    assert_refused(ga_reduce(GA_LAZY, GA_REDUCE_MAX, a, GA_REDUCE_OPTS(.dtype = GA_C128)),
                   GA_ERR_DTYPE, "max takes no dtype");
    assert_refused(ga_reduce(GA_LAZY, GA_REDUCE_SUM, a, GA_REDUCE_OPTS(.correction = 1)),
                   GA_ERR_ARGUMENT, "no correction");
    assert_refused(ga_reduce(GA_LAZY, GA_REDUCE_STD, a, GA_REDUCE_OPTS(.correction = NAN)),
                   GA_ERR_ARGUMENT, "finite");
    assert_refused(ga_accumulate(GA_LAZY, GA_REDUCE_MEAN, a, NULL), GA_ERR_ARGUMENT, "not mean");
}

Test(reduction, sums_over_any_axes_of_any_view)
{
    FOR_EACH_STYLE (q) {
        ga_array *a = counted(q, GA_F32, GA_SHAPE(2, 3));
        assert_array(ga_sum(GA_NEW, ga_slice(a, "1"), GA_ALL_AXES), "f32 ()", 12);
        assert_array(ga_sum(GA_NEW, a, GA_ALL_AXES), "f32 ()", 15);
        assert_array(ga_sum(GA_NEW, a, GA_AXES(0)), "f32 (3,)", 3, 5, 7);
        assert_array(ga_sum(GA_NEW, a, (ga_ints){(int64_t[]){0}, 0}), "f32 (2, 3)", 0, 1, 2, 3, 4,
                     5);
        const ga_reduce_opts *outer = GA_REDUCE_OPTS(.axes = GA_AXES(-1, 0), .keepdims = true);
        assert_array(ga_reduce(GA_NEW, GA_REDUCE_SUM, counted(q, GA_F32, GA_SHAPE(2, 2, 2)), outer),
                     "f32 (1, 2, 1)", 10, 18);
        ga_array *tiny = ga_slice(vector_of(q, GA_F32, 1, 20, 300, 4000), "2:3");
        assert_array(ga_sum(GA_NEW, tiny, GA_ALL_AXES), "f32 ()", 300);

        ga_sum(ga_slice(a, "::-1, 0"), a, GA_AXES(1));
        assert_array(a, "f32 (2, 3)", 12, 1, 2, 3, 4, 5);
    }
}

Test(reduction, over_nothing_gives_the_identity_or_fails)
{
    FOR_EACH_STYLE (q) {
        const ga_array *none = ga_empty(q, GA_F32, GA_SHAPE(0));
        assert_array(ga_sum(GA_NEW, none, GA_ALL_AXES), "f32 ()", 0);
        assert_array(ga_prod(GA_NEW, none, GA_ALL_AXES), "f32 ()", 1);
        assert_array(ga_mean(GA_NEW, none, GA_ALL_AXES), "f32 ()", NAN);
        assert_array(ga_var(GA_NEW, none, GA_ALL_AXES), "f32 ()", NAN);
        assert_array(ga_all(GA_NEW, none, GA_ALL_AXES), "bool ()", true);
        assert_array(ga_any(GA_NEW, none, GA_ALL_AXES), "bool ()", false);
        assert_form(ga_cumulative_sum(GA_NEW, none, 0), "f32 (0,)");

        const ga_array *no_rows = ga_zeros(q, GA_F32, GA_SHAPE(0, 3));
        assert_array(ga_count_nonzero(GA_NEW, no_rows, GA_AXES(0)), "i64 (3,)", 0, 0, 0);
        assert_form(ga_max(GA_NEW, no_rows, GA_AXES(1)), "f32 (0,)");
        assert_refused(ga_max(GA_NEW, no_rows, GA_AXES(0)), GA_ERR_SHAPE, "so it has no max");
        assert_refused(ga_argmin(GA_NEW, none, GA_ALL_AXES), GA_ERR_SHAPE, "no argmin");
    }
}

Test(reduction, does_not_stall_or_overflow_in_a_narrow_dtype)
{
    FOR_EACH_STYLE (q) {
        ga_array *ones = ga_ones(q, GA_F32, GA_SHAPE(17825792, 2));
        assert_array(ga_sum(GA_NEW, ones, GA_AXES(0)), "f32 (2,)", 17825792, 17825792);
        ga_free(ones);
    }
    const ga_array *bytes = vector_of(queue, GA_U8, 200, 200);
    assert_array(ga_sum(GA_NEW, bytes, GA_ALL_AXES), "u64 ()", 400);
    assert_array(ga_reduce(GA_NEW, GA_REDUCE_SUM, bytes, GA_REDUCE_OPTS(.dtype = GA_U8)), "u8 ()",
                 144);
    assert_array(ga_mean(GA_NEW, vector_of(queue, GA_F16, 60000, 60000), GA_ALL_AXES), "f16 ()",
                 60000);
}

Test(reduction, picks_a_nan_or_else_the_first_extreme)
{
    FOR_EACH_STYLE (q) {
        const ga_array *gaps = vector_of(q, GA_F32, 2, NAN, 7, NAN);
        assert_array(ga_max(GA_NEW, gaps, GA_ALL_AXES), "f32 ()", NAN);
        assert_array(ga_min(GA_NEW, gaps, GA_ALL_AXES), "f32 ()", NAN);
        assert_array(ga_argmax(GA_NEW, gaps, GA_ALL_AXES), "i64 ()", 1);
        assert_array(ga_argmin(GA_NEW, gaps, GA_ALL_AXES), "i64 ()", 1);

        assert_array(ga_argmin(GA_NEW, vector_of(q, GA_F32, 4, 1, 6, 1), GA_ALL_AXES), "i64 ()", 1);
        assert_array(ga_max(GA_NEW, vector_of(q, GA_F32, -9, -3), GA_ALL_AXES), "f32 ()", -3);
        const ga_array *lowest = vector_of(q, GA_F32, -INFINITY, -INFINITY, -INFINITY);
        assert_array(ga_argmax(GA_NEW, lowest, GA_ALL_AXES), "i64 ()", 0);

        const ga_array *peak = vector_of(q, GA_F32, 1, 9, 3, 4);
        assert_array(ga_argmax(GA_NEW, ga_slice(peak, "::-1"), GA_ALL_AXES), "i64 ()", 2);
        const ga_array *turned = ga_permute(ga_reshape(peak, GA_SHAPE(2, 2)), GA_ALL_AXES);
        assert_array(ga_argmax(GA_NEW, turned, GA_ALL_AXES), "i64 ()", 2);
    }
    const ga_array *points = vector_of(queue, GA_C64, 1, 9, 2, -1, 2, 0);
    assert_array(ga_max(GA_NEW, points, GA_ALL_AXES), "c64 ()", 2, 0);
}

/* Long enough for a CPU's batches of runs, with a short run and a part of a batch left over. */
Test(reduction, finds_the_variance_of_a_long_row_far_from_zero)
{
    enum { COUNT = 5003 };
    FOR_EACH_STYLE (q) {
        ga_array *a = ga_arange(GA_NEW, q, GA_F32, 1 << 23, (1 << 23) + COUNT, 1);
        assert_near(ga_var(GA_NEW, a, GA_ALL_AXES), "f32 ()", (1.0 * COUNT * COUNT - 1) / 12);
    }
}

Test(reduction, finds_means_and_variances_far_from_zero)
{
    need_fp64();
    FOR_EACH_STYLE (q) {
        const ga_array *a = array_of(q, GA_F32, GA_SHAPE(2, 3), 1, 2, 6, 100001, 100002, 100003);
        assert_near(ga_mean(GA_NEW, a, GA_AXES(1)), "f32 (2,)", 3, 100002);
        assert_near(ga_var(GA_NEW, a, GA_AXES(1)), "f32 (2,)", 14.0 / 3, 2.0 / 3);
        const ga_reduce_opts *sample = GA_REDUCE_OPTS(.axes = GA_AXES(1), .correction = 1);
        assert_near(ga_reduce(GA_NEW, GA_REDUCE_STD, a, sample), "f32 (2,)", sqrt(7), 1);
    }
    assert_near(ga_var(GA_NEW, vector_of(queue, GA_C64, 0, 0, 6, 8), GA_ALL_AXES), "f32 ()", 25);
    assert_near(ga_mean(GA_NEW, vector_of(queue, GA_I32, 1, 2), GA_ALL_AXES), "f64 ()", 1.5);
}

Test(reduction, takes_anything_but_zero_as_true)
{
    FOR_EACH_STYLE (q) {
        const ga_array *a = array_of(q, GA_F32, GA_SHAPE(3, 2), 0, -0.0, 0.5, 0, NAN, -1);
        assert_array(ga_any(GA_NEW, a, GA_AXES(1)), "bool (3,)", false, true, true);
        assert_array(ga_all(GA_NEW, a, GA_AXES(1)), "bool (3,)", false, false, true);
        assert_array(ga_count_nonzero(GA_NEW, a, GA_AXES(1)), "i64 (3,)", 0, 1, 2);
    }
}

Test(reduction, accumulates_along_an_axis)
{
    FOR_EACH_STYLE (q) {
        ga_array *a = array_of(q, GA_I8, GA_SHAPE(2, 3), 1, 2, 3, 100, 100, -1);
        assert_array(ga_cumulative_sum(GA_NEW, a, -1), "i64 (2, 3)", 1, 3, 6, 100, 200, 199);
        assert_array(ga_cumulative_prod(GA_NEW, a, 0), "i64 (2, 3)", 1, 2, 3, 100, 200, -3);
        assert_array(ga_cumulative_sum(GA_NEW, ga_slice(a, "0, 1"), 0), "i64 (1,)", 2);
        ga_accumulate(a, GA_REDUCE_SUM, a, GA_ACCUMULATE_OPTS(.axis = 1, .dtype = GA_I8));
        assert_array(a, "i8 (2, 3)", 1, 3, 6, 100, -56, -57);
    }
}

/* With no fixture, whose queue would keep the context alive. */
Test(reopened_context, sums_rightly_each_time)
{
    for (int round = 0; round < 10; round++) {
        open_fixture();
        cr_assert_eq(ga_counter(queue, GA_COUNT_CACHED_KERNELS), 0);
        const ga_array *a = vector_of(queue, GA_F32, 1, 20, 300, round);
        assert_array(ga_sum(GA_NEW, a, GA_ALL_AXES), "f32 ()", 321 + round);
        close_fixture();
    }
}
