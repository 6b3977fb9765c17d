/* Elements as NumPy writes them in an array: all in one notation, and padded so that they line up.
 * The calling thread must be in the C locale. */
#pragma once

#include "layout/dtype.h"

/* How a set of real numbers is written. */
typedef struct ga_notation {
    ga_dtype dtype;
    bool scientific, plus_sign;
    int left, fraction, exponent; /* characters before the point, and digits after it */
} ga_notation;

typedef struct ga_numerals {
    ga_dtype dtype;
    int width;            /* of a bool or an integer */
    ga_notation parts[2]; /* of a float, or of the parts of a complex number */
} ga_numerals;

typedef struct ga_numeral {
    char text[96];
} ga_numeral;

/* Chooses a form that suits all these elements. */
void ga_numerals_fit(ga_numerals *numerals, ga_dtype dtype, const char *elements, int64_t count);

ga_numeral ga_numeral_of(const ga_numerals *numerals, const char *element);
