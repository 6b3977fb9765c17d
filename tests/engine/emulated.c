/* Runs a family of kernels in many variants, and checks their values. It is meant for Oclgrind,
 * which watches for races and bad accesses meanwhile: see test_emulated.py. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "array/handle.h"
#include "base/integer.h"
#include "layout/value.h"
#include "runtime/queue/queue.h"
#include "support/cast.h"
#include "support/fourier.h"
#include "tune/builtin/probes.h"

static ga_queue *queue;
static int checked, failed;

/* The pool rounds sizes up, which would hide an overrun. So an array ends where its buffer does, as
 * nearly as its alignment allows. */
static ga_array *at_buffer_end(ga_dtype dtype, ga_ints shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape.n; axis++)
        count *= shape.v[axis];
    const int64_t room = ga_pow2_above(ga_larger(count, 256));
    return ga_reshape(ga_slice(ga_empty(queue, dtype, GA_SHAPE(room)), "%d:", (int)(room - count)),
                      shape);
}

/* Small whole numbers, whose sums are exact. */
static ga_array *noise_of(ga_dtype dtype, ga_ints shape)
{
    static unsigned seed;
    ga_array *a = at_buffer_end(dtype, shape);
    const size_t size = ga_dtype_size(dtype), count = (size_t)ga_size(a);
    char *data = malloc(count * size);
    for (size_t k = 0; data && k < count; k++) {
        const double parts[] = {rand_r(&seed) % 31 - 15, rand_r(&seed) % 31 - 15};
        cast_elements(data + k * size, dtype, parts, ga_dtype_is_complex(dtype) ? GA_C128 : GA_F64,
                      1);
    }
    ga_write(a, data, count * size, GA_AUTO);
    free(data);
    return a;
}
#define NOISE(dtype, ...) noise_of(dtype, GA_SHAPE(__VA_ARGS__))

/* The recipe must give what the host makes of `model`. `out` may overlap their inputs. */
static void check_against(ga_array *out, const ga_array *recipe, const ga_array *model)
{
    char plan[2048] = "";
    ga_explain(plan, sizeof plan, out, recipe);
    const size_t bytes = recipe ? (size_t)ga_size(recipe) * sizeof(double complex) : 1;
    double complex *wanted = malloc(bytes), *got = malloc(bytes);
    const bool is_right =
        ga_reference(wanted, bytes, GA_C128, model) == GA_OK &&
        ga_reference(got, bytes, GA_C128, ga_copy(out, recipe)) == GA_OK &&
        relative_error(got, wanted, ga_size(out)) <= 2 * fourier_limit(ga_dtype_of(recipe), 1);
    printf("%s%s", is_right ? "" : "WRONG: ", plan);
    fflush(stdout);
    checked++;
    failed += !is_right;
    free(wanted);
    free(got);
}

static void check_into(ga_array *out, const ga_array *recipe)
{
    check_against(out, recipe, recipe);
}

static void check(const ga_array *recipe)
{
    check_into(at_buffer_end(ga_dtype_of(recipe), ga_shape(recipe)), recipe);
}

static void check_with_specials(const ga_array *recipe)
{
    check(ga_eval(GA_LAZY, "x -> 7 if isnan(x) else clip(x, -9999, 9999)", GA_ARGS(recipe)));
}

/* ---- Families ---- */

static const ga_dtype sized[] = {GA_I8, GA_I16, GA_F32, GA_C64, GA_C128};

static void run_maps(void)
{
    for (int k = 0; k < GA_LENGTH(sized); k++) {
        const ga_array *x = NOISE(sized[k], 20, 96), *line = NOISE(sized[k], 1003);
        check(ga_add(GA_LAZY, x, NOISE(sized[k], 96)));
        check(ga_add(GA_LAZY, line, ga_flip(line, GA_ALL_AXES)));
        check(ga_add(GA_LAZY, ga_slice(x, "1:, 1:"), ga_slice(x, ":-1, :-1")));
        check_into(ga_slice(NOISE(sized[k], 20, 96), "2:, 3:"), ga_slice(x, "1:-1, :-3"));
        ga_array *inner = ga_slice(NOISE(sized[k], 21, 70), "1:, 1:-2");
        check_into(inner, ga_add(GA_LAZY, inner, 1));
        ga_array *odd = NOISE(sized[k], 1003);
        check_into(odd, ga_add(GA_LAZY, odd, line));
        check(ga_pad(GA_LAZY, x, GA_INTS(1, 2), GA_INTS(3), GA_PAD_REFLECT));
        check(ga_take(GA_LAZY, x, NOISE(GA_I32, 7), 1));
    }
}

/* The indices repeat, and each brings the same value every time. */
static void check_put(ga_dtype dtype)
{
    const ga_array *at = ga_remainder(GA_NEW, NOISE(GA_I16, 300), 16);
    const ga_array *values = ga_take(GA_NEW, NOISE(dtype, 16), at, 0);
    const ga_array *target = ga_put(NOISE(dtype, 16), at, values);
    checked++;
    failed += ga_check(values, ga_take(GA_LAZY, target, at, 0), NULL) != GA_OK;
}

static void run_moves(void)
{
    for (int k = 0; k < GA_LENGTH(sized); k += 2) {
        const ga_array *x = NOISE(sized[k], 17, 45);
        check(ga_concat(GA_LAZY, GA_ARGS(x, NOISE(sized[k], 17, 3), x), 1));
        check(ga_roll(GA_LAZY, x, GA_INTS(5, -7), GA_AXES(0, 1)));
        check(ga_take(GA_LAZY, x, NOISE(GA_I8, 3, 11), 0));
        check_put(sized[k]);
    }
    const ga_array *halves = NOISE(GA_F16, 7, 131), *flags = NOISE(GA_BOOL, 7, 131);
    check(ga_where(GA_LAZY, flags, halves, ga_flip(halves, GA_AXES(1))));
}

/* A few of very many integers need 64-bit indices, and no memory. The host would make them all, so
 * it gets them another way. */
static void run_wide_indices(void)
{
    const int64_t step = (int64_t)1 << 32;
    const ga_array *x = NOISE(GA_I64, 5, 300), *turned = NOISE(GA_I64, 300, 35);
    const ga_array *few[] = {
        ga_slice(ga_arange(GA_LAZY, queue, GA_I64, 0, 300 * step, 1), "::4294967296"),
        ga_arange(GA_LAZY, queue, GA_I64, 0, 300 * step, step),
    };
    const ga_array *recipes[5][2];
    for (int k = 0; k < 2; k++) {
        const ga_array *sum = recipes[0][k] = ga_add(GA_LAZY, x, few[k]);
        recipes[1][k] = ga_add(GA_LAZY, ga_permute(turned, GA_ALL_AXES), few[k]);
        recipes[2][k] = ga_max(GA_LAZY, sum, GA_AXES(1));
        recipes[3][k] = ga_cumulative_sum(GA_LAZY, sum, 1);
        recipes[4][k] = ga_fft(GA_LAZY, ga_astype(GA_LAZY, sum, GA_C64), NULL);
    }
    for (int k = 0; k < GA_LENGTH(recipes); k++) {
        const ga_array *recipe = recipes[k][0];
        check_against(at_buffer_end(ga_dtype_of(recipe), ga_shape(recipe)), recipe, recipes[k][1]);
    }
}

static void run_tiles(void)
{
    for (int k = 0; k < GA_LENGTH(sized); k++) {
        check(ga_transpose(GA_LAZY, NOISE(sized[k], 64, 128), GA_ALL_AXES));
        check(ga_transpose(GA_LAZY, NOISE(sized[k], 67, 35), GA_ALL_AXES));
        check(ga_transpose(GA_LAZY, NOISE(sized[k], 2, 351, 3), GA_AXES(0, 2, 1)));
        check(ga_transpose(GA_LAZY, NOISE(sized[k], 3, 500), GA_ALL_AXES));
        check(ga_transpose(GA_LAZY, NOISE(sized[k], 21, 34, 3), GA_AXES(1, 0, 2)));
        check(ga_transpose(GA_LAZY, NOISE(sized[k], 5, 6, 7, 9), GA_ALL_AXES));
        ga_array *square = NOISE(sized[k], 45, 45);
        check_into(square, ga_add(GA_LAZY, square, ga_permute(square, GA_ALL_AXES)));
    }
    check(ga_transpose(GA_LAZY, ga_slice(NOISE(GA_I16, 64, 7, 12), "..., :10"), GA_ALL_AXES));
    ga_array *holed = ga_slice(NOISE(GA_F32, 10, 8, 7, 6), "1:, 1:, 1:, 1:");
    check_into(holed,
               ga_permute(ga_slice(NOISE(GA_F32, 6, 7, 8, 10), "1:, 1:, 1:, 1:"), GA_ALL_AXES));
    check(ga_permute(ga_slice(NOISE(GA_F32, 63, 7, 6), ":, 1:, 1:"), GA_ALL_AXES));
    check(ga_transpose(GA_LAZY, NOISE(GA_F32, 3, 63, 62), GA_AXES(0, 2, 1)));
}

/* Into the middle of each line of a frame, of which nothing else may change. */
static void check_framed(const ga_array *recipe, int before, int after)
{
    const int64_t *shape = ga_shape(recipe).v;
    ga_array *frame = NOISE(ga_dtype_of(recipe), shape[0], before + shape[1] + after);
    const ga_array *old = ga_copy(GA_NEW, frame);
    char region[32];
    snprintf(region, sizeof region, ":, %d:-%d", before, after);
    check_into(ga_slice(frame, "%s", region), recipe);
    failed += ga_compare(ga_copy_region(frame, region, old, region), old, NULL) != GA_OK;
}

/* Stores that are aligned though the lines are not: by a halo, or across the lines' ends. */
static void run_odd_lines(void)
{
    const ga_array *bytes = ga_permute(NOISE(GA_I8, 259, 70), GA_ALL_AXES);
    check_framed(bytes, 3, 1);
    check(ga_add(GA_LAZY, bytes, NOISE(GA_I8, 70, 259)));
    check_framed(ga_permute(NOISE(GA_F32, 257, 33), GA_ALL_AXES), 1, 1);
    check(ga_transpose(GA_LAZY, NOISE(GA_I8, 2, 45, 71), GA_AXES(0, 2, 1)));
    check(ga_transpose(GA_LAZY, NOISE(GA_I8, 3, 1401), GA_ALL_AXES));
    for (ga_dtype dtype = GA_I8; dtype <= GA_I16; dtype++) {
        const ga_array *lines = ga_permute(NOISE(dtype, 5, 7, 27), GA_AXES(1, 0, 2));
        check_into(ga_empty_like(lines), ga_add(GA_LAZY, lines, 1));
    }
}

/* Each knob's settings are tried on a probe whose kernel it changes. */
static const char *const witnesses[GA_KNOBS] = {
    [GA_KNOB_GPU_MAP_GROUP] = "region",         [GA_KNOB_GPU_MAP_ACCESSES] = "broadcast",
    [GA_KNOB_GPU_MAP_LINES] = "stencil",        [GA_KNOB_GPU_TILE_BYTES] = "u8 transpose",
    [GA_KNOB_GPU_TILE_ITEMS] = "odd transpose", [GA_KNOB_GPU_REDUCE_BYTES] = "sum of rows",
    [GA_KNOB_GPU_REDUCE_GROUPS] = "sum",        [GA_KNOB_GPU_FFT_RADIX] = "FFT of 1024",
    [GA_KNOB_GPU_FFT_GROUP] = "FFT of 256",     [GA_KNOB_CPU_MAP_RUN] = "add",
    [GA_KNOB_CPU_TILE_SIDE] = "odd transpose",  [GA_KNOB_CPU_REDUCE_RUN] = "sum",
    [GA_KNOB_CPU_FFT_RADIX] = "FFT of 256",     [GA_KNOB_CPU_FFT_BUNDLES] = "3-D FFT",
};

static void run_knobs(void)
{
    const ga_array *input = ga_probe_input(queue, 1 << 14);
    for (ga_knob_id id = 0; id < GA_KNOBS; id++) {
        const ga_probe *probe = ga_probes;
        while (strcmp(probe->name, witnesses[id]) != 0)
            probe++;
        const bool applies = ga_knobs[id].style == ga_queue_traits(queue)->style;
        for (int setting = 1; applies && setting < ga_knob_settings(id); setting++) {
            ga_queue_set_tuning(queue, ga_knob_turned(GA_DEFAULT_TUNING, id, setting));
            check(ga_probe_recipe(probe, input));
        }
    }
}

static const int64_t lined[][3] = {{1, 40001, 1}, {37, 3, 1},  {5, 1000, 1}, {3, 1024, 1},
                                   {1, 9000, 4},  {3, 70, 33}, {1, 5, 1024}};

/* Mostly 1 and -1, with two terms that are too far from them to be multiplied plainly. */
static ga_array *factors_of(ga_ints shape)
{
    static const float rare[] = {0x1p-110F, 0x1p110F};
    ga_array *a = at_buffer_end(GA_F32, shape);
    const size_t count = (size_t)ga_size(a);
    float *data = malloc(count * sizeof *data);
    for (size_t k = 0; data && k < count; k++)
        data[k] = k % 3 ? 1 : -1;
    for (int k = 0; data && k < GA_LENGTH(rare); k++)
        data[k * shape.v[2]] = rare[k];
    ga_write(a, data, count * sizeof *data, GA_AUTO);
    free(data);
    return a;
}

static void run_reductions(void)
{
    for (int k = 0; k < GA_LENGTH(lined); k++) {
        const ga_ints shape = {lined[k], 3};
        check(ga_sum(GA_LAZY, noise_of(GA_F32, shape), GA_AXES(1)));
        check(ga_argmax(GA_LAZY, noise_of(GA_I8, shape), GA_AXES(1)));
        check(ga_var(GA_LAZY, noise_of(GA_C128, shape), GA_AXES(1)));
        check(ga_prod(GA_LAZY, factors_of(shape), GA_AXES(1)));
    }
    check(ga_min(GA_LAZY, ga_slice(NOISE(GA_I16, 9, 10, 31), "1:, :, ::-1"), GA_AXES(0, 2)));
    check(ga_argmin(GA_LAZY, ga_permute(NOISE(GA_F32, 37, 41), GA_ALL_AXES), GA_ALL_AXES));
    check(ga_prod(GA_LAZY, NOISE(GA_I32, 3, 77), GA_AXES(1)));
    check(ga_max(GA_LAZY, NOISE(GA_F32, 77, 3), GA_AXES(0)));
    check(ga_std(GA_LAZY, NOISE(GA_F32, 2, 333), GA_AXES(1)));
}

static void run_scans(void)
{
    for (int k = 0; k < GA_LENGTH(lined); k++) {
        ga_array *x = noise_of(GA_F32, (ga_ints){lined[k], 3});
        check_into(x, ga_cumulative_sum(GA_LAZY, x, 1));
        check(ga_cumulative_sum(GA_LAZY, noise_of(GA_I8, (ga_ints){lined[k], 3}), 1));
        check(ga_cumulative_prod(GA_LAZY, factors_of((ga_ints){lined[k], 3}), 1));
    }
    check(ga_cumulative_sum(GA_LAZY, NOISE(GA_C64, 3, 333), 1));
    check(ga_cumulative_prod(GA_LAZY, NOISE(GA_I32, 9, 11), 0));
}

/* The CPU style splits only far longer lines. */
static void run_long_lines(void)
{
    const ga_array *line = NOISE(GA_F32, 70001);
    check(ga_sum(GA_LAZY, line, GA_ALL_AXES));
    check(ga_argmax(GA_LAZY, line, GA_ALL_AXES));
    check(ga_cumulative_sum(GA_LAZY, line, 0));
    check(ga_sum(GA_LAZY, NOISE(GA_I16, 3999, 17), GA_AXES(0)));
    check(ga_cumulative_sum(GA_LAZY, NOISE(GA_I32, 4099, 9), 0));
}

static ga_dtype input_dtype(ga_transform transform, ga_dtype precision)
{
    return transform == GA_TRANSFORM_REAL_FORWARD ? precision : ga_dtype_complex(precision);
}

static void check_transform(ga_transform transform, ga_dtype precision, int64_t length, int axis)
{
    const int64_t rows = length > 500 ? 2 : 5;
    int64_t shape[] = {rows, rows};
    shape[axis] = transform == GA_TRANSFORM_REAL_INVERSE ? length / 2 + 1 : length;
    const ga_array *x = noise_of(input_dtype(transform, precision), (ga_ints){shape, 2});
    check(fourier_calls[transform].run(GA_LAZY, x,
                                       GA_FFT_OPTS(.axes = GA_AXES(axis), .n = GA_INTS(length))));
}

/* Many butterflies, ragged passes and Bluestein's method, with the options in turn. */
static void run_fft_lengths(void)
{
    static const int64_t lengths[] = {1,   2,   2,   3,   7,    13,  16,   22,  17,  25,
                                      34,  64,  56,  97,  126,  120, 143,  256, 360, 420,
                                      500, 784, 900, 512, 1024, 243, 4096, 262};
    for (int k = 0; k < GA_LENGTH(lengths); k++)
        check_transform((ga_transform)(k % 4), k % 5 == 2 ? GA_F64 : GA_F32, lengths[k],
                        k % 3 != 2);
    check_transform(GA_TRANSFORM_REAL_FORWARD, GA_F32, 75, 1);
    check_transform(GA_TRANSFORM_REAL_INVERSE, GA_F64, 17, 0);
}

/* With the input padded by an odd count, and the output cut at both ends. */
static void run_pipelines_of(ga_transform forward, int64_t n)
{
    const ga_fft_opts *rows = GA_FFT_OPTS(.n = GA_INTS(n));
    const ga_array *x = NOISE(input_dtype(forward, GA_F32), 3, n - 3);
    const ga_array *spectrum = fourier_calls[forward].run(GA_LAZY, x, rows);
    const ga_array *product = ga_multiply(GA_LAZY, spectrum, NOISE(GA_C64, ga_extent(spectrum, 1)));
    check(ga_slice(fourier_calls[forward + 1].run(GA_LAZY, product, rows), ":, 1:-2"));
    check(ga_sum(GA_LAZY, ga_abs2(GA_LAZY, spectrum), GA_AXES(0)));
    check(ga_permute(spectrum, GA_ALL_AXES));
}

static void run_real_pipelines(void)
{
    run_pipelines_of(GA_TRANSFORM_REAL_FORWARD, 120);
}

static void run_fft_pipelines(void)
{
    run_pipelines_of(GA_TRANSFORM_FORWARD, 256);
    run_pipelines_of(GA_TRANSFORM_REAL_FORWARD, 38);
    run_real_pipelines();
    ga_array *short_rows = NOISE(GA_C64, 5, 2), *long_rows = NOISE(GA_C64, 5, 60);
    check_into(short_rows, ga_fft(GA_LAZY, short_rows, NULL));
    check_into(long_rows, ga_fft(GA_LAZY, long_rows, NULL));
    const ga_array *low_bins = ga_slice(ga_fft(GA_LAZY, long_rows, NULL), ":, :41");
    check(ga_ifft(GA_LAZY, low_bins, GA_FFT_OPTS(.n = GA_INTS(60))));
    const ga_fft_opts *all = GA_FFT_OPTS(.axes = GA_ALL_AXES);
    ga_array *x = NOISE(GA_F64, 40, 36);
    check_into(x, ga_irfft(GA_LAZY, ga_square(GA_LAZY, ga_rfft(GA_LAZY, x, all)), all));
}

/* These take several sweeps where local memory is small. */
static void run_long_ffts(void)
{
    run_pipelines_of(GA_TRANSFORM_FORWARD, 600);
    check_transform(GA_TRANSFORM_REAL_FORWARD, GA_F32, 1024, 1);
    check_transform(GA_TRANSFORM_REAL_INVERSE, GA_F64, 1000, 0);
    check_transform(GA_TRANSFORM_INVERSE, GA_F32, 263, 1);
    check_transform(GA_TRANSFORM_FORWARD, GA_F32, 17 * 32, 1);
}

/* The emulator has room for the arguments of a chain only if its parts have few streams. */
static void run_long_planes(void)
{
    const ga_fft_opts *both = GA_FFT_OPTS(.axes = GA_AXES(1, 2));
    check(ga_fft(GA_LAZY, NOISE(GA_C64, 1, 30, 44), both));
    check(ga_rfft(GA_LAZY, NOISE(GA_F32, 40, 48, 50), both));
}

/* The CPU style's sweeps do not depend on local memory. */
static void run_longer_ffts(void)
{
    const ga_array *spectrum = ga_fft(GA_LAZY, NOISE(GA_C128, 4200), NULL);
    check(spectrum);
    check(ga_ifft(GA_LAZY, ga_multiply(GA_LAZY, spectrum, NOISE(GA_C128, 4200)), NULL));
}

static ga_array *of_each_row(ga_reduction reduction, const ga_array *a, int axis)
{
    return ga_reduce(GA_LAZY, reduction, a,
                     GA_REDUCE_OPTS(.axes = GA_AXES(axis), .keepdims = true));
}

/* Reductions that are broadcast back, scans and shuffles, with and without a transform. */
static void run_rows(void)
{
    static const int64_t lengths[] = {3, 10, 64, 210};
    for (int k = 0; k < GA_LENGTH(lengths); k++) {
        const int axis = k != 2;
        const int64_t n = lengths[k];
        ga_array *x = axis ? NOISE(GA_F32, 5, n) : NOISE(GA_F32, n, 5);
        const ga_array *sums = ga_cumulative_sum(GA_LAZY, x, axis);
        const ga_array *power =
            ga_abs2(GA_LAZY, ga_rfft(GA_LAZY, x, GA_FFT_OPTS(.axes = GA_AXES(axis))));
        check(ga_divide(GA_LAZY, power, of_each_row(GA_REDUCE_MAX, power, axis)));
        check(ga_add(GA_LAZY, ga_flip(power, GA_AXES(axis)),
                     ga_fftshift(GA_LAZY, power, GA_AXES(axis))));
        check(ga_max(GA_LAZY, power, GA_AXES(!axis)));
        check_into(x, ga_subtract(GA_LAZY, sums, of_each_row(GA_REDUCE_MIN, sums, axis)));
    }
    const ga_array *frames = ga_windows(NOISE(GA_C64, 12, 64), 0, 4, 1);
    const ga_array *terms = ga_multiply(GA_LAZY, frames, NOISE(GA_F32, 64, 4));
    check(ga_fft(GA_LAZY, ga_sum(GA_LAZY, terms, GA_AXES(2)), NULL));
    check(ga_var(GA_LAZY, ga_fft(GA_LAZY, NOISE(GA_C64, 40, 32), NULL), GA_AXES(0)));
}

/* Lines for one work-item, and for several. */
static void run_networks(void)
{
    const ga_sort_opts *down_columns = GA_SORT_OPTS(.axes = GA_AXES(0), .reverse = true);
    ga_array *x = NOISE(GA_F32, 3, 300);
    check(ga_argsort(GA_LAZY, x, NULL));
    check(ga_median(GA_LAZY, x, GA_AXES(1)));
    check_into(x, ga_sort(GA_LAZY, x, NULL));
    check(ga_argtop_k(GA_LAZY, NOISE(GA_F64, 40, 5), 3, down_columns));
    check(ga_sort(GA_LAZY, NOISE(GA_I16, 7, 11), down_columns));
    check(ga_median(GA_LAZY, ga_windows(ga_windows(NOISE(GA_F32, 6, 7), 0, 3, 1), 1, 3, 1),
                    GA_AXES(2, 3)));
}

static void run_radix_sorts(void)
{
    ga_array *x = NOISE(GA_I16, 2, 4500);
    check_into(x, ga_sort(GA_LAZY, x, NULL));
    check(ga_median(GA_LAZY, NOISE(GA_F32, 4100), GA_ALL_AXES));
    check(ga_argsort(GA_LAZY, NOISE(GA_I64, 4100), NULL));
    check(ga_argsort(GA_LAZY, NOISE(GA_I8, 16500), GA_SORT_OPTS(.reverse = true)));
}

static void run_bins(void)
{
    const ga_array *x = NOISE(GA_F32, 2500), *indices = ga_abs(GA_LAZY, NOISE(GA_I32, 2500));
    check(ga_histogram(GA_LAZY, x, GA_HISTOGRAM_OPTS(.bins = 7, .low = -9, .high = 20)));
    check(ga_histogram(GA_LAZY, x, GA_HISTOGRAM_OPTS(.weights = NOISE(GA_C64, 2500))));
    check(ga_bincount(GA_LAZY, indices, GA_HISTOGRAM_OPTS(.bins = 3000, .weights = x)));
    check(ga_searchsorted(GA_LAZY, ga_sort(GA_LAZY, NOISE(GA_F32, 9), NULL), x, GA_SIDE_LEFT));
    ga_rng rng = {.seed = 1};
    check(ga_random_normal(GA_LAZY, queue, GA_F32, GA_SHAPE(50), &rng));
}

/* The chosen elements are the positive ones, so a stable sort by sign has them first. */
static void run_selections(void)
{
    const ga_array *x = NOISE(GA_I32, 3, 2900), *flat = ga_reshape(x, GA_SHAPE(-1));
    const ga_array *order = ga_argsort(GA_LAZY, ga_less_equal(GA_LAZY, flat, 0), NULL);
    ga_array *out = at_buffer_end(GA_I32, GA_SHAPE(4000)),
             *count = at_buffer_end(GA_I64, GA_SHAPE_0D);
    ga_masked_select(out, x, ga_greater(GA_LAZY, x, 0), count);
    check_against(at_buffer_end(GA_I32, ga_shape(out)), out,
                  ga_take(GA_LAZY, flat, ga_slice(order, ":4000"), 0));
}

static void run_products(void)
{
    ga_array *square = NOISE(GA_F32, 36, 36);
    check(ga_matmul(GA_LAZY, NOISE(GA_F32, 2, 13, 9), NOISE(GA_F32, 9, 7)));
    check(ga_matmul(GA_LAZY, ga_permute(NOISE(GA_C64, 40, 6), GA_ALL_AXES),
                    ga_permute(NOISE(GA_C64, 9, 40), GA_ALL_AXES)));
    ga_array *deep = NOISE(GA_F32, 6, 70);
    ga_set_region(deep, "1, 2", INFINITY);
    check_with_specials(ga_matmul(GA_LAZY, deep, NOISE(GA_F32, 70, 6)));
    check(ga_matmul(GA_LAZY, NOISE(GA_I64, 6, 1100), NOISE(GA_I64, 1100, 6)));
    check(ga_matmul(GA_LAZY, NOISE(GA_F32, 300, 4), NOISE(GA_F32, 4, 3)));
    check_into(square, ga_matmul(GA_LAZY, square, square));
}

/* In a tile and without one, with few blocks of taps and with many, and with a NaN to sum again. */
static void run_fir_filters(void)
{
    const ga_convolve_opts *directly = GA_CONVOLVE_OPTS(.method = GA_CONVOLVE_DIRECT);
    ga_array *x = NOISE(GA_F32, 3000), *image = NOISE(GA_F32, 14, 30, 2);
    ga_set_region(x, "77", NAN);
    check_with_specials(ga_convolve(GA_LAZY, x, NOISE(GA_F32, 9), directly));
    check(ga_convolve(GA_LAZY, NOISE(GA_C64, 2, 60), NOISE(GA_C64, 2, 41),
                      GA_CONVOLVE_OPTS(.axes = GA_AXES(1))));
    check_into(image, ga_convolve(GA_LAZY, image, NOISE(GA_F32, 3, 4, 1),
                                  GA_CONVOLVE_OPTS(.mode = GA_CONVOLVE_SAME)));
    check(ga_upfirdn(GA_LAZY, NOISE(GA_C64, 100, 3), NOISE(GA_F32, 20),
                     GA_FILTER_OPTS(.axes = GA_AXES(0), .up = 2, .down = 3)));
    check(ga_upfirdn(GA_LAZY, NOISE(GA_F32, 2, 50), NOISE(GA_F32, 99),
                     GA_FILTER_OPTS(.up = 41, .down = 7)));
}

/* One line in splits, lines side by side, and a stream, which also stores its state. */
static void run_iir_filters(void)
{
    static const double sos[] = {0.1, 0.2, 0.1, 1, -1.2, 0.5, 1, -2, 1, 1, -1.8, 0.9};
    ga_array *x = NOISE(GA_F32, 3, 301);
    check(ga_sosfilt(GA_LAZY, NOISE(GA_F32, 17000), sos, 1, NULL));
    check(ga_sosfilt(GA_LAZY, NOISE(GA_C64, 70, 5), sos, 2, GA_FILTER_OPTS(.axes = GA_AXES(0))));
    check_into(x, ga_sosfilt(GA_LAZY, x, sos, 2, NULL));
    ga_filter *filter = ga_filter_sos(sos, 2, NULL);
    ga_filter_run(GA_NEW, filter, ga_slice(x, ":, :100"));
    check_against(at_buffer_end(GA_F32, GA_SHAPE(3, 201)),
                  ga_filter_run(GA_NEW, filter, ga_slice(x, ":, 100:")),
                  ga_slice(ga_sosfilt(GA_LAZY, x, sos, 2, NULL), ":, 100:"));
    ga_filter_free(filter);
}

static void run_stencils(void)
{
    const ga_array *x = NOISE(GA_F32, 5, 9, 20), *slices = ga_slice(x, "1:, 2:, 2:"), *rolls = x;
    for (int k = 0; k < 12; k++)
        slices = ga_add(GA_LAZY, slices,
                        ga_slice(x, "%d:%d, %d:%d, %d:%d", k % 2, k % 2 + 4, k / 4, k / 4 + 7,
                                 k % 3, k % 3 + 18));
    for (int k = 0; k < 6; k++)
        rolls =
            ga_add(GA_LAZY, rolls, ga_roll(GA_LAZY, x, GA_INTS(k % 2 ? 1 : -2), GA_AXES(k / 2)));
    check(slices);
    check(ga_add(GA_LAZY, rolls, ga_roll(GA_LAZY, x, GA_INTS(9), GA_AXES(2))));
}

/* For the tests of the checks themselves. */
static void run_one_fft(void)
{
    check(ga_fft(GA_LAZY, NOISE(GA_C64, 2, 256), NULL));
}

static void run_past_the_end(void)
{
    ga_array *z = NOISE(GA_C64, 3, 24);
    z->view.layout.offset++;
    ga_fft(GA_NEW, z, NULL);
    ga_queue_finish(queue);
}

static const struct {
    const char *name;
    void (*run)(void);
} families[] = {
    {"map", run_maps},
    {"moves", run_moves},
    {"wide", run_wide_indices},
    {"tile", run_tiles},
    {"odd-lines", run_odd_lines},
    {"knobs", run_knobs},
    {"reduce", run_reductions},
    {"scan", run_scans},
    {"long-lines", run_long_lines},
    {"fft-lengths", run_fft_lengths},
    {"fft-pipelines", run_fft_pipelines},
    {"real-pipelines", run_real_pipelines},
    {"long-ffts", run_long_ffts},
    {"long-planes", run_long_planes},
    {"longer-ffts", run_longer_ffts},
    {"rows", run_rows},
    {"networks", run_networks},
    {"radix-sorts", run_radix_sorts},
    {"bins", run_bins},
    {"selections", run_selections},
    {"products", run_products},
    {"fir", run_fir_filters},
    {"iir", run_iir_filters},
    {"stencils", run_stencils},
    {"one-fft", run_one_fft},
    {"past-the-end", run_past_the_end},
};

int main(int argc, char **argv)
{
    int k = 0;
    while (argc == 2 && k < GA_LENGTH(families) && strcmp(argv[1], families[k].name) != 0)
        k++;
    if (argc != 2 || k == GA_LENGTH(families)) {
        fputs("usage: gpuarray-emulated FAMILY\n", stderr);
        return 2;
    }
    queue = ga_queue_open(NULL);
    if (!queue)
        return 1;
    printf("%s\n", ga_device_name(ga_queue_device(queue)));

    const ga_scope scope = ga_scope_begin();
    families[k].run();
    const ga_status status = ga_scope_end(scope);
    ga_queue_free(queue);
    printf("%d right, %d wrong\n", checked - failed, failed);
    return status != GA_OK || failed > 0;
}
