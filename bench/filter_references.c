/* What the filters should give: plain host code in double, which shares none with the library. */
#include <math.h>

#include "filters.h"
#include "spectra.h"

static double real_x(const bench_case *c, int64_t index)
{
    return creal(x_value(c, index));
}

/* x is a plane or one row. The taps have odd extents, and the middle one lies on the result. */
expectation host_convolve(const bench_case *c, int64_t index)
{
    const int64_t width = type_row_length(&c->x), height = type_size(&c->x) / width;
    const int64_t taps = type_size(&c->y), across = type_row_length(&c->y), down = taps / across;
    expectation sum = {0};
    for (int64_t k = 0; k < taps; k++) {
        const int64_t row = index / width + down / 2 - k / across;
        const int64_t column = index % width + across / 2 - k % across;
        if (row >= 0 && row < height && column >= 0 && column < width)
            add_term(&sum, y_value(c, k) * real_x(c, row * width + column));
    }
    return sum;
}

expectation host_box(const bench_case *c, int64_t index)
{
    const int64_t side = c->x.shape[0], inner = c->z.shape[0];
    const int64_t plane = index / inner / inner, row = index / inner % inner;
    const int64_t corner = (plane * side + row) * side + index % inner;
    expectation sum = {0};
    for (int i = 0; i < BOX_WIDTH; i++)
        for (int j = 0; j < BOX_WIDTH; j++)
            for (int k = 0; k < BOX_WIDTH; k++)
                add_term(&sum, real_x(c, corner + (i * side + j) * side + k));
    return sum;
}

expectation host_laplacian(const bench_case *c, int64_t index)
{
    expectation sum = {0};
    for (int axis = 0; axis < c->x.rank; axis++) {
        const int64_t length = c->x.shape[axis], stride = type_stride(&c->x, axis);
        const int64_t place = index / stride % length, first = index - place * stride;
        add_term(&sum, real_x(c, first + (place + 1) % length * stride));
        add_term(&sum, real_x(c, first + (place + length - 1) % length * stride));
        add_term(&sum, -2 * real_x(c, index));
    }
    return sum;
}

expectation host_upfirdn(const bench_case *c, int64_t index)
{
    const int64_t length = type_size(&c->x), taps = type_size(&c->y);
    expectation sum = {0};
    for (int64_t k = 0; k < taps; k++) {
        const int64_t place = index * RATE_DOWN - k; /* in x with its zeros put in */
        if (place >= 0 && place % RATE_UP == 0 && place / RATE_UP < length)
            add_term(&sum, y_value(c, k) * real_x(c, place / RATE_UP));
    }
    return sum;
}

/* The largest pole has a radius of 0.9, so a sample's effect is below 1e-9 after MEMORY others. */
expectation host_sosfilt(const bench_case *c, int64_t index)
{
    enum { MEMORY = 200 };
    const int64_t time = index % type_row_length(&c->x);
    double states[SECTIONS][2] = {{0}}, value = 0;
    for (int64_t at = index - (time < MEMORY ? time : MEMORY); at <= index; at++) {
        value = real_x(c, at);
        for (int section = 0; section < SECTIONS; section++) {
            const double *b = low_pass_sections[section], *a = b + 3, input = value;
            double *state = states[section];
            value = b[0] * input + state[0];
            state[0] = b[1] * input - a[1] * value + state[1];
            state[1] = b[2] * input - a[2] * value;
        }
    }
    return (expectation){value, 1e-5};
}

/* A cosine transform of type 2 is this function of the same bin of the row, padded with zeros to
 * twice its length. */
static double cosine_bin(double complex padded_bin, int64_t bin, int64_t length)
{
    return 2 * creal(padded_bin * twiddle(bin, 4 * length));
}

expectation host_dct(const bench_case *c, int64_t index)
{
    const int64_t length = type_row_length(&c->x), bin = index % length;
    const double complex padded_bin = line_bin(c, index - bin, 1, length, bin, 2 * length);
    return transformed(c, cosine_bin(padded_bin, bin, length), sqrt((double)length));
}

expectation host_dct_2d(const bench_case *c, int64_t index)
{
    const int64_t height = c->x.shape[1], width = c->x.shape[2];
    const int64_t across = index % width, down = index / width % height;
    const int64_t plane = index - down * width - across;
    const double complex *bins = padded_row_bins(c, across);
    double complex padded_bin = 0;
    for (int64_t row = 0; row < height; row++)
        padded_bin += cosine_bin(bins[(plane + row * width) % PERIOD], across, width) *
                      twiddle(row * down, 2 * height);
    return transformed(c, cosine_bin(padded_bin, down, height), sqrt((double)(height * width)));
}

/* At an even length, the imaginary part is a circular convolution with cotangents at odd lags. */
expectation host_hilbert(const bench_case *c, int64_t index)
{
    const int64_t length = type_row_length(&c->x), time = index % length;
    double sum = 0;
    for (int64_t lag = 1; lag < length; lag += 2)
        sum += real_x(c, index - time + (time + length - lag) % length) /
               tan(M_PI * (double)lag / (double)length);
    return transformed(c, real_x(c, index) + 2 * sum / (double)length * I, 1);
}
