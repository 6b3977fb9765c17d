/* What pipelines of transforms and rolls cost in launches and memory, and that they stay right. */
#include "support/support.h"

static ga_queue *q;
static ga_scope scope;

static void begin(void)
{
    q = open_emulator();
    scope = ga_scope_begin();
}

static void end(void)
{
    cr_expect_eq(ga_scope_end(scope), GA_OK);
    ga_queue_free(q);
}

TestSuite(temporaries, .init = begin, .fini = end);

static ga_array *noise(ga_dtype dtype, ga_ints shape)
{
    ga_array *a = ga_empty(q, dtype, shape);
    void *data = random_data(dtype, ga_size(a));
    assert_ok(ga_write(a, data, (size_t)ga_size(a) * ga_dtype_size(dtype), dtype));
    free(data);
    return a;
}

static int count_in_plan(const char *fragment, const ga_array *out, const ga_array *recipe)
{
    char plan[2048];
    cr_assert_gt(ga_explain(plan, sizeof plan, out, recipe), 0);
    int count = 0;
    for (const char *at = plan; (at = strstr(at, fragment)); at++)
        count++;
    return count;
}

#define launches(out, recipe) count_in_plan("\n", out, recipe)
#define spills(out, recipe) count_in_plan("-> t", out, recipe)

static ga_array *fft_of_all(const ga_array *a)
{
    return ga_fft(GA_LAZY, a, GA_FFT_OPTS(.axes = GA_ALL_AXES));
}

Test(temporaries, a_transform_of_several_axes_works_in_its_output)
{
    const ga_array *x = noise(GA_C64, GA_SHAPE(4, 4, 4));
    ga_array *both = noise(GA_C64, GA_SHAPE(2, 4, 4, 4)), *out = ga_slice(both, "1");
    cr_expect_eq(spills(GA_NEW, fft_of_all(x)), 0);
    cr_expect_eq(spills(out, fft_of_all(out)), 0);
    assert_ok(ga_check(ga_copy(out, fft_of_all(x)), fft_of_all(x), NULL));
    ga_copy(out, x);
    assert_ok(ga_check(ga_copy(out, fft_of_all(out)), fft_of_all(x), NULL));

    /* Each place holds the first transforms only for a while. */
    const ga_array *once = fft_of_all(x), *twice = ga_concat(GA_LAZY, GA_ARGS(once, once), 0);
    assert_ok(ga_check(GA_NEW, twice, NULL));

    const ga_array *inverse = ga_irfft(GA_LAZY, x, GA_FFT_OPTS(.axes = GA_ALL_AXES));
    cr_expect_eq(count_in_plan("-> t1", GA_NEW, inverse), 0);
}

Test(temporaries, an_output_that_overlaps_the_input_is_written_last)
{
    ga_array *rows = noise(GA_C64, GA_SHAPE(5, 4));
    const ga_array *x = ga_slice(rows, ":4"), *before = ga_copy(GA_NEW, x);
    ga_array *out = ga_slice(rows, "1:");
    cr_expect_eq(launches(out, fft_of_all(x)), 2);
    assert_ok(ga_check(ga_copy(out, fft_of_all(x)), fft_of_all(before), NULL));
}

Test(temporaries, a_spectrum_that_cannot_fuse_is_kept_as_its_power)
{
    const ga_array *spectrum = ga_fft(GA_LAZY, noise(GA_C64, GA_SHAPE(1 << 11, 4)), NULL);
    const ga_array *power = ga_abs2(GA_LAZY, spectrum);
    const ga_array *scaled = ga_divide(GA_LAZY, power, ga_max(GA_LAZY, power, GA_ALL_AXES));
    cr_expect_eq(count_in_plan("-> t0 (32768 bytes: ", GA_NEW, ga_sum(GA_LAZY, scaled, GA_AXES(1))),
                 1);
    assert_ok(ga_check(GA_NEW, scaled, NULL));

    const ga_array *used_twice = ga_add(GA_LAZY, power, ga_real(GA_LAZY, spectrum));
    cr_expect_eq(count_in_plan("fft", GA_NEW, ga_max(GA_LAZY, used_twice, GA_ALL_AXES)), 1);
}

Test(temporaries, a_periodic_stencil_of_rolls_is_one_launch)
{
    const ga_array *u = ga_flip(noise(GA_F32, GA_SHAPE(3, 4, 5)), GA_AXES(1));
    ga_array *sum = ga_multiply(GA_LAZY, u, -6);
    for (int k = 0; k < 6; k++)
        sum = ga_add(GA_LAZY, sum, ga_roll(GA_LAZY, u, GA_INTS(k % 2 ? 1 : -1), GA_AXES(k / 2)));
    cr_expect_eq(launches(GA_NEW, sum), 1);
    assert_ok(ga_check(GA_NEW, sum, NULL));
}

Test(temporaries, a_plan_names_its_operations_and_dtypes)
{
    need_fp64();
    const ga_array *scaled = ga_multiply(GA_LAZY, ga_empty(q, GA_I16, GA_SHAPE(8)), 0.5);
    cr_expect_eq(count_in_plan("in0 -> out [multiply, i16 -> f64]\n", GA_NEW, scaled), 1);
}
