/* Each row program twice: as a user of gpuarray writes it, then as plain host code in double. */
#include "programs.h"

#include <math.h>

#include <gpuarray/gpuarray.h>

#include "spectra.h"

/* peers/peer_programs.py and peers/cufftdx.cu have the same. */
enum { SPLIT_STEPS = 4 };
#define EPSILON 1e-6
#define NONLINEARITY 0.1

/* Reduces each row to one element, which broadcasts against the row. */
static ga_array *per_row(ga_reduction op, const ga_array *a)
{
    return ga_reduce(GA_LAZY, op, a, GA_REDUCE_OPTS(.axes = GA_AXES(-1), .keepdims = true));
}

static ga_array *power_spectrum(const ga_array *x)
{
    return ga_abs2(GA_LAZY, ga_fft(GA_LAZY, x, NULL));
}

/* Of the first `count` elements: where the greatest power is, and the mean power. */
static int64_t strongest(const double complex *v, int64_t count)
{
    int64_t best = 0;
    for (int64_t k = 1; k < count; k++)
        best = abs2(v[k]) > abs2(v[best]) ? k : best;
    return best;
}

static double mean_power(const double complex *v, int64_t count)
{
    double sum = 0;
    for (int64_t k = 0; k < count; k++)
        sum += abs2(v[k]);
    return sum / (double)count;
}

/* ---- softmax ---- */

static void softmax(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    ga_array *e = ga_exp(GA_LAZY, ga_subtract(GA_LAZY, x, per_row(GA_REDUCE_MAX, x)));
    ga_divide(z, e, per_row(GA_REDUCE_SUM, e));
}

static void host_softmax(const host_row *r)
{
    double sum = 0;
    for (int64_t k = 0; k < r->length; k++)
        sum += exp(creal(r->x[k]));
    for (int64_t k = 0; k < r->length; k++)
        r->x[k] = exp(creal(r->x[k])) / sum;
}

/* ---- standardise ---- */

static void standardise(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    ga_array *mean = ga_expand_dims(ga_mean(GA_LAZY, x, GA_AXES(-1)), GA_AXES(-1));
    ga_array *variance = ga_expand_dims(ga_var(GA_LAZY, x, GA_AXES(-1)), GA_AXES(-1));
    ga_divide(z, ga_subtract(GA_LAZY, x, mean),
              ga_sqrt(GA_LAZY, ga_add(GA_LAZY, variance, EPSILON)));
}

static void host_standardise(const host_row *r)
{
    double complex sum = 0;
    for (int64_t k = 0; k < r->length; k++)
        sum += r->x[k];
    for (int64_t k = 0; k < r->length; k++)
        r->x[k] -= sum / (double)r->length;
    const double deviation = sqrt(mean_power(r->x, r->length) + EPSILON);
    for (int64_t k = 0; k < r->length; k++)
        r->x[k] /= deviation;
}

/* ---- normalised-spectrum ---- */

static void normalised_spectrum(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    ga_array *spectrum = ga_fft(GA_LAZY, x, NULL);
    ga_divide(z, spectrum, ga_sqrt(GA_LAZY, per_row(GA_REDUCE_MAX, ga_abs2(GA_LAZY, spectrum))));
}

static void host_normalised_spectrum(const host_row *r)
{
    host_fft(r, r->x);
    const double peak = cabs(r->x[strongest(r->x, r->length)]);
    for (int64_t k = 0; k < r->length; k++)
        r->x[k] /= peak;
}

/* ---- peak-bin ---- */

static void peak_bin(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    ga_argmax(z, power_spectrum(x), GA_AXES(-1));
}

static void host_peak_bin(const host_row *r)
{
    host_fft(r, r->x);
    r->x[0] = (double)strongest(r->x, r->length);
}

/* ---- waterfall ---- */

static void waterfall(ga_array *z, const ga_array *x, const ga_array *window)
{
    ga_array *power = power_spectrum(ga_multiply(GA_LAZY, x, window));
    ga_multiply(z, 10, ga_log10(GA_LAZY, ga_fftshift(GA_LAZY, power, GA_AXES(-1))));
}

static void host_waterfall(const host_row *r)
{
    for (int64_t k = 0; k < r->length; k++)
        r->y[k] *= r->x[k];
    host_fft(r, r->y);
    for (int64_t k = 0; k < r->length; k++)
        r->x[(k + r->length / 2) % r->length] = 10 * log10(abs2(r->y[k]));
}

/* ---- max-hold ---- */

static void max_hold(ga_array *z, const ga_array *x, const ga_array *window)
{
    ga_max(z, power_spectrum(ga_multiply(GA_LAZY, x, window)), GA_AXES(0));
}

static double complex host_max_hold(const bench_case *c, int64_t bin)
{
    const double complex *bins = windowed_row_bins(c, bin);
    double most = 0;
    for (int64_t first = 0; first < type_size(&c->x); first += type_row_length(&c->x))
        most = fmax(most, abs2(bins[first % PERIOD]));
    return most;
}

/* ---- cross-spectrum ---- */

static void cross_spectrum(ga_array *z, const ga_array *x, const ga_array *y)
{
    ga_array *mirrored = ga_conj(GA_LAZY, ga_fft(GA_LAZY, y, NULL));
    ga_sum(z, ga_multiply(GA_LAZY, ga_fft(GA_LAZY, x, NULL), mirrored), GA_AXES(0));
}

/* y is x's stream from another start, so the same bins serve both. */
static double complex host_cross_spectrum(const bench_case *c, int64_t bin)
{
    const double complex *bins = row_bins(c, bin);
    double complex sum = 0;
    for (int64_t first = 0; first < type_size(&c->x); first += type_row_length(&c->x))
        sum += bins[first % PERIOD] * conj(bins[(first + Y_START) % PERIOD]);
    return sum;
}

/* ---- delay: the peak of a cross-correlation with the phase transform (GCC-PHAT) ---- */

static void delay(ga_array *z, const ga_array *x, const ga_array *y)
{
    ga_array *mirrored = ga_conj(GA_LAZY, ga_rfft(GA_LAZY, y, NULL));
    ga_array *cross = ga_multiply(GA_LAZY, ga_rfft(GA_LAZY, x, NULL), mirrored);
    ga_array *phase = ga_divide(GA_LAZY, cross, ga_add(GA_LAZY, ga_abs(GA_LAZY, cross), EPSILON));
    ga_max(z, ga_irfft(GA_LAZY, phase, GA_FFT_OPTS(.n = GA_INTS(ga_extent(x, -1)))), GA_AXES(-1));
}

static void host_delay(const host_row *r)
{
    host_fft(r, r->x);
    host_fft(r, r->y);
    for (int64_t k = 0; k < r->length; k++) {
        const double complex cross = r->x[k] * conj(r->y[k]);
        r->x[k] = cross / (cabs(cross) + EPSILON);
    }
    host_ifft(r, r->x);
    for (int64_t k = 0; k < r->length; k++)
        r->x[0] = fmax(creal(r->x[0]), creal(r->x[k]));
}

/* ---- denoise: a Wiener gain, with the row's mean power for the noise ---- */

static void denoise(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    ga_array *spectrum = ga_rfft(GA_LAZY, x, NULL);
    ga_array *power = ga_abs2(GA_LAZY, spectrum);
    ga_array *kept = ga_divide(GA_LAZY, ga_multiply(GA_LAZY, spectrum, power),
                               ga_add(GA_LAZY, power, per_row(GA_REDUCE_MEAN, power)));
    ga_irfft(z, kept, GA_FFT_OPTS(.n = GA_INTS(ga_extent(x, -1))));
}

static void host_denoise(const host_row *r)
{
    host_fft(r, r->x);
    const double noise = mean_power(r->x, r->length / 2 + 1);
    for (int64_t k = 0; k < r->length; k++)
        r->x[k] *= abs2(r->x[k]) / (abs2(r->x[k]) + noise);
    host_ifft(r, r->x);
}

/* ---- split-steps: the split-step Fourier method for the nonlinear Schrodinger equation ---- */

static void split_steps(ga_array *z, const ga_array *x, const ga_array *dispersion)
{
    const ga_array *u = x;
    for (int step = 0; step < SPLIT_STEPS; step++) {
        u = ga_ifft(GA_LAZY, ga_multiply(GA_LAZY, ga_fft(GA_LAZY, u, NULL), dispersion), NULL);
        ga_array *angle = ga_multiply(GA_LAZY, NONLINEARITY, ga_abs2(GA_LAZY, u));
        u = ga_multiply(GA_LAZY, u, ga_cis(GA_LAZY, angle));
    }
    ga_copy(z, u);
}

static void host_split_steps(const host_row *r)
{
    for (int step = 0; step < SPLIT_STEPS; step++) {
        host_fft(r, r->x);
        for (int64_t k = 0; k < r->length; k++)
            r->x[k] *= r->y[k];
        host_ifft(r, r->x);
        for (int64_t k = 0; k < r->length; k++)
            r->x[k] *= cexp(NONLINEARITY * abs2(r->x[k]) * I);
    }
}

/* ---- channelizer: a polyphase filter bank ---- */

static void channelizer(ga_array *z, const ga_array *x, const ga_array *taps)
{
    ga_array *windows = ga_windows(x, 0, CHANNEL_TAPS, 1); /* (rows, length, taps) */
    ga_array *terms = ga_multiply(GA_LAZY, windows, ga_permute(taps, GA_AXES(1, 0)));
    ga_fft(z, ga_sum(GA_LAZY, terms, GA_AXES(-1)), NULL);
}

static void host_channelizer(const host_row *r)
{
    for (int64_t k = 0; k < r->length; k++) {
        double complex sum = 0;
        for (int64_t at = k; at < CHANNEL_TAPS * r->length; at += r->length)
            sum += r->x[at] * r->y[at];
        r->x[k] = sum;
    }
    host_fft(r, r->x);
}

/* ---- statistics ---- */

static void statistics(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    ga_copy_many(GA_COPIES({ga_slice(z, "0"), ga_min(GA_LAZY, x, GA_ALL_AXES)},
                           {ga_slice(z, "1"), ga_max(GA_LAZY, x, GA_ALL_AXES)},
                           {ga_slice(z, "2"), ga_mean(GA_LAZY, x, GA_ALL_AXES)},
                           {ga_slice(z, "3"), ga_var(GA_LAZY, x, GA_ALL_AXES)}));
}

/* Each element of the period is taken once, times its share of x. */
static double complex host_statistics(const bench_case *c, int64_t index)
{
    const int64_t size = type_size(&c->x);
    double least = INFINITY, most = -INFINITY, mean = 0, mean_square = 0;
    for (int64_t i = 0; i < size && i < PERIOD; i++) {
        const int64_t count = (size - i + PERIOD - 1) / PERIOD;
        const double value = creal(x_value(c, i)), share = (double)count / (double)size;
        least = fmin(least, value);
        most = fmax(most, value);
        mean += share * value;
        mean_square += share * value * value;
    }
    return (double[]){least, most, mean, mean_square - mean * mean}[index];
}

const row_program row_programs[] = {
    {"softmax", GA_F32, 4096, OPERAND_NONE, OUTPUT_ROWS, softmax, .row = host_softmax},
    {"standardise", GA_F32, 1024, OPERAND_NONE, OUTPUT_ROWS, standardise, .row = host_standardise},
    {"normalised-spectrum", GA_C64, 2048, OPERAND_NONE, OUTPUT_ROWS, normalised_spectrum,
     .row = host_normalised_spectrum},
    {"peak-bin", GA_C64, 1024, OPERAND_NONE, OUTPUT_INDICES, peak_bin, .row = host_peak_bin},
    /* The logarithm magnifies the error of a weak bin. */
    {"waterfall", GA_C64, 2048, OPERAND_WINDOW, OUTPUT_REAL_ROWS, waterfall, .row = host_waterfall,
     .extra_tolerance = 30},
    {"max-hold", GA_C64, 2048, OPERAND_WINDOW, OUTPUT_REAL_TOTAL, max_hold, .total = host_max_hold},
    {"cross-spectrum", GA_C64, 1024, OPERAND_BATCH, OUTPUT_TOTAL, cross_spectrum,
     .total = host_cross_spectrum},
    {"delay", GA_F32, 2048, OPERAND_BATCH, OUTPUT_VALUES, delay, .row = host_delay},
    {"denoise", GA_F32, 1024, OPERAND_NONE, OUTPUT_ROWS, denoise, .row = host_denoise},
    {"split-steps", GA_C64, 2048, OPERAND_DISPERSION, OUTPUT_ROWS, split_steps,
     .row = host_split_steps},
    {"channelizer", GA_C64, 1024, OPERAND_TAPS, OUTPUT_ROWS, channelizer, .row = host_channelizer},
    {"statistics", GA_F32, 1024, OPERAND_NONE, OUTPUT_STATISTICS, statistics,
     .total = host_statistics},
    {0},
};
