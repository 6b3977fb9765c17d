/* Which lengths the butterflies can transform, and how a long one is factored into sweeps. */
#include "base/integer.h"
#include "engine/fft/method.h"
#include "engine/hardware.h"

static const int small_primes[] = {2, 3, 5, 7, 11, 13};

bool ga_fft_is_smooth(int64_t length)
{
    for (int k = 0; k < GA_LENGTH(small_primes); k++)
        while (length % small_primes[k] == 0)
            length /= small_primes[k];
    return length == 1;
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

/* Whether enough rows fit together for their accesses to be `bytes` wide. */
static bool fits_strided(const ga_traits *traits, ga_dtype dtype, int64_t length, bool twins,
                         int64_t bytes)
{
    ga_fft_passes passes;
    if (!ga_fft_choose_passes(traits, dtype, length, twins, &passes))
        return false;
    if (traits->style == GA_STYLE_CPU)
        return passes.size * bytes <= (int64_t)2 * GA_CPU_ROW_BYTES;
    const int64_t rows = ga_lesser(bytes / ga_dtype_bytes(dtype), traits->max_group_size);
    return ga_fft_rows_fit(traits, dtype, &passes, rows * passes.rows);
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

/* A real digit needs twice the rows in a group for accesses as wide, so it should be short. */
static void shorten_real_digit(const ga_traits *traits, ga_dtype dtype, int64_t *factors)
{
    enum { MOST_PAIRS = 256 };
    while (factors[0] > MOST_PAIRS && factors[0] % 2 == 0 &&
           fits_strided(traits, dtype, 2 * factors[1], false, GA_GPU_LINE_BYTES / 2)) {
        factors[0] /= 2;
        factors[1] *= 2;
    }
}

static bool is_among(const int64_t *primes, int count, int64_t number)
{
    while (count > 0 && primes[count - 1] != number)
        count--;
    return count > 0;
}

int ga_fft_choose_sweeps(const ga_traits *traits, ga_dtype dtype, const ga_fft_node *fft,
                         bool strided, int64_t *factors)
{
    const int64_t length = factors[0] = ga_fft_point_count(fft);
    const bool twins = ga_fft_takes_twins(fft);
    ga_fft_passes passes;
    const bool fits = ga_fft_choose_passes(traits, dtype, length, twins, &passes);
    if (fits && (!strided || fits_strided(traits, dtype, length, twins, GA_SECTOR_BYTES)))
        return 1;

    int64_t primes[64], rest = length;
    int prime_count = 0;
    for (int64_t prime = 2; prime <= GA_LONGEST_SWEEP && rest > 1; prime++)
        for (; rest % prime == 0; rest /= prime)
            primes[prime_count++] = prime;

    /* A lone prime cannot be made shorter, so it need only fit. */
    for (int count = 2; rest == 1 && count <= ga_lesser(prime_count, GA_MAX_SWEEPS); count++) {
        deal_primes(primes, prime_count, factors, count);
        bool all_fit = true;
        for (int k = 0; k < count && all_fit; k++)
            all_fit =
                is_among(primes, prime_count, factors[k])
                    ? ga_fft_choose_passes(traits, dtype, factors[k], twins && k == 0, &passes)
                    : fits_strided(traits, dtype, factors[k], twins && k == 0,
                                   GA_GPU_LINE_BYTES / 2);
        if (!all_fit)
            continue;
        if (count == 2 && ga_fft_is_real(fft) && !twins && traits->style == GA_STYLE_GPU)
            shorten_real_digit(traits, dtype, factors);
        return count;
    }
    factors[0] = length;
    return fits;
}
