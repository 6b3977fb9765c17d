#include "spectra.h"

#include <string.h>

double abs2(double complex value)
{
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}

static int64_t least_factor(int64_t number)
{
    for (int64_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return factor;
    return number;
}

/* Stockham's method. Before each pass, element k * lines + line is bin k of the transform of length
 * `done` whose inputs start at `line` and lie `lines` apart. */
void host_fft(const host_row *r, double complex *elements)
{
    for (int64_t done = 1, lines = r->length; lines > 1;) {
        const int64_t radix = least_factor(lines), merged = lines / radix;
        memcpy(r->scratch, elements, (size_t)r->length * sizeof *elements);
        memset(elements, 0, (size_t)r->length * sizeof *elements);
        for (int64_t k = 0; k < done * radix; k++) {
            const double complex *parts = r->scratch + k % done * lines;
            for (int64_t part = 0; part < radix; part++) {
                const double complex factor = r->twiddles[k * part * merged % r->length];
                for (int64_t line = 0; line < merged; line++)
                    elements[k * merged + line] += factor * parts[part * merged + line];
            }
        }
        done *= radix;
        lines = merged;
    }
}

void host_ifft(const host_row *r, double complex *elements)
{
    for (int64_t k = 0; k < r->length; k++)
        elements[k] = conj(elements[k]);
    host_fft(r, elements);
    for (int64_t k = 0; k < r->length; k++)
        elements[k] = conj(elements[k]) / (double)r->length;
}

double complex line_bin(const bench_case *c, int64_t first, int64_t stride, int64_t count,
                        int64_t bin, int64_t length)
{
    const double complex step = twiddle(bin, length);
    double complex sum = 0, factor = 1;
    for (int64_t i = 0; i < count; i++) {
        /* Afresh now and then, before the products drift. */
        factor = i % 256 == 0 ? twiddle(i * bin, length) : factor * step;
        sum += x_value(c, first + i * stride) * factor;
    }
    return sum;
}

/* Adds `weight` times one bin of the row that starts at each place in the period. A row's bin
 * follows from that of the row one place earlier, so any number of rows costs one period. The
 * transform is `padding` times as long as a row. */
static void add_row_bins(const bench_case *c, int64_t bin, int padding, double weight,
                         double complex *bins)
{
    const int64_t length = type_row_length(&c->x);
    const double complex advance = conj(twiddle(bin, padding * length));
    const double complex past_end = twiddle(bin, padding);
    double complex sum = line_bin(c, 0, 1, length, bin, padding * length);
    for (int64_t start = 0; start < PERIOD; start++) {
        bins[start] += weight * sum;
        sum = (sum - x_value(c, start) + past_end * x_value(c, start + length)) * advance;
    }
}

static double complex *zeroed_row_bins(void)
{
    static double complex bins[PERIOD];
    for (int start = 0; start < PERIOD; start++)
        bins[start] = 0;
    return bins;
}

const double complex *row_bins(const bench_case *c, int64_t bin)
{
    double complex *bins = zeroed_row_bins();
    add_row_bins(c, bin, 1, 1, bins);
    return bins;
}

/* A Hann window mixes each bin with its two neighbours. */
const double complex *windowed_row_bins(const bench_case *c, int64_t bin)
{
    double complex *bins = zeroed_row_bins();
    add_row_bins(c, bin - 1, 1, -0.25, bins);
    add_row_bins(c, bin, 1, 0.5, bins);
    add_row_bins(c, bin + 1, 1, -0.25, bins);
    return bins;
}

const double complex *padded_row_bins(const bench_case *c, int64_t bin)
{
    double complex *bins = zeroed_row_bins();
    add_row_bins(c, bin, 2, 1, bins);
    return bins;
}
