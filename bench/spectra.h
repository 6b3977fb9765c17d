/* Fourier transforms for the checks: plain host code in double, which shares none with the library.
 */
#pragma once

#include "programs.h"

double abs2(double complex value);

/* Transform `r->length` elements in place. Each costs the sum of the length's prime factors. */
void host_fft(const host_row *r, double complex *elements);
void host_ifft(const host_row *r, double complex *elements);

/* The sum over i < count of x[first + i * stride] * twiddle(i * bin, length). */
double complex line_bin(const bench_case *c, int64_t first, int64_t stride, int64_t count,
                        int64_t bin, int64_t length);

/* One bin of every row of x, plain, under a periodic Hann window, or padded with zeros to twice its
 * length: the row that starts at element `first` has its bin at [first % PERIOD]. The result lasts
 * until the next call of any. */
const double complex *row_bins(const bench_case *c, int64_t bin);
const double complex *windowed_row_bins(const bench_case *c, int64_t bin);
const double complex *padded_row_bins(const bench_case *c, int64_t bin);
