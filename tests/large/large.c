/* Arrays past 2^31 elements. Each is made and checked on the device; only samples come back. */
#include "support/support.h"

enum { ROWS = 46349, COLUMNS = 46351, PERIOD = 251 };
static const int64_t size = (int64_t)ROWS * COLUMNS;
static const int64_t past = ((int64_t)1 << 31) + 12345;

static ga_queue *q;
static ga_scope scope;

static void begin(void)
{
    q = open_queue();
    scope = ga_scope_begin();
}

static void end(void)
{
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

TestSuite(large, .init = begin, .fini = end);

/* Element k is k % PERIOD, a prime, so that no index that wraps finds the right value. */
static ga_array *pattern(void)
{
    uint8_t period[PERIOD];
    for (int k = 0; k < PERIOD; k++)
        period[k] = (uint8_t)k;
    const ga_array *x = ga_tile(GA_NEW, ga_from_host(q, GA_U8, GA_SHAPE(PERIOD), period),
                                GA_INTS(size / PERIOD + 1));
    return ga_slice(x, "0:%lld", (long long)size);
}

/* Of its first `count` elements. */
static int64_t pattern_sum(int64_t count)
{
    const int64_t rest = count % PERIOD;
    return count / PERIOD * (PERIOD * (PERIOD - 1) / 2) + rest * (rest - 1) / 2;
}

static ga_array *as_matrix(const ga_array *x)
{
    return ga_reshape(x, GA_SHAPE(ROWS, COLUMNS));
}

static ga_array *element(const ga_array *x, int64_t at)
{
    return ga_slice(ga_reshape(x, GA_SHAPE(-1)), "%lld", (long long)at);
}

static int64_t value_of(const ga_array *scalar)
{
    int64_t value;
    assert_ok(ga_read(&value, sizeof value, GA_I64, scalar));
    return value;
}

static int64_t sum_of(const ga_array *x)
{
    return value_of(ga_sum(GA_NEW, x, GA_ALL_AXES));
}

/* The ends, both sides of 2^31, and random places. */
static int64_t sample(int k)
{
    const int64_t edges[] = {0, INT32_MAX, (int64_t)INT32_MAX + 1, past, size - 1};
    return k < 5 ? edges[k] : random_below(size);
}
enum { SAMPLES = 64 };

Test(large, fill_and_add_reach_every_element)
{
    ga_array *x = ga_full(q, GA_U8, GA_SHAPE(size), 3);
    cr_expect_eq(sum_of(x), 3 * size);
    ga_add(x, x, pattern());
    cr_expect_eq(sum_of(x), 3 * size + pattern_sum(size));
    for (int k = 0; k < SAMPLES; k++) {
        const int64_t at = sample(k);
        cr_expect_eq(value_of(element(x, at)), 3 + at % PERIOD);
    }
}

Test(large, a_strided_copy_moves_every_element)
{
    const ga_array *x = as_matrix(pattern());
    ga_array *y = ga_copy(GA_NEW, ga_slice(x, "::-1, :"));
    cr_expect_eq(sum_of(y), pattern_sum(size));
    ga_copy_region(y, ":, ::2", x, ":, ::-2");
    for (int k = 0; k < SAMPLES; k++) {
        const int64_t at = sample(k), row = at / COLUMNS, column = at % COLUMNS;
        const int64_t from =
            column % 2 ? (ROWS - 1 - row) * COLUMNS + column : row * COLUMNS + COLUMNS - 1 - column;
        cr_expect_eq(value_of(element(y, at)), from % PERIOD);
    }
}

Test(large, a_transpose_moves_every_element)
{
    const ga_array *y = ga_transpose(GA_NEW, as_matrix(pattern()), GA_ALL_AXES);
    cr_expect_eq(sum_of(y), pattern_sum(size));
    for (int k = 0; k < SAMPLES; k++) {
        const int64_t at = sample(k);
        cr_expect_eq(value_of(element(y, at)), (at % ROWS * COLUMNS + at / ROWS) % PERIOD);
    }
}

Test(large, reductions_see_every_element_and_find_late_ones)
{
    ga_array *x = pattern();
    cr_expect_eq(sum_of(ga_sum(GA_NEW, as_matrix(x), GA_AXES(0))), pattern_sum(size));
    cr_expect_eq(value_of(element(ga_sum(GA_NEW, as_matrix(x), GA_AXES(1)), ROWS - 1)),
                 pattern_sum(size) - pattern_sum(size - COLUMNS));
    ga_copy(element(x, past), 255);
    ga_copy(element(x, size - 1), 255);
    cr_expect_eq(value_of(ga_argmax(GA_NEW, x, GA_ALL_AXES)), past);
}

Test(large, a_running_sum_carries_to_the_end)
{
    const ga_array *sums =
        ga_accumulate(GA_NEW, GA_REDUCE_SUM, pattern(), GA_ACCUMULATE_OPTS(.dtype = GA_U8));
    for (int k = 0; k < SAMPLES; k++) {
        const int64_t at = sample(k);
        cr_expect_eq(value_of(element(sums, at)), pattern_sum(at + 1) % 256);
    }
}

Test(large, take_and_put_reach_late_elements)
{
    ga_array *x = pattern();
    int64_t places[SAMPLES];
    uint8_t taken[SAMPLES];
    for (int k = 0; k < SAMPLES; k++)
        places[k] = sample(k);
    const ga_array *indices = ga_from_host(q, GA_I64, GA_SHAPE(SAMPLES), places);
    assert_ok(ga_read(taken, sizeof taken, GA_U8, ga_take(GA_NEW, x, indices, 0)));
    ga_put(x, indices, 255);
    for (int k = 0; k < SAMPLES; k++) {
        cr_expect_eq(taken[k], places[k] % PERIOD);
        cr_expect_eq(value_of(element(x, places[k])), 255);
    }
}

Test(large, bins_and_masks_reach_past_2_to_the_31)
{
    const ga_array *x = pattern();
    const ga_array *counts = ga_bincount(GA_NEW, x, GA_HISTOGRAM_OPTS(.bins = PERIOD));
    const ga_array *zeros = ga_flatnonzero(GA_NEW, ga_equal(GA_LAZY, x, 0), NULL);
    cr_expect_eq(sum_of(counts), size);
    cr_expect_eq(value_of(element(counts, 0)), ga_size(zeros));
    cr_expect_eq(value_of(element(zeros, -1)), (size - 1) / PERIOD * PERIOD);
}

Test(large, every_row_is_sorted_and_multiplied)
{
    const ga_array *x = as_matrix(pattern());
    const ga_array *tops = ga_top_k(GA_NEW, x, 2, NULL);
    cr_expect_eq(sum_of(tops), (int64_t)2 * ROWS * (PERIOD - 1));
    const ga_array *sums = ga_matmul(GA_NEW, x, ga_ones(q, GA_I32, GA_SHAPE(COLUMNS, 2)));
    cr_expect_eq(sum_of(sums), 2 * pattern_sum(size));
}
