#include "array/fixture.h"

#include <stdlib.h>

ARRAY_SUITE(copy_many);

static ga_array *floats(ga_queue *q, int64_t count)
{
    return counted(q, GA_F32, GA_SHAPE(count));
}

static int64_t counter(ga_counter_id id)
{
    return ga_counter(queue, id);
}

/* ---- Values ---- */

Test(copy_many, swaps_and_rotates)
{
    FOR_EACH_STYLE (q) {
        ga_array *a = vector_of(q, GA_F32, 1, 2, 3), *b = vector_of(q, GA_F32, 4, 5, 6);
        ga_array *c = vector_of(q, GA_F32, 7, 8, 9);
        assert_ok(ga_copy_many(GA_COPIES({a, b}, {b, a})));
        assert_array(a, "f32 (3,)", 4, 5, 6);
        assert_array(b, "f32 (3,)", 1, 2, 3);

        assert_ok(ga_copy_many(GA_COPIES({a, b}, {b, c}, {c, a})));
        assert_array(a, "f32 (3,)", 1, 2, 3);
        assert_array(b, "f32 (3,)", 7, 8, 9);
        assert_array(c, "f32 (3,)", 4, 5, 6);
    }
}

static int64_t count_off_the_line(const ga_array *a, double first)
{
    double *values = numbers_in(a);
    int64_t wrong = 0;
    for (int64_t i = 0, size = ga_size(a); i < size; i++)
        wrong += values[i] != first + (double)i;
    free(values);
    return wrong;
}

Test(copy_many, reads_shifted_sources_before_it_writes)
{
    enum { COUNT = 300000 }; /* many work-groups */
    FOR_EACH_STYLE (q) {
        ga_array *a = floats(q, COUNT), *b = floats(q, COUNT);
        assert_ok(ga_copy_many(GA_COPIES({ga_slice(a, "1:"), ga_slice(b, ":-1")},
                                         {ga_slice(b, ":-1"), ga_slice(a, "1:")})));
        cr_assert_eq(count_off_the_line(ga_slice(a, "1:"), 0), 0);
        cr_assert_eq(count_off_the_line(ga_slice(b, ":-1"), 1), 0);

        /* The two outputs share an array, and each source reaches into both. */
        a = floats(q, COUNT);
        assert_ok(ga_copy_many(GA_COPIES({ga_slice(a, ":1000"), ga_slice(a, "-1000:")},
                                         {ga_slice(a, "1000:"), ga_slice(a, ":-1000")})));
        cr_assert_eq(count_off_the_line(ga_slice(a, ":1000"), COUNT - 1000), 0);
        cr_assert_eq(count_off_the_line(ga_slice(a, "1000:"), 0), 0);
    }
}

Test(copy_many, gives_a_later_launch_the_memory_as_it_was)
{
    for (int first = 0; first < 2; first++) {
        ga_array *x = counted(queue, GA_F32, GA_SHAPE(2, 3)), *sums = floats(queue, 3);
        ga_copy_pair pairs[2];
        pairs[first] = (ga_copy_pair){x, ga_cumulative_sum(GA_LAZY, x, 1)};
        pairs[1 - first] = (ga_copy_pair){sums, ga_sum(GA_LAZY, x, GA_AXES(0))};
        assert_ok(ga_copy_many((ga_copies){pairs, 2}));
        assert_array(x, "f32 (2, 3)", 0, 1, 3, 3, 7, 12);
        assert_array(sums, "f32 (3,)", 3, 5, 7);
    }
}

Test(copy_many, broadcasts_and_casts_each_value_as_a_copy_does)
{
    const ga_array *row = vector_of(queue, GA_F32, -1.5, 2.5, 300);
    ga_array *rows = ga_empty(queue, GA_C64, GA_SHAPE(2, 3));
    ga_array *bytes = ga_empty(queue, GA_U8, GA_SHAPE(3));
    ga_array *last = ga_slice(floats(queue, 1), "0");
    assert_ok(ga_copy_many(
        GA_COPIES({rows, row}, {bytes, ga_slice(row, "None")}, {last, ga_slice(row, "-1")})));
    assert_array(rows, "c64 (2, 3)", -1.5, 0, 2.5, 0, 300, 0, -1.5, 0, 2.5, 0, 300, 0);
    assert_array(bytes, "u8 (3,)", 0, 2, 255);
    assert_array(last, "f32 ()", 300);
}

Test(copy_many, takes_outputs_that_interleave)
{
    const ga_array *x = vector_of(queue, GA_F32, 1, 2, 3), *y = vector_of(queue, GA_F32, 4, 5, 6);
    ga_array *both = floats(queue, 6), *z = ga_empty(queue, GA_C64, GA_SHAPE(3));
    assert_ok(ga_copy_many(GA_COPIES({ga_slice(both, "::2"), x}, {ga_slice(both, "1::2"), y})));
    assert_array(both, "f32 (6,)", 1, 4, 2, 5, 3, 6);

    assert_ok(ga_copy_many(GA_COPIES({ga_real_view(z), y}, {ga_imag_view(z), x})));
    assert_array(z, "c64 (3,)", 4, 1, 5, 2, 6, 3);

    ga_array *table = counted(queue, GA_F32, GA_SHAPE(3, 2));
    ga_array *left = ga_slice(table, ":, 0"), *right = ga_slice(table, ":, 1");
    assert_ok(ga_copy_many(GA_COPIES({left, right}, {right, left})));
    assert_array(table, "f32 (3, 2)", 1, 0, 3, 2, 5, 4);
}

Test(copy_many, skips_what_is_empty)
{
    ga_array *a = floats(queue, 3), *none = ga_slice(a, "1:1");
    const ga_array *b = vector_of(queue, GA_F32, 7, 8, 9), *one = ga_slice(b, ":1");
    char plan[8] = "?";
    const ga_copies idle[] = {{NULL, 0}, GA_COPIES({none, one}, {none, none})};
    for (int i = 0; i < GA_LENGTH(idle); i++) {
        assert_ok(ga_copy_many(idle[i]));
        assert_ok(ga_prepare_many(idle[i]));
        cr_assert_eq(ga_explain_many(plan, sizeof plan, idle[i]), 0);
        cr_assert_str_empty(plan);
    }
    cr_assert_eq(new_launches(), 0);

    assert_ok(ga_copy_many(GA_COPIES({none, one}, {a, b}, {none, one})));
    assert_array(a, "f32 (3,)", 7, 8, 9);
    cr_assert_eq(new_launches(), 1);
}

/* ---- Refusals ---- */

/* All three calls refuse the list alike, and launch nothing. */
#define assert_list_refused(copies, status, fragment)        \
    do {                                                     \
        const ga_copies refused = copies;                    \
        cr_assert_eq(ga_copy_many(refused), status);         \
        assert_failed(status, fragment);                     \
        cr_assert_eq(ga_prepare_many(refused), status);      \
        assert_failed(status, fragment);                     \
        cr_assert_eq(ga_explain_many(NULL, 0, refused), -1); \
        assert_failed(status, fragment);                     \
        cr_assert_eq(new_launches(), 0);                     \
    } while (0)

Test(copy_many, refuses_outputs_that_overlap_and_writes_nothing)
{
    ga_array *a = floats(queue, 6), *other = floats(queue, 2);
    const ga_array *nine = vector_of(queue, GA_F32, 9);
    ga_array *const overlapping[][2] = {
        {a, a},
        {a, ga_flip(a, GA_ALL_AXES)},
        {ga_slice(a, ":3"), ga_slice(a, "2:")},
        {ga_slice(a, "::2"), ga_slice(a, "1::3")},
        {ga_slice(a, "1"), ga_slice(ga_reinterpret(a, GA_U8), "7")},
    };
    for (int i = 0; i < GA_LENGTH(overlapping); i++)
        assert_list_refused(
            GA_COPIES({overlapping[i][0], nine}, {other, nine}, {overlapping[i][1], nine}),
            GA_ERR_ARGUMENT, "overlap");
    assert_array(a, "f32 (6,)", 0, 1, 2, 3, 4, 5);
    assert_array(other, "f32 (2,)", 0, 1);
}

Test(copy_many, refuses_a_bad_pair_and_writes_nothing)
{
    ga_array *a = floats(queue, 3), *b = floats(queue, 3);
    const ga_array *x = vector_of(queue, GA_F32, 7, 8, 9);
    const struct {
        ga_copy_pair pair;
        ga_status status;
        const char *fragment;
    } bad[] = {
        {{NULL, x}, GA_ERR_ARGUMENT, "NULL"},
        {{GA_NEW, x}, GA_ERR_ARGUMENT, "GA_NEW"},
        {{GA_LAZY, x}, GA_ERR_ARGUMENT, "GA_LAZY"},
        {{ga_broadcast_to(b, GA_SHAPE(2, 3)), x}, GA_ERR_ARGUMENT, "read-only"},
        {{ga_copy(GA_LAZY, b), x}, GA_ERR_ARGUMENT, "a recipe"},
        {{b, NULL}, GA_ERR_ARGUMENT, "NULL"},
        {{b, GA_NEW}, GA_ERR_ARGUMENT, "GA_NEW"},
        {{b, GA_LAZY}, GA_ERR_ARGUMENT, "GA_LAZY"},
        {{b, floats(queue, 4)}, GA_ERR_SHAPE, "does not broadcast"},
        {{ga_slice(b, ":0"), x}, GA_ERR_SHAPE, "does not broadcast"},
        {{b, counted(queue, GA_C64, GA_SHAPE(3))}, GA_ERR_DTYPE, "imaginary"},
    };
    for (int i = 0; i < GA_LENGTH(bad); i++) {
        assert_list_refused(GA_COPIES({a, x}, bad[i].pair), bad[i].status, bad[i].fragment);
        assert_list_refused(GA_COPIES(bad[i].pair, {a, x}), bad[i].status, bad[i].fragment);
    }
    assert_list_refused(GA_COPIES({a, x}, {b, floats(queue, 4)}), GA_ERR_SHAPE,
                        "copy 1: shape (4,)");
    assert_array(a, "f32 (3,)", 0, 1, 2);
    assert_array(b, "f32 (3,)", 0, 1, 2);
}

Test(copy_many, refuses_a_malformed_list)
{
    const ga_copy_pair pair = {floats(queue, 3), floats(queue, 3)};
    assert_list_refused(((ga_copies){NULL, 1}), GA_ERR_ARGUMENT, "_many: ");
    assert_list_refused(((ga_copies){&pair, -1}), GA_ERR_ARGUMENT, "_many: ");
}

Test(copy_many, keeps_the_failure_of_an_argument)
{
    ga_array *a = floats(queue, 3), *b = floats(queue, 4);
    const ga_array *bad = ga_add(GA_LAZY, a, b);
    cr_assert_eq(ga_copy_many(GA_COPIES({a, ga_flip(a, GA_ALL_AXES)}, {b, bad})), GA_ERR_SHAPE);
    assert_failed(GA_ERR_SHAPE, "ga_add: shapes (3,) and (4,) do not broadcast");
    assert_array(a, "f32 (3,)", 0, 1, 2);
}

Test(copy_many, refuses_outputs_of_two_contexts)
{
    const ga_device *device = ga_queue_device(queue);
    ga_context *context = ga_context_new((ga_devices){&device, 1});
    ga_queue *other = ga_queue_new(context, 0, 0);
    ga_array *here = floats(queue, 3), *there = floats(other, 3);
    assert_list_refused(GA_COPIES({here, floats(queue, 3)}, {there, floats(other, 3)}),
                        GA_ERR_QUEUE, "_many: ");
    ga_queue_free(other);
    ga_context_free(context);
}

Test(copy_many, takes_as_many_copies_as_its_limit_and_no_more)
{
    ga_array *table = counted(queue, GA_F32, GA_SHAPE(GA_MAX_COPIES + 1, 3));
    ga_copy_pair pairs[GA_MAX_COPIES + 1];
    for (int row = 0; row <= GA_MAX_COPIES; row++) {
        const ga_array *next = ga_slice(table, "%d", (row + 1) % GA_MAX_COPIES);
        pairs[row] = (ga_copy_pair){ga_slice(table, "%d", row), next};
    }
    assert_list_refused(((ga_copies){pairs, GA_MAX_COPIES + 1}), GA_ERR_LIMIT, "64");

    /* More arrays than one kernel takes, in one cycle. */
    assert_ok(ga_copy_many((ga_copies){pairs, GA_MAX_COPIES}));
    cr_assert_eq(count_off_the_line(ga_slice(table, ":-2"), 3), 0);
    cr_assert_eq(count_off_the_line(ga_slice(table, "-2"), 0), 0);
    cr_assert_eq(count_off_the_line(ga_slice(table, "-1"), 3 * GA_MAX_COPIES), 0);
}

/* ---- Looking ahead, profiling and verifying ---- */

static int64_t count_lines(const char *text)
{
    int64_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

Test(copy_many, can_be_explained_and_prepared_without_running)
{
    ga_array *x = counted(queue, GA_F32, GA_SHAPE(2, 3)), *sums = floats(queue, 3);
    const ga_copies copies =
        GA_COPIES({x, ga_cumulative_sum(GA_LAZY, x, 1)}, {sums, ga_sum(GA_LAZY, x, GA_AXES(0))});
    char plan[1024], head[4];
    const int64_t length = ga_explain_many(plan, sizeof plan, copies);
    cr_assert(length > 4 && length == (int64_t)strlen(plan), "%s", plan);
    cr_assert_eq(ga_explain_many(NULL, 0, copies), length);
    cr_assert_eq(ga_explain_many(head, sizeof head, copies), length);
    cr_assert(strlen(head) == 3 && strncmp(head, plan, 3) == 0);
    cr_assert_eq(counter(GA_COUNT_CACHED_KERNELS), 0);

    assert_ok(ga_prepare_many(copies));
    cr_assert_eq(new_launches(), 0);
    assert_array(x, "f32 (2, 3)", 0, 1, 2, 3, 4, 5);

    const int64_t kernels = counter(GA_COUNT_CACHED_KERNELS);
    assert_ok(ga_copy_many(copies));
    assert_array(sums, "f32 (3,)", 3, 5, 7);
    cr_assert_eq(counter(GA_COUNT_CACHED_KERNELS), kernels);
    cr_assert_eq(new_launches(), count_lines(plan), "%s", plan);
}

Test(copy_many, of_one_pair_has_the_plan_of_a_copy)
{
    const ga_array *x = counted(queue, GA_F32, GA_SHAPE(4, 8));
    const ga_array *power = ga_abs2(GA_LAZY, ga_fft(GA_LAZY, x, NULL));
    ga_array *out = ga_empty_like(x);
    char many[1024], one[1024];
    cr_assert_gt(ga_explain_many(many, sizeof many, GA_COPIES({out, power})), 0);
    cr_assert_gt(ga_explain(one, sizeof one, out, power), 0);
    cr_assert_str_eq(many, one);
}

Test(copy_many, is_profiled_with_one_read_of_a_shared_input_and_each_write)
{
    enum { COUNT = 1000 };
    ga_queue *timed = ga_queue_new(ga_queue_context(queue), 0, GA_QUEUE_TIMED);
    const ga_array *x = floats(timed, COUNT);
    ga_array *next = ga_empty_like(x), *shorts = ga_empty(timed, GA_I16, GA_SHAPE(COUNT));
    assert_ok(ga_profile_start(timed));
    assert_ok(ga_copy_many(GA_COPIES({next, ga_add(GA_LAZY, x, 1)}, {shorts, x})));
    ga_profile *profile = ga_profile_stop(timed);
    cr_assert_eq(count_off_the_line(next, 1) + count_off_the_line(shorts, 0), 0);

    const ga_profile_row *row = ga_profile_row_at(profile, 0);
    cr_assert(row && row->count == 1 && !ga_profile_row_at(profile, 1));
    cr_assert_eq(row->bytes, (int64_t)COUNT * (4 + 4 + 2));
    ga_profile_free(profile);
    ga_queue_free(timed);
}

static void open_verifying_fixture(void)
{
    setenv("GPUARRAY_VERIFY", "1", 1);
    cr_redirect_stderr(); /* the totals at exit */
    open_fixture();
}

TestSuite(copy_many_verified, .init = open_verifying_fixture, .fini = close_fixture);

static ga_host_value doubled(const ga_host_value *args, ga_dtype dtype, void *user)
{
    (void)dtype;
    (void)user;
    return (ga_host_value){2 * args[0].re, 0};
}

Test(copy_many_verified, fails_whichever_output_is_wrong)
{
    ga_op *op = ga_op_new(GA_OP_DESC(.name = "twice", .params = "x",
                                     .body = "return x == 12 ? 25 : 2 * x;", .host = doubled));
    for (int wrong = -1; wrong < 3; wrong++) {
        ga_array *x[3];
        ga_copy_pair pairs[3];
        for (int k = 0; k < 3; k++)
            x[k] = vector_of(queue, GA_F32, k, k == wrong ? 12 : 5, 7);
        /* A rotation, so each reference must be made before any output is written. */
        for (int k = 0; k < 3; k++)
            pairs[k] = (ga_copy_pair){x[(k + 1) % 3], ga_op_apply(GA_LAZY, op, GA_ARGS(x[k]))};

        if (wrong < 0) {
            assert_ok(ga_copy_many((ga_copies){pairs, 3}));
            assert_array(x[0], "f32 (3,)", 4, 10, 14);
        } else {
            cr_assert_eq(ga_copy_many((ga_copies){pairs, 3}), GA_ERR_MISMATCH, "pair %d", wrong);
            assert_failed(GA_ERR_MISMATCH, "is 25 where 24 is expected");
        }
    }
    ga_op_free(op);
}
