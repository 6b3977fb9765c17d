#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "array/fixture.h"
#include "array/formula/parse.h"
#include "base/integer.h"
#include "base/text.h"

ARRAY_SUITE(formula);

/* The expression's value as an array. `unused` gives it a queue. */
static ga_array *value_of(const char *expression)
{
    char formula[256];
    snprintf(formula, sizeof formula, "unused -> %s", expression);
    return ga_eval(GA_LAZY, formula, GA_ARGS(vector_of(queue, GA_I8, 0)));
}

Test(formula, of_numbers_has_pythons_precedence_literals_and_answers)
{
    static const struct {
        const char *expression;
        ga_dtype dtype;
        long double re, im;
    } cases[] = {
        {"2 + 3 * 4 - 1", GA_I64, 13, 0},
        {"10 - 4 - 3", GA_I64, 3, 0},
        {"2 ** 3 ** 2", GA_I64, 512, 0},
        {"-2 ** 2", GA_I64, -4, 0},
        {"2 ** -1", GA_F64, 0.5, 0},
        {"2 ** -1 * 3", GA_F64, 1.5, 0},
        {"7 / 2", GA_F64, 3.5, 0},
        {"-7 // 2 * 3", GA_I64, -12, 0},
        {"-7 % 3", GA_I64, 2, 0},
        {"7.5 % -2", GA_F64, -0.5, 0},
        {"1 + 1 << 2 + 1", GA_I64, 16, 0},
        {"-9 >> 1", GA_I64, -5, 0},
        {"1 | 6 ^ 3 & 5", GA_I64, 7, 0},
        {"-4 & -3", GA_I64, -4, 0},
        {"-4 ^ 3", GA_I64, -1, 0},
        {"~5", GA_I64, -6, 0},
        {"3 > 2 > 1", GA_BOOL, 1, 0},
        {"(3 > 2) > 1", GA_BOOL, 0, 0},
        {"1 | 2 == 3", GA_BOOL, 1, 0},
        {"not 1 == 2", GA_BOOL, 1, 0},
        {"1 if 0 else 2 if 0 else 3", GA_I64, 3, 0},
        {"True + True", GA_I64, 2, 0},
        {"-True", GA_I64, -1, 0},
        {"True & False", GA_BOOL, 0, 0},
        {"3 ** 39", GA_I64, 4052555153018976267.0L, 0},
        {"2 ** 63 - 1 + 2 ** 63", GA_U64, 18446744073709551615.0L, 0},
        {"-9223372036854775808", GA_I64, -9223372036854775808.0L, 0},
        {"2 ** 63 - 1 == 2.0 ** 63", GA_BOOL, 0, 0},
        {"-1 < 2 ** 63", GA_BOOL, 1, 0},
        {"(2 ** 63 + 1) // -2", GA_I64, -4611686018427387905.0L, 0},
        {"0x_fF + 0o17 + 0B11 + 1_000 + 00", GA_I64, 1273, 0},
        {"1. + .5 + 1_2.5e-1 + 01E2", GA_F64, 102.75, 0},
        {"1e-400", GA_F64, 0.0, 0},
        {"(1 + 2j) * 1.5J", GA_C128, -3.0, 1.5},
        {"(-4) ** 0.5", GA_C128, 1.2246467991473532e-16, 2.0},
        {"abs(-3 + 4j)", GA_F64, 5.0, 0},
        {"complex(1, -2)", GA_C128, 1.0, -2.0},
        {"angle(-1)", GA_F64, M_PI, 0},
        {"\t1\n+ 1 ", GA_I64, 2, 0},
    };
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        ga_array *result = value_of(cases[i].expression);
        cr_assert_eq(ga_dtype_of(result), cases[i].dtype, "%s", cases[i].expression);
        ga_number number;
        assert_ok(ga_reference(&number, ga_dtype_size(cases[i].dtype), GA_AUTO, result));
        const ga_value got = ga_value_load(cases[i].dtype, &number);
        cr_expect(hypotl(got.re - cases[i].re, got.im - cases[i].im) < 1e-15, "%s",
                  cases[i].expression);
    }
}

Test(formula, keeps_numbers_weak_through_operators_and_calls)
{
    ga_array *x = vector_of(queue, GA_F32, 6), *n = vector_of(queue, GA_I8, 100);
    assert_means(ga_eval(GA_LAZY, "x -> x * (1/3) / sqrt(4)", GA_ARGS(x)), "f32 (1,)", 1);
    assert_means(ga_eval(GA_LAZY, "a, x -> -a * pi * x", GA_ARGS(0.5, x)), "f32 (1,)", -3 * M_PI);
    assert_means(ga_eval(GA_LAZY, "a, x -> -a * x", GA_ARGS(ga_scalar(GA_F64, 2), x)), "f64 (1,)",
                 -12);
    assert_means(ga_eval(GA_LAZY, "n -> n + -128", GA_ARGS(n)), "i8 (1,)", -28);
    assert_means(ga_eval(GA_LAZY, "e, pi, -> e", GA_ARGS(n, x)), "i8 (1,)", 100);
}

Test(formula, casts_by_the_names_of_dtypes)
{
    ga_array *i = vector_of(queue, GA_I16, -16384, 3), *x = vector_of(queue, GA_F32, 1e9, -2.5);
    assert_means(ga_eval(GA_LAZY, "i -> f32(i) / 2", GA_ARGS(i)), "f32 (2,)", -8192, 1.5);
    assert_means(ga_eval(GA_LAZY, "i -> i * f32(1/2)", GA_ARGS(i)), "f32 (2,)", -8192, 1.5);
    assert_means(ga_eval(GA_LAZY, "x -> i8(x)", GA_ARGS(x)), "i8 (2,)", 127, -2);
    assert_means(ga_eval(GA_LAZY, "x -> f32(-x)", GA_ARGS(x)), "f32 (2,)", -1e9, 2.5);
    assert_means(ga_eval(GA_LAZY, "i -> bool(i - 3)", GA_ARGS(i)), "bool (2,)", 1, 0);
    assert_means(ga_eval(GA_LAZY, "f32 -> f32(f32)", GA_ARGS(i)), "f32 (2,)", -16384, 3);
    assert_means(value_of("u8(2.75)"), "u8 ()", 2);
    assert_means(value_of("f32(i8(2.75))"), "f32 ()", 2);
}

Test(formula, compares_and_chooses_element_by_element)
{
    ga_array *x = vector_of(queue, GA_I32, 0, 1, 2, 3);
    assert_means(ga_eval(GA_LAZY, "x -> 0 < x + 0 <= 2", GA_ARGS(x)), "bool (4,)", 0, 1, 1, 0);
    assert_means(ga_eval(GA_LAZY, "x -> not x or x > 1 and x != 3", GA_ARGS(x)), "bool (4,)", 1, 0,
                 1, 0);
    assert_means(
        ga_eval(GA_LAZY, "x -> 7 if x == 0 else -x if x % 2 else clip(x, 0, 1,)", GA_ARGS(x)),
        "i32 (4,)", 7, -1, 1, -3);
}

Test(formula, is_one_launch_of_the_kernel_that_the_calls_make)
{
    ga_array *x = vector_of(queue, GA_F32, 1, 2), *y = vector_of(queue, GA_F32, 9, 16);
    assert_array(ga_add(GA_NEW, ga_multiply(GA_LAZY, 3, x), ga_sqrt(GA_LAZY, y)), "f32 (2,)", 6,
                 10);
    const int64_t kernels = ga_counter(queue, GA_COUNT_CACHED_KERNELS);
    assert_array(ga_eval(GA_NEW, "a, x, y -> a*x + sqrt(y)", GA_ARGS(2.0, x, y)), "f32 (2,)", 5, 8);
    cr_assert_eq(ga_counter(queue, GA_COUNT_CACHED_KERNELS), kernels);
    cr_assert_eq(ga_counter(queue, GA_COUNT_LAUNCHES), 2);

    cr_assert_eq(ga_eval(x, "-> 1 / 4", (ga_args){0}), x);
    assert_array(x, "f32 (2,)", 0.25, 0.25);
}

Test(formula, calls_every_operation_by_its_name)
{
    static const char *const arguments[] = {"", "n", "n, n", "n, n, n"};
    ga_array *n = vector_of(queue, GA_I16, 1);
    for (ga_op_id id = GA_OP_USER + 1; id < GA_OP_END; id++) {
        const ga_op *op = ga_op_of(id);
        char text[64];
        snprintf(text, sizeof text, "n -> %s(%s)", op->name, arguments[op->arity]);
        ga_formula formula;
        assert_ok(ga_formula_parse(text, &formula));
        cr_assert_eq(formula.steps[formula.result].op, op);
        free(formula.steps);
        cr_assert_not_null(ga_eval(GA_LAZY, text, GA_ARGS(n)), "%s", ga_last_error());
    }
}

Test(formula, reports_a_mistake_with_its_column)
{
    static const struct {
        const char *formula;
        ga_status status;
        const char *message;
    } cases[] = {
        {"", GA_ERR_FORMAT, "ga_eval: column 1: expected an argument's name"},
        {"x + y", GA_ERR_FORMAT, "column 3: expected \",\" or \"->\""},
        {"x, x -> x", GA_ERR_FORMAT, "column 4: two arguments are named \"x\""},
        {"x, if -> x", GA_ERR_FORMAT, "column 4: expected an argument's name"},
        {"x, y -> x +", GA_ERR_FORMAT, "column 12: expected a value, but the formula ends"},
        {"x, y -> x y", GA_ERR_FORMAT, "column 11: expected an operator, but found \"y\""},
        {"x, y -> x = y", GA_ERR_FORMAT, "column 11: expected an operator, but found \"=\""},
        {"x, y -> x \xc3\x97 y", GA_ERR_FORMAT,
         "column 11: expected an operator, but found the byte 0xc3"},
        {"x, y -> (x", GA_ERR_FORMAT, "column 11: expected an operator or \")\""},
        {"x, y -> x + not y", GA_ERR_FORMAT, "column 13: expected a value, but found \"not\""},
        {"x, y -> x if y", GA_ERR_FORMAT, "column 15: expected an operator or \"else\""},
        {"x, y -> x + z", GA_ERR_FORMAT, "column 13: \"z\" is not among the names"},
        {"x, y -> cast(x)", GA_ERR_FORMAT, "column 9: there is no function \"cast\""},
        {"x, y -> sin(x, y, x, y)", GA_ERR_FORMAT,
         "column 9: sin takes 1 argument, and is given 4"},
        {"x, y -> 2x", GA_ERR_FORMAT, "column 9: \"2x\" is not a number"},
        {"x, y -> 1__0", GA_ERR_FORMAT, "column 9: \"1__0\" is not a number"},
        {"x, y -> 1e+", GA_ERR_FORMAT, "column 9: \"1e\" is not a number"},
        {"x, y -> 0x", GA_ERR_FORMAT, "column 9: \"0x\" is not a number"},
        {"x, y -> 017", GA_ERR_FORMAT, "column 9: an integer cannot begin with 0"},
        {"x, y -> 18446744073709551616", GA_ERR_LIMIT, "column 9: the integer does not fit"},
        {"x, y -> 2**64", GA_ERR_LIMIT, "column 10: the integer result of pow does not fit"},
        {"x, y -> -(2**63) - 1", GA_ERR_LIMIT, "column 18: the integer result"},
        {"x, y -> x * (1/0)", GA_ERR_ARGUMENT, "column 15: a number is divided by zero"},
        {"x, y -> 1 << -1", GA_ERR_ARGUMENT, "column 11: a number is shifted by the negative"},
        {"x, y -> -x + y", GA_ERR_SHAPE, "ga_eval: column 12: shapes (2,) and (3,) do not"},
        {"x, y -> x & 1", GA_ERR_DTYPE, "column 11: bitwise_and is not defined for f32"},
        {"x, y -> x^3", GA_ERR_DTYPE, "not defined for floats: write \"**\" for a power"},
        {"x, y -> max(x, 1)", GA_ERR_FORMAT, "no function \"max\": write \"maximum\""},
        {"x, y -> x.real", GA_ERR_FORMAT, "column 10: a formula has no \".real\": write \"real(z)"},
        {"x, y -> x > 0 && y", GA_ERR_FORMAT, "column 15: a formula has no \"&&\": write \"and\""},
        {"x, y -> (x || y)", GA_ERR_FORMAT, "column 12: a formula has no \"||\": write \"or\""},
        {"x, y -> !x", GA_ERR_FORMAT, "column 9: a formula has no \"!\": write \"not\""},
        {"x, y -> != x", GA_ERR_FORMAT, "column 9: expected a value"},
        {"x, y -> x ? 1 : 2", GA_ERR_FORMAT, "write \"a if condition else b\""},
        {"x, y -> auto(x)", GA_ERR_FORMAT, "column 9: there is no function \"auto\""},
        {"x, y -> f32(x, y)", GA_ERR_FORMAT, "column 9: f32 takes 1 argument, and is given 2"},
        {"x, y -> x * u8(300)", GA_ERR_DTYPE, "column 13: the integer 300 does not fit u8"},
        {"x, y -> f32(x * 1j)", GA_ERR_DTYPE, "column 9: casting c64 to f32 would lose"},
        {"x -> x", GA_ERR_ARGUMENT, "ga_eval: the formula names 1 argument, and was given 2"},
        {NULL, GA_ERR_ARGUMENT, "formula is NULL"},
    };
    ga_array *x = vector_of(queue, GA_F32, 1, 2), *y = vector_of(queue, GA_F32, 1, 2, 3);
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        cr_assert_null(ga_eval(x, cases[i].formula, GA_ARGS(x, y)), "%s", cases[i].formula);
        assert_failed(cases[i].status, cases[i].message);
    }
    assert_array(x, "f32 (2,)", 1, 2);
}

static ga_array *on_integers(const char *expression)
{
    char formula[256];
    snprintf(formula, sizeof formula, "i, mask -> %s", expression);
    return ga_eval(GA_LAZY, formula,
                   GA_ARGS(vector_of(queue, GA_I32, 1, 2, 3), vector_of(queue, GA_BOOL, 1, 1, 0)));
}

Test(formula, refuses_a_caret_for_a_power_and_comparisons_joined_without_brackets)
{
    static const char *const powers[] = {
        "i / (2^15)", "i * 2 ^ 15", "i & (2^8 - 1)", "i & 2^8 - 1", "10^-3", "i + 256^2",
        "2^i",        "2^(i - 1)",  "i^2 + i^3",     "1 + i^2",     "i^2",   "i // 10 ^ 3",
    };
    for (int k = 0; k < GA_LENGTH(powers); k++)
        assert_refused(on_integers(powers[k]), GA_ERR_FORMAT, "write \"**\" for a power");
    static const char *const joined[] = {
        "i > 1 & i < 3",   "i == 1 | i == 3", "i > 0.5 & i < 2.5", "i > 1 ^ i < 3",
        "(i > 1) & i < 3", "i > 1 & (i < 3)", "mask & i < 3",      "i > 0.5 | mask",
    };
    for (int k = 0; k < GA_LENGTH(joined); k++)
        assert_refused(on_integers(joined[k]), GA_ERR_FORMAT, "add brackets");
}

Test(formula, takes_bitwise_operators_that_are_meant)
{
    assert_means(on_integers("i^1"), "i32 (3,)", 0, 3, 2);
    assert_means(on_integers("2 ^ i"), "i32 (3,)", 3, 0, 1);
    assert_means(on_integers("i + (0x2^15) + (2 ^ 0xf) + (6 ^ 3)"), "i32 (3,)", 32, 33, 34);
    assert_means(on_integers("i << 2 ^ 1"), "i32 (3,)", 5, 9, 13);
    assert_means(on_integers("i<<2^i"), "i32 (3,)", 5, 10, 15);
    assert_means(on_integers("i*31^i"), "i32 (3,)", 30, 60, 94);
    assert_means(on_integers("i & 1 == 0"), "bool (3,)", 0, 1, 0);
    assert_means(on_integers("0 < (i & 3) < 3"), "bool (3,)", 1, 1, 0);
    assert_means(on_integers("(i > 1) & (i < 3) == mask"), "bool (3,)", 0, 1, 1);
    assert_means(on_integers("i & 1 == 1 and i | 1 == 3"), "bool (3,)", 0, 0, 1);
}

Test(formula, says_what_to_write_for_a_habit_from_c_or_numpy)
{
    static const char *const cases[][2] = {
        {"np.sqrt(i)", "write \"sqrt\", with no module"},
        {"np.arctan2(i, i)", "write \"atan2\", with no module"},
        {"math.pi", "write \"pi\", with no module"},
        {"std::exp(i)", "write \"exp\", with no module"},
        {"np.fft.fft(i)", "a formula has no modules"},
        {"i * M_PI", "write \"pi\""},
        {"NaN", "write \"nan\""},
        {"true", "write \"True\""},
        {"arctan2(i, i)", "write \"atan2\""},
        {"float32(i)", "write \"f32\""},
        {"(uint8_t)i", "write \"u8(...)\""},
        {"i.astype(f32)", "write \"f32(x)\""},
        {"sqrtf(i)", "write \"sqrt\""},
        {"cabsf(i)", "write \"abs\""},
        {"ga_sin(i)", "write \"sin\""},
        {"sin i", "write \"sin(...)\""},
        {"i - mean(i)", "pass it a ga_mean"},
        {"i[0]", "slice with ga_slice"},
        {"1e-3f", "\"1e-3f\" is not a number: write \"1e-3\""},
        {"0xffUL", "write \"0xff\""},
        {"2.5i", "write \"2.5j\""},
        {"2pi", "write \"2 * pi\""},
    };
    for (int k = 0; k < GA_LENGTH(cases); k++)
        assert_refused(on_integers(cases[k][0]), GA_ERR_FORMAT, cases[k][1]);
}

/* "x ->", `count` befores, "x", and `count` afters. */
static ga_array *repeating(const char *before, const char *after, int count)
{
    ga_text text = {0};
    ga_text_add(&text, "x -> ");
    for (int i = 0; i <= 2 * count; i++)
        ga_text_add(&text, i < count ? before : i == count ? "x" : after);
    ga_array *result = ga_eval(GA_LAZY, text.bytes, GA_ARGS(vector_of(queue, GA_I32, 1)));
    ga_text_free(&text);
    return result;
}

Test(formula, works_up_to_its_limits_and_is_refused_past_them)
{
    const int terms = (GA_MAX_FORMULA_LENGTH - (int)strlen("x -> x")) / 2;
    assert_means(repeating("", "+x", terms), "i32 (1,)", terms + 1);
    assert_means(repeating("", "<1", terms), "bool (1,)", 0);
    assert_refused(repeating("", "+x", terms + 1), GA_ERR_LIMIT, "over 4096 bytes long");

    static const char *const nests[][2] = {{"(", ")"}, {"abs(", ")"}, {"-", ""}, {"x**", ""}};
    for (int i = 0; i < GA_LENGTH(nests); i++) {
        assert_means(repeating(nests[i][0], nests[i][1], GA_MAX_FORMULA_NESTING), "i32 (1,)", 1);
        assert_refused(repeating(nests[i][0], nests[i][1], GA_MAX_FORMULA_NESTING + 1),
                       GA_ERR_LIMIT, "nested over 64 deep");
    }

    ga_text names = {0};
    for (int i = 0; i <= GA_MAX_FORMULA_ARGS; i++)
        ga_text_format(&names, "x%d, ", i);
    assert_refused(ga_eval(GA_NEW, names.bytes, GA_ARGS(0)), GA_ERR_LIMIT, "at most 64 arguments");
    ga_text_free(&names);
}

Test(formula, takes_sixteen_arguments_in_their_order)
{
    assert_means(ga_eval(GA_LAZY, "a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p -> a + 100*h + p",
                         GA_ARGS(vector_of(queue, GA_I32, 1), 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
                                 13, 14, 15, 16)),
                 "i32 (1,)", 817);
}

Test(formula, gives_the_same_results_in_german_from_a_cold_cache)
{
    setenv("GPUARRAY_CACHE_DIR", temporary_folder(), 1);
    use_german_locale();
    assert_means(value_of("maximum(1.25e1,5)"), "f64 ()", 12.5);
    ga_array *x = vector_of(queue, GA_F32, 1, 2);
    assert_array(ga_eval(GA_NEW, "x -> x * 1.5 + maximum(0.25,0)", GA_ARGS(x)), "f32 (2,)", 1.75,
                 3.25);
    cr_assert_eq(ga_counter(queue, GA_COUNT_BUILDS), 1);
}
