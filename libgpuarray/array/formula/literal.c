#include "array/formula/literal.h"

#include <stdio.h>
#include <stdlib.h>

#include <gpuarray/formula.h>

#include "array/formula/hints.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/words.h"

/* A literal's digits, with no underscore and no point: strtod then reads them in any locale. */
typedef struct digits {
    char text[GA_MAX_FORMULA_LENGTH + 32];
    int count;
} digits;

/* No double has so large an exponent, even after all the digits that a formula can hold. */
enum { HUGE_EXPONENT = 100000 };

static int digit_value(char c)
{
    if (ga_is_digit(c))
        return c - '0';
    return ga_lowered(c) >= 'a' && ga_lowered(c) <= 'f' ? ga_lowered(c) - 'a' + 10 : 16;
}

/* Appends a run of digits, where one underscore may stand between two. Returns how many. */
static int take_digits(const char **at, int base, digits *into)
{
    const int before = into->count;
    while (digit_value(**at) < base) {
        into->text[into->count++] = *(*at)++;
        if (**at == '_' && digit_value((*at)[1]) < base)
            ++*at;
    }
    return into->count - before;
}

/* Takes "e-12" if it comes next, leaving the digits as they were. */
static bool take_exponent(const char **at, digits *scratch, int64_t *exponent)
{
    if (ga_lowered(**at) != 'e')
        return false;
    const char sign = (*at)[1];
    const char *first = *at + 1 + (sign == '+' || sign == '-');
    const int count = take_digits(&first, 10, scratch);
    if (count == 0)
        return false;

    scratch->count -= count;
    int64_t size = 0;
    for (int i = 0; i < count; i++)
        size = ga_lesser(10 * size + digit_value(scratch->text[scratch->count + i]), HUGE_EXPONENT);
    *exponent += sign == '-' ? -size : size;
    *at = first;
    return true;
}

static int base_of(const char *text)
{
    if (text[0] != '0')
        return 10;
    const char mark = ga_lowered(text[1]);
    return mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
}

static ga_status make_integer(const digits *d, int base, int column, ga_operand *number)
{
    uint64_t value = 0;
    for (int i = 0; i < d->count; i++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(d->text[i]), &value))
            return ga_fail(GA_ERR_LIMIT, "column %d: the integer does not fit 64 bits", column);
    if (base == 10 && d->text[0] == '0' && value != 0)
        return ga_fail(GA_ERR_FORMAT, "column %d: an integer cannot begin with 0; octal is 0o17",
                       column);
    *number = ga_operand_uint(value);
    return GA_OK;
}

/* `end` is where the reading stopped. */
static ga_status fail_not_number(const char *text, const char *end, bool has_digits, int column)
{
    const ga_word number = {text, (int)(end - text)};
    const ga_word suffix = ga_identifier_at(has_digits ? end : "");
    return ga_fail(GA_ERR_FORMAT, "column %d: \"%.*s\" is not a number%s", column,
                   number.length + (*end ? ga_identifier_at(end + 1).length + 1 : 0), text,
                   ga_hint_for_suffix(number, suffix).text);
}

ga_status ga_literal_read(const char **text, int column, ga_operand *number)
{
    const int base = base_of(*text);
    const char *at = base == 10 ? *text : *text + 2 + ((*text)[2] == '_');
    digits d;
    d.count = 0;
    take_digits(&at, base, &d);

    int64_t exponent = 0;
    const bool has_point = base == 10 && *at == '.';
    if (has_point) {
        at++;
        exponent = -take_digits(&at, 10, &d);
    }
    const bool has_exponent = base == 10 && take_exponent(&at, &d, &exponent);
    const bool imaginary = base == 10 && ga_lowered(*at) == 'j';
    at += imaginary;
    if (d.count == 0 || ga_is_letter(*at) || ga_is_digit(*at) || *at == '.')
        return fail_not_number(*text, at, d.count > 0, column);
    *text = at;

    if (!has_point && !has_exponent && !imaginary)
        return make_integer(&d, base, column, number);
    snprintf(d.text + d.count, sizeof d.text - (size_t)d.count, "e%d", (int)exponent);
    const double value = strtod(d.text, NULL);
    *number = imaginary ? ga_operand_complex(0, value) : ga_operand_real(value);
    return GA_OK;
}
