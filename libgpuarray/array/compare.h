/* Bringing arrays to a verdict, a piece at a time. */
#pragma once

#include "array/handle.h"
#include "reference/verdict.h"

/* The expected values: an array, or else host memory in C order, with or without bounds. */
typedef struct ga_expectation {
    const ga_array *array;
    const char *bytes;
    const double *bounds;
} ga_expectation;

/* Checks that two arrays have one shape. `what` names the second. */
ga_status ga_compare_shapes(const ga_array *got, const ga_array *other, const char *what);

/* Judges every element, and ends the verdict. */
ga_status ga_compare_elements(ga_verdict *verdict, const ga_array *got, ga_expectation expected);
