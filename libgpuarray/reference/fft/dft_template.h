/* The forward DFT in the precision `real`. The including file defines that, and a complex `number`
 * with the arithmetic that is used here.
 *
 * Bin k is the remainder of the row, as a polynomial, modulo z - w^k. Each step splits a remainder
 * modulo z^m - w^(e m) into those modulo that polynomial's factors. So it works in place, needs one
 * set of twiddles for a whole block, and leaves the bins in digit-reversed order. Large primes go
 * by Rader's method. The kernels use neither, so that a mistake is not made twice. */
#pragma once

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "recipe/host.h"
#include "reference/dft.h"
#include "reference/walk.h"

enum { LARGEST_DIRECT_PRIME = 61, FINE_ROOTS = 4096 };

typedef struct dft dft;

/* With g a generator modulo the prime p, X[g^m] - x[0] is the correlation of x[g^q] with the roots
 * w^(g^q), which transforms of a power of two compute. */
typedef struct rader {
    int64_t *powers; /* g^q for q < p - 1 */
    dft *padded;
    number *spectrum; /* of the roots, over the padded length, which it is divided by */
    number *work;     /* twice that length */
} rader;

typedef struct factor {
    int64_t radix, part; /* a block is `radix` parts of `part` points */
    int64_t blocks;      /* in a row */
    number *roots;       /* of a small odd radix */
    rader rader;         /* of a large one */
} factor;

struct dft {
    int64_t n;
    number *fine, *coarse; /* w^k for k < FINE_ROOTS, and for its multiples */
    factor factors[GA_MAX_RANK];

    /* A bin's place is the sum of those of its low digits and of its high ones. */
    uint32_t low_count, *low_places, *high_places;
};

static inline number number_of(real re, real im)
{
    return (number){.re = re, .im = im};
}

static inline number root(const dft *d, int64_t k)
{
    return k < FINE_ROOTS ? d->fine[k] : times(d->coarse[k / FINE_ROOTS], d->fine[k % FINE_ROOTS]);
}

static inline int64_t place_of(const dft *d, int64_t bin)
{
    const uint32_t k = (uint32_t)bin, count = d->low_count;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the count is a product of radices */
    return k < count ? d->low_places[k] : d->low_places[k % count] + d->high_places[k / count];
}

/* ---- Splitting a block. Part q is multiplied by w^(q turn), and the parts are transformed. ----
 */

static void transform(const dft *d, number *row);

static void split_in_two(const dft *d, number *x, int64_t part, int64_t turn)
{
    const number w = root(d, turn);
    for (const number *end = x + part; x < end; x++) {
        const number a = x[0], b = times(x[part], w);
        x[0] = plus(a, b);
        x[part] = minus(a, b);
    }
}

static inline void butterfly_of_four(number *x, int64_t part, number w1, number w2, number w3)
{
    const number a = x[0], b = times(x[part], w1);
    const number c = times(x[2 * part], w2), e = times(x[3 * part], w3);
    const number turned = times_minus_i(minus(b, e));
    x[0] = plus(plus(a, c), plus(b, e));
    x[part] = plus(minus(a, c), turned);
    x[2 * part] = minus(plus(a, c), plus(b, e));
    x[3 * part] = minus(minus(a, c), turned);
}

__attribute__((always_inline)) static inline void split_in_four(const dft *d, number *x,
                                                                int64_t part, int64_t turn)
{
    const number w1 = root(d, turn), w2 = root(d, 2 * turn), w3 = root(d, 3 * turn);
    for (int64_t j = 0; j < part; j++)
        butterfly_of_four(x + j, part, w1, w2, w3);
}

/* Parts q and p - q meet the same cosines and opposite sines. */
__attribute__((always_inline)) static inline void split_by_sums(const dft *d, const factor *f,
                                                                int p, number *x, int64_t turn)
{
    number w[LARGEST_DIRECT_PRIME], sums[LARGEST_DIRECT_PRIME], differences[LARGEST_DIRECT_PRIME];
    const int64_t part = f->part;
    for (int q = 1; q < p; q++)
        w[q] = root(d, q * turn);
    for (const number *end = x + part; x < end; x++) {
        const number first = x[0];
#pragma GCC unroll 2
        for (int q = 1; 2 * q < p; q++) {
            const number a = times(x[q * part], w[q]), b = times(x[(p - q) * part], w[p - q]);
            sums[q] = plus(a, b);
            differences[q] = minus(a, b);
            x[0] = plus(x[0], sums[q]);
        }
#pragma GCC unroll 2
        for (int k = 1; 2 * k < p; k++) {
            number even = first, odd = number_of(0, 0);
#pragma GCC unroll 2
            for (int q = 1, at = k; 2 * q < p; q++, at += at + k < p ? k : k - p) {
                even = plus(even, times_real(sums[q], f->roots[at].re));
                odd = minus(odd, times_real(differences[q], f->roots[at].im));
            }
            x[k * part] = plus(even, times_minus_i(odd));
            x[(p - k) * part] = minus(even, times_minus_i(odd));
        }
    }
}

static void split_by_rader(const dft *d, const factor *f, number *x, int64_t turn)
{
    const rader *r = &f->rader;
    const int64_t p = f->radix, size = r->padded->n;
    number *signal = r->work, *product = r->work + size;
    for (const number *end = x + f->part; x < end; x++) {
        memset(signal, 0, (size_t)size * sizeof *signal);
        for (int64_t q = 0; q < p - 1; q++)
            signal[q ? size - q : 0] =
                times(x[r->powers[q] * f->part], root(d, r->powers[q] * turn));
        transform(r->padded, signal);
        const number first = x[0];
        x[0] = plus(first, signal[0]);

        /* A forward transform read backwards is the inverse. */
        for (int64_t k = 0; k < size; k++) {
            const int64_t at = place_of(r->padded, k);
            product[k] = times(signal[at], r->spectrum[at]);
        }
        transform(r->padded, product);
        for (int64_t m = 0; m < p - 1; m++)
            x[r->powers[m] * f->part] = plus(first, product[place_of(r->padded, m ? size - m : 0)]);
    }
}

/* Not inlined, because its arrays take kilobytes of stack, and `split` recurses once a factor. */
__attribute__((noinline)) static void split_by_odd_prime(const dft *d, const factor *f, number *x,
                                                         int64_t turn)
{
    if (f->radix == 3) /* the compiler unrolls these two */
        split_by_sums(d, f, 3, x, turn);
    else if (f->radix == 5)
        split_by_sums(d, f, 5, x, turn);
    else if (f->roots)
        split_by_sums(d, f, (int)f->radix, x, turn);
    else
        split_by_rader(d, f, x, turn);
}

/* Computes the block of the bins whose index, modulo the number of blocks, is `residue`. */
static void split(const dft *d, const factor *f, number *x, int64_t residue)
{
    const int64_t turn = residue * f->part;
    if (f->radix == 4)
        split_in_four(d, x, f->part, turn);
    else if (f->radix == 2)
        split_in_two(d, x, f->part, turn);
    else
        split_by_odd_prime(d, f, x, turn);

    for (int64_t r = 0; f->part > 1 && r < f->radix; r++) {
        if (f->part == 4) /* most blocks are these */
            split_in_four(d, x + 4 * r, 1, residue + r * f->blocks);
        else
            split(d, f + 1, x + r * f->part, residue + r * f->blocks);
    }
}

static void transform(const dft *d, number *row)
{
    if (d->n > 1)
        split(d, d->factors, row, 0);
}

/* ---- Planning ---- */

static number exact_root(int64_t k, int64_t n)
{
    const long double complex w = ga_unit_root(k, n);
    return number_of((real)creall(w), (real)cimagl(w));
}

/* w^(k step) for k < count. Sines are expensive, so most are products of two others. */
static number *new_roots(int64_t count, int64_t step, int64_t n)
{
    enum { EXACT = 32 };
    number *w = ga_allocate((size_t)count, sizeof *w);
    for (int64_t k = 0; w && k < count; k++)
        w[k] = k < EXACT || k % EXACT == 0 ? exact_root(k * step, n)
                                           : times(w[k - k % EXACT], w[k % EXACT]);
    return w;
}

/* Lists the powers of g modulo p, and tells whether they are all of its p - 1 residues. */
static bool list_powers(int64_t *powers, uint64_t g, uint64_t p)
{
    uint64_t count = 0, power = 1;
    do {
        powers[count++] = (int64_t)power;
        power = power * g % p;
    } while (power != 1);
    return count == p - 1;
}

static dft *new_dft(int64_t n);

static bool plan_rader(const dft *d, rader *r, int64_t p)
{
    const int64_t size = ga_pow2_above(2 * p - 3);
    if (!(r->powers = ga_allocate((size_t)p, sizeof *r->powers)) ||
        !(r->spectrum = ga_allocate((size_t)size, sizeof *r->spectrum)) ||
        !(r->work = ga_allocate(2 * (size_t)size, sizeof *r->work)) || !(r->padded = new_dft(size)))
        return false;

    uint64_t generator = 2;
    while (!list_powers(r->powers, generator, (uint64_t)p))
        generator++;
    for (int64_t q = 0; q < 2 * p - 3; q++) {
        const number w = root(d, r->powers[q % (p - 1)] * (d->n / p));
        r->spectrum[q] = times_real(w, 1 / (real)size);
    }
    transform(r->padded, r->spectrum);
    return true;
}

/* Odd primes first, then a lone 2, so that the last and most numerous blocks are of four. */
static int64_t next_radix(int64_t n)
{
    const int64_t twos = n & -n, odd = n / twos;
    for (int64_t p = 3; p * p <= odd; p += 2)
        if (odd % p == 0)
            return p;
    return odd > 1 ? odd : __builtin_ctzll((unsigned long long)twos) % 2 ? 2 : 4;
}

/* The places of the bins whose digits are 0 but for those of these factors. */
static uint32_t *new_places(const factor *first, const factor *end)
{
    ga_walk walk = {0};
    for (; end > first; end--)
        ga_layout_append(&walk.layout, end[-1].radix, end[-1].part);
    const int64_t count = ga_layout_size(&walk.layout);
    uint32_t *places = ga_allocate((size_t)count, sizeof *places);
    for (int64_t k = 0; places && k < count; k++)
        places[k] = (uint32_t)ga_walk_next(&walk);
    return places;
}

static bool plan(dft *d)
{
    if (!(d->fine = new_roots(ga_lesser(d->n, FINE_ROOTS), 1, d->n)) ||
        !(d->coarse = new_roots(ga_divide_up(d->n, FINE_ROOTS), FINE_ROOTS, d->n)))
        return false;
    factor *f = d->factors, *high = f;
    d->low_count = 1;
    for (int64_t rest = d->n; rest > 1; rest = f->part, f++) {
        f->radix = next_radix(rest);
        f->part = rest / f->radix;
        f->blocks = d->n / rest;
        if (f->blocks * f->radix <= FINE_ROOTS) {
            d->low_count *= (uint32_t)f->radix;
            high++;
        }
        if (f->radix > LARGEST_DIRECT_PRIME ? !plan_rader(d, &f->rader, f->radix)
                                            : !(f->roots = new_roots(f->radix, 1, f->radix)))
            return false;
    }
    return (d->low_places = new_places(d->factors, high)) && (d->high_places = new_places(high, f));
}

static void free_dft(dft *d)
{
    if (!d)
        return;
    for (factor *f = d->factors; f->radix; f++) {
        free_dft(f->rader.padded);
        free(f->rader.powers);
        free(f->rader.spectrum);
        free(f->rader.work);
        free(f->roots);
    }
    free(d->low_places);
    free(d->high_places);
    free(d->fine);
    free(d->coarse);
    free(d);
}

/* NULL if memory is short. */
static dft *new_dft(int64_t n)
{
    dft *d = ga_allocate(1, sizeof *d);
    if (!d)
        return NULL;
    d->n = n;
    if (plan(d))
        return d;
    free_dft(d);
    return NULL;
}

/* A plan for n >= 1, and room for a row. Free both, after a failure too. */
static ga_status begin_dft(int64_t n, dft **d, number **row)
{
    *d = NULL;
    *row = NULL;
    if (n > GA_MAX_HOST_DFT)
        return ga_fail(GA_ERR_LIMIT, "the host transforms at most 2^32 points, not %" PRId64, n);
    return (*d = new_dft(n)) && (*row = ga_allocate((size_t)n, sizeof **row)) ? GA_OK
                                                                              : GA_ERR_MEMORY;
}
