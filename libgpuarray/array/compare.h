/* Comparing arrays, a piece at a time. */
#pragma once

#include "array/handle.h"
#include "reference/comparison.h"
#include "reference/interpreter.h"

/* The expected values: one of an array, host memory in C order, and the reference of a recipe. */
typedef struct ga_expectation {
    const ga_array *array;
    const char *bytes;
    ga_interpreter *reference;
} ga_expectation;

/* Checks that two arrays have one shape. `what` names the second. */
ga_status ga_compare_shapes(const ga_array *got, const ga_array *other, const char *what);

/* Judges every element, and ends the comparison. */
ga_status ga_compare_elements(ga_comparison *comparison, const ga_array *got,
                              ga_expectation expected);
