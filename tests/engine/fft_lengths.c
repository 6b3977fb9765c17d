/* Values against FFTW, by length. Every length costs a build, so the four transforms take turns. */
#include <inttypes.h>

#include "base/integer.h"
#include "engine/engine.h"
#include "engine/fft/method.h"
#include "support/fourier.h"
#include "support/support.h"

static void check_pair(ga_queue *q, const fourier_pair *pair, const char *what, fourier_trial trial)
{
    const double error = error_on_pair(q, pair, trial);
    cr_expect(error <= fourier_limit(trial.precision, pair->length),
              "%s of %s of %" PRId64 " in %s, %s style: error %g. %s",
              fourier_calls[trial.transform].name, what, pair->length,
              ga_dtype_name(trial.precision), style_name(q), error, ga_last_error());
}

static void check(ga_queue *q, int64_t length, fourier_trial trial)
{
    const int64_t rows = ga_clamped((1 << 15) / length | 1, trial.in_columns ? 11 : 1, 75);
    fourier_pair pair = make_pair(rows, length);
    check_pair(q, &pair, "signals", trial);
    fill_with_impulses(&pair);
    check_pair(q, &pair, "impulses", trial);
    free_pair(&pair);
}

/* ---- Where the method changes ---- */

typedef int measure(const ga_traits *traits, int64_t length);

static int passes_of(const ga_traits *traits, int64_t length)
{
    ga_fft_passes passes;
    return ga_fft_choose_passes(traits, GA_C64, length, false, &passes) ? ga_fft_pass_count(&passes)
                                                                        : 0;
}

static int count_sweeps(const ga_traits *traits, ga_dtype dtype, int64_t length, bool strided)
{
    const ga_fft_node fft = {GA_TRANSFORM_FORWARD, .length = length};
    return ga_fft_choose_sweeps(traits, dtype, &fft, strided, (int64_t[GA_MAX_SWEEPS]){0});
}

static int sweeps_of(const ga_traits *traits, int64_t length)
{
    return count_sweeps(traits, GA_C64, length, false);
}

static int sweeps_in_double(const ga_traits *traits, int64_t length)
{
    return count_sweeps(traits, GA_C128, length, false);
}

static int sweeps_in_columns(const ga_traits *traits, int64_t length)
{
    return count_sweeps(traits, GA_C64, length, true);
}

static int64_t doubled(int64_t length)
{
    return 2 * length;
}

static int64_t next_prime(int64_t length)
{
    int64_t factor;
    do {
        length++;
        for (factor = 2; factor * factor <= length && length % factor;)
            factor++;
    } while (factor * factor <= length);
    return length;
}

typedef struct border {
    int64_t before, after;
} border;

static border find_border(const ga_queue *q, measure *method, int64_t from,
                          int64_t (*next)(int64_t))
{
    const ga_traits traits = ga_engine_traits(q);
    border found = {from, next(from)};
    while (method(&traits, found.after) == method(&traits, from)) {
        found = (border){found.after, next(found.after)};
        cr_assert_lt(found.after, 1 << 30);
    }
    return found;
}

static void check_border(ga_queue *q, border at, fourier_trial trial)
{
    check(q, at.before, trial);
    check(q, at.after, trial);
}

static const fourier_trial forward = {GA_TRANSFORM_FORWARD, .precision = GA_F32};

static void check_each_added_pass(ga_queue *q)
{
    const ga_traits traits = ga_engine_traits(q);
    for (border at = find_border(q, passes_of, 2, doubled); passes_of(&traits, at.after);
         at = find_border(q, passes_of, at.after, doubled))
        check_border(q, at, forward);
}

static void check_the_second_and_third_sweep(ga_queue *q)
{
    const border second = find_border(q, sweeps_of, 2, doubled);
    check_border(q, second, forward);
    check_border(q, find_border(q, sweeps_of, second.after, doubled), forward);
}

static void check_the_second_sweep_of_columns(ga_queue *q)
{
    check_border(q, find_border(q, sweeps_in_columns, 2, doubled),
                 (fourier_trial){GA_TRANSFORM_INVERSE, GA_F32, .in_columns = true});
}

static void check_the_second_sweep_of_real_pairs(ga_queue *q)
{
    need_fp64();
    const border points = find_border(q, sweeps_in_double, 2, doubled);
    check(q, 2 * points.before, (fourier_trial){GA_TRANSFORM_REAL_FORWARD, .precision = GA_F64});
    check(q, 2 * points.after, (fourier_trial){GA_TRANSFORM_REAL_FORWARD, .precision = GA_F64});
    check(q, 2 * points.after, (fourier_trial){GA_TRANSFORM_REAL_INVERSE, .precision = GA_F64});
}

static void check_both_ends_of_bluestein_in_one_sweep(ga_queue *q)
{
    check_border(q, (border){13, 17}, forward);
    check_border(q, find_border(q, sweeps_of, 17, next_prime), forward);
}

/* ---- Samples ---- */

static void check_a_seeded_sample(ga_queue *q)
{
    need_fp64();
    seed_random(ga_queue_traits(q)->style + 1);
    for (int k = 0; k < 4; k++) {
        const int64_t length = 1 + random_below(k % 2 ? 300 : 10000);
        check(q, k % 2 ? length : ga_fft_smooth_length(length, 13),
              (fourier_trial){(ga_transform)k, .precision = k == 1 || k == 2 ? GA_F64 : GA_F32});
    }
}

static void check_a_second_of_audio(ga_queue *q)
{
    check(q, 44100, (fourier_trial){GA_TRANSFORM_REAL_FORWARD, .precision = GA_F32});
}

static void check_an_image_of_prime_sides(ga_queue *q)
{
    enum { HEIGHT = 487, WIDTH = 619 };
    void *pixels = random_data(GA_F32, HEIGHT * WIDTH);
    const ga_scope scope = ga_scope_begin();
    const ga_array *image = ga_from_host(q, GA_F32, GA_SHAPE(HEIGHT, WIDTH), pixels);
    const ga_fft_opts *both = GA_FFT_OPTS(.axes = GA_AXES(0, 1));
    const double error =
        error_against_fftw(ga_rfft(GA_NEW, image, both), GA_TRANSFORM_REAL_FORWARD, image, both);
    cr_expect(error <= fourier_limit(GA_F32, WIDTH), "error %g", error);
    assert_ok(ga_scope_end(scope));
    free(pixels);
}

static void run_in_style(ga_kernel_style style, void (*body)(ga_queue *))
{
    ga_queue *q = open_queue_in_style(style);
    body(q);
    ga_queue_free(q);
}

/* Two tests, so that they can run side by side. */
/* `tier` is empty, or slow_ for the lengths whose kernels take longest to build. */
#define TEST_EACH_STYLE(tier, name)                       \
    Test(fft_lengths, tier##gpu_style_is_right_at_##name) \
    {                                                     \
        run_in_style(GA_STYLE_GPU, check_##name);         \
    }                                                     \
    Test(fft_lengths, tier##cpu_style_is_right_at_##name) \
    {                                                     \
        run_in_style(GA_STYLE_CPU, check_##name);         \
    }

TEST_EACH_STYLE(, each_added_pass)
TEST_EACH_STYLE(slow_, the_second_and_third_sweep)
TEST_EACH_STYLE(, the_second_sweep_of_columns)
TEST_EACH_STYLE(slow_, the_second_sweep_of_real_pairs)
TEST_EACH_STYLE(slow_, both_ends_of_bluestein_in_one_sweep)
TEST_EACH_STYLE(, a_seeded_sample)
TEST_EACH_STYLE(, a_second_of_audio)
TEST_EACH_STYLE(slow_, an_image_of_prime_sides)
