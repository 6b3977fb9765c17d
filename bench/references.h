/* What the primitives should give: plain host code in double, which shares none with the library.
 * The two kinds of function are the `element` and `elements` of primitives.h. */
#pragma once

#include "expected.h"

typedef expectation element_reference(const bench_case *c, int64_t index);
element_reference host_median_filter, host_searchsorted, host_uniform, host_normal, host_matmul,
    host_beamform, host_log_mel;

/* These read x straight from `aperiodic`, since a sample may take a pass over all of it. */
typedef bool run_reference(const bench_case *c, int64_t first, int64_t count, expectation *wanted);
run_reference host_sort, host_median, host_top_k, host_select, host_nonzero, host_bins;

/* Adds a term to a sum, whose tolerance grows with the term's magnitude. */
void add_term(expectation *sum, double complex term);

/* How many elements of an aperiodic x exceed the threshold. */
int64_t count_above(const bench_case *c, double threshold);

/* Which of `bins` equal parts of [0, 1) holds `aperiodic(index)`. */
static inline int64_t bin_of(int64_t index, int64_t bins)
{
    return (int64_t)(aperiodic(index) * (double)bins);
}
