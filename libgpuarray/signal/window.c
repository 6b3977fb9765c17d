#include <gpuarray/gpuarray.h>

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "signal/filter.h"

/* A window's height at x, which runs from -1 to 1. */
typedef double profile(double x, const double *parameters);

static double cosine_sum(double x, const double *weights)
{
    return weights[0] + weights[1] * cos(M_PI * x) + weights[2] * cos(2 * M_PI * x);
}

/* The modified Bessel function of order 0. Its series has no negative term to lose digits to. */
static double bessel_i0(double x)
{
    double sum = 1, term = 1;
    for (int k = 1; term > sum * DBL_EPSILON / 4; k++) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

static double kaiser(double x, const double *beta_and_peak)
{
    return bessel_i0(beta_and_peak[0] * sqrt((1 - x) * (1 + x))) / beta_and_peak[1];
}

static ga_status fill(ga_array *table, ga_symmetry symmetry, profile *height,
                      const double *parameters)
{
    const int64_t length = ga_size(table), span = symmetry == GA_PERIODIC ? length : length - 1;
    const ga_dtype dtype = ga_dtype_of(table);
    if (length == 0)
        return GA_OK;
    void *values = ga_reallocate(NULL, (size_t)length, ga_dtype_size(dtype));
    if (!values)
        return GA_ERR_MEMORY;
    for (int64_t k = 0; k < length; k++) {
        const double y =
            length == 1 ? 1 : height((double)(2 * k - span) / (double)span, parameters);
        if (dtype == GA_F32)
            ((float *)values)[k] = (float)y;
        else
            ((double *)values)[k] = y;
    }
    const ga_status status = ga_write(table, values, (size_t)length * ga_dtype_size(dtype), dtype);
    free(values);
    return status;
}

static ga_array *window(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                        ga_symmetry symmetry, profile *height, const double *parameters)
{
    if (ga_real_sequence_check(q, &dtype, length) != GA_OK)
        return NULL;
    if ((unsigned)symmetry > GA_PERIODIC)
        return ga_fail_null(GA_ERR_ARGUMENT, "%d is not a ga_symmetry", (int)symmetry);

    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *table = ga_empty(q, ga_dtype_precision(dtype), GA_SHAPE(length));
    if (!table || fill(table, symmetry, height, parameters) != GA_OK)
        return ga_scope_return(scope, NULL);
    if (out == GA_NEW && dtype == ga_dtype_of(table))
        return ga_scope_return(scope, table);
    return ga_compose_end(scope, out, ga_astype(GA_LAZY, table, dtype));
}

ga_array *ga_hann(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length, ga_symmetry symmetry)
{
    GA_ENTER();
    return window(out, q, dtype, length, symmetry, cosine_sum, (double[]){0.5, 0.5, 0});
}

ga_array *ga_hamming(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                     ga_symmetry symmetry)
{
    GA_ENTER();
    return window(out, q, dtype, length, symmetry, cosine_sum, (double[]){0.54, 0.46, 0});
}

ga_array *ga_blackman(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                      ga_symmetry symmetry)
{
    GA_ENTER();
    return window(out, q, dtype, length, symmetry, cosine_sum, (double[]){0.42, 0.5, 0.08});
}

ga_array *ga_kaiser(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                    ga_symmetry symmetry, double beta)
{
    GA_ENTER();
    if (!(beta >= 0 && beta <= GA_MAX_KAISER_BETA))
        return ga_fail_null(beta > 0 ? GA_ERR_LIMIT : GA_ERR_ARGUMENT,
                            "beta must be from 0 to %d, not %g", GA_MAX_KAISER_BETA, beta);
    return window(out, q, dtype, length, symmetry, kaiser, (double[]){beta, bessel_i0(beta)});
}

/* ---- The filter for a change of rate ---- */

static double kaiser_sinc(double x)
{
    enum { BETA = 5 };
    const double angle = M_PI * GA_RESAMPLING_ZEROS * x;
    return kaiser(x, (const double[]){BETA, 1}) * (x == 0 ? 1 : sin(angle) / angle);
}

typedef struct resampling {
    int64_t dtype, up, half; /* the taps on each side of the middle one */
} resampling;

static ga_status make_resampling_taps(const void *key, ga_table *table, void **elements)
{
    const resampling *r = key;
    *table = (ga_table){(ga_dtype)r->dtype, .count = 2 * r->half + 1};
    double *taps = *elements = ga_reallocate(NULL, (size_t)table->count, sizeof *taps), sum = 0;
    if (!taps)
        return GA_ERR_MEMORY;
    for (int64_t k = 0; k < table->count; k++) {
        taps[k] = kaiser_sinc((double)(k - r->half) / (double)r->half);
        sum += taps[k];
    }
    for (int64_t k = 0; k < table->count; k++) /* in place, as no dtype is wider */
        ga_value_store(table->dtype, (char *)taps + k * ga_dtype_bytes(table->dtype),
                       ga_value_real(taps[k] * (double)r->up / sum));
    return GA_OK;
}

ga_array *ga_resampling_taps(ga_queue *queue, ga_dtype dtype, int64_t up, int64_t down)
{
    const resampling key = {dtype, up, GA_RESAMPLING_ZEROS * ga_larger(up, down)};
    return ga_cached_vector(queue, make_resampling_taps, &key, sizeof key, NULL);
}
