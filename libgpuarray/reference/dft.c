/* Recursive decimation in time over the factors of n, with Rader's method for large primes. The
 * kernels use neither, so that a mistake is not made twice. */
#include "reference/dft.h"

#include <complex.h>
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "recipe/host.h"

typedef long double complex number;

enum { MOST_FACTORS = 32, LARGEST_DIRECT_PRIME = 61 };

/* With g a generator modulo the prime p, X[g^m] - x[0] is the correlation of x[g^q] with the roots
 * w^(g^q), which transforms of a power of two compute. */
typedef struct rader {
    int64_t *powers; /* g^q for q < p - 1 */
    ga_dft *padded;
    number *spectrum; /* of the roots, over the padded length */
    number *work;
} rader;

typedef struct factor {
    int64_t radix;
    rader rader; /* zeroed for a small radix */
} factor;

struct ga_dft {
    int64_t n;
    number *roots, *input;
    number *points; /* of one butterfly */
    factor factors[MOST_FACTORS];
};

/* C's own product is a library call that looks for infinities. */
static number times(number a, number b)
{
    return ga_c99(creall(a) * creall(b) - cimagl(a) * cimagl(b),
                  creall(a) * cimagl(b) + cimagl(a) * creall(b));
}

/* ---- Transforming ---- */

static void butterfly_of_rader(const rader *r, int64_t p, const number *x, number *out, int64_t gap)
{
    const int64_t size = r->padded->n;
    memset(r->work, 0, (size_t)size * sizeof *r->work);
    for (int64_t q = 0; q < p - 1; q++)
        r->work[(size - q) % size] = x[r->powers[q]];
    ga_dft_run(r->padded, r->work);
    out[0] = x[0] + r->work[0];

    /* A forward transform read backwards is the inverse. */
    for (int64_t k = 0; k < size; k++)
        r->work[k] = times(r->work[k], r->spectrum[k]);
    ga_dft_run(r->padded, r->work);
    for (int64_t m = 0; m < p - 1; m++)
        out[r->powers[m] * gap] = x[0] + r->work[(size - m) % size] / (long double)size;
}

static void butterfly_of_sums(const ga_dft *dft, int64_t p, const number *x, number *out,
                              int64_t gap)
{
    const int64_t step = dft->n / p;
    for (int64_t k = 0; k < p; k++) {
        number sum = x[0];
        for (int64_t j = 1, turn = k; j < p; j++, turn += turn + k < p ? k : k - p)
            sum += times(x[j], dft->roots[turn * step]);
        out[k * gap] = sum;
    }
}

static inline void butterfly_of_four(number a, number b, number c, number d, number *out,
                                     int64_t gap)
{
    const number turned = ga_c99(cimagl(b - d), -creall(b - d));
    out[0] = (a + c) + (b + d);
    out[gap] = (a - c) + turned;
    out[2 * gap] = (a + c) - (b + d);
    out[3 * gap] = (a - c) - turned;
}

/* Joins `radix` transforms of `part` points each, which lie end to end. */
static void combine(const ga_dft *dft, const factor *f, number *data, int64_t part, int64_t stride)
{
    for (int64_t k = 0; k < part; k++) {
        number *x = data + k;
        const number *w = dft->roots;
        const int64_t turn = k * stride;
        if (f->radix == 4) {
            butterfly_of_four(x[0], times(x[part], w[turn]), times(x[2 * part], w[2 * turn]),
                              times(x[3 * part], w[3 * turn]), x, part);
            continue;
        }
        for (int64_t j = 0; j < f->radix; j++)
            dft->points[j] = times(x[j * part], w[j * turn]);
        if (f->rader.powers)
            butterfly_of_rader(&f->rader, f->radix, dft->points, x, part);
        else
            butterfly_of_sums(dft, f->radix, dft->points, x, part);
    }
}

/* The transform of the `n` points in[0], in[stride], ... */
static void transform(const ga_dft *dft, const factor *f, number *out, const number *in, int64_t n,
                      int64_t stride)
{
    if (n == 1) {
        out[0] = in[0];
    } else if (n == 2) {
        out[0] = in[0] + in[stride];
        out[1] = in[0] - in[stride];
    } else if (n == 4) {
        butterfly_of_four(in[0], in[stride], in[2 * stride], in[3 * stride], out, 1);
    } else {
        const int64_t part = n / f->radix;
        for (int64_t j = 0; j < f->radix; j++)
            transform(dft, f + 1, out + j * part, in + j * stride, part, stride * f->radix);
        combine(dft, f, out, part, stride);
    }
}

void ga_dft_run(ga_dft *dft, number *data)
{
    memcpy(dft->input, data, (size_t)dft->n * sizeof *data);
    transform(dft, dft->factors, data, dft->input, dft->n, 1);
}

/* ---- Planning ---- */

static ga_dft *new_dft(int64_t n);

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

static bool plan_rader(rader *r, int64_t p)
{
    const int64_t size = ga_pow2_above(2 * p - 3);
    if (!(r->powers = ga_allocate((size_t)p, sizeof *r->powers)) ||
        !(r->spectrum = ga_allocate((size_t)size, sizeof *r->spectrum)) ||
        !(r->work = ga_allocate((size_t)size, sizeof *r->work)) || !(r->padded = new_dft(size)))
        return false;

    uint64_t generator = 2;
    while (!list_powers(r->powers, generator, (uint64_t)p))
        generator++;
    for (int64_t q = 0; q < 2 * p - 3; q++)
        r->spectrum[q] = q < p - 1 ? ga_unit_root(r->powers[q], p) : r->spectrum[q - (p - 1)];
    ga_dft_run(r->padded, r->spectrum);
    return true;
}

/* Odd primes first, then fours, so that a lone 2 is left for the innermost transform. */
static int64_t next_radix(int64_t n)
{
    const int64_t odd = n / (n & -n);
    for (int64_t p = 3; p * p <= odd; p += 2)
        if (odd % p == 0)
            return p;
    return odd > 1 ? odd : ga_lesser(n, 4);
}

static bool plan(ga_dft *dft)
{
    const size_t n = (size_t)dft->n;
    if (!(dft->roots = ga_allocate(n, sizeof(number))) ||
        !(dft->input = ga_allocate(n, sizeof(number))))
        return false;
    for (int64_t k = 0; k < dft->n; k++)
        dft->roots[k] = 2 * k <= dft->n ? ga_unit_root(k, dft->n) : conjl(dft->roots[dft->n - k]);

    int64_t largest = 1;
    factor *f = dft->factors;
    for (int64_t rest = dft->n; rest > 1; rest /= f->radix, f++) {
        f->radix = next_radix(rest);
        largest = ga_larger(largest, f->radix);
        if (f->radix > LARGEST_DIRECT_PRIME && !plan_rader(&f->rader, f->radix))
            return false;
    }
    dft->points = ga_allocate((size_t)largest, sizeof(number));
    return dft->points;
}

/* NULL if memory is short. */
static ga_dft *new_dft(int64_t n)
{
    ga_dft *dft = ga_allocate(1, sizeof *dft);
    if (!dft)
        return NULL;
    dft->n = n;
    if (plan(dft))
        return dft;
    ga_dft_free(dft);
    return NULL;
}

ga_status ga_dft_new(int64_t n, ga_dft **dft)
{
    if (n > GA_MAX_HOST_DFT)
        return ga_fail(GA_ERR_LIMIT, "the host transforms at most 2^32 points, not %" PRId64, n);
    *dft = new_dft(n);
    return *dft ? GA_OK : GA_ERR_MEMORY;
}

void ga_dft_free(ga_dft *dft)
{
    if (!dft)
        return;
    for (int i = 0; i < MOST_FACTORS; i++) {
        rader *r = &dft->factors[i].rader;
        ga_dft_free(r->padded);
        free(r->powers);
        free(r->spectrum);
        free(r->work);
    }
    free(dft->roots);
    free(dft->input);
    free(dft->points);
    free(dft);
}

ga_status ga_host_dft(number *data, int64_t n)
{
    if (n <= 1)
        return GA_OK;
    ga_dft *dft;
    GA_TRY(ga_dft_new(n, &dft));
    ga_dft_run(dft, data);
    ga_dft_free(dft);
    return GA_OK;
}
