/* Building kernels takes nearly all the time, so a case reaches as much code as one kernel can. */
#include "selftest_cases.h"

#include <stdio.h>

#include "command.h"

/* ---- Noise ---- */

/* Knuth's linear congruential generator, whose high bits are the good ones. */
static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

static void fill_with_noise(void *data, size_t bytes, ga_dtype dtype, uint64_t state)
{
    if (dtype == GA_F32 || dtype == GA_C64) {
        for (size_t i = 0; i < bytes / sizeof(float); i++)
            ((float *)data)[i] = (float)(next_random(&state) * 0x1p-31 - 1);
    } else if (dtype == GA_F64 || dtype == GA_C128) {
        for (size_t i = 0; i < bytes / sizeof(double); i++)
            ((double *)data)[i] = next_random(&state) * 0x1p-31 - 1;
    } else {
        for (size_t i = 0; i < bytes; i++)
            ((uint8_t *)data)[i] = (uint8_t)(next_random(&state) >> (dtype == GA_BOOL ? 31 : 24));
    }
}

/* It is made on the host, so that it depends on no kernel. */
static ga_array *noise(ga_queue *q, ga_dtype dtype, ga_ints shape, uint64_t seed)
{
    size_t bytes = ga_dtype_size(dtype);
    for (int axis = 0; axis < shape.n; axis++)
        bytes *= (size_t)shape.v[axis];
    void *data = malloc(bytes);
    if (!data) {
        ga_set_error(GA_ERR_MEMORY, "selftest", "no host memory for %zu bytes", bytes);
        return NULL;
    }
    fill_with_noise(data, bytes, dtype, seed);
    ga_array *a = ga_from_host(q, dtype, shape, data);
    free(data);
    return a;
}

/* ---- Recipes ---- */

static ga_array *stencil(const ga_array *a)
{
    return ga_subtract(GA_LAZY, ga_slice(a, "1:, 1:"), ga_slice(a, ":-1, -2::-1"));
}

static ga_array *transpose(const ga_array *a)
{
    return ga_transpose(GA_LAZY, a, GA_ALL_AXES);
}

static ga_array *swap_outer_axes(const ga_array *a)
{
    return ga_add(GA_LAZY, ga_permute(a, GA_AXES(1, 0, 2)), 1);
}

static ga_array *pad_and_roll(const ga_array *a)
{
    const ga_array *padded = ga_pad(GA_LAZY, a, GA_INTS(1, 2), GA_INTS(3), GA_PAD_REFLECT);
    return ga_roll(GA_LAZY, padded, GA_INTS(5, -7), GA_AXES(0, 1));
}

/* The rows have at least 128 elements, so any i8 is an index. */
static ga_array *take(const ga_array *a)
{
    return ga_take(GA_LAZY, a, noise(ga_queue_of(a), GA_I8, GA_SHAPE(77), 3), 1);
}

/* The indices are a permutation, as the size is no multiple of 7. */
static ga_array *put_and_take(const ga_array *a)
{
    const ga_array *in_order = ga_arange(GA_LAZY, ga_queue_of(a), GA_I32, 0, ga_size(a), 1);
    const ga_array *indices = ga_eval(GA_NEW, "i, n -> 7 * i % n", GA_ARGS(in_order, ga_size(a)));
    ga_array *target = noise(ga_queue_of(a), ga_dtype_of(a), ga_shape(a), 3);
    return ga_take(GA_LAZY, ga_put(target, indices, a), indices, 0);
}

static ga_array *running_sum(const ga_array *a)
{
    return ga_cumulative_sum(GA_LAZY, a, 1);
}

static ga_array *running_product(const ga_array *a)
{
    return ga_cumulative_prod(GA_LAZY, a, 1);
}

static ga_array *running_peak(const ga_array *a)
{
    return ga_accumulate(GA_LAZY, GA_REDUCE_MAX, a, GA_ACCUMULATE_OPTS(.axis = 1));
}

static ga_array *cosine_transform(const ga_array *a)
{
    return ga_dct(GA_LAZY, a, 2, NULL);
}

static ga_array *fft(const ga_array *a)
{
    return ga_fft(GA_LAZY, a, GA_FFT_OPTS(.axes = GA_AXES(1)));
}

static ga_array *ifft(const ga_array *a)
{
    return ga_ifft(GA_LAZY, a, GA_FFT_OPTS(.axes = GA_AXES(1)));
}

static ga_array *rfft(const ga_array *a)
{
    return ga_rfft(GA_LAZY, a, NULL);
}

static ga_array *irfft(const ga_array *a)
{
    return ga_irfft(GA_LAZY, a, NULL);
}

static ga_array *filter(const ga_array *a)
{
    const ga_array *spectrum = rfft(a);
    const ga_array *gains = noise(ga_queue_of(a), GA_C64, GA_SHAPE(ga_extent(spectrum, 1)), 3);
    return irfft(ga_multiply(GA_LAZY, spectrum, gains));
}

static ga_array *summed_power(const ga_array *a)
{
    return ga_sum(GA_LAZY, ga_abs2(GA_LAZY, fft(a)), GA_AXES(0));
}

static ga_array *of_each_row(ga_reduction reduction, const ga_array *a)
{
    return ga_reduce(GA_LAZY, reduction, a, GA_REDUCE_OPTS(.axes = GA_AXES(1), .keepdims = true));
}

static ga_array *standardise(const ga_array *a)
{
    const ga_array *centred = ga_subtract(GA_LAZY, a, of_each_row(GA_REDUCE_MEAN, a));
    return ga_divide(GA_LAZY, running_sum(centred), of_each_row(GA_REDUCE_STD, a));
}

static ga_array *normalised_spectrum(const ga_array *a)
{
    const ga_array *spectrum = rfft(a);
    const ga_array *peak = of_each_row(GA_REDUCE_MAX, ga_abs(GA_LAZY, spectrum));
    const ga_array *shifted = ga_fftshift(GA_LAZY, spectrum, GA_AXES(1));
    return ga_divide(GA_LAZY, ga_add(GA_LAZY, shifted, ga_flip(spectrum, GA_AXES(1))), peak);
}

static ga_array *channelize(const ga_array *a)
{
    const ga_array *taps = noise(ga_queue_of(a), GA_F32, GA_SHAPE(ga_extent(a, 1), 4), 3);
    return fft(ga_sum(GA_LAZY, ga_multiply(GA_LAZY, ga_windows(a, 0, 4, 1), taps), GA_AXES(2)));
}

static ga_array *plane_spectrum(const ga_array *a)
{
    return ga_rfft(GA_LAZY, a, GA_FFT_OPTS(.axes = GA_AXES(1, 2)));
}

static ga_array *sort(const ga_array *a)
{
    return ga_sort(GA_LAZY, a, NULL);
}

static ga_array *argsort(const ga_array *a)
{
    return ga_argsort(GA_LAZY, a, NULL);
}

static ga_array *weighted_histogram(const ga_array *a)
{
    return ga_histogram(GA_LAZY, a,
                        GA_HISTOGRAM_OPTS(.bins = 99, .low = -1, .high = 1, .weights = a));
}

/* Each element is compared with the one at its own rank among the chosen. */
static ga_array *select_and_restore(const ga_array *a)
{
    const ga_array *mask = ga_greater(GA_LAZY, a, 0);
    const ga_array *ranks = ga_subtract(GA_LAZY, ga_cumulative_sum(GA_LAZY, mask, 0), 1);
    return ga_where(GA_LAZY, mask,
                    ga_take(GA_LAZY, ga_masked_select(GA_NEW, a, mask, NULL), ranks, 0), a);
}

static ga_array *add_random(const ga_array *a)
{
    ga_rng rng = {.seed = 1};
    ga_queue *q = ga_queue_of(a);
    return ga_eval(GA_LAZY, "a, b, c -> a + b + c",
                   GA_ARGS(ga_random_uniform(GA_LAZY, q, GA_F32, ga_shape(a), &rng),
                           ga_random_normal(GA_LAZY, q, GA_F32, ga_shape(a), &rng),
                           ga_random_integers(GA_LAZY, q, GA_I8, ga_shape(a), -3, 4, &rng)));
}

static ga_array *gram_matrix(const ga_array *a)
{
    return ga_matmul(GA_LAZY, a, ga_permute(a, GA_ALL_AXES));
}

static ga_array *convolve_with_corner(const ga_array *a)
{
    return ga_convolve(GA_LAZY, a, ga_slice(a, ":3, :5"), NULL);
}

static ga_array *change_rate(const ga_array *a)
{
    return ga_resample_poly(GA_LAZY, a, GA_FILTER_OPTS(.up = 2, .down = 3));
}

static ga_array *run_sections(const ga_array *a)
{
    static const double sos[] = {0.1, 0.2, 0.1, 1, -1.2, 0.5, 1, -2, 1, 1, -1.8, 0.9};
    return ga_sosfilt(GA_LAZY, a, sos, 2, NULL);
}

static ga_array *add_neighbours(const ga_array *a)
{
    ga_array *sum = ga_negative(GA_LAZY, a);
    for (int k = 0; k < 4; k++)
        sum = ga_add(GA_LAZY, sum, ga_roll(GA_LAZY, a, GA_INTS(k % 2 ? 1 : -1), GA_AXES(k / 2)));
    return sum;
}

/* ---- Formulas ----
 * Each is a sum of terms of like size, none of them NaN, so that a wrong term shows. */

static const char bool_operations[] =
    "i8(a & b) + 2 * i8(a | b) + 4 * i8(a ^ b) + 8 * i8(~a) + 16 * i8(a < b) + 32 * i8(a == b)";

static const char integer_operations[] =
    "a * b + a // b + a % b + a // (b % 9) + a ** (b & 3) + (a << (b & 7)) + (a >> (b & 7)) + "
    "(a & b) + 3 * (a | b) + 5 * (a ^ ~b) + abs(a) + sign(b) - square(a) + maximum(a, b) + "
    "3 * minimum(a, b) + clip(a, 3, 99) + (a if a < b else -b)";

static const char real_arithmetic[] =
    "a * b + a / (b + 2) + a // 0.25 + a % 0.25 + floor(4 * a) + ceil(4 * b) + round(8 * a) + "
    "trunc(8 * b) + abs(a) + sign(b) + copysign(a, b) + nextafter(a, b) + maximum(a, b) + "
    "2 * minimum(a, b) + clip(a, -0.5, 0.5) + reciprocal(a + 2) + signbit(a) + isfinite(a) + "
    "isnan(b) + isinf(b) + (a if a < b else -b)";

#define FUNCTIONS                                                                               \
    "sqrt(a + 1) + exp(a) + expm1(b) + log(a + 2) + log1p(b / 2) + log2(b + 2) + log10(a + 3) " \
    "+ sin(a) + cos(b) + tan(a) + asin(a) + acos(b) + atan(a / 2) + sinh(a) + cosh(b) + "       \
    "tanh(a) + asinh(b / 2) + acosh(a + 3) + atanh(b / 2) + (a + 2) ** b"

static const char real_functions[] =
    FUNCTIONS " + atan2(a, b) + hypot(a, b) + logaddexp(a, b) + erf(a) + erfc(b) + sinc(a)";

static const char complex_operations[] =
    FUNCTIONS " + a * conj(b) + a / (b + 2) + abs(a) + abs2(b) + angle(a) + sign(b) + "
              "cis(real(a)) + complex(imag(a), real(b)) + maximum(a, b)";

/* ---- The table ---- */

const selftest_case selftest_cases[] = {
    {"map", "contiguous", GA_F32, {10007}, .formula = "2 * a + b"},
    {"map", "strided", GA_F32, {45, 301}, .function = stencil},
    {"map", "tiled", GA_F32, {128, 192}, .function = transpose},
    {"map", "tiled, odd lines", GA_I8, {259, 70}, .function = transpose},
    {"map", "joined lines", GA_I16, {5, 7, 27}, .function = swap_outer_axes},

    {"index", "pad and roll", GA_F32, {17, 45}, .function = pad_and_roll},
    {"index", "gather", GA_C64, {9, 200}, .function = take},
    {"index", "scatter", GA_F32, {1000}, .function = put_and_take, .restores_input = true},

    {"ops", "bools", GA_BOOL, {1000}, .formula = bool_operations},
    {"ops", "signed integers", GA_I32, {1000}, .formula = integer_operations},
    {"ops", "unsigned integers", GA_U8, {1000}, .formula = integer_operations},
    {"ops", "long integers", GA_I64, {1000}, .formula = integer_operations},
    {"ops", "casts", GA_F32, {1000}, .formula = "f16(a) * f16(b) + i8(200 * a) + u16(9 * b)"},
    {"ops", "real arithmetic", GA_F32, {1000}, .formula = real_arithmetic},
    {"ops", "real functions", GA_F32, {1000}, .formula = real_functions},
    {"ops", "real functions", GA_F64, {1000}, .formula = real_functions},
    {"ops", "complex functions", GA_C64, {1000}, .formula = complex_operations},

    {"reduce", "sum of rows", GA_F32, {37, 1000}, .reduction = ga_sum},
    {"reduce", "sum, split", GA_F32, {1, 300001}, .reduction = ga_sum},
    {"reduce", "sum of columns, split", GA_I16, {1, 9001, 17}, .reduction = ga_sum},
    {"reduce", "prod", GA_I32, {3, 77}, .formula = "a | 1", .reduction = ga_prod},
    {"reduce", "prod", GA_F32, {5, 1000}, .formula = "1 + a / 8", .reduction = ga_prod},
    {"reduce", "min", GA_I16, {3, 70, 33}, .reduction = ga_min},
    {"reduce", "max", GA_F32, {370, 3}, .reduction = ga_max},
    {"reduce", "argmin", GA_I8, {5, 1000}, .reduction = ga_argmin},
    {"reduce", "argmax, split", GA_F32, {1, 300001}, .reduction = ga_argmax},
    {"reduce", "var", GA_C64, {5, 1000}, .reduction = ga_var},
    {"reduce", "mean", GA_F64, {5, 1000}, .reduction = ga_mean},
    {"reduce", "std", GA_F32, {3, 70, 33}, .reduction = ga_std},
    {"reduce", "any", GA_F32, {99, 70}, .formula = "a > 0.98", .reduction = ga_any},

    {"scan", "sum of rows", GA_F32, {5, 1000}, .function = running_sum},
    {"scan", "sum, split", GA_I32, {1, 300001}, .function = running_sum},
    {"scan", "max, split", GA_F32, {1, 300001}, .function = running_peak},
    {"scan", "prod of rows", GA_F32, {5, 999}, .formula = "1 + a / 8", .function = running_product},
    {"scan",
     "prod of columns",
     GA_I32,
     {3, 70, 33},
     .formula = "a | 1",
     .function = running_product},

    /* Between them, these lengths take nearly every radix of both styles. */
    {"fft", "2 points", GA_C64, {37, 2}, .function = fft},
    {"fft", "8 points", GA_C64, {37, 8}, .function = fft},
    {"fft", "16 points", GA_C64, {37, 16}, .function = fft},
    {"fft", "200 points", GA_C64, {9, 200}, .function = fft},
    {"fft", "270 points", GA_C64, {9, 270}, .function = fft},
    {"fft", "352 points", GA_C64, {9, 352}, .function = fft},
    {"fft", "432 points", GA_C64, {9, 432}, .function = fft},
    {"fft", "525 points", GA_C64, {9, 525}, .function = fft},
    {"fft", "700 points", GA_C64, {9, 700}, .function = fft},
    {"fft", "1200 points", GA_C64, {9, 1200}, .function = fft},
    {"fft", "1344 points", GA_C64, {9, 1344}, .function = fft},
    {"fft", "3861 points", GA_C64, {9, 3861}, .function = fft},
    {"fft", "4096 points, inverse", GA_C64, {9, 4096}, .function = ifft},

    {"fft", "97 points, Bluestein", GA_C64, {9, 97}, .function = fft},
    {"fft", "65536 points, two sweeps", GA_C64, {1, 65536}, .function = fft},
    {"fft", "10007 points, long Bluestein", GA_C64, {1, 10007}, .function = fft},
    {"fft", "90 points, strided", GA_C64, {2, 90, 33}, .function = fft},
    {"fft", "360 points", GA_C128, {9, 360}, .function = fft},
    {"fft", "1000 real points", GA_F32, {9, 1000}, .function = rfft},
    {"fft", "1000 real points, inverse", GA_C64, {9, 501}, .function = irfft},
    {"fft", "4096 real points, inverse", GA_C64, {9, 2049}, .function = irfft},
    {"fft", "2018 real points, inverse", GA_C128, {9, 1010}, .function = irfft},
    {"fft", "75 real points, twins", GA_F32, {9, 75}, .function = rfft},
    {"fft", "65536 real points, two sweeps", GA_F32, {3, 65536}, .function = rfft},
    {"fft", "fused convolution", GA_F32, {9, 512}, .function = filter},
    {"fft", "summed spectra", GA_C64, {99, 256}, .function = summed_power},
    {"fft", "cosine transform", GA_F32, {9, 256}, .function = cosine_transform},

    {"row", "reductions and a scan", GA_F32, {9, 1000}, .function = standardise},
    {"row", "the same, strided", GA_F32, {2, 50, 33}, .function = standardise},
    {"row", "a shifted spectrum", GA_F32, {9, 256}, .function = normalised_spectrum},
    {"row", "a sum before an FFT", GA_C64, {21, 256}, .function = channelize},
    {"row", "planes", GA_F32, {3, 24, 32}, .function = plane_spectrum},

    {"sort", "medians of short rows", GA_F32, {300, 9}, .reduction = ga_median},
    {"sort", "indices of rows", GA_F32, {5, 200}, .function = argsort},
    {"sort", "a long line", GA_I16, {100003}, .function = sort},

    {"scatter", "weighted histogram", GA_F32, {10007}, .function = weighted_histogram},
    {"scatter",
     "selection",
     GA_F32,
     {10016},
     .function = select_and_restore,
     .restores_input = true},

    {"random", "three distributions", GA_F32, {1000}, .function = add_random},

    {"matmul", "real", GA_F32, {70, 100}, .function = gram_matrix},
    {"matmul", "complex", GA_C64, {21, 19}, .function = gram_matrix},

    {"filter", "direct, on two axes", GA_F32, {40, 100}, .function = convolve_with_corner},
    {"filter", "a change of rate", GA_C64, {3000}, .function = change_rate},
    {"filter", "sections", GA_F32, {3, 1001}, .function = run_sections},
    {"filter", "periodic stencil", GA_F32, {21, 70}, .function = add_neighbours},
};

const int selftest_case_count = LENGTH(selftest_cases);

ga_status run_selftest_case(ga_queue *q, const selftest_case *test, ga_check_report *report)
{
    ga_ints shape = {test->shape, 0};
    while (shape.n < MOST_CASE_AXES && test->shape[shape.n] > 0)
        shape.n++;
    const ga_array *input = noise(q, test->dtype, shape, 1), *recipe = input;
    if (test->formula) {
        char formula[GA_MAX_FORMULA_LENGTH];
        snprintf(formula, sizeof formula, "a, b -> %s", test->formula);
        recipe = ga_eval(GA_LAZY, formula, GA_ARGS(input, noise(q, test->dtype, shape, 2)));
    }
    if (recipe && test->function)
        recipe = test->function(recipe);
    if (test->reduction)
        recipe = test->reduction(GA_LAZY, recipe, GA_AXES(1));
    return ga_check(test->restores_input ? input : GA_NEW, recipe, GA_CHECK_OPTS(.report = report));
}
