/* The values that are checked here come from the host, so no kernel is built. */
#include "array/fixture.h"

#include <stdlib.h>

ARRAY_SUITE(check);

static ga_check_report report;

static bool passes(const ga_array *got, const ga_array *recipe)
{
    const ga_status status = ga_check(got, recipe, GA_CHECK_OPTS(.report = &report));
    cr_assert(status == GA_OK || status == GA_ERR_MISMATCH, "%s", ga_last_error());
    ga_clear_error();
    return status == GA_OK;
}

#define floats(...) vector_of(queue, GA_F32, __VA_ARGS__)
#define formula(text, ...) ga_eval(GA_LAZY, text, GA_ARGS(__VA_ARGS__))

Test(check, exact_operations_get_no_slack)
{
    const ga_array *recipe = formula("x -> -(x * x + 1)", floats(2, 0.5));
    cr_assert(passes(floats(-5, -1.25), recipe));
    cr_assert_not(passes(floats(-5, -1.25 - 0x1p-23), recipe));
    cr_assert(report.differing == 1 && report.index[0] == 1 && report.allowed == 0);
    assert_ok(ga_check(floats(-5, -1.3), recipe, GA_CHECK_OPTS(.absolute = 0.1)));
}

Test(check, cancellation_may_be_fused_or_not)
{
    need_fp64();
    const ga_array *recipe = formula("x, y -> x * x - y", floats(1 + 0x1p-13), floats(1 + 0x1p-12));
    cr_assert(passes(floats(0), recipe));
    cr_assert(passes(floats(0x1p-26), recipe));
    cr_assert_not(passes(floats(1e-6), recipe));
    cr_assert_not(passes(floats(NAN), recipe));

    const ga_array *x = vector_of(queue, GA_F64, 1 + 0x1p-40);
    recipe = formula("x, y -> x * x - y", x, vector_of(queue, GA_F64, 1 + 0x1p-39));
    cr_assert(passes(vector_of(queue, GA_F64, 0x1p-80), recipe));
}

Test(check, only_close_calls_may_go_either_way)
{
    const ga_array *x = formula("x -> x * 10", floats(0.1, 0.15));
    const ga_array *above = formula("x -> x > 1", x);
    cr_assert(passes(vector_of(queue, GA_BOOL, 1, 1), above));
    cr_assert_eq(report.unchecked, 1);
    cr_assert_not(passes(vector_of(queue, GA_BOOL, 0, 0), above));

    cr_assert(passes(vector_of(queue, GA_I32, 0, 1), x));
    cr_assert_not(passes(vector_of(queue, GA_I32, 1, 0), x));
    cr_assert(passes(floats(0, 1), formula("x -> floor(x)", x)));
    cr_assert(passes(floats(7, 7), formula("x -> 7 if x > 1 else x", x)));
    cr_assert_not(passes(floats(1, 1.5), formula("x -> 7 if x > 1 else x", x)));
    cr_assert(passes(floats(NAN, sqrt(0.5)), formula("x -> sqrt(x - 1)", x)));

    cr_assert(passes(floats(1 - 0x1p-24, 0.5), formula("x -> x % 1", x)));
    cr_assert_not(passes(floats(0, 0.51), formula("x -> x % 1", x)));
    cr_assert(passes(floats(0, 1), formula("x -> x // 1", x)));
    cr_assert_not(passes(floats(1, 2), formula("x -> x // 1", x)));

    const ga_array *count = ga_count_nonzero(GA_LAZY, above, GA_ALL_AXES);
    cr_assert(passes(array_of(queue, GA_I64, GA_SHAPE_0D, 2), count));
    cr_assert_not(passes(array_of(queue, GA_I64, GA_SHAPE_0D, 3), count));
}

Test(check, argmax_is_open_only_at_a_near_tie)
{
    const ga_array *x = array_of(queue, GA_F32, GA_SHAPE(2, 2), 1, 1 + 0x1p-23, 1, 1.001);
    const ga_array *recipe = ga_argmax(GA_LAZY, ga_exp(GA_LAZY, x), GA_AXES(1));
    cr_assert(passes(vector_of(queue, GA_I64, 0, 1), recipe));
    cr_assert_not(passes(vector_of(queue, GA_I64, 1, 0), recipe));
    cr_assert_not(passes(vector_of(queue, GA_I64, 0, 1), ga_argmax(GA_LAZY, x, GA_AXES(1))));
}

static ga_array *place(double index)
{
    return array_of(queue, GA_I64, GA_SHAPE_0D, index);
}

/* 4096 samples of a cosine of 50 cycles. */
static ga_array *tone(void)
{
    static double samples[4096];
    for (int i = 0; i < GA_LENGTH(samples); i++)
        samples[i] = cos(2 * M_PI * 50 * i / GA_LENGTH(samples));
    return array_of_numbers(queue, GA_F32, GA_SHAPE(-1), (numbers){samples, GA_LENGTH(samples)});
}

Test(check, an_argmax_at_a_tie_is_one_of_the_tied_places)
{
    const ga_array *peak =
        ga_argmax(GA_LAZY, ga_abs(GA_LAZY, ga_fft(GA_LAZY, tone(), NULL)), GA_ALL_AXES);
    cr_assert(passes(place(50), peak) && passes(place(4046), peak));
    cr_assert_eq(report.unchecked, 0);
    cr_assert_not(passes(place(-12345), peak) || passes(place(51), peak));
    cr_assert(passes(array_of(queue, GA_F32, GA_SHAPE_0D, 2023), formula("i -> f32(i) / 2", peak)));
    cr_assert_not(
        passes(array_of(queue, GA_F32, GA_SHAPE_0D, 26), formula("i -> f32(i) / 2", peak)));

    const ga_array *comb = ga_exp(GA_LAZY, floats(1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1));
    for (int i = 0; i < 12; i++)
        cr_assert_eq(
            passes(array_of(queue, GA_I32, GA_SHAPE_0D, i), ga_argmax(GA_LAZY, comb, GA_ALL_AXES)),
            i % 2 == 0);
}

/* The recipe's reference, with one value in place of its own. */
static ga_array *with_element(const ga_array *recipe, int64_t index, float value)
{
    const size_t bytes = (size_t)ga_size(recipe) * sizeof value;
    float *values = malloc(bytes);
    assert_ok(ga_reference(values, bytes, GA_F32, recipe));
    values[index] = value;
    ga_array *result = ga_from_host(queue, GA_F32, ga_shape(recipe), values);
    free(values);
    return result;
}

Test(check, a_logarithm_of_what_may_be_zero_has_an_upper_limit_and_is_no_nan)
{
    const ga_array *bins = ga_rfft(GA_LAZY, tone(), NULL);
    const ga_array *power = ga_abs2(GA_LAZY, bins);
    const ga_array *recipes[] = {
        formula("p -> log10(p)", power),
        formula("z -> 2 * log10(abs(z))", bins),
        formula("x, y -> log10(x * x + y * y)", ga_real(GA_LAZY, bins), ga_imag(GA_LAZY, bins)),
        formula("p -> log10(p)",
                ga_mean(GA_LAZY, ga_broadcast_to(power, GA_SHAPE(3, 2049)), GA_AXES(0))),
    };
    for (int i = 0; i < GA_LENGTH(recipes); i++) {
        cr_assert(passes(with_element(recipes[i], 7, -INFINITY), recipes[i]), "recipe %d", i);
        cr_assert(passes(with_element(recipes[i], 7, -8), recipes[i]), "recipe %d", i);
        cr_assert_eq(report.unchecked, 0, "recipe %d", i);
        cr_assert_not(passes(with_element(recipes[i], 7, -5), recipes[i]), "recipe %d", i);
        cr_assert_not(passes(with_element(recipes[i], 7, NAN), recipes[i]), "recipe %d", i);
    }
}

Test(check, a_close_comparison_is_true_or_false_and_a_close_choice_one_of_its_branches)
{
    const ga_array *x = formula("x -> x * 10", floats(0.1, 0.15));
    cr_assert(passes(floats(0, 1), formula("x -> x > 1", x)));
    cr_assert_not(passes(floats(0.5, 1), formula("x -> x > 1", x)));
    cr_assert_not(passes(floats(NAN, 1), formula("x -> x > 1", x)));
    cr_assert_not(passes(floats(4, 7), formula("x -> 7 if x > 1 else x", x)));
    cr_assert_not(passes(floats(0.5, 0.5), formula("x -> x % 1", x)));
}

Test(check, a_product_is_a_number_whatever_its_partial_products_are)
{
    double factors[1000];
    for (int i = 0; i < GA_LENGTH(factors); i++)
        factors[i] = i % 2 ? 0.5 : 2;
    const numbers all = {factors, GA_LENGTH(factors)};
    const ga_array *product =
        ga_prod(GA_LAZY, array_of_numbers(queue, GA_F32, GA_SHAPE(1, -1), all), GA_AXES(1));
    cr_assert(passes(floats(1), product));
    cr_assert_not(passes(floats(NAN), product) || passes(floats(1.001), product));

    const ga_array *falling = ga_flip(counted(queue, GA_F32, GA_SHAPE(1, 3000)), GA_AXES(1));
    cr_assert(passes(floats(0), ga_prod(GA_LAZY, falling, GA_AXES(1))));
    cr_assert(passes(floats(INFINITY), ga_prod(GA_LAZY, ga_slice(falling, ":, :-1"), GA_AXES(1))));
    cr_assert_not(passes(floats(NAN), ga_prod(GA_LAZY, ga_slice(falling, ":, :-1"), GA_AXES(1))));
}

Test(check, a_product_with_a_subnormal_term_is_itself_or_zero)
{
    const ga_array *terms = ga_reshape(floats(-0x1p-140, 0x1p100, 0x3p40), GA_SHAPE(1, -1));
    const ga_array *product = ga_prod(GA_LAZY, terms, GA_AXES(1));
    cr_assert(passes(floats(-3), product) && passes(floats(0), product));
    cr_assert_not(passes(floats(3), product) || passes(floats(-1.5), product));
}

Test(check, a_long_sum_is_held_to_the_root_of_its_length)
{
    const ga_array *sum = ga_sum(GA_LAZY, noise(queue, GA_F32, GA_SHAPE(1, 1 << 20)), GA_AXES(1));
    double truth;
    assert_ok(ga_reference(&truth, sizeof truth, GA_F64, sum));
    cr_assert(passes(floats(truth + 0.001), sum));
    cr_assert_not(passes(floats(truth + 0.02), sum));
}

Test(check, subnormal_numbers_may_be_flushed_by_arithmetic_but_not_by_a_move)
{
    const ga_array *x = floats(1e-38, 2e-38, 1e-39), *y = floats(-9e-39, -1.5e-38, 1e30);
    const ga_array *sum = ga_add(GA_LAZY, x, y);
    cr_assert(passes(floats(0, 0, 1e30), sum));
    cr_assert(passes(floats(1e-38f - 9e-39f, 2e-38f - 1.5e-38f, 1e30), sum));
    cr_assert_not(passes(floats(0, 2e-38, 1e30), sum));
    cr_assert(passes(floats(0, 0, 0), ga_multiply(GA_LAZY, x, y)));
    cr_assert_not(passes(floats(0, 0, 2e-9), ga_multiply(GA_LAZY, x, y)));
    cr_assert(passes(vector_of(queue, GA_BOOL, 0, 1, 0), ga_greater(GA_LAZY, x, 0)));
    cr_assert(passes(vector_of(queue, GA_F64, 0, 2e-38f, 0), ga_astype(GA_LAZY, x, GA_F64)));
    cr_assert(passes(place(0), ga_argmin(GA_LAZY, x, GA_ALL_AXES)));
    cr_assert_not(passes(floats(0, 2e-38, 0), ga_copy(GA_LAZY, x)));
}

Test(check, that_could_check_nothing_is_a_failure)
{
    const ga_array *x = formula("x -> exp(x) - exp(x)", floats(1, 2));
    cr_assert_eq(ga_check(floats(3, 4), formula("x -> x / x", x), NULL), GA_ERR_MISMATCH);
    assert_failed(GA_ERR_MISMATCH, "none of the 2 elements could be checked");
    const ga_array *none = ga_empty(queue, GA_F32, GA_SHAPE(0, 3));
    assert_ok(ga_check(none, ga_exp(GA_LAZY, none), NULL));
}

Test(check, a_nan_reaches_all_of_its_rows_spectrum_and_no_other)
{
    const ga_array *spectra =
        ga_fft(GA_LAZY, array_of(queue, GA_F32, GA_SHAPE(2, 2), NAN, 1, 2, 1), NULL);
    cr_assert(
        passes(array_of(queue, GA_C64, GA_SHAPE(2, 2), NAN, 0, NAN, NAN, 3, 0, 1, 0), spectra));
    cr_assert_not(
        passes(array_of(queue, GA_C64, GA_SHAPE(2, 2), NAN, 0, 0, 0, 3, 0, 1, 0), spectra));

    const ga_array *signals = ga_irfft(GA_LAZY, spectra, NULL);
    cr_assert(passes(array_of(queue, GA_F32, GA_SHAPE(2, 2), NAN, NAN, 2, 1), signals));
    cr_assert_not(passes(array_of(queue, GA_F32, GA_SHAPE(2, 2), NAN, 5, 2, 1), signals));

    const ga_array *variance =
        ga_var(GA_LAZY, array_of(queue, GA_F32, GA_SHAPE(1, 2), INFINITY, 1), GA_AXES(1));
    cr_assert(passes(floats(NAN), variance));
    cr_assert_not(passes(floats(5), variance));
}

/* The recipe's reference, with its last number multiplied by 1 + `error`. */
static ga_array *spoilt(const ga_array *recipe, double error)
{
    const ga_dtype dtype = ga_dtype_of(recipe);
    const size_t bytes = (size_t)ga_size(recipe) * ga_dtype_size(dtype);
    float *values = malloc(bytes);
    assert_ok(ga_reference(values, bytes, dtype, recipe));
    values[bytes / sizeof *values - 1] *= (float)(1 + error);
    ga_array *result = ga_from_host(queue, dtype, ga_shape(recipe), values);
    free(values);
    return result;
}

Test(check, every_kind_of_node_allows_rounding_and_no_more)
{
    const ga_array *x = ga_exp(GA_LAZY, noise(queue, GA_F32, GA_SHAPE(3, 20)));
    const ga_array *recipes[] = {
        formula("x -> log(x + 1) / sqrt(x) + x ** 1.5", x),
        formula("x -> maximum(x, x * x) + minimum(x, 1)", x),
        formula("x -> (x + 7) % 6.5 + (x + 7) // 6.5", x),
        formula("x -> logaddexp(x, 1) + sin(x) + copysign(x, 2)", x),
        ga_pow(GA_LAZY, ga_cis(GA_LAZY, ga_multiply(GA_LAZY, x, 0.25)), 1.5),
        ga_sum(GA_LAZY, x, GA_AXES(1)),
        ga_prod(GA_LAZY, x, GA_AXES(1)),
        ga_mean(GA_LAZY, x, GA_AXES(0)),
        ga_var(GA_LAZY, x, GA_AXES(1)),
        ga_std(GA_LAZY, x, GA_ALL_AXES),
        ga_max(GA_LAZY, x, GA_AXES(1)),
        ga_cumulative_sum(GA_LAZY, x, 1),
        ga_take(GA_LAZY, x, vector_of(queue, GA_I32, 2, -3), 1),
        ga_concat(GA_LAZY, GA_ARGS(x, x), 0),
        ga_rfft(GA_LAZY, x, GA_FFT_OPTS(.n = GA_INTS(17))),
        ga_irfft(GA_LAZY, ga_rfft(GA_LAZY, x, NULL), NULL),
        ga_imag(GA_LAZY, ga_cis(GA_LAZY, x)),
        formula("x -> angle(complex(x, 1 / x))", x),
    };
    for (int i = 0; i < GA_LENGTH(recipes); i++) {
        cr_assert(passes(spoilt(recipes[i], 2e-7), recipes[i]), "recipe %d", i);
        cr_assert_eq(report.unchecked, 0, "recipe %d", i);
        cr_assert_not(passes(spoilt(recipes[i], 2e-3), recipes[i]), "recipe %d", i);
    }
}

Test(check, leaves_open_an_angle_at_its_cut_and_a_rounded_part_beside_an_infinite_one)
{
    const ga_array *x = floats(1);
    cr_assert(passes(floats(-M_PI), formula("x -> angle(complex(-1, exp(x) - exp(x)))", x)));
    cr_assert_not(passes(floats(-M_PI), formula("x -> angle(complex(-1, x - x))", x)));
    cr_assert_not(passes(floats(0), formula("x -> angle(complex(-1, exp(x) - exp(x)))", x)));
    cr_assert(passes(vector_of(queue, GA_C64, INFINITY, M_E + 3e-7, 0, M_E),
                     formula("x, y -> complex(y, exp(x))", x, floats(INFINITY, 0))));
}

static ga_host_value scaled_sum(const ga_host_value *args, ga_dtype dtype, void *user)
{
    (void)dtype;
    return (ga_host_value){(args[0].re + args[1].re + args[2].re + args[3].re) * *(int *)user, 0};
}

Test(check, a_users_operation_brings_its_host_function)
{
    int scale = 2;
    ga_op_desc desc =
        *GA_OP_DESC(.name = "sum4", .params = "a, b, c, d", .body = "return (a + b + c + d) * 2;");
    ga_op *bare = ga_op_new(&desc);
    desc.host = scaled_sum;
    desc.user = &scale;
    ga_op *hosted = ga_op_new(&desc);
    desc.epsilons = 1e5;
    ga_op *sloppy = ga_op_new(&desc);

    const ga_array *bytes = vector_of(queue, GA_I8, 1, 100), *x = floats(1);
    assert_means(ga_op_apply(GA_LAZY, hosted, GA_ARGS(bytes, 1, 2, 3)), "i8 (2,)", 14, -44);
    cr_assert(passes(floats(14.00001), ga_op_apply(GA_LAZY, hosted, GA_ARGS(x, 1, 2, 3))));
    cr_assert_not(passes(floats(14.1), ga_op_apply(GA_LAZY, hosted, GA_ARGS(x, 1, 2, 3))));
    cr_assert(passes(floats(14.1), ga_op_apply(GA_LAZY, sloppy, GA_ARGS(x, 1, 2, 3))));
    ga_check(x, ga_op_apply(GA_LAZY, bare, GA_ARGS(x, 1, 2, 3)), NULL);
    assert_failed(GA_ERR_UNSUPPORTED, "sum4 has no host function");
    ga_op_free(bare);
    ga_op_free(hosted);
    ga_op_free(sloppy);
}

Test(check, bad_arguments_are_refused)
{
    const ga_array *x = floats(1, 2);
    ga_check(GA_NEW, x, NULL);
    assert_failed(GA_ERR_ARGUMENT, "ga_check: `recipe` is a plain array");
    ga_check(floats(1), ga_exp(GA_LAZY, x), NULL);
    assert_failed(GA_ERR_SHAPE, "got has shape (1,), but the recipe has (2,)");
    ga_check(x, ga_cis(GA_LAZY, x), NULL);
    assert_failed(GA_ERR_DTYPE, "imaginary part");
}
