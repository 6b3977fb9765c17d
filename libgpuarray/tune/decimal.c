#include "tune/decimal.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/plain_locale.h"

ga_decimal ga_decimal_of(double number, int digits)
{
    ga_decimal decimal;
    const locale_t before = ga_enter_plain_locale();
    snprintf(decimal.text, sizeof decimal.text, "%.*g", digits, number);
    ga_leave_plain_locale(before);
    return decimal;
}

ga_decimal ga_decimal_exact(double number)
{
    const ga_decimal brief = ga_decimal_of(number, 15);
    double back;
    return ga_decimal_read(brief.text, &back) && back == number ? brief : ga_decimal_of(number, 17);
}

bool ga_decimal_read(const char *text, double *number)
{
    char *end;
    const locale_t before = ga_enter_plain_locale();
    *number = strtod(text, &end);
    ga_leave_plain_locale(before);
    return end != text && !*end;
}
