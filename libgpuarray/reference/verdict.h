/* Judges elements against their expected values, as they come in C order. */
#pragma once

#include <gpuarray/compare.h>

#include "layout/dtype.h"
#include "layout/layout.h"

typedef struct ga_verdict {
    ga_check_opts opts; /* with the defaults filled in */
    ga_dtype got_dtype, expected_dtype;
    ga_dtype coarser; /* of the two that are floats; GA_AUTO if neither is */
    ga_layout shape;
    bool has_tolerance; /* the user set one */
    int64_t unequal, worst_at;
    long double worst_excess, error_squares, expected_squares;
    ga_check_report report;
} ga_verdict;

/* Checks the user's options, which may be NULL. */
ga_status ga_verdict_begin(ga_verdict *verdict, const ga_check_opts *opts, const ga_layout *shape,
                           ga_dtype got, ga_dtype expected);

/* Takes the next `count` elements. `bounds`, unless NULL, replaces the tolerances: it has the error
 * that each element is allowed, which is infinite where any value will do. */
void ga_verdict_add(ga_verdict *verdict, const char *got, const char *expected,
                    const double *bounds, int64_t count);

/* Completes the report, and says whether the elements have passed. */
bool ga_verdict_end(ga_verdict *verdict);

/* Records GA_ERR_MISMATCH for a verdict that has ended, with these around its message.
 */
ga_status ga_verdict_fail(const ga_verdict *verdict, const char *preface, const char *ending);
