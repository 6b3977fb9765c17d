#include "array/numerals.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "layout/value.h"

enum { MOST_DECIMALS = 8, PART_BYTES = 40 };

/* A finite number as sign and whole part, digits after the point, and power of ten. */
typedef struct digits {
    char text[PART_BYTES];
    int left, fraction, exponent;
} digits;

static digits digits_of(double x, const ga_notation *notation, int decimals)
{
    digits number = {0};
    const char *sign = signbit(x) ? "-" : notation->plus_sign ? "+" : "";
    snprintf(number.text, sizeof number.text, notation->scientific ? "%s%#.*e" : "%s%#.*f", sign,
             decimals, fabs(x));
    number.left = (int)strcspn(number.text, ".");
    number.fraction = decimals;
    if (notation->scientific)
        number.exponent = (int)strtol(strchr(number.text, 'e') + 1, NULL, 10);
    return number;
}

/* The fewest decimals that tell a number from its dtype's others, or else MOST_DECIMALS of them
 * without their trailing zeros. */
static digits shortest_digits(double x, const ga_notation *notation)
{
    for (int decimals = 0; decimals < MOST_DECIMALS; decimals++) {
        const digits number = digits_of(x, notation, decimals);
        if (ga_value_cast(notation->dtype, ga_value_real(strtod(number.text, NULL))).re == x)
            return number;
    }
    digits number = digits_of(x, notation, MOST_DECIMALS);
    while (number.text[number.left + number.fraction] == '0')
        number.fraction--;
    return number;
}

static double part_of(ga_dtype dtype, const char *elements, int64_t index, int part)
{
    const ga_value value = ga_value_load(dtype, elements + index * ga_dtype_bytes(dtype));
    return (double)(part == 0 ? value.re : value.im);
}

static bool needs_exponents(ga_dtype dtype, const char *elements, int64_t count, int part)
{
    double least = INFINITY, most = 0;
    for (int64_t i = 0; i < count; i++) {
        const double magnitude = fabs(part_of(dtype, elements, i, part));
        if (isfinite(magnitude) && magnitude != 0) {
            least = fmin(least, magnitude);
            most = fmax(most, magnitude);
        }
    }
    const ga_dtype real = ga_dtype_part(dtype);
    const double too_large = real == GA_F16 ? 1e3 : real == GA_F32 ? 1e6 : 1e8;
    const long double too_small = ga_value_cast(real, ga_value_real(1e-4)).re;
    return most >= too_large || least < too_small ||
           ga_value_cast(real, ga_value_real(most / least)).re > 1000;
}

/* Characters after the point. */
static int right_width(const ga_notation *notation)
{
    return notation->fraction + (notation->scientific ? 2 + notation->exponent : 0);
}

static const char *special_text(double x, bool plus_sign)
{
    const char *text = isnan(x) ? "+nan" : x < 0 ? "-inf" : "+inf";
    return text[0] == '+' && !plus_sign ? text + 1 : text;
}

static ga_notation fit_notation(ga_dtype dtype, const char *elements, int64_t count, int part)
{
    ga_notation notation = {
        .dtype = ga_dtype_part(dtype),
        .scientific = needs_exponents(dtype, elements, count, part),
        .plus_sign = part == 1,
        .exponent = 2,
    };
    int64_t special_width = 0;
    for (int64_t i = 0; i < count; i++) {
        const double x = part_of(dtype, elements, i, part);
        if (!isfinite(x)) {
            const size_t length = strlen(special_text(x, notation.plus_sign));
            special_width = ga_larger(special_width, (int64_t)length);
            continue;
        }
        const digits number = shortest_digits(x, &notation);
        notation.left = (int)ga_larger(notation.left, number.left);
        notation.fraction = (int)ga_larger(notation.fraction, number.fraction);
        if (abs(number.exponent) >= 100)
            notation.exponent = 3;
    }
    notation.left = (int)ga_larger(notation.left, special_width - right_width(&notation) - 1);
    return notation;
}

/* Appends a number, then the suffix, then any padding on the right. */
static void write_part(ga_numeral *numeral, double x, const ga_notation *notation,
                       const char *suffix)
{
    char *end = strchr(numeral->text, '\0');
    const size_t room = sizeof numeral->text / 2;
    if (!isfinite(x)) {
        snprintf(end, room, "%*s%s", notation->left + 1 + right_width(notation),
                 special_text(x, notation->plus_sign), suffix);
        return;
    }
    const digits number = notation->scientific ? digits_of(x, notation, notation->fraction)
                                               : shortest_digits(x, notation);
    char exponent[16] = "";
    if (notation->scientific)
        snprintf(exponent, sizeof exponent, "e%+0*d", 1 + notation->exponent, number.exponent);
    snprintf(end, room, "%*.*s%s%s%*s", notation->left + 1 + number.fraction,
             number.left + 1 + number.fraction, number.text, exponent, suffix,
             notation->fraction - number.fraction, "");
}

ga_numeral ga_numeral_of(const ga_numerals *numerals, const char *element)
{
    const ga_value value = ga_value_load(numerals->dtype, element);
    ga_numeral numeral = {""};
    if (value.kind == GA_KIND_BOOL)
        snprintf(numeral.text, sizeof numeral.text, "%5s", value.bits ? "True" : "False");
    else if (value.kind == GA_KIND_UNSIGNED)
        snprintf(numeral.text, sizeof numeral.text, "%*" PRIu64, numerals->width, value.bits);
    else if (value.kind == GA_KIND_SIGNED)
        snprintf(numeral.text, sizeof numeral.text, "%*" PRId64, numerals->width,
                 (int64_t)value.bits);
    else
        write_part(&numeral, (double)value.re, &numerals->parts[0], "");
    if (value.kind == GA_KIND_COMPLEX)
        write_part(&numeral, (double)value.im, &numerals->parts[1], "j");
    return numeral;
}

void ga_numerals_fit(ga_numerals *numerals, ga_dtype dtype, const char *elements, int64_t count)
{
    *numerals = (ga_numerals){.dtype = dtype};
    if (ga_dtype_is_float(dtype)) {
        for (int part = 0; part <= (int)ga_dtype_is_complex(dtype); part++)
            numerals->parts[part] = fit_notation(dtype, elements, count, part);
        return;
    }
    /* Each is padded to the widest before it. */
    for (int64_t i = 0; i < count; i++)
        numerals->width =
            (int)strlen(ga_numeral_of(numerals, elements + i * ga_dtype_bytes(dtype)).text);
}
