/* Exact convolution of integers. A convolution by FFT rounds to the exact sums while those are well
 * below the precision's last digit. Integers that are too wide for that are cut into limbs, which
 * are laid side by side along one axis (Kronecker substitution). With limbs of one decimal digit,
 *
 *     [12, 34] * [56]   becomes   [2 1 0, 4 3 0] * [6 5 0] = [12 16 5, 24 38 15],
 *
 * and the digits 12 + 160 + 500 and 24 + 380 + 1500 add up to 672 and 1904. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/integer.h"
#include "runtime/queue/queue.h"
#include "signal/convolution.h"

/* Sums of up to this many bits come out within 0.5 while the error is under 32 roundings of the
 * largest possible sum in float, and 64 in double. Constant, periodic and random inputs of up to
 * 300,000 samples gave at most 8, in either kernel style. */
enum { EXACT_FLOAT_BITS = 18, EXACT_DOUBLE_BITS = 46 };

/* A sum that may not fit an i64 is held in three words, each of which a double holds exactly. */
enum { WORD_BITS = 52, WORDS = 3 };

typedef struct limbs {
    ga_dtype precision; /* of the transforms */
    int bits;           /* in a limb, or 0 if even one is too many */
    int64_t digits;     /* in a sum */
} limbs;

static int bits_in(const ga_array *a)
{
    return a->view.dtype == GA_BOOL ? 1 : 8 * (int)ga_dtype_bytes(a->view.dtype);
}

static int64_t overlap_on(const ga_array *a, const ga_array *b, int64_t axis)
{
    return ga_lesser(ga_extent(a, (int)axis), ga_extent(b, (int)axis));
}

/* The most products in one sum. */
static int64_t count_terms(const ga_array *a, const ga_array *b, const ga_convolution *plan)
{
    int64_t terms = 1;
    for (int k = 0; k < plan->transformed_count; k++)
        terms *= overlap_on(a, b, plan->transformed[k]);
    return terms;
}

/* ---- Choosing the limbs ---- */

/* No limb is further from 0. The top limb of a signed integer has its sign, and the rest none. */
static double largest_limb(const ga_array *a, int bits)
{
    if (bits >= bits_in(a) && ga_dtype_kind(a->view.dtype) == GA_KIND_SIGNED)
        return ldexp(1, bits_in(a) - 1);
    return ldexp(1, (int)ga_lesser(bits, bits_in(a))) - 1;
}

static limbs widest_limbs(const ga_array *a, const ga_array *b, int64_t terms, ga_dtype precision)
{
    const double most = ldexp(1, precision == GA_F32 ? EXACT_FLOAT_BITS : EXACT_DOUBLE_BITS);
    for (int bits = EXACT_DOUBLE_BITS; bits > 0; bits--) {
        const int64_t in_a = ga_divide_up(bits_in(a), bits), in_b = ga_divide_up(bits_in(b), bits);
        const double products = (double)(terms * ga_lesser(in_a, in_b));
        if (products * largest_limb(a, bits) * largest_limb(b, bits) <= most)
            return (limbs){precision, bits, in_a + in_b - 1};
    }
    return (limbs){precision, 0, 0};
}

static limbs choose_limbs(const ga_array *a, const ga_array *b, const ga_convolution *plan)
{
    const int64_t terms = count_terms(a, b, plan);
    const limbs in_float = widest_limbs(a, b, terms, GA_F32);
    if (in_float.digits == 1 || !ga_queue_traits(a->queue)->has_fp64)
        return in_float;
    return widest_limbs(a, b, terms, GA_F64);
}

/* ---- Digits ---- */

/* The axis grows by a factor of `cut->digits`: each element gives its limbs, and then zeros. */
static ga_array *interleaved_limbs(const ga_array *a, int axis, const limbs *cut)
{
    const ga_dtype wide = a->view.dtype == GA_U64 ? GA_U64 : GA_I64;
    const int64_t top = (bits_in(a) - 1) / cut->bits;
    ga_array *whole = ga_astype(GA_LAZY, ga_expand_dims(a, GA_AXES(axis + 1)), wide);
    ga_array *place =
        ga_astype(GA_LAZY, ga_counting(a->queue, 0, cut->digits, ga_rank(a) - 1 - axis), wide);
    ga_array *limb = ga_eval(GA_LAZY,
                             "x, i, bits, top -> 0 if i > top else x >> top * bits if i == top "
                             "else (x >> i * bits) & (2**bits - 1)",
                             GA_ARGS(whole, place, cut->bits, top));
    return ga_axes_merged(limb, axis);
}

static ga_array *rounded_sums(const ga_array *a, const ga_array *b, const ga_convolution *plan,
                              ga_dtype precision)
{
    ga_array *sums = ga_convolve_floats(ga_astype(GA_LAZY, a, precision),
                                        ga_astype(GA_LAZY, b, precision), plan);
    return ga_astype(GA_LAZY, ga_round(GA_LAZY, sums), GA_I64);
}

/* The digits of each sum, on a new last axis. Digit k is worth 2^(k * bits), and is not carried. */
static ga_array *digits_of_sums(const ga_array *a, const ga_array *b, const ga_convolution *plan,
                                const limbs *cut)
{
    const int axis = (int)plan->transformed[plan->transformed_count - 1];
    ga_convolution spread = *plan;
    ga_array *a_limbs = interleaved_limbs(a, axis, cut), *b_limbs = interleaved_limbs(b, axis, cut);
    if (!a_limbs || !b_limbs)
        return NULL;
    spread.kept[axis].first *= cut->digits;
    spread.kept[axis].count *= cut->digits;
    ga_array *digits = rounded_sums(a_limbs, b_limbs, &spread, cut->precision);
    return ga_windows(digits, axis, cut->digits, cut->digits);
}

/* ---- Sums that fit an i64 ---- */

static ga_array *narrow_sums(const ga_array *a, const ga_array *b, const ga_convolution *plan);

/* What `count` taps of the filter, from `first` along the axis, add to the sums. */
static ga_array *share_of_taps(const ga_array *signal, const ga_array *filter, int axis,
                               ga_crop taps, const ga_convolution *plan)
{
    ga_convolution full = *plan;
    full.kept[axis] = (ga_crop){0, ga_extent(signal, axis) + taps.count - 1};
    ga_array *sums = narrow_sums(signal, ga_narrowed(filter, axis, taps.first, taps.count), &full);
    const int64_t later = ga_extent(filter, axis) - taps.first - taps.count;
    ga_array *placed = ga_axis_padded(sums, axis, taps.first, later, GA_PAD_CONSTANT);
    return ga_narrowed(placed, axis, plan->kept[axis].first, plan->kept[axis].count);
}

/* For a device without fp64, where a sum can have too many terms for any limbs. */
static ga_array *sums_by_halves(const ga_array *a, const ga_array *b, const ga_convolution *plan)
{
    int axis = (int)plan->transformed[0];
    for (int k = 1; k < plan->transformed_count; k++)
        if (overlap_on(a, b, plan->transformed[k]) > overlap_on(a, b, axis))
            axis = (int)plan->transformed[k];
    const int64_t taps = overlap_on(a, b, axis), half = taps / 2;
    const ga_array *filter = ga_extent(b, axis) == taps ? b : a, *signal = filter == b ? a : b;
    ga_array *early = share_of_taps(signal, filter, axis, (ga_crop){0, half}, plan);
    if (!early)
        return NULL;
    return ga_add(GA_LAZY, early,
                  share_of_taps(signal, filter, axis, (ga_crop){half, taps - half}, plan));
}

static ga_array *narrow_sums(const ga_array *a, const ga_array *b, const ga_convolution *plan)
{
    if (!a || !b)
        return NULL;
    const limbs cut = choose_limbs(a, b, plan);
    if (cut.digits == 0)
        return sums_by_halves(a, b, plan);
    if (cut.digits == 1)
        return rounded_sums(a, b, plan, cut.precision);
    ga_array *terms = ga_eval(GA_LAZY, "digit, k, bits -> digit << k * bits",
                              GA_ARGS(digits_of_sums(a, b, plan, &cut),
                                      ga_counting(a->queue, 0, cut.digits, 0), cut.bits));
    return ga_sum(GA_LAZY, terms, GA_AXES(-1));
}

/* ---- Wider sums ---- */

/* The words of each sum, lowest first, on a new last axis. They are not carried, and only the
 * highest has a sign. */
static ga_array *words_of_sums(const ga_array *digits, const limbs *cut)
{
    if (!digits)
        return NULL;
    const ga_layout offsets = {
        .rank = 2, .shape = {WORDS, cut->digits}, .strides = {-WORD_BITS, cut->bits}};
    ga_array *moved =
        ga_eval(GA_LAZY, "digit, by -> digit << by if by >= 0 else digit >> -by",
                GA_ARGS(ga_expand_dims(digits, GA_AXES(-2)), ga_places(digits->queue, &offsets)));
    ga_array *parts =
        ga_eval(GA_LAZY, "part, word, top, bits -> part if word == top else part & (2**bits - 1)",
                GA_ARGS(moved, ga_counting(digits->queue, 0, WORDS, 1), WORDS - 1, WORD_BITS));
    return ga_sum(GA_LAZY, parts, GA_AXES(-1));
}

/* Adds the words with one rounding. Where the upper two fit a double, the lowest is added to them.
 * Elsewhere it lies below the last digit, and can only break a tie, as a half does too. */
static ga_array *nearest_doubles(const ga_array *words)
{
    const int64_t unit = (int64_t)1 << WORD_BITS;
    ga_array *low = ga_slice(words, "..., 0");
    ga_array *middle =
        ga_add(GA_LAZY, ga_slice(words, "..., 1"), ga_bitwise_right_shift(GA_LAZY, low, WORD_BITS));
    ga_array *high = ga_add(GA_LAZY, ga_slice(words, "..., 2"),
                            ga_bitwise_right_shift(GA_LAZY, middle, WORD_BITS));
    return ga_eval(GA_LAZY,
                   "high, middle, low, unit -> f64(high * unit + middle) * unit + f64(low) "
                   "if -2 <= high < 2 else (f64(high) * unit + (middle + 0.5 * (low > 0))) * unit",
                   GA_ARGS(high, ga_bitwise_and(GA_LAZY, middle, unit - 1),
                           ga_bitwise_and(GA_LAZY, low, unit - 1), unit));
}

static ga_array *exact_sums(const ga_array *a, const ga_array *b, const ga_convolution *plan)
{
    const int64_t terms = count_terms(a, b, plan);
    if (terms > GA_MAX_EXACT_TERMS)
        return ga_fail_null(GA_ERR_LIMIT,
                            "a sum of %" PRId64 " products of integers is past the limit of 2^29: "
                            "cast an input to floats for rounded sums",
                            terms);
    if (ldexp((double)terms, bits_in(a) + bits_in(b)) < 0x1p63)
        return narrow_sums(a, b, plan);
    const limbs cut = choose_limbs(a, b, plan);
    return nearest_doubles(words_of_sums(digits_of_sums(a, b, plan, &cut), &cut));
}

/* With no axis to transform, the limbs get one of their own. */
static ga_array *exact_products(const ga_array *a, const ga_array *b)
{
    ga_array *a_column = ga_expand_dims(a, GA_AXES(-1)), *b_column = ga_expand_dims(b, GA_AXES(-1));
    if (!a_column || !b_column)
        return NULL;
    ga_convolution plan = {.transformed = {ga_rank(a)}, .transformed_count = 1, .real = true};
    plan.kept[ga_rank(a)].count = 1;
    return ga_slice(exact_sums(a_column, b_column, &plan), "..., 0");
}

ga_array *ga_convolve_integers(const ga_array *a, const ga_array *b, const ga_convolution *plan,
                               ga_dtype dtype)
{
    if (!a || !b || ga_handle_check_dtype(a->queue, dtype) != GA_OK)
        return NULL;
    if (plan->transformed_count > 0)
        return ga_astype(GA_LAZY, exact_sums(a, b, plan), dtype);
    if (bits_in(a) == 64 || bits_in(b) == 64)
        return ga_astype(GA_LAZY, exact_products(a, b), dtype);

    /* The factors are exact in `dtype`. Adding 0 takes the sign off a zero. */
    return ga_eval(GA_LAZY, "a, b -> a * b + 0",
                   GA_ARGS(ga_astype(GA_LAZY, a, dtype), ga_astype(GA_LAZY, b, dtype)));
}
