/* Each device helper against its host function. */
#include <float.h>
#include <math.h>

#include "base/integer.h"
#include "recipe/emit.h"
#include "recipe/host.h"
#include "recipe/trial.h"
#include "recipe/typing.h"
#include "support/support.h"

enum { MOST_TRIALS = 256 };

static trial trials[MOST_TRIALS];
static int trial_count;

static trial *add_trial(ga_op_id id, ga_signature signature)
{
    cr_assert_lt(trial_count, MOST_TRIALS);
    trial *t = &trials[trial_count++];
    t->op = ga_op_of(id);
    t->signature = signature;
    fill_operands(t);
    return t;
}

/* Adds each operation that computes on just these dtypes; one that casts them is tried elsewhere.
 */
static void add_operations(ga_dtype first, ga_dtype second)
{
    silence_errors();
    for (ga_op_id id = GA_OP_USER + 1; id < GA_OP_END; id++) {
        const ga_op *op = ga_op_of(id);
        const ga_type types[] = {
            {id == GA_OP_WHERE ? GA_BOOL : first, false}, {second, false}, {first, false}};
        ga_signature signature;
        bool fits =
            (first == second || op->arity == 2) && ga_op_signature(op, types, &signature) == GA_OK;
        for (int i = 0; fits && i < op->arity; i++)
            fits = signature.operands[i] == types[i].dtype;
        if (fits)
            add_trial(id, signature);
    }
    if (first == second)
        add_trial(GA_OP_PRECEDES, (ga_signature){{first, first}, GA_BOOL});
    ga_clear_error();
}

/* ---- How near is near enough ---- */

typedef struct precision {
    long double epsilon, least, greatest;
} precision;

static precision precision_of(ga_dtype dtype)
{
    static const precision precisions[] = {
        {0x1p-10, 0x1p-24, 65504},
        {FLT_EPSILON, FLT_TRUE_MIN, FLT_MAX},
        {DBL_EPSILON, DBL_TRUE_MIN, DBL_MAX},
    };
    return precisions[ga_dtype_part(dtype) - GA_F16];
}

static bool is_among(ga_op_id id, const ga_op_id *ids)
{
    while (*ids != GA_OP_END && *ids != id)
        ids++;
    return *ids == id;
}
#define AMONG(id, ...) is_among(id, (const ga_op_id[]){__VA_ARGS__, GA_OP_END})

static long double size_of(ga_value x)
{
    return fmaxl(isfinite(x.re) ? fabsl(x.re) : 0, isfinite(x.im) ? fabsl(x.im) : 0);
}

/* The error allowed in each part. OpenCL allows its real functions up to 16 ulp; these keep to 4.
 */
static long double tolerance(const trial *t, const ga_host_operands *in, ga_value exact)
{
    const ga_op_id id = t->op->id;
    if (AMONG(id, GA_OP_CAST, GA_OP_NEXTAFTER, GA_OP_COPYSIGN, GA_OP_CEIL, GA_OP_FLOOR, GA_OP_ROUND,
              GA_OP_TRUNC, GA_OP_MINIMUM, GA_OP_MAXIMUM, GA_OP_CLIP, GA_OP_WHERE, GA_OP_NEGATIVE,
              GA_OP_POSITIVE, GA_OP_REAL, GA_OP_IMAG, GA_OP_CONJ, GA_OP_COMPLEX))
        return 0;
    const precision p = precision_of(in->result);
    long double ulps = in->result == GA_F16 ? 0.51L : ga_dtype_is_complex(in->result) ? 8 : 4;
    long double size = size_of(exact);
    if (id == GA_OP_LOGADDEXP)
        size = fmaxl(size, 1);
    if (id == GA_OP_POW && ga_dtype_is_complex(in->result))
        ulps *= 1 + size_of(in->b) * (1 + size_of(ga_host_log(in)));
    return ulps * (p.epsilon * size + p.least);
}

/* As in NumPy, complex products and quotients overflow and underflow on the way, and a power is
 * defined only by exp(b log a), which loses all its digits to a huge exponent. */
static bool is_past_range(const trial *t, const ga_host_operands *in)
{
    if (in->a.kind != GA_KIND_COMPLEX && in->b.kind != GA_KIND_COMPLEX)
        return false;
    if (!AMONG(t->op->id, GA_OP_MULTIPLY, GA_OP_SQUARE, GA_OP_DIVIDE, GA_OP_RECIPROCAL, GA_OP_POW))
        return false;
    const precision p = precision_of(in->result);
    const long double parts[] = {in->a.re, in->a.im, in->b.re, in->b.im};
    for (int i = 0; i < GA_LENGTH(parts); i++) {
        const long double square = parts[i] * parts[i];
        if (isnormal(square) && (square > p.greatest / 8 || square < p.least / p.epsilon))
            return true;
    }
    return t->op->id == GA_OP_POW &&
           size_of(in->b) * size_of(ga_host_log(in)) > logl(p.greatest) - 1;
}

static bool part_matches(long double got, long double exact, long double rounded, long double error,
                         bool signs_zero)
{
    if (isnan(exact) || isnan(got))
        return isnan(exact) && isnan(got);
    if (exact == 0 && got == 0)
        return !signs_zero || !signbit(exact) == !signbit(got);
    return got == rounded || fabsl(got - exact) <= error;
}

/* Annex G leaves some signs open, and so do sums of products. */
static bool fixes_signs(const trial *t, const ga_host_operands *in, ga_value exact)
{
    if (!ga_dtype_is_complex(in->result) || t->op->id == GA_OP_COMPLEX)
        return true;
    return !AMONG(t->op->id, GA_OP_DIVIDE, GA_OP_RECIPROCAL, GA_OP_POW) && isfinite(in->a.im) &&
           !isnan(in->a.re) && !isnan(exact.re + exact.im);
}

static bool matches(const trial *t, const ga_host_operands *in, ga_value got, ga_value exact)
{
    const ga_value rounded = ga_value_cast(in->result, exact);
    if (!ga_dtype_is_float(in->result))
        return got.bits == rounded.bits;
    const long double error = tolerance(t, in, exact);
    const bool signs = fixes_signs(t, in, exact);
    return is_past_range(t, in) || (part_matches(got.re, exact.re, rounded.re, error, signs) &&
                                    part_matches(got.im, exact.im, rounded.im, error, signs));
}

static ga_host_operands operands_of(const trial *t, int element)
{
    ga_value values[TRIAL_OPERANDS] = {0};
    for (int i = 0; i < t->op->arity; i++)
        values[i] = ga_value_load(t->signature.operands[i], &t->operands[i][element]);
    return (ga_host_operands){values[0], values[1], values[2], .result = t->signature.result};
}

static void expect_host_results(const trial *t)
{
    for (int element = 0, wrong = 0; element < TRIAL_SIZE && wrong < 4; element++) {
        const ga_host_operands in = operands_of(t, element);
        const ga_value got = ga_value_load(in.result, &t->results[element]),
                       exact = t->op->host(&in);
        if (matches(t, &in, got, exact))
            continue;
        wrong++;
        const ga_value wanted = ga_value_cast(in.result, exact);
        cr_expect_fail(
            "%s from %s to %s of (%.10Lg, %.10Lg), (%.10Lg, %.10Lg) is (%.17Lg, %.17Lg), "
            "not (%.17Lg, %.17Lg)",
            t->op->name, ga_dtype_name(t->signature.operands[0]), ga_dtype_name(in.result), in.a.re,
            in.a.im, in.b.re, in.b.im, got.re, got.im, wanted.re, wanted.im);
    }
}

static ga_status run(void)
{
    cr_assert_gt(trial_count, 0);
    ga_queue *q = open_queue();
    const ga_status status = run_trials(q, trials, trial_count);
    ga_queue_free(q);
    return status;
}

static void run_and_compare(void)
{
    assert_ok(run());
    for (int n = 0; n < trial_count; n++)
        expect_host_results(&trials[n]);
    trial_count = 0;
}

/* ---- Tests ---- */

Test(helpers, bools_and_integers_match_the_host_exactly)
{
    for (ga_dtype dtype = GA_BOOL; dtype <= GA_I64; dtype++)
        add_operations(dtype, dtype);
    run_and_compare();
    for (ga_dtype dtype = GA_U8; dtype <= GA_U64; dtype++)
        add_operations(dtype, dtype);
    add_operations(GA_I64, GA_U64);
    add_operations(GA_U64, GA_I64);
    run_and_compare();
}

Test(helpers, reals_match_the_host)
{
    for (ga_dtype dtype = GA_F16; dtype <= GA_F64; dtype++)
        add_operations(dtype, dtype);
    run_and_compare();
}

Test(helpers, complex_numbers_match_the_host)
{
    for (ga_dtype dtype = GA_C64; dtype <= GA_C128; dtype++) {
        add_operations(dtype, dtype);
        add_operations(dtype, ga_dtype_part(dtype));
        add_operations(ga_dtype_part(dtype), dtype);
        run_and_compare();
    }
}

Test(helpers, every_cast_matches_the_host_exactly)
{
    for (ga_dtype from = GA_BOOL; from <= GA_C128; from++)
        for (ga_dtype to = GA_BOOL; to <= GA_C128; to++)
            add_trial(GA_OP_CAST, (ga_signature){{from}, to});

    /* Just over halfway between two halves, by less than a float can tell. */
    trial *narrowing = add_trial(GA_OP_CAST, (ga_signature){{GA_F64}, GA_F16});
    narrowing->operands[0][0].f64 = 1 + 0x1p-11 + 0x1p-40;
    run_and_compare();
}

/* Fills in (k, n): next to each eighth of a turn, and at random, for lengths of every size. */
static void fill_turns(trial *t)
{
    for (int element = 0; element < TRIAL_SIZE; element++) {
        const int64_t bound = (int64_t)1 << (element % 41);
        const int64_t n = element < 82 ? bound : 1 + random_below(bound);
        const int64_t near_eighth = (n * random_below(8) / 8 + n + random_below(3) - 1) % n;
        t->operands[0][element].i64 = element % 2 ? random_below(n) : near_eighth;
        t->operands[1][element].i64 = n;
    }
}

Test(helpers, unit_roots_are_within_an_ulp_of_one)
{
    for (int n = 0; n < 64; n++)
        fill_turns(add_trial(GA_OP_UNIT_ROOT, (ga_signature){{GA_I64, GA_I64}, GA_C64 + n % 2}));
    assert_ok(run());

    for (const trial *t = trials; t < trials + trial_count; t++) {
        long double worst = 0;
        for (int element = 0; element < TRIAL_SIZE; element++) {
            const ga_host_operands in = operands_of(t, element);
            const ga_value got = ga_value_load(in.result, &t->results[element]);
            const long double error = cabsl(ga_c99_of(got) - ga_c99_of(ga_host_unit_root(&in)));
            worst = error <= worst || isnan(worst) ? worst : error;
        }
        cr_assert(worst <= precision_of(t->signature.result).epsilon, "%Lg", worst);
    }
}

Test(helpers, a_bad_index_gives_minus_one_and_raises_the_fault)
{
    add_trial(GA_OP_CHECK_INDEX, (ga_signature){{GA_I64, GA_I64}, GA_I64});
    add_trial(GA_OP_CHECK_INDEX, (ga_signature){{GA_U64, GA_I64}, GA_I64});
    trial *quotients = add_trial(GA_OP_QUOTIENT, (ga_signature){{GA_I64, GA_I64}, GA_I64});
    for (int element = 0; element < TRIAL_SIZE; element++) {
        trials[0].operands[1][element].i64 = trials[1].operands[1][element].i64 = 64;
        quotients->operands[0][element].i64 &= INT64_MAX;
        quotients->operands[1][element].i64 = 1 + random_below((int64_t)1 << element % 62);
    }
    silence_errors();
    cr_assert_eq(run(), GA_ERR_BOUNDS);
    assert_failed(GA_ERR_BOUNDS, "64");
    for (int n = 0; n < trial_count; n++)
        expect_host_results(&trials[n]);
}

Test(helpers, those_of_other_dtypes_hold_no_double)
{
    ga_text source = {0};
    ga_emit_dtypes(&source, ~GA_DTYPES_FP64);
    cr_assert_not_null(strstr(source.bytes, "typedef float2 c64"));
    cr_assert_null(strstr(source.bytes, "double"));
    cr_assert_null(strstr(source.bytes, "cl_khr_fp64"));
    ga_text_free(&source);
}
