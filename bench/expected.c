#include "expected.h"

#include <math.h>
#include <stdlib.h>

#include "failure.h"
#include "primitives.h"
#include "spectra.h"

static void unravel(const array_type *type, int64_t index, int64_t position[CASE_MAX_RANK])
{
    for (int axis = type->rank - 1; axis >= 0; axis--) {
        position[axis] = index % type->shape[axis];
        index /= type->shape[axis];
    }
}

/* A few roundings of numbers near 1. */
static expectation nearly(const bench_case *c, double complex value)
{
    return (expectation){value, c->z.dtype == GA_C128 ? 1e-14 : 2e-6};
}

expectation transformed(const bench_case *c, double complex value, double scale)
{
    return (expectation){value,
                         (dtype_is_double(c->z.dtype) ? 1e-11 : 2e-5) * (scale + cabs(value))};
}

static expectation copied(const bench_case *c, int64_t index)
{
    return exactly(x_value(c, index));
}

static expectation filled(const bench_case *c, int64_t index)
{
    (void)c;
    (void)index;
    return exactly(FILL_VALUE);
}

static expectation added(const bench_case *c, int64_t index)
{
    return nearly(c, x_value(c, index) + y_value(c, index % type_size(&c->y)));
}

static expectation region(const bench_case *c, int64_t index)
{
    const int64_t width = type_row_length(&c->x);
    if (index / width < 2 || index % width < 2)
        return exactly(dtype_is_integer(c->z.dtype) ? (double)INTEGER_POISON : NAN);
    return exactly(x_value(c, index - width - 1));
}

static expectation transposed(const bench_case *c, int64_t index)
{
    int64_t position[CASE_MAX_RANK], source = 0;
    unravel(&c->z, index, position);
    for (int axis = 0; axis < c->z.rank; axis++)
        source += position[axis] * type_stride(&c->x, c->axes[axis]);
    return exactly(x_value(c, source));
}

static expectation stencil(const bench_case *c, int64_t index)
{
    const int64_t width = type_row_length(&c->x), inner = width - 2;
    const int64_t centre = (index / inner + 1) * width + index % inner + 1;
    return nearly(c, x_value(c, centre - width) + x_value(c, centre + width) +
                         x_value(c, centre - 1) + x_value(c, centre + 1) - 4 * x_value(c, centre));
}

/* The terms repeat with the period at any stride, so each is added once, times its count. */
static expectation summed(const bench_case *c, int64_t index)
{
    const bool all = c->axis_count > 1;
    const int64_t length = all ? type_size(&c->x) : c->x.shape[c->axes[0]];
    const int64_t stride = all ? 1 : type_stride(&c->x, c->axes[0]);
    const int64_t first = index / stride * stride * length + index % stride;

    double complex sum = 0;
    double magnitudes = 0;
    for (int64_t i = 0; i < length && i < PERIOD; i++) {
        const int64_t count = (length - i + PERIOD - 1) / PERIOD;
        const double complex term = (double)count * x_value(c, first + i * stride);
        sum += term;
        magnitudes += fabs(creal(term)) + fabs(cimag(term));
    }
    if (dtype_is_integer(c->z.dtype))
        return exactly(sum);
    return (expectation){sum, (c->z.dtype == GA_C128 ? 1e-13 : 1e-6) * magnitudes};
}

static expectation running_sum(const bench_case *c, int64_t index)
{
    bench_case start = *c;
    start.x.shape[0] = index + 1;
    return summed(&start, 0);
}

/* The sine magnifies the rounding of its angle. */
static expectation wave(const bench_case *c, int64_t index)
{
    const double x = creal(x_value(c, index));
    return (expectation){exp(-x * x) * sin(30 * x) + log10(x + 1), 4e-6};
}

/* The bin at `position` over `axis` and those after it, of the block that starts at `first`. */
static double complex block_bin(const bench_case *c, const double complex *bins,
                                const int64_t *position, int64_t axis, int64_t first)
{
    if (axis == c->x.rank - 1)
        return bins[first % PERIOD];
    const int64_t length = c->x.shape[axis], stride = type_stride(&c->x, axis);
    const double complex step = twiddle(position[axis], length);
    double complex sum = 0;
    for (int64_t i = length - 1; i >= 0; i--)
        sum = sum * step + block_bin(c, bins, position, axis + 1, first + i * stride);
    return sum;
}

static expectation spectrum(const bench_case *c, int64_t index)
{
    int64_t position[CASE_MAX_RANK] = {0}, first = 0;
    unravel(&c->z, index, position);
    const int64_t axis = c->axes[0], length = c->x.shape[axis], stride = type_stride(&c->x, axis);
    for (int other = 0; other < c->x.rank; other++)
        if (other < axis || other >= axis + c->axis_count)
            first += position[other] * type_stride(&c->x, other);

    if (c->axis_count == 1)
        return transformed(c, line_bin(c, first, stride, length, position[axis], length),
                           sqrt((double)length));
    const double complex *bins = row_bins(c, position[c->x.rank - 1]);
    return transformed(c, block_bin(c, bins, position, axis, first),
                       sqrt((double)(length * stride)));
}

/* Each bin stands for its mirror image too, but for the first and an even length's last. */
static expectation real_signal(const bench_case *c, int64_t index)
{
    const int64_t length = type_row_length(&c->z), bins = type_row_length(&c->x);
    const int64_t first = index / length * bins, time = index % length;
    double sum = 2 * creal(line_bin(c, first, 1, bins, -time, length)) - creal(x_value(c, first));
    if (length % 2 == 0)
        sum -= creal(x_value(c, first + bins - 1)) * (time % 2 ? -1 : 1);
    return transformed(c, sum / (double)length, 1 / sqrt((double)length));
}

static expectation convolved(const bench_case *c, int64_t index)
{
    const int64_t length = type_row_length(&c->x), time = index % length;
    double complex sum = 0;
    for (int i = 0; i < FILTER_TAPS; i++) {
        const tap term = filter_tap(c, i);
        sum += term.weight * x_value(c, index - time + (time - term.lag + length) % length);
    }
    return transformed(c, sum, 1);
}

static expectation power(const bench_case *c, int64_t index)
{
    const double complex *bins = windowed_row_bins(c, index);
    const int64_t length = type_row_length(&c->x), size = type_size(&c->x);
    double sum = 0;
    for (int64_t first = 0; first < size; first += length)
        sum += abs2(bins[first % PERIOD]);
    return transformed(c, sum, (double)size);
}

/* ---- Row programs ---- */

/* The elements of z that come from one row. */
static int64_t row_width(const bench_case *c)
{
    return type_stride(&c->z, 0);
}

/* Runs the program on one row, and expects `count` of its results from `first` on. */
static void expect_row(const bench_case *c, const host_row *r, int64_t row, int64_t first,
                       int64_t count, expectation *wanted)
{
    const row_program *program = c->program;
    const int64_t start = row * r->length;
    for (int64_t k = 0; k < program_span(program) * r->length; k++) {
        r->x[k] = x_value(c, start + k);
        if (program->operand != OPERAND_NONE)
            r->y[k] = y_value(c, program->operand == OPERAND_BATCH ? start + k : k);
    }
    program->row(r);

    double energy = 0;
    for (int64_t k = 0; k < row_width(c); k++)
        energy += abs2(r->x[k]);
    for (int64_t i = 0; i < count; i++) {
        wanted[i] = transformed(c, r->x[first + i], sqrt(energy / (double)row_width(c)));
        wanted[i].tolerance *= dtype_is_integer(c->z.dtype) ? 0 : 1 + program->extra_tolerance;
    }
}

static bool expect_rows(const bench_case *c, int64_t first, int64_t count, expectation *wanted)
{
    const int64_t length = type_row_length(&c->x), input = program_span(c->program) * length;
    double complex *twiddles = allocate((size_t)(2 * length + 2 * input) * sizeof *twiddles);
    if (!twiddles)
        return false;
    for (int64_t k = 0; k < length; k++)
        twiddles[k] = twiddle(k, length);
    double complex *scratch = twiddles + length, *x = scratch + length;
    const host_row r = {length, x, x + input, twiddles, scratch};

    for (int64_t done = 0, width = row_width(c); done < count;) {
        const int64_t row = (first + done) / width, column = (first + done) % width;
        const int64_t part = width - column < count - done ? width - column : count - done;
        expect_row(c, &r, row, column, part, wanted + done);
        done += part;
    }
    free(twiddles);
    return true;
}

/* A sum may cancel, and still has the error of a random walk of its terms, each a power. */
static expectation total(const bench_case *c, int64_t index)
{
    const double walk = sqrt((double)c->x.shape[0]) * (double)type_row_length(&c->x);
    expectation wanted = transformed(c, c->program->total(c, index),
                                     c->program->output == OUTPUT_TOTAL ? walk : 0.1);
    wanted.tolerance *= 1 + c->program->extra_tolerance;
    return wanted;
}

static const struct {
    expectation (*element)(const bench_case *c, int64_t index);
    bool cheap;
} rules[] = {
    [WORK_COPY] = {copied, true},
    [WORK_ADD] = {added, true},
    [WORK_TINY] = {added, true},
    [WORK_FILL] = {filled, true},
    [WORK_BROADCAST] = {added, true},
    [WORK_REGION] = {region, true},
    [WORK_TRANSPOSE] = {transposed, true},
    [WORK_STENCIL] = {stencil, true},
    [WORK_SUM] = {summed, false},
    [WORK_FFT] = {spectrum, false},
    [WORK_RFFT] = {spectrum, false},
    [WORK_IRFFT] = {real_signal, false},
    [WORK_CONVOLVE] = {convolved, true},
    [WORK_PSD] = {power, false},
    [WORK_CHECK] = {convolved, true},
    [WORK_UPLOAD] = {copied, true},
    [WORK_DOWNLOAD] = {copied, true},
    [WORK_DESCRIBE] = {added, true},
    [WORK_PROGRAM] = {total, false},
    [WORK_CUMSUM] = {running_sum, false},
    [WORK_WAVE] = {wave, true},
};

bool expect_run(const bench_case *c, int64_t first, int64_t count, expectation *wanted)
{
    if (c->program && c->program->row)
        return expect_rows(c, first, count, wanted);
    if (c->primitive && c->primitive->elements)
        return c->primitive->elements(c, first, count, wanted);
    for (int64_t i = 0; i < count; i++)
        wanted[i] = (c->primitive ? c->primitive->element : rules[c->work].element)(c, first + i);
    return true;
}

int64_t run_length(const bench_case *c)
{
    enum { ROWS_IN_A_RUN = 4 };
    if (c->primitive)
        return c->primitive->run_length ? c->primitive->run_length : LONGEST_RUN;
    if (!c->program || !c->program->row)
        return rules[c->work].cheap ? LONGEST_RUN : 1;
    const int64_t elements = ROWS_IN_A_RUN * row_width(c);
    return elements < LONGEST_RUN ? elements : LONGEST_RUN;
}
