/* Real numbers as text with a decimal point, whatever the locale. */
#pragma once

#include <stdbool.h>

typedef struct ga_decimal {
    char text[32];
} ga_decimal;

/* As "%.*g" writes it. */
ga_decimal ga_decimal_of(double number, int digits);

/* With enough digits to be read back as the same number. */
ga_decimal ga_decimal_exact(double number);

/* Whether all of the text is a number. */
bool ga_decimal_read(const char *text, double *number);
