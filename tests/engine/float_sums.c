#include <math.h>

#include "support/support.h"

enum { LENGTH = 1 << 25 };

static void expect_tenths(const ga_queue *q, const ga_array *sums, double terms)
{
    float values[32];
    const int64_t count = ga_size(sums);
    cr_assert(count > 0 && count <= 32, "%s", ga_last_error());
    assert_ok(ga_read(values, (size_t)count * sizeof *values, GA_F32, sums));
    const double exact = terms * (double)0.1F;
    for (int k = 0; k < count; k++)
        cr_expect_leq(fabs(values[k] - exact), 1e-6 * exact, "%s style: %.9g is not %.9g",
                      style_name(q), values[k], exact);
}

static float total_of(const ga_array *x)
{
    float total;
    assert_ok(ga_read(&total, sizeof total, GA_F32, ga_sum(GA_LAZY, x, GA_ALL_AXES)));
    return total;
}

static void set(ga_array *x, int at, float value)
{
    assert_ok(ga_write(ga_slice(x, "%d", at), &value, sizeof value, GA_F32));
}

static void check_accuracy(const ga_queue *q, const ga_array *x)
{
    expect_tenths(q, ga_sum(GA_NEW, x, GA_ALL_AXES), LENGTH);
    expect_tenths(q, ga_sum(GA_NEW, ga_reshape(x, GA_SHAPE(-1, 2)), GA_AXES(0)), LENGTH / 2.0);
    expect_tenths(q, ga_sum(GA_NEW, ga_reshape(x, GA_SHAPE(-1, 32)), GA_AXES(0)), LENGTH / 32.0);
    expect_tenths(q, ga_slice(ga_cumulative_sum(GA_NEW, x, 0), "-1"), LENGTH);
}

static void check_infinities(ga_array *x)
{
    set(x, 12345, INFINITY);
    cr_expect_eq(total_of(x), INFINITY);
    set(x, LENGTH - 9, -INFINITY);
    cr_expect(isnan(total_of(x)));
    set(x, 12345, -3e38F);
    cr_expect_eq(total_of(x), -INFINITY);
    set(x, LENGTH - 9, -3e38F);
    cr_expect_eq(total_of(x), -INFINITY, "an overflow");
}

/* Terms of both signs nearly cancel, so another order would show in the last bits. */
static void check_repeatability(ga_array *x)
{
    float *data = random_data(GA_F32, LENGTH);
    assert_ok(ga_write(x, data, LENGTH * sizeof *data, GA_F32));
    free(data);
    const float first = total_of(x);
    for (int run = 0; run < 4; run++)
        cr_expect_eq(total_of(x), first);
}

Test(float_sums, slow_long_ones_are_accurate_keep_infinities_and_repeat_exactly)
{
    FOR_EACH_STYLE (q) {
        const ga_scope scope = ga_scope_begin();
        ga_array *x = ga_full(q, GA_F32, GA_SHAPE(LENGTH), 0.1);
        check_accuracy(q, x);
        check_infinities(x);
        check_repeatability(x);
        assert_ok(ga_scope_end(scope));
    }
}
