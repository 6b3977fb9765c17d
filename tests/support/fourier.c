#include "support/fourier.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "layout/dtype.h"

const struct fourier_call fourier_calls[FOURIER_COUNT] = {
    [GA_TRANSFORM_FORWARD] = {"fft", ga_fft},
    [GA_TRANSFORM_INVERSE] = {"ifft", ga_ifft},
    [GA_TRANSFORM_REAL_FORWARD] = {"rfft", ga_rfft},
    [GA_TRANSFORM_REAL_INVERSE] = {"irfft", ga_irfft},
};

bool has_small_primes_only(int64_t length)
{
    for (int factor = 2; factor <= 13; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

double fourier_limit(ga_dtype dtype, int64_t length)
{
    return (ga_dtype_part(dtype) == GA_F64 ? 1e-15 : 5e-7) *
           (has_small_primes_only(length) ? 1 : 2);
}

static double squared(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

double relative_error(const double complex *got, const double complex *wanted, int64_t count)
{
    double error = 0, size = 0;
    for (int64_t k = 0; k < count; k++) {
        error += squared(got[k] - wanted[k]);
        size += squared(wanted[k]);
    }
    return error == 0 ? 0 : sqrt(error / size);
}

/* Builds no kernel, whatever the array's layout and dtype. */
static double complex *values_of(const ga_array *a)
{
    const size_t count = a ? (size_t)ga_size(a) : 0;
    double complex *values = calloc(count + 1, sizeof *values);
    if (values && ga_reference(values, count * sizeof *values, GA_C128, a) == GA_OK)
        return values;
    free(values);
    return NULL;
}

static double error_against(const ga_array *result, const double complex *wanted, ga_ints shape)
{
    double complex *got = values_of(result);
    const bool comparable =
        got && wanted && ga_rank(result) == shape.n &&
        (!shape.n || memcmp(ga_shape(result).v, shape.v, (size_t)shape.n * sizeof *shape.v) == 0);
    const double error = comparable ? relative_error(got, wanted, ga_size(result)) : NAN;
    free(got);
    return error;
}

double error_against_reference(const ga_array *result, const ga_array *recipe)
{
    double complex *wanted = values_of(recipe);
    const double error = error_against(result, wanted, ga_shape(recipe));
    free(wanted);
    return error;
}

/* ---- FFTW, an axis at a time ---- */

typedef struct host_array {
    int rank;
    int64_t shape[GA_MAX_RANK];
    double complex *values;
} host_array;

static bool is_inverse(ga_transform transform)
{
    return transform == GA_TRANSFORM_INVERSE || transform == GA_TRANSFORM_REAL_INVERSE;
}

static long double scale_of(ga_transform transform, ga_fft_norm norm, int64_t length)
{
    if (norm == GA_NORM_ORTHO)
        return 1 / sqrtl((long double)length);
    return is_inverse(transform) == (norm == GA_NORM_BACKWARD) ? 1 / (long double)length : 1;
}

static int64_t product_of(const int64_t *extents, int count)
{
    int64_t product = 1;
    for (int k = 0; k < count; k++)
        product *= extents[k];
    return product;
}

/* A real signal's spectrum is mirrored to its whole length, and the result's real part is kept. */
static void transform_axis(host_array *a, ga_transform transform, int axis, int64_t length,
                           ga_fft_norm norm)
{
    const bool mirrors = transform == GA_TRANSFORM_REAL_INVERSE;
    const int64_t inner = product_of(a->shape + axis + 1, a->rank - axis - 1);
    const int64_t lines = product_of(a->shape, axis) * inner, given = a->shape[axis];
    const int64_t kept = transform == GA_TRANSFORM_REAL_FORWARD ? length / 2 + 1 : length;
    const long double scale = scale_of(transform, norm, length);

    double complex *result = calloc((size_t)(lines * kept) + 1, sizeof *result);
    fftwl_complex *line = fftwl_alloc_complex((size_t)length);
    fftwl_plan plan =
        fftwl_plan_dft_1d((int)length, line, line,
                          is_inverse(transform) ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
    for (int64_t at = 0; result && at < lines; at++) {
        const double complex *from = &a->values[at / inner * given * inner + at % inner];
        double complex *to = &result[at / inner * kept * inner + at % inner];
        for (int64_t k = 0; k < length; k++)
            line[k] = mirrors && 2 * k > length ? conjl(line[length - k])
                      : k < given               ? from[k * inner]
                                                : 0;
        fftwl_execute(plan);
        for (int64_t k = 0; k < kept; k++)
            to[k * inner] = (double complex)((mirrors ? creall(line[k]) : line[k]) * scale);
    }
    fftwl_destroy_plan(plan);
    fftwl_free(line);
    free(a->values);
    a->values = result;
    a->shape[axis] = kept;
}

double error_against_fftw(const ga_array *result, ga_transform transform, const ga_array *input,
                          const ga_fft_opts *opts)
{
    host_array a = {.rank = ga_rank(input), .values = values_of(input)};
    if (!a.values)
        return NAN;
    memcpy(a.shape, ga_shape(input).v, (size_t)a.rank * sizeof *a.shape);

    const ga_transform plain = is_inverse(transform) ? GA_TRANSFORM_INVERSE : GA_TRANSFORM_FORWARD;
    const int last = opts->axes.n - 1;
    for (int turn = 0; turn <= last && a.values; turn++) {
        const int k = is_inverse(transform) ? turn : last - turn;
        const int axis = (int)(opts->axes.v[k] + a.rank) % a.rank;
        int64_t length = opts->n.n && opts->n.v[k] != -1 ? opts->n.v[k] : a.shape[axis];
        if (!opts->n.n && k == last && transform == GA_TRANSFORM_REAL_INVERSE)
            length = 2 * (length - 1);
        transform_axis(&a, k == last ? transform : plain, axis, length, opts->norm);
    }
    const double error = error_against(result, a.values, (ga_ints){a.shape, a.rank});
    free(a.values);
    return error;
}
