/* The values are compared with NumPy's in differential/test_binning.py. */
#include "array/fixture.h"

ARRAY_SUITE(histogram);

#define histogram(a, ...) ga_histogram(GA_LAZY, a, GA_HISTOGRAM_OPTS(__VA_ARGS__))
#define bincount(a, ...) ga_bincount(GA_LAZY, a, GA_HISTOGRAM_OPTS(__VA_ARGS__))

Test(histogram, refuses_bad_arguments)
{
    ga_array *x = counted(queue, GA_F32, GA_SHAPE(4)), *k = counted(queue, GA_I32, GA_SHAPE(4));
    const ga_array *z = counted(queue, GA_C64, GA_SHAPE(4)), *three = ga_slice(x, ":3");
    assert_refused(histogram(z, .bins = 2), GA_ERR_DTYPE, "data must be real");
    assert_refused(histogram(x, .bins = -1), GA_ERR_ARGUMENT, "cannot be -1 bins");
    assert_refused(histogram(x, .bins = GA_MAX_BINS + 1), GA_ERR_LIMIT, "limit of 268435456");
    assert_refused(histogram(x, .low = 2, .high = 1), GA_ERR_ARGUMENT, "from 2 to 1");
    assert_refused(histogram(x, .high = INFINITY), GA_ERR_ARGUMENT, "from 0 to inf");
    assert_refused(histogram(x, .low = 1e8, .high = 1e8 + 8), GA_ERR_ARGUMENT,
                   "f32 cannot hold the edges of 10 bins");
    assert_refused(histogram(x, .bins = 3, .edges = x), GA_ERR_ARGUMENT, "takes the place of");
    assert_refused(histogram(x, .edges = ga_slice(x, ":1")), GA_ERR_SHAPE, "two or more");
    assert_refused(histogram(x, .edges = z), GA_ERR_DTYPE, "edges must be real");
    assert_refused(histogram(x, .weights = three), GA_ERR_SHAPE, "(3,)");
    assert_refused(bincount(x, .bins = 4), GA_ERR_DTYPE, "integers, not f32");
    assert_refused(bincount(k, .high = 4), GA_ERR_ARGUMENT, "use ga_histogram");
    assert_refused(ga_add_at(k, k, 0.5), GA_ERR_DTYPE, "cannot go into an array of i32");
    assert_refused(ga_add_at(x, k, three), GA_ERR_SHAPE, "(3,)");

    const ga_array *many = ga_broadcast_to(ga_slice(k, "0"), GA_SHAPE(GA_MAX_BINNED_TERMS + 1));
    assert_refused(ga_add_at(x, many, 1), GA_ERR_LIMIT, "limit of 2^35");
}

Test(histogram, weights_give_numpys_dtypes)
{
    need_fp64();
    const ga_array *k = vector_of(queue, GA_U8, 2, 0, 2),
                   *halves = vector_of(queue, GA_F16, 0.5, 1, 2);
    assert_means(bincount(k, .bins = 3, .weights = halves), "f64 (3,)", 1, 0, 2.5);
    assert_means(bincount(k, .bins = 3, .weights = vector_of(queue, GA_C64, 1, 2)), "c128 (3,)", 1,
                 2, 0, 0, 2, 4);
    assert_means(histogram(k, .bins = 2, .weights = halves), "f16 (2,)", 1, 2.5);
    assert_form(ga_histogram_bin_edges(GA_LAZY, k, NULL), "f64 (11,)");
}

/* 0.1 * 10 is within a rounding of the edge at 1. */
Test(histogram, the_checker_lets_only_an_element_near_an_edge_change_bins)
{
    const ga_array *x = ga_multiply(GA_LAZY, vector_of(queue, GA_F32, 0.03, 0.1, 0.23), 10);
    const ga_array *counts = histogram(x, .bins = 3, .high = 3);
    assert_ok(ga_check(vector_of(queue, GA_I64, 1, 1, 1), counts, NULL));
    assert_ok(ga_check(vector_of(queue, GA_I64, 2, 0, 1), counts, NULL));
    cr_expect_eq(ga_check(vector_of(queue, GA_I64, 0, 2, 1), counts, NULL), GA_ERR_MISMATCH);
    assert_failed(GA_ERR_MISMATCH, "differ");
    cr_expect_eq(ga_check(vector_of(queue, GA_I64, 1, 1, 2), counts, NULL), GA_ERR_MISMATCH);
    assert_failed(GA_ERR_MISMATCH, "differ");
}
