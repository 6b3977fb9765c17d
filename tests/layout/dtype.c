#include <math.h>

#include "layout/value.h"
#include "support/cast.h"
#include "support/support.h"

Test(dtype, promotes_as_numpy_does)
{
    /* numpy.promote_types of each pair, as a dtype's value in hexadecimal. */
    static const char *const promoted[] = {
        "123456789abcde", "22345345cabcde", "33345345cbbcde", "44445445ccccee", "55555555ccccee",
        "633456789abcde", "744457789bbcde", "855558889cccee", "9cccc9999cccee", "aabccabccabcde",
        "bbbccbbccbbcde", "ccccccccccccee", "dddeeddeeddede", "eeeeeeeeeeeeee",
    };
    for (ga_dtype a = GA_BOOL; a <= GA_C128; a++) {
        for (ga_dtype b = GA_BOOL; b <= GA_C128; b++) {
            const char wanted = promoted[a - 1][b - 1];
            cr_assert_eq("0123456789abcde"[ga_dtype_promote(a, b)], wanted, "%d, %d", a, b);
            cr_assert_eq(ga_types_promote((ga_type[]){{a, false}, {b, false}}, 2),
                         ga_dtype_promote(a, b));
        }
    }
}

Test(dtype, promotes_three_alike_in_any_order)
{
    const ga_type types[] = {
        {GA_I8, false}, {GA_U8, false}, {GA_F16, false}, {GA_I8, false}, {GA_U8, false}};
    for (int first = 0; first < 3; first++)
        cr_assert_eq(ga_types_promote(types + first, 3), GA_F16);
}

Test(dtype, that_is_not_one_has_no_size_and_is_refused)
{
    silence_errors();
    cr_assert_str_eq(ga_dtype_name((ga_dtype)-1), "invalid");
    cr_assert_eq(ga_dtype_size((ga_dtype)15), 0);
    ga_dtype_check((ga_dtype)15);
    assert_failed(GA_ERR_DTYPE, "15 is not a dtype");
}

Test(dtype, casts_floats_to_integers_by_saturating)
{
    const double floats[] = {NAN, -INFINITY, -129, -1.9, 127.9, 1e30};
    int8_t narrow[6];
    uint64_t wide[6];
    cast_elements(narrow, GA_I8, floats, GA_F64, 6);
    cast_elements(wide, GA_U64, floats, GA_F64, 6);
    cr_assert_arr_eq(narrow, ((int8_t[]){0, -128, -128, -1, 127, 127}), sizeof narrow);
    cr_assert_arr_eq(wide, ((uint64_t[]){0, 0, 0, 0, 127, UINT64_MAX}), sizeof wide);
}

static uint16_t half_of(long double x)
{
    uint16_t half;
    ga_value_store(GA_F16, &half, ga_value_real(x));
    return half;
}

Test(dtype, rounds_to_the_nearest_half_and_ties_to_even)
{
    cr_assert(half_of(1) == 0x3c00 && half_of(-0x1p-24) == 0x8001);
    cr_assert(half_of(65519.99) == 0x7bff && half_of(65520) == 0x7c00);
    int wrong = 0;
    for (uint16_t low = 0, high = 1; high < 0x7c00; low++, high++) {
        const long double x = ga_value_load(GA_F16, &low).re;
        const long double middle = (x + ga_value_load(GA_F16, &high).re) / 2;
        wrong += half_of(x) != low || half_of(middle) != (low % 2 ? high : low) ||
                 half_of(nextafterl(middle, 0)) != low || half_of(nextafterl(middle, 1e9)) != high;
    }
    cr_assert_eq(wrong, 0);
}
