/* Whatever an operation gives for inputs inside their estimates lies inside its own estimate. The
 * inputs are made uncertain on purpose, and the reference plays the device on others near them, so
 * no kernel is built. */
#include "array/fixture.h"

#include <stdio.h>

#include "layout/value.h"
#include "recipe/op.h"

enum { ROWS = 50, COLUMNS = 6, COUNT = ROWS * COLUMNS };

static ga_op *blur;

static ga_host_value first_argument(const ga_host_value *args, ga_dtype dtype, void *user)
{
    (void)dtype, (void)user;
    return args[0];
}

/* blur(x, w) is x, give or take 2^-8 of the larger of x and w. */
static void open_blurring_fixture(void)
{
    open_fixture();
    blur = ga_op_new(GA_OP_DESC(.name = "blur", .params = "x, w", .body = "return x;",
                                .host = first_argument, .epsilons = 0x1p15));
}

static void close_blurring_fixture(void)
{
    ga_op_free(blur);
    close_fixture();
}

TestSuite(estimates, .init = open_blurring_fixture, .fini = close_blurring_fixture);

/* A recipe as the checker sees it, and one of the values that it may have on a device. */
typedef struct blurred {
    const ga_array *recipe, *instance;
} blurred;

static double awkward_number(void)
{
    static const double listed[] = {0, 1, -1, 2, -2, 0.5, M_PI_2, -M_PI, 100, 89, 1e-30};
    return random_below(2) ? listed[random_below(GA_LENGTH(listed))] : 4 * random_real();
}

/* Its instance strays by up to `part` of what is allowed. */
static blurred blurred_input(ga_dtype dtype, double part)
{
    static const double radii[] = {0, 1e-6, 0.01, 0.3, 3};
    const int parts = ga_dtype_is_complex(dtype) ? 2 : 1;
    double centres[2 * COUNT], others[2 * COUNT], widths[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const double radius = radii[random_below(GA_LENGTH(radii))];
        widths[i] = 256 * radius;
        for (int at = i * parts; at < (i + 1) * parts; at++) {
            centres[at] = awkward_number();
            const double stray = random_below(2) ? random_real() : random_below(2) ? 0.99 : -0.99;
            others[at] = centres[at] + part * radius * stray / parts;
        }
    }
    const ga_ints shape = GA_SHAPE(ROWS, COLUMNS);
    const ga_array *x = array_of_numbers(queue, dtype, shape, (numbers){centres, parts * COUNT});
    const ga_array *w = array_of_numbers(queue, GA_F32, shape, (numbers){widths, COUNT});
    return (blurred){ga_op_apply(GA_LAZY, blur, GA_ARGS(x, w)),
                     array_of_numbers(queue, dtype, shape, (numbers){others, parts * COUNT})};
}

/* Gives the number of elements that were checked. */
static int64_t assert_allowed(blurred x, const char *name)
{
    static ga_number values[COUNT];
    const ga_dtype dtype = ga_dtype_of(x.instance);
    const size_t bytes = (size_t)ga_size(x.instance) * ga_dtype_size(dtype);
    assert_ok(ga_reference(values, bytes, dtype, x.instance));
    ga_check_report report = {0};
    ga_check(ga_from_host(queue, dtype, ga_shape(x.instance), values), x.recipe,
             GA_CHECK_OPTS(.report = &report));
    cr_assert(report.size > 0 && report.differing == 0, "%s: %s", name, ga_last_error());
    ga_clear_error();
    return report.size - report.unchecked;
}

static blurred applied(const char *formula, const blurred *x)
{
    return (blurred){
        ga_eval(GA_LAZY, formula, GA_ARGS(x[0].recipe, x[1].recipe, x[2].recipe)),
        ga_eval(GA_LAZY, formula, GA_ARGS(x[0].instance, x[1].instance, x[2].instance))};
}

/* Every operation that takes these operands. */
static void assert_operations_allowed(const blurred *operands, const char *kind)
{
    static const char *const arguments[] = {"", "a", "a, b", "a, b, c"};
    int64_t checked = 0, tried = 0;
    for (int id = GA_OP_USER + 1; id < GA_OP_END; id++) {
        const ga_op *op = ga_op_of((ga_op_id)id);
        const ga_scope scope = ga_scope_begin();
        char formula[96], name[128];
        snprintf(formula, sizeof formula, "a, b, c -> %s(%s)", op->name, arguments[op->arity]);
        snprintf(name, sizeof name, "%s of %s", op->name, kind);
        const blurred result = applied(formula, operands);
        if (result.recipe) {
            checked += assert_allowed(result, name);
            tried += COUNT;
        }
        ga_scope_end(scope);
    }
    cr_assert_gt(checked, tried / 3, "of %s", kind);
}

/* Uncertain values of each form: bounds, a few outcomes, intervals that may be infinite or NaN. */
static const char *const sources[] = {
    "a, b, c -> a",
    "a, b, c -> floor(a)",
    "a, b, c -> b if a > 0 else c",
    "a, b, c -> log(a)",
    "a, b, c -> a / b",
    "a, b, c -> exp(a) * a",
    "a, b, c -> i8(a * 9)",
    "a, b, c -> i64(a)",
    "a, b, c -> a > b",
    "a, b, c -> f16(a * 600)",
    "a, b, c -> f64(a) ** 2",
    "a, b, c -> complex(a, b)",
};

static blurred source(int number, double part)
{
    const blurred inputs[] = {blurred_input(GA_F32, part), blurred_input(GA_F32, part),
                              blurred_input(GA_F32, part)};
    return applied(sources[number], inputs);
}

Test(estimates, hold_for_every_elementwise_operation)
{
    need_fp64();
    for (int i = 0; i < GA_LENGTH(sources); i++)
        assert_operations_allowed((blurred[]){source(i, 1), source(i, 1), source(i, 1)},
                                  sources[i]);
    const blurred inputs[] = {blurred_input(GA_C64, 1), blurred_input(GA_C64, 1),
                              blurred_input(GA_C64, 1)};
    assert_operations_allowed(inputs, "c64");
}

/* Sums count on errors that are well inside their bounds. */
Test(estimates, hold_for_every_reduction_and_scan)
{
    need_fp64();
    for (int i = 0; i < GA_LENGTH(sources); i++) {
        int64_t checked = 0;
        for (ga_reduction op = GA_REDUCE_SUM; op <= GA_REDUCE_COUNT_NONZERO; op++) {
            const blurred x = source(i, op == GA_REDUCE_SUM || op == GA_REDUCE_MEAN ? 0.4 : 1);
            char name[96];
            snprintf(name, sizeof name, "reduction %d of %s", (int)op, sources[i]);
            const ga_reduce_opts *rows = GA_REDUCE_OPTS(.axes = GA_AXES(1));
            checked += assert_allowed((blurred){ga_reduce(GA_LAZY, op, x.recipe, rows),
                                                ga_reduce(GA_LAZY, op, x.instance, rows)},
                                      name);
            const ga_accumulate_opts *along = GA_ACCUMULATE_OPTS(.axis = 1);
            if (op == GA_REDUCE_SUM || op == GA_REDUCE_PROD)
                assert_allowed((blurred){ga_accumulate(GA_LAZY, op, x.recipe, along),
                                         ga_accumulate(GA_LAZY, op, x.instance, along)},
                               name);
        }
        cr_assert_gt(checked, 2 * ROWS, "of %s", sources[i]);
    }
}

Test(estimates, hold_for_a_take_at_uncertain_places)
{
    const blurred x = blurred_input(GA_F32, 1), table = blurred_input(GA_F32, 1);
    const blurred taken = {
        ga_take(GA_LAZY, table.recipe, ga_argmax(GA_LAZY, x.recipe, GA_AXES(1)), 0),
        ga_take(GA_LAZY, table.instance, ga_argmax(GA_LAZY, x.instance, GA_AXES(1)), 0)};
    cr_assert_eq(assert_allowed(taken, "take"), COUNT);
}
