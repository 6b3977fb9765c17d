/* The inputs. Each is a stream of random numbers that repeats with a prime period: a device makes
 * a gigabyte of it from one small upload, and the host knows any element without a download. No
 * stride of a case is a multiple of the period, so a wrong index reads a different number.
 *
 * The time of a sort or a selection depends on the values, so their inputs do not repeat. */
#pragma once

#include <complex.h>

#include "case.h"

enum { PERIOD = 65521, FILTER_TAPS = 8 };

/* Where y and the filter's weights start in the stream. x starts at 0. */
enum { Y_START = 20011, TAPS_START = 40009 };

/* What an integer output is filled with before a run; a float gets NaN. */
enum { INTEGER_POISON = 255 };

/* Random bits, the same for the same seed: SplitMix64's output function. */
static inline uint64_t scrambled(uint64_t seed)
{
    uint64_t bits = (seed + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* The stream that does not repeat: multiples of 2^-24 in [0, 1), which a float holds exactly. */
static inline double aperiodic(int64_t index)
{
    return (double)(scrambled((uint64_t)index) >> 40) * 0x1p-24;
}

/* Elements of the operands, counted in C order. Floats lie in [-1, 1) and integers in [0, 100).
 * A convolution's y is the spectrum of the filter below, and a PSD's is a periodic Hann window.
 * A row program's is as programs.h says, and a primitive may give its own. */
typedef double complex operand_values(const bench_case *c, int64_t index);
operand_values x_value, y_value;

/* The filter has few taps, spread along the row, so that the host can apply it directly. */
typedef struct tap {
    int64_t lag;
    double complex weight;
} tap;
tap filter_tap(const bench_case *c, int index);

/* exp(-2 pi i turns / length) */
double complex twiddle(int64_t turns, int64_t length);

/* An element of a periodic Hann window. */
double hann(int64_t index, int64_t length);

/* One operand of a case. */
typedef struct operand {
    const bench_case *of;
    const array_type *type;
    operand_values *value;
    int64_t period; /* in elements; at most its size */
} operand;
operand operand_x(const bench_case *c);
operand operand_y(const bench_case *c);

/* Writes the operand's first `count` elements, in its dtype. */
void operand_write(const operand *source, void *elements, int64_t count);

/* One period of the operand, to be freed, or NULL after recording a failure. */
void *operand_period(const operand *source);

double complex load_element(const void *elements, ga_dtype dtype, int64_t index);

/* A contender's `poison` and `read`, for a float output z in host memory. Both return true. */
bool host_poison(const bench_case *c, void *z);
bool host_read(const bench_case *c, const void *z, void *elements, int64_t first, int64_t count);
