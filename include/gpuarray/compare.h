/* Comparing an array with another, or with host memory. */
#pragma once

#include <gpuarray/error.h>

typedef enum ga_nan_rule {
    GA_NANS_MATCH,  /* a NaN equals a NaN, and nothing else */
    GA_NANS_DIFFER, /* a NaN equals nothing */
    GA_NANS_SKIP,   /* an element whose expected value is NaN is left unchecked */
} ga_nan_rule;

typedef struct ga_check_report {
    int64_t size;      /* elements in all */
    int64_t differing; /* those out of tolerance; if only `l2` is exceeded, all the unequal ones */
    int64_t unchecked; /* those of which any number would have passed */
    double l2;         /* |got - expected| / |expected|, over the finite elements */

    /* The element that is furthest out of its tolerance, or nearest to being so. The first, of
     * equals. All zero if no element was checked. */
    int64_t index[GA_MAX_RANK];
    ga_host_value got, expected;
    double error, allowed;
} ga_check_report;

/* An element passes if |got - expected| <= absolute + relative * |expected| + ulps * ULP, where ULP
 * is the spacing at |expected| of the coarser float dtype of the two, or 1 if neither is a float.
 * An infinity equals only itself, 0 equals -0, and a complex number is NaN if either part is.
 *
 * If no tolerance is set, bools and integers must be equal, and floats are allowed 2 ULPs for f16,
 * 8 for other reals and 16 for complex numbers. */
typedef struct ga_check_opts {
    size_t struct_size;
    double absolute, relative, ulps;

    /* A limit on the report's `l2`. If it is the only tolerance and `exact` is not set, it alone
     * judges finite values. */
    double l2;

    /* For results of sums or transforms, the terms in each. Above 1, it makes the default for
     * floats an `l2` of 4 + log2(length) epsilons. */
    int64_t length;

    bool exact; /* there are no defaults: a tolerance of 0 is 0 */
    ga_nan_rule nans;
    ga_check_report *report; /* if set, it is filled on GA_OK and on GA_ERR_MISMATCH */
} ga_check_opts;

#define GA_CHECK_OPTS(...) GA_OPTS_(ga_check_opts, __VA_ARGS__)

/* GA_OK if the two agree. If not, GA_ERR_MISMATCH, with a message that says how many elements
 * differ, and gives the worst one's index and both values. `opts` may be NULL.
 *
 * The shapes must be equal. The dtypes, layouts and devices need not be, and values are compared as
 * they are, with no cast. A recipe is first run on its device. Waits for both queues, and takes at
 * most 2 MiB of host memory for elements. */
GA_API ga_status ga_compare(const ga_array *got, const ga_array *expected,
                            const ga_check_opts *opts);

/* The same for expected values on the host, in C order. `nbytes` must be exactly their size, and a
 * `dtype` of GA_AUTO is the array's. */
GA_API ga_status ga_compare_host(const ga_array *got, const void *expected, size_t nbytes,
                                 ga_dtype dtype, const ga_check_opts *opts);
