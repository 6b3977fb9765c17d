/* What the transforms mean. Lengths are short, as long ones only build more slowly. */
#include <gpuarray/fft.h>

#include <string.h>

#include "array/fixture.h"
#include "runtime/queue/queue.h"
#include "support/fourier.h"

ARRAY_SUITE(fft);

#define FLOATS(shape, ...) ga_from_host(queue, GA_F32, shape, (float[]){__VA_ARGS__})
#define COMPLEXES(shape, ...) ga_from_host(queue, GA_C64, shape, (float complex[]){__VA_ARGS__})

#define EXPECT_WITHIN(limit, measured)                                       \
    do {                                                                     \
        const double error = (measured);                                     \
        cr_expect(error <= (limit), "error %g. %s", error, ga_last_error()); \
    } while (0)
#define EXPECT_VALUES(got, wanted) EXPECT_WITHIN(2e-7, error_against_reference(got, wanted))

static void expect_as_fftw(ga_transform transform, const ga_array *a, const ga_fft_opts *opts)
{
    const ga_array *result = fourier_calls[transform].run(GA_NEW, a, opts);
    const double error = error_against_fftw(result, transform, a, opts);
    cr_expect(error <= fourier_limit(ga_dtype_of(result), 1), "%s of %s, %s style: error %g. %s",
              fourier_calls[transform].name, ga_dtype_name(ga_dtype_of(a)),
              style_name(ga_queue_of(a)), error, ga_last_error());
}

/* ---- Known answers ---- */

Test(fft, a_ramp_with_a_large_prime_factor_gives_cotangents)
{
    need_fp64();
    static const int64_t lengths[] = {17, 134, 65537};
    static float complex ramp[65537];
    static double complex wanted[65537];
    for (int at = 0; at < GA_LENGTH(lengths); at++) {
        const int64_t n = lengths[at];
        for (int64_t k = 0; k < n; k++) {
            ramp[k] = (float)k;
            const double size = (double)n, turn = (double)k / size;
            wanted[k] = size / 2 * (k ? -1 + I / tan(M_PI * turn) : size - 1);
        }
        const ga_array *spectrum =
            ga_fft(GA_NEW, ga_from_host(queue, GA_C64, GA_SHAPE(n), ramp), NULL);
        EXPECT_WITHIN(1e-6, error_against_reference(
                                spectrum, ga_from_host(queue, GA_C128, GA_SHAPE(n), wanted)));
    }
}

Test(fft, a_real_transform_runs_down_columns)
{
    const ga_array *squares = FLOATS(GA_SHAPE(4, 2), 0, 1, 4, 9, 16, 25, 36, 49);
    EXPECT_VALUES(ga_rfft(GA_NEW, squares, GA_FFT_OPTS(.axes = GA_AXES(0))),
                  COMPLEXES(GA_SHAPE(3, 2), 56, 84, -16 + 32 * I, -24 + 40 * I, -24, -32));
}

Test(fft, axes_of_length_1_are_transformed_too)
{
    EXPECT_VALUES(ga_rfft(GA_NEW, FLOATS(GA_SHAPE(2, 1), 1, 3), GA_FFT_OPTS(.axes = GA_AXES(0, 1))),
                  COMPLEXES(GA_SHAPE(2, 1), 4, -2));
    EXPECT_VALUES(ga_irfft(GA_NEW, COMPLEXES(GA_SHAPE(1), 5 + 2 * I), GA_FFT_OPTS(.n = GA_INTS(1))),
                  FLOATS(GA_SHAPE(1), 5));
}

Test(fft, irfft_ignores_imaginary_dc_and_nyquist)
{
    FOR_EACH_STYLE (q) {
        const ga_array *spectrum =
            ga_on_queue(COMPLEXES(GA_SHAPE(3), 1 + 5 * I, 2 + I, 3 + 7 * I), q);
        EXPECT_VALUES(ga_irfft(GA_NEW, spectrum, NULL), FLOATS(GA_SHAPE(4), 2, -1, 0, 0));
    }
}

Test(fft, irfft_leaves_its_input_alone)
{
    float complex before[6][5], after[6][5];
    float first[6][8], second[6][8];
    const ga_fft_opts *both = GA_FFT_OPTS(.axes = GA_AXES(0, 1));
    const ga_array *spectrum = noise(queue, GA_C64, GA_SHAPE(6, 5));
    assert_ok(ga_read(before, sizeof before, GA_AUTO, spectrum));
    assert_ok(ga_read(first, sizeof first, GA_AUTO, ga_irfft(GA_NEW, spectrum, both)));
    assert_ok(ga_read(second, sizeof second, GA_AUTO, ga_irfft(GA_NEW, spectrum, both)));
    assert_ok(ga_read(after, sizeof after, GA_AUTO, spectrum));
    cr_expect_arr_eq(first, second, sizeof first);
    cr_expect_arr_eq(before, after, sizeof before);
    expect_as_fftw(GA_TRANSFORM_REAL_INVERSE, spectrum, both);
}

/* ---- Options ---- */

Test(fft, ifft_undoes_fft_in_place_under_each_norm)
{
    const ga_array *x = noise(queue, GA_C64, GA_SHAPE(3, 16));
    for (ga_fft_norm norm = GA_NORM_BACKWARD; norm <= GA_NORM_FORWARD; norm++) {
        const ga_fft_opts *opts = GA_FFT_OPTS(.axes = GA_AXES(-1), .norm = norm);
        ga_array *y = ga_fft(GA_NEW, x, opts);
        EXPECT_WITHIN(5e-7, error_against_fftw(y, GA_TRANSFORM_FORWARD, x, opts));
        const int64_t launches = ga_counter(queue, GA_COUNT_LAUNCHES);
        cr_assert_eq(ga_ifft(y, y, opts), y);
        cr_expect_eq(ga_counter(queue, GA_COUNT_LAUNCHES), launches + 1);
        EXPECT_WITHIN(5e-7, error_against_reference(y, x));
    }
}

Test(fft, n_cuts_and_pads_on_any_axes)
{
    need_fp64();
    FOR_EACH_STYLE (q) {
        expect_as_fftw(
            GA_TRANSFORM_REAL_FORWARD, noise(q, GA_I16, GA_SHAPE(5, 3, 9)),
            GA_FFT_OPTS(.axes = GA_AXES(-1, 0), .n = GA_INTS(6, 8), .norm = GA_NORM_ORTHO));
        expect_as_fftw(GA_TRANSFORM_REAL_INVERSE, noise(q, GA_C128, GA_SHAPE(3, 3)),
                       GA_FFT_OPTS(.axes = GA_AXES(1), .n = GA_INTS(7), .norm = GA_NORM_FORWARD));
    }
}

Test(fft, the_defaults_follow_numpy)
{
    const ga_array *x = ga_empty(queue, GA_F32, GA_SHAPE(3, 4, 7));
    assert_form(ga_fft(GA_LAZY, x, NULL), "c64 (3, 4, 7)");
    assert_form(ga_rfft(GA_LAZY, x, NULL), "c64 (3, 4, 4)");
    assert_form(ga_irfft(GA_LAZY, x, NULL), "f32 (3, 4, 12)");
    assert_form(ga_ifft(GA_LAZY, x, GA_FFT_OPTS(.n = GA_INTS(9, 2))), "c64 (3, 9, 2)");
    assert_form(ga_rfft(GA_LAZY, x, GA_FFT_OPTS(.axes = GA_AXES(2, 1))), "c64 (3, 3, 7)");
    assert_form(ga_irfft(GA_LAZY, x, GA_FFT_OPTS(.n = GA_INTS(-1, -1))), "f32 (3, 4, 7)");
    assert_form(ga_rfft(GA_LAZY, x, GA_FFT_OPTS(.axes = GA_ALL_AXES)), "c64 (3, 4, 4)");
}

Test(fft, small_dtypes_give_float_and_wide_ones_double)
{
    need_fp64();
    for (ga_dtype dtype = GA_BOOL; dtype <= GA_C128; dtype++) {
        const bool single = ga_dtype_size(dtype) <= 2 || dtype == GA_F32 || dtype == GA_C64;
        const ga_array *x = ga_empty(queue, dtype, GA_SHAPE(4));
        cr_expect_eq(ga_dtype_of(ga_fft(GA_LAZY, x, NULL)), single ? GA_C64 : GA_C128);
        cr_expect_eq(ga_dtype_of(ga_irfft(GA_LAZY, x, NULL)), single ? GA_F32 : GA_F64);
    }
    const ga_fft_opts *last = GA_FFT_OPTS(.axes = GA_AXES(-1));
    expect_as_fftw(GA_TRANSFORM_REAL_FORWARD, noise(queue, GA_F16, GA_SHAPE(3, 4)), last);
    expect_as_fftw(GA_TRANSFORM_INVERSE, noise(queue, GA_I32, GA_SHAPE(3, 4)), last);
}

Test(fft, empty_arrays_and_no_axes_need_no_transform)
{
    assert_form(ga_rfft(GA_NEW, ga_empty(queue, GA_F32, GA_SHAPE(0, 8)), NULL), "c64 (0, 5)");
    cr_expect_eq(ga_counter(queue, GA_COUNT_LAUNCHES), 0);
    EXPECT_VALUES(
        ga_fft(GA_NEW, ga_empty(queue, GA_F32, GA_SHAPE(0)), GA_FFT_OPTS(.n = GA_INTS(2))),
        COMPLEXES(GA_SHAPE(2), 0, 0));
    const ga_fft_opts *none = GA_FFT_OPTS(.axes = {(int64_t[]){0}, 0});
    EXPECT_VALUES(ga_fft(GA_NEW, FLOATS(GA_SHAPE(2), 1, 2), none), COMPLEXES(GA_SHAPE(2), 1, 2));
}

/* ---- Views ---- */

Test(fft, a_recipe_of_views_goes_into_a_view_and_nowhere_else)
{
    need_fp64();
    FOR_EACH_STYLE (q) {
        const ga_array *view = ga_slice(noise(q, GA_C64, GA_SHAPE(25, 12)), "::-2, 1:");
        const ga_array *x =
            ga_multiply(GA_LAZY, ga_permute(view, GA_ALL_AXES), noise(q, GA_F32, GA_SHAPE(13)));
        const ga_fft_opts *opts = GA_FFT_OPTS(.axes = GA_AXES(1), .n = GA_INTS(12));

        double complex before[15][29], after[15][29];
        ga_array *canvas = noise(q, GA_C128, GA_SHAPE(15, 29));
        assert_ok(ga_read(before, sizeof before, GA_AUTO, canvas));
        const ga_array *result = ga_fft(ga_slice(canvas, "2:13, 25:1:-2"), x, opts);
        EXPECT_WITHIN(5e-7, error_against_fftw(result, GA_TRANSFORM_FORWARD, x, opts));

        assert_ok(ga_read(after, sizeof after, GA_AUTO, canvas));
        for (int row = 2; row < 13; row++)
            for (int column = 25; column > 1; column -= 2)
                after[row][column] = before[row][column];
        cr_expect_arr_eq(before, after, sizeof before);
    }
}

Test(fft, an_output_that_overlaps_the_input_is_written_last)
{
    ga_array *x = noise(queue, GA_C64, GA_SHAPE(41, 16));
    const ga_array *wanted = ga_fft(GA_NEW, ga_slice(x, ":-1"), NULL);
    EXPECT_VALUES(ga_fft(ga_slice(x, "1:"), ga_slice(x, ":-1"), NULL), wanted);
}

/* ---- Pipelines ---- */

static const char *plan_of(const ga_array *out, const ga_array *recipe)
{
    static char text[2048];
    cr_assert_gt(ga_explain(text, sizeof text, out, recipe), 0, "%s", ga_last_error());
    return text;
}

static void expect_launches(int wanted, const ga_array *out, const ga_array *recipe)
{
    const char *plan = plan_of(out, recipe);
    cr_expect_null(strstr(plan, ": ->"), "a launch has no input:\n%s", plan);
    int lines = 0;
    for (const char *c = plan; *c; c++)
        lines += *c == '\n';
    cr_expect_eq(lines, wanted, "%s style:\n%s", style_name(ga_queue_of(recipe)), plan);
}

static int64_t largest_temporary(const ga_array *recipe)
{
    int64_t largest = 0;
    for (const char *at = plan_of(GA_NEW, recipe); (at = strstr(at, " (")); at++)
        largest = ga_larger(largest, strtoll(at + 2, NULL, 10));
    return largest;
}

static ga_array *filtered(ga_transform forward, const ga_array *x, const ga_array *h,
                          const ga_fft_opts *opts)
{
    const ga_array *spectrum = fourier_calls[forward].run(GA_LAZY, x, opts);
    return fourier_calls[forward + 1].run(GA_LAZY, ga_multiply(GA_LAZY, spectrum, h), opts);
}

static ga_array *power_sum(ga_transform forward, const ga_array *x, const ga_array *window)
{
    const ga_array *spectrum =
        fourier_calls[forward].run(GA_LAZY, ga_multiply(GA_LAZY, x, window), NULL);
    return ga_sum(GA_LAZY, ga_abs2(GA_LAZY, spectrum), GA_AXES(0));
}

Test(fft, pipelines_take_the_fewest_launches)
{
    if (ga_device_trait(ga_queue_device(queue), GA_TRAIT_LOCAL_BYTES) < 48 << 10)
        cr_skip_test("with less than 48 KiB of local memory, some take more");
    FOR_EACH_STYLE (q) {
        ga_array *z = ga_empty(q, GA_C64, GA_SHAPE(256, 1024)),
                 *x = ga_empty(q, GA_F32, GA_SHAPE(256, 1024));
        const ga_array *h = ga_empty(q, GA_C64, GA_SHAPE(1024)), *half = ga_slice(h, ":513");
        const ga_array *window = ga_slice(x, "0"), *line = ga_reshape(z, GA_SHAPE(-1));
        const ga_fft_opts *both = GA_FFT_OPTS(.axes = GA_AXES(0, 1));

        expect_launches(1, z, ga_fft(GA_LAZY, z, NULL));
        expect_launches(1, GA_NEW, ga_abs(GA_LAZY, ga_slice(ga_rfft(GA_LAZY, x, NULL), ":, 5:99")));
        expect_launches(1, z, filtered(GA_TRANSFORM_FORWARD, z, h, NULL));
        expect_launches(1, x, filtered(GA_TRANSFORM_REAL_FORWARD, x, half, NULL));
        expect_launches(1, GA_NEW,
                        filtered(GA_TRANSFORM_FORWARD, z, ga_slice(h, ":1009"),
                                 GA_FFT_OPTS(.n = GA_INTS(1009))));
        expect_launches(2, GA_NEW, ga_fft(GA_LAZY, z, both));
        expect_launches(2, GA_NEW, ga_fft(GA_LAZY, line, NULL));
        expect_launches(3, GA_NEW, filtered(GA_TRANSFORM_FORWARD, z, z, both));
        expect_launches(3, GA_NEW, filtered(GA_TRANSFORM_REAL_FORWARD, x, half, both));
        expect_launches(3, GA_NEW, filtered(GA_TRANSFORM_FORWARD, line, line, NULL));

        /* Partial sums, and no spectrum. */
        const int64_t spectrum_bytes = 256 * 513 * 8;
        cr_expect_leq(largest_temporary(power_sum(GA_TRANSFORM_FORWARD, z, window)),
                      spectrum_bytes / 8);
        cr_expect_leq(largest_temporary(power_sum(GA_TRANSFORM_REAL_FORWARD, x, window)),
                      spectrum_bytes / 16);
        cr_expect_eq(largest_temporary(ga_fft(GA_LAZY, z, both)), 0);
        cr_expect_eq(largest_temporary(ga_fft(GA_LAZY, line, NULL)), 256 * 1024 * 8);
        cr_expect_eq(ga_counter(q, GA_COUNT_BUILDS) + ga_counter(q, GA_COUNT_DISK_HITS), 0);
    }
}

/* Runs the recipe twice. The second time must make nothing. */
static void expect_steady(const ga_array *recipe)
{
    const ga_queue *q = ga_queue_of(recipe);
    ga_array *result = ga_copy(GA_NEW, recipe);
    const int64_t allocations = ga_counter(q, GA_COUNT_ALLOCATIONS),
                  builds = ga_counter(q, GA_COUNT_BUILDS);
    const int64_t launches = ga_counter(q, GA_COUNT_LAUNCHES);
    cr_assert_not_null(ga_copy(result, recipe), "%s", ga_last_error());
    cr_expect_eq(ga_counter(q, GA_COUNT_ALLOCATIONS), allocations);
    cr_expect_eq(ga_counter(q, GA_COUNT_BUILDS), builds);
    expect_launches((int)(ga_counter(q, GA_COUNT_LAUNCHES) - launches), result, recipe);
    EXPECT_WITHIN(5e-7, error_against_reference(result, recipe));
}

Test(fft, fused_filters_are_right_and_allocate_once)
{
    FOR_EACH_STYLE (q) {
        const ga_array *h = noise(q, GA_C64, GA_SHAPE(48));
        expect_steady(filtered(GA_TRANSFORM_FORWARD, noise(q, GA_C64, GA_SHAPE(37, 48)), h, NULL));
        expect_steady(filtered(GA_TRANSFORM_REAL_FORWARD, noise(q, GA_F32, GA_SHAPE(37, 94)), h,
                               GA_FFT_OPTS(.n = GA_INTS(94))));
    }
}

Test(fft, fused_power_spectra_are_right_and_allocate_once)
{
    FOR_EACH_STYLE (q) {
        const ga_array *frames = ga_windows(noise(q, GA_I16, GA_SHAPE(5000)), 0, 128, 64);
        expect_steady(
            power_sum(GA_TRANSFORM_REAL_FORWARD, frames, noise(q, GA_F32, GA_SHAPE(128))));
    }
}

/* ---- Memory ---- */

Test(fft, plans_stay_within_a_budget_and_go_with_a_trim)
{
    const int64_t budget = 80 << 10;
    ga_array *x = noise(queue, GA_C64, GA_SHAPE(256, 16));
    const int64_t start = ga_counter(queue, GA_COUNT_BYTES_IN_USE);
    assert_ok(ga_context_set_budget(ga_queue_context(queue), budget));

    /* Each has a plan of its own, each length a table, and the overlap takes a temporary. */
    for (int rows = 129; rows < 256; rows += 7) {
        const ga_array *from = ga_slice(x, ":%d, :%d", rows, 14 + rows % 3);
        cr_assert(ga_fft(ga_slice(x, "1:%d, :%d", rows + 1, 14 + rows % 3), from, NULL), "%s",
                  ga_last_error());
        cr_expect_leq(ga_counter(queue, GA_COUNT_BYTES_IN_USE) +
                          ga_counter(queue, GA_COUNT_BYTES_POOLED),
                      budget);
    }
    cr_expect_gt(ga_counter(queue, GA_COUNT_BYTES_IN_USE), start);
    ga_queue_trim(queue);
    cr_expect_eq(ga_counter(queue, GA_COUNT_BYTES_IN_USE), start);
    cr_expect_eq(ga_counter(queue, GA_COUNT_BYTES_POOLED), 0);

    /* With room for one table, each length drives out the last. */
    const int64_t tight = start + 256;
    assert_ok(ga_context_set_budget(ga_queue_context(queue), tight));
    for (int round = 0; round < 6; round++) {
        ga_array *rows = ga_slice(x, ":200, :%d", 14 + round % 3);
        cr_assert(ga_fft(rows, rows, NULL), "%s", ga_last_error());
        cr_expect_eq(ga_counter(queue, GA_COUNT_BYTES_IN_USE), tight);
    }
    assert_ok(ga_context_set_budget(ga_queue_context(queue), start));
    cr_expect_eq(ga_counter(queue, GA_COUNT_BYTES_IN_USE), start);
}

/* ---- Errors ---- */

Test(fft, bad_options_are_refused_with_the_cause)
{
    const ga_array *x = ga_empty(queue, GA_F32, GA_SHAPE(3, 1));
    assert_refused(ga_fft(GA_NEW, x, GA_FFT_OPTS(.axes = GA_AXES(1, -1))), GA_ERR_SHAPE,
                   "ga_fft: ");
    assert_refused(ga_fft(GA_NEW, x, GA_FFT_OPTS(.axes = GA_AXES(2))), GA_ERR_SHAPE, "axis 2");
    assert_refused(ga_ifft(GA_NEW, x, GA_FFT_OPTS(.n = GA_INTS(0))), GA_ERR_SHAPE,
                   "is 0: give an n");
    assert_refused(ga_ifft(GA_NEW, x, GA_FFT_OPTS(.n = GA_INTS(-2))), GA_ERR_SHAPE, "is -2");
    assert_refused(ga_irfft(GA_NEW, x, NULL), GA_ERR_SHAPE, "ga_irfft: the length on axis 1");
    ga_array *odd = ga_empty(queue, GA_F32, GA_SHAPE(7));
    assert_refused(ga_irfft(odd, ga_rfft(GA_LAZY, odd, NULL), NULL), GA_ERR_SHAPE,
                   "is 6 by default, but the output has shape (7,): give an odd length in the "
                   "options' .n");
    assert_refused(ga_fft(GA_NEW, x, GA_FFT_OPTS(.n = GA_INTS(2, 2, 2))), GA_ERR_SHAPE,
                   "2 axes, too few");
    assert_refused(ga_fft(GA_NEW, x, GA_FFT_OPTS(.axes = GA_AXES(0), .n = GA_INTS(2, 2))),
                   GA_ERR_SHAPE, "2 lengths for 1 axes");
    assert_refused(ga_rfft(GA_NEW, x, GA_FFT_OPTS(.axes = {(int64_t[]){0}, 0})), GA_ERR_SHAPE,
                   "needs an axis");
    assert_refused(ga_fft(GA_NEW, x, GA_FFT_OPTS(.norm = 3)), GA_ERR_ARGUMENT,
                   "3 is not a ga_fft_norm");
    assert_refused(ga_fft(GA_NEW, x, GA_FFT_OPTS(.engine = 3)), GA_ERR_ARGUMENT,
                   "3 is not a ga_fft_engine");
    cr_expect_eq(ga_counter(queue, GA_COUNT_LAUNCHES), 0);
}

Test(fft, bad_arrays_are_refused_with_the_cause)
{
    ga_array *x = ga_empty(queue, GA_F32, GA_SHAPE(3, 8)),
             *z = ga_empty(queue, GA_C64, GA_SHAPE(3, 8));
    assert_refused(ga_fft(GA_NEW, NULL, NULL), GA_ERR_ARGUMENT, "NULL");
    assert_refused(ga_fft(GA_NEW, ga_slice(z, "0, 0"), NULL), GA_ERR_SHAPE, "0 axes");
    assert_refused(ga_rfft(GA_NEW, z, NULL), GA_ERR_DTYPE, "c64, not real");
    assert_refused(ga_rfft(z, x, NULL), GA_ERR_SHAPE, "(3, 5), but the output has (3, 8)");
    assert_refused(ga_fft(z, ga_slice(z, "0"), NULL), GA_ERR_SHAPE, "(8,), but");
    assert_refused(ga_fft(x, z, NULL), GA_ERR_DTYPE, "imaginary part");
    assert_refused(ga_fft(ga_broadcast_to(z, GA_SHAPE(3, 8)), z, NULL), GA_ERR_ARGUMENT,
                   "read-only");
    cr_expect_eq(ga_counter(queue, GA_COUNT_LAUNCHES), 0);
}

Test(fft, a_length_past_all_memory_is_refused_before_any_build)
{
    static const int64_t lengths[] = {(int64_t)1 << 40, ((int64_t)1 << 40) + 15, GA_MAX_SIZE - 1,
                                      GA_MAX_SIZE, INT64_MAX};
    const ga_array *x = ga_empty(queue, GA_F32, GA_SHAPE(8));
    for (int k = 0; k < GA_LENGTH(lengths); k++) {
        for (int transform = 0; transform < FOURIER_COUNT; transform++) {
            const ga_array *whole =
                fourier_calls[transform].run(GA_LAZY, x, GA_FFT_OPTS(.n = GA_INTS(lengths[k])));
            cr_assert_null(ga_copy(GA_NEW, ga_slice(whole, ":4")));
            cr_assert(ga_last_status() == GA_ERR_MEMORY || ga_last_status() == GA_ERR_LIMIT, "%s",
                      ga_last_error());
            cr_assert_eq(ga_counter(queue, GA_COUNT_BUILDS) + ga_counter(queue, GA_COUNT_DISK_HITS),
                         0);
            ga_clear_error();
        }
    }
}
