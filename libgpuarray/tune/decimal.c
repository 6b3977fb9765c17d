#include "tune/decimal.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

/* Gives the locale to go back to, or 0 if it has not changed. */
static locale_t enter_plain_locale(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : plain;
}

static void leave_plain_locale(locale_t before)
{
    if (before)
        freelocale(uselocale(before));
}

ga_decimal ga_decimal_of(double number, int digits)
{
    ga_decimal decimal;
    const locale_t before = enter_plain_locale();
    snprintf(decimal.text, sizeof decimal.text, "%.*g", digits, number);
    leave_plain_locale(before);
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
    const locale_t before = enter_plain_locale();
    *number = strtod(text, &end);
    leave_plain_locale(before);
    return end != text && !*end;
}
