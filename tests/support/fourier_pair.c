#include "support/fourier.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

#include "layout/dtype.h"

enum { LONGEST_BY_FFTW = 1 << 20, TONES = 2, FINE_ROOTS = 1 << 13 };

/* In [0, 1). Each length has its own sequence. */
static double draw(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

static double complex draw_complex(uint64_t *state)
{
    const double re = 2 * draw(state) - 1;
    return re + (2 * draw(state) - 1) * I;
}

static void fill_with_noise(const fourier_pair *pair, uint64_t *state)
{
    const int64_t n = pair->length;
    fftwl_complex *line = fftwl_alloc_complex((size_t)n);
    fftwl_plan plan = fftwl_plan_dft_1d((int)n, line, line, FFTW_FORWARD, FFTW_ESTIMATE);
    for (int64_t row = 0; row < pair->rows; row++) {
        for (int64_t k = 0; k < n; k++)
            line[k] = pair->signal[row * n + k] = draw_complex(state);
        fftwl_execute(plan);
        for (int64_t k = 0; k < n; k++)
            pair->spectrum[row * n + k] = (double complex)line[k];
    }
    fftwl_destroy_plan(plan);
    fftwl_free(line);
}

static long double complex root(int64_t k, int64_t n)
{
    return cexpl(-2 * acosl(-1) * I * (long double)(k % n) / (long double)n);
}

/* Adds amplitude * exp(-2 pi i step k / n) to each element k. */
static void add_wave(double complex *line, int64_t n, int64_t step, long double complex amplitude)
{
    long double complex fine[FINE_ROOTS];
    for (int k = 0; k < FINE_ROOTS; k++)
        fine[k] = root(k * step, n);
    for (int64_t first = 0; first < n; first += FINE_ROOTS) {
        const long double complex coarse = amplitude * root(first * step, n);
        for (int64_t k = 0; k < FINE_ROOTS && first + k < n; k++)
            line[first + k] += (double complex)(coarse * fine[k]);
    }
}

/* The tones fill the signal and the impulses the spectrum, with like energy. */
static void fill_with_tones(const fourier_pair *pair, uint64_t *state)
{
    const int64_t n = pair->length;
    for (int64_t turn = 0; turn < pair->rows * TONES; turn++) {
        double complex *signal = &pair->signal[turn / TONES * n];
        double complex *spectrum = &pair->spectrum[turn / TONES * n];
        const int64_t place = (int64_t)(draw(state) * (double)n);
        const int64_t frequency = (int64_t)(draw(state) * (double)n);
        const double complex impulse = draw_complex(state);
        const double complex peak = draw_complex(state) * sqrt((double)n);
        signal[place] += impulse;
        add_wave(spectrum, n, place, impulse);
        spectrum[frequency] += peak;
        add_wave(signal, n, n - frequency, peak / (long double)n);
    }
}

fourier_pair make_pair(int64_t rows, int64_t length)
{
    const size_t count = (size_t)(rows * length);
    fourier_pair pair = {rows, length, calloc(count, sizeof *pair.signal),
                         calloc(count, sizeof *pair.spectrum)};
    uint64_t state = (uint64_t)length;
    if (!pair.signal || !pair.spectrum)
        free_pair(&pair);
    else if (length <= LONGEST_BY_FFTW)
        fill_with_noise(&pair, &state);
    else
        fill_with_tones(&pair, &state);
    return pair;
}

void fill_with_impulses(const fourier_pair *pair)
{
    const int64_t n = pair->length;
    if (!pair->signal)
        return;
    for (int64_t at = 0; at < pair->rows * n; at++) {
        pair->signal[at] = at % n == 1 % n;
        pair->spectrum[at] = 0;
    }
    add_wave(pair->spectrum, n, 1, 1);
    for (int64_t at = n; at < pair->rows * n; at++)
        pair->spectrum[at] = pair->spectrum[at - n];
}

void free_pair(fourier_pair *pair)
{
    free(pair->signal);
    free(pair->spectrum);
    pair->signal = pair->spectrum = NULL;
}

/* The signal or the spectrum, as a trial lays it out in memory. */
typedef struct side {
    const fourier_pair *pair;
    bool is_spectrum, of_real_part, in_columns;
    ga_dtype dtype;
    int64_t extent, count;
} side;

static side side_of(const fourier_pair *pair, fourier_trial trial, bool is_spectrum)
{
    const bool real = trial.transform == GA_TRANSFORM_REAL_FORWARD ||
                      trial.transform == GA_TRANSFORM_REAL_INVERSE;
    const ga_dtype dtype =
        real && !is_spectrum ? trial.precision : ga_dtype_complex(trial.precision);
    const int64_t extent = real && is_spectrum ? pair->length / 2 + 1 : pair->length;
    return (side){pair, is_spectrum, real, trial.in_columns, dtype, extent, pair->rows * extent};
}

static double complex element_of(const side *s, int64_t at)
{
    const int64_t n = s->pair->length, rows = s->pair->rows;
    const int64_t row = s->in_columns ? at % rows : at / s->extent;
    const int64_t k = s->in_columns ? at / rows : at % s->extent;
    const double complex *line = (s->is_spectrum ? s->pair->spectrum : s->pair->signal) + row * n;
    if (!s->of_real_part)
        return line[k];
    return s->is_spectrum ? (line[k] + conj(line[k ? n - k : 0])) / 2 : creal(line[k]);
}

/* Dtypes are converted on the host, so that only the transform's kernels are built. */
static void store(void *data, ga_dtype dtype, int64_t at, double complex z)
{
    if (dtype == GA_F32)
        ((float *)data)[at] = (float)creal(z);
    else if (dtype == GA_F64)
        ((double *)data)[at] = creal(z);
    else if (dtype == GA_C64)
        ((float complex *)data)[at] = (float complex)z;
    else
        ((double complex *)data)[at] = z;
}

static double complex load(const void *data, ga_dtype dtype, int64_t at)
{
    return dtype == GA_F32   ? ((const float *)data)[at]
           : dtype == GA_F64 ? ((const double *)data)[at]
           : dtype == GA_C64 ? ((const float complex *)data)[at]
                             : ((const double complex *)data)[at];
}

static double error_of(const void *data, const side *s)
{
    double error = 0, size = 0;
    for (int64_t at = 0; at < s->count; at++) {
        const double complex wanted = element_of(s, at), miss = load(data, s->dtype, at) - wanted;
        error += creal(miss) * creal(miss) + cimag(miss) * cimag(miss);
        size += creal(wanted) * creal(wanted) + cimag(wanted) * cimag(wanted);
    }
    return sqrt(error / size);
}

double error_on_pair(ga_queue *queue, const fourier_pair *pair, fourier_trial trial)
{
    const bool inverse =
        trial.transform == GA_TRANSFORM_INVERSE || trial.transform == GA_TRANSFORM_REAL_INVERSE;
    const side from = side_of(pair, trial, inverse), to = side_of(pair, trial, !inverse);
    const size_t bytes = (size_t)to.count * ga_dtype_size(to.dtype);
    void *data = calloc((size_t)(pair->rows * pair->length), 2 * ga_dtype_size(trial.precision));
    if (!data || !pair->signal) {
        free(data);
        return NAN;
    }
    for (int64_t at = 0; at < from.count; at++)
        store(data, from.dtype, at, element_of(&from, at));

    const int axis = !trial.in_columns;
    int64_t shape[] = {pair->rows, pair->rows};
    shape[axis] = from.extent;
    ga_array *input = ga_from_host(queue, from.dtype, (ga_ints){shape, 2}, data);
    ga_array *result = fourier_calls[trial.transform].run(
        GA_NEW, input,
        GA_FFT_OPTS(.axes = GA_AXES(axis), .n = GA_INTS(pair->length), .engine = trial.engine));
    const double error = ga_read(data, bytes, GA_AUTO, result) == GA_OK ? error_of(data, &to) : NAN;
    ga_free(result);
    ga_free(input);
    free(data);
    return error;
}
