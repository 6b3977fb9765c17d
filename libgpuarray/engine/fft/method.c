#include "engine/fft/method.h"

#include <math.h>

#include "base/integer.h"
#include "engine/hardware.h"
#include "runtime/device/knobs.h"

/* The sizes in kernels/fft/butterflies.cl, falling. */
static const int butterflies[] = {32, 30, 28, 25, 24, 21, 20, 18, 16, 15, 14, 13,
                                  12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2};
static const int small_primes[] = {2, 3, 5, 7, 11, 13};

enum {
    LONGEST_SWEEP = 16384,
    GPU_ITEM_BYTES = 256,        /* of points in one work-item's registers */
    GPU_GROUP_BYTES = 128 << 10, /* and in one group's */
    CPU_ROW_BYTES = 64 << 10,    /* of which there are eight, twice over */
};

int64_t ga_fft_input_count(const ga_fft_node *fft)
{
    return fft->transform == GA_TRANSFORM_REAL_INVERSE ? fft->length / 2 + !fft->packed
                                                       : fft->length;
}

int64_t ga_fft_output_count(const ga_fft_node *fft)
{
    return fft->transform == GA_TRANSFORM_REAL_FORWARD ? fft->length / 2 + !fft->packed
                                                       : fft->length;
}

int ga_fft_pass_count(const ga_fft_passes *passes)
{
    int count = 1;
    while (count < GA_MAX_PASSES && passes->radices[count] > 1)
        count++;
    return count;
}

bool ga_fft_rows_fit(const ga_traits *traits, ga_dtype dtype, const ga_fft_passes *passes,
                     int64_t rows)
{
    /* A row's pitch may add a line of padding. */
    const int64_t size = ga_dtype_bytes(dtype), items = rows * passes->items;
    return items <= traits->max_group_size &&
           items * ga_larger(passes->points * size, GA_FFT_LIGHT_ITEM_BYTES) <= GPU_GROUP_BYTES &&
           rows * (passes->places * size + GA_GPU_LINE_BYTES) <= traits->local_bytes;
}

typedef struct search {
    const ga_traits *traits;
    ga_dtype dtype;
    int most_points;             /* that a GPU's work-item may hold */
    int least_items, most_items; /* both 0, unless the work-items of a row are bounded */
    ga_fft_passes trial, best;
    double least_cost;
} search;

static search begin_search(const ga_traits *traits, ga_dtype dtype, int length, int item_bytes)
{
    return (search){traits, dtype, item_bytes / (int)ga_dtype_size(dtype), .trial.length = length,
                    .least_cost = INFINITY};
}

static void offer(search *s, double cost_per_point)
{
    const double cost = cost_per_point * s->trial.size;
    if (cost < s->least_cost) {
        s->least_cost = cost;
        s->best = s->trial;
    }
}

/* With the padding of kernels/fft/passes_gpu.cl, in either order of the radices. */
static int count_places(const ga_fft_passes *passes, int count)
{
    int most = passes->size + 1;
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        for (int k = 0, span = 1; k + 1 < count; k++) {
            const int radix = passes->radices[mirrored ? count - 1 - k : k];
            if (radix % 2 == 0 && span < 16 && ga_is_pow2(span))
                most = (int)ga_larger(most, passes->size + passes->size / radix);
            span *= radix;
        }
    }
    return most;
}

/* In passes, for a butterfly that no longer fits the registers. */
static double spill_cost(const search *s, ga_knob_id knob, int radix)
{
    const int largest = ga_knob_value(s->traits->tuning, knob);
    return 0.64 * (double)ga_larger(radix - largest, 0) / largest;
}

/* The unit is one pass with every work-item busy. Many registers cost occupancy, and few work-items
 * to a row cost coalescing. */
static void weigh_gpu(search *s, int count, int items)
{
    ga_fft_passes *trial = &s->trial;
    if (s->most_items && (items < s->least_items || items > s->most_items))
        return;
    double cost = 0;
    trial->items = items;
    trial->points = 1;
    for (int k = 0; k < count; k++) {
        const int radix = trial->radices[k];
        const int points = (int)ga_divide_up(trial->size / radix, items) * radix;
        trial->points = (int)ga_larger(trial->points, points);
        cost += (double)points * items / trial->size + 0.0002 * radix * radix +
                spill_cost(s, GA_KNOB_GPU_FFT_RADIX, radix);
    }
    if (trial->points > s->most_points || !ga_fft_rows_fit(s->traits, s->dtype, trial, 1))
        return;
    const int64_t access = items * ga_dtype_bytes(s->dtype);
    cost += 0.015 * (double)ga_larger(trial->points - 16, 0) +
            0.05 * (double)ga_larger(8 - trial->points, 0);
    if (!s->most_items)
        cost += access < GA_SECTOR_BYTES ? 2 : access < GA_GPU_LINE_BYTES / 2 ? 0.7 : 0;
    offer(s, cost);
}

static void weigh(search *s, int count)
{
    ga_fft_passes *trial = &s->trial;
    if (s->traits->style == GA_STYLE_CPU) {
        double cost = 0;
        for (int k = 0; k < count; k++)
            cost += 1 + 0.001 * trial->radices[k] * trial->radices[k] +
                    spill_cost(s, GA_KNOB_CPU_FFT_RADIX, trial->radices[k]);
        offer(s, cost);
        return;
    }
    trial->places = count_places(trial, count);
    for (int k = 0; k < count; k++)
        for (int each = 1; each <= 4 && (k == 0 || trial->radices[k] != trial->radices[k - 1]);
             each++)
            weigh_gpu(s, count, (int)ga_divide_up(trial->size / trial->radices[k], each));
    weigh_gpu(s, count, 1);
    if (s->most_items)
        weigh_gpu(s, count, s->most_items);
}

/* Tries every way to factor `rest` into butterflies from number `first` on. */
static void factor(search *s, int count, int rest, int first)
{
    /* No pass costs less than 1. */
    if ((double)(count + (rest > 1)) * s->trial.size >= s->least_cost)
        return;
    if (rest == 1) {
        for (int k = count; k < GA_MAX_PASSES; k++)
            s->trial.radices[k] = 1;
        weigh(s, (int)ga_larger(count, 1));
        return;
    }
    const int largest = s->traits->style == GA_STYLE_CPU ? 16 : s->most_points;
    for (int k = first; k < GA_LENGTH(butterflies) && count < GA_MAX_PASSES; k++) {
        if (butterflies[k] <= largest && rest % butterflies[k] == 0) {
            s->trial.radices[count] = butterflies[k];
            factor(s, count + 1, rest / butterflies[k], k);
        }
    }
}

static void try_size(search *s, int64_t size)
{
    const int64_t bytes = size * ga_dtype_bytes(s->dtype);
    if (s->traits->style == GA_STYLE_CPU
            ? bytes > CPU_ROW_BYTES
            : bytes > ga_lesser(s->traits->local_bytes, GPU_GROUP_BYTES) ||
                  size > (int64_t)s->traits->max_group_size * s->most_points)
        return;
    s->trial.size = (int)size;
    factor(s, 0, (int)size, 0);
}

bool ga_fft_is_smooth(int64_t length)
{
    for (int k = 0; k < GA_LENGTH(small_primes); k++)
        while (length % small_primes[k] == 0)
            length /= small_primes[k];
    return length == 1;
}

bool ga_fft_choose_passes(const ga_traits *traits, ga_dtype dtype, int64_t length,
                          ga_fft_passes *passes)
{
    if (length > LONGEST_SWEEP)
        return false;
    search s = begin_search(traits, dtype, (int)length, GPU_ITEM_BYTES);
    if (ga_fft_is_smooth(length)) {
        try_size(&s, length);
    } else {
        static const int odd_parts[] = {1, 3, 5, 7, 9};
        for (int k = 0; k < GA_LENGTH(odd_parts); k++)
            try_size(&s, odd_parts[k] * ga_pow2_above(ga_divide_up(2 * length - 1, odd_parts[k])));
    }
    *passes = s.best;
    return s.least_cost < INFINITY;
}

void ga_fft_spare_registers(const ga_traits *traits, ga_dtype dtype, ga_fft_passes *passes)
{
    if (traits->style == GA_STYLE_CPU || dtype != GA_C64 || passes->points <= 16)
        return;
    search s = begin_search(traits, dtype, passes->length, GA_FFT_LIGHT_ITEM_BYTES);
    try_size(&s, passes->size);
    if (s.least_cost < INFINITY && s.best.items <= GA_GROUP_SIZE)
        *passes = s.best;
}

bool ga_fft_choose_items(const ga_traits *traits, ga_dtype dtype, int least, int most,
                         ga_fft_passes *passes)
{
    search s = begin_search(traits, dtype, passes->length, GPU_ITEM_BYTES);
    s.least_items = least;
    s.most_items = most;
    try_size(&s, passes->size);
    if (s.least_cost < INFINITY)
        *passes = s.best;
    return s.least_cost < INFINITY;
}

/* Whether enough rows fit together for their accesses to be `bytes` wide. */
static bool fits_strided(const ga_traits *traits, ga_dtype dtype, int64_t length, int64_t bytes)
{
    ga_fft_passes passes;
    if (!ga_fft_choose_passes(traits, dtype, length, &passes))
        return false;
    if (traits->style == GA_STYLE_CPU)
        return passes.size * bytes <= (int64_t)2 * CPU_ROW_BYTES;
    const int64_t rows = ga_lesser(bytes / ga_dtype_bytes(dtype), traits->max_group_size);
    return ga_fft_rows_fit(traits, dtype, &passes, rows);
}

/* Deals the primes, largest first, each to the smallest of `count` factors. */
static void deal_primes(const int64_t *primes, int prime_count, int64_t *factors, int count)
{
    for (int k = 0; k < count; k++)
        factors[k] = 1;
    for (int p = prime_count - 1; p >= 0; p--) {
        factors[0] *= primes[p];
        for (int k = 1; k < count && factors[k] < factors[k - 1]; k++) {
            const int64_t lesser = factors[k];
            factors[k] = factors[k - 1];
            factors[k - 1] = lesser;
        }
    }
}

static bool is_among(const int64_t *primes, int count, int64_t number)
{
    while (count > 0 && primes[count - 1] != number)
        count--;
    return count > 0;
}

int ga_fft_choose_sweeps(const ga_traits *traits, ga_dtype dtype, int64_t length, bool strided,
                         int64_t *factors)
{
    ga_fft_passes passes;
    factors[0] = length;
    const bool fits = ga_fft_choose_passes(traits, dtype, length, &passes);
    if (fits && (!strided || fits_strided(traits, dtype, length, GA_SECTOR_BYTES)))
        return 1;

    int64_t primes[64], rest = length;
    int prime_count = 0;
    for (int64_t prime = 2; prime <= LONGEST_SWEEP && rest > 1; prime++)
        for (; rest % prime == 0; rest /= prime)
            primes[prime_count++] = prime;

    /* A lone prime cannot be made shorter, so it need only fit. */
    for (int count = 2; rest == 1 && count <= ga_lesser(prime_count, GA_MAX_SWEEPS); count++) {
        deal_primes(primes, prime_count, factors, count);
        bool all_fit = true;
        for (int k = 0; k < count && all_fit; k++)
            all_fit = is_among(primes, prime_count, factors[k])
                          ? ga_fft_choose_passes(traits, dtype, factors[k], &passes)
                          : fits_strided(traits, dtype, factors[k], GA_GPU_LINE_BYTES / 2);
        if (all_fit)
            return count;
    }
    factors[0] = length;
    return fits;
}

/* The least `product` x (powers of the first `count` small primes) from `least` up. */
static int64_t least_multiple(int64_t product, int64_t least, int count)
{
    int64_t best = product * ga_pow2_above(ga_divide_up(least, product));
    for (int k = 1; k < count && product < least; k++)
        if (product <= best / small_primes[k])
            best = ga_lesser(best, least_multiple(product * small_primes[k], least, k + 1));
    return best;
}

int64_t ga_fft_smooth_length(int64_t least, int greatest_prime)
{
    int count = 1;
    while (count < GA_LENGTH(small_primes) && small_primes[count] <= greatest_prime)
        count++;
    return least_multiple(1, least, count);
}
