/* Judges elements against their expected values, as they come in C order. */
#pragma once

#include <gpuarray/compare.h>

#include "layout/layout.h"
#include "reference/host_array.h"

typedef struct ga_comparison {
    ga_check_opts opts; /* with the defaults filled in */
    ga_dtype got_dtype, expected_dtype;
    ga_dtype coarser; /* of the two that are floats; GA_AUTO if neither is */
    ga_layout shape;
    bool has_tolerance; /* the user set one */
    int64_t unequal, worst_at;
    long double worst_excess, error_squares, expected_squares;
    ga_check_report report;
} ga_comparison;

/* Checks the user's options, which may be NULL. */
ga_status ga_comparison_begin(ga_comparison *comparison, const ga_check_opts *opts,
                              const ga_layout *shape, ga_dtype got, ga_dtype expected);

/* Takes the next `count` elements, and holds them to the tolerances. */
void ga_comparison_add(ga_comparison *comparison, const char *got, const char *expected,
                       int64_t count);

/* The same against a result of the reference, which holds at least these elements. If it has
 * estimates, they replace the tolerances, and its dtype is got's. */
void ga_comparison_add_reference(ga_comparison *comparison, const char *got,
                                 const ga_host_array *expected, int64_t count);

/* Completes the report, and says whether the elements have passed. */
bool ga_comparison_end(ga_comparison *comparison);

/* Records GA_ERR_MISMATCH for a comparison that has ended, with these around its message. */
ga_status ga_comparison_fail(const ga_comparison *comparison, const char *preface,
                             const char *ending);
