/* Stockham's FFT on eight rows at once, a row in each lane of a vector. A pass reads one private
 * array and writes another. Everything here takes the points in *data, leaves them in *data, and
 * may exchange that array with *spare. */

/* Room for Nyquist's point, and for transposes of four points at a time. */
enum { LANES = 8, PLACES = SIZE + 5 };

#define OUT_OF_LINE static __attribute__((noinline))

/* By parts, as each is then broadcast straight from memory. */
INLINE point look_up(const global complex_t *table, long at)
{
    const global real *parts = (const global real *)(table + at);
    return point_of(parts[0], parts[1]);
}

INLINE void exchange(point **data, point **spare)
{
    point *const written = *spare;
    *spare = *data;
    *data = written;
}

/* Joins transforms of `span` points, `radix` at a time. */
INLINE void run_pass(const point *restrict in, point *restrict out,
                     const global complex_t *twiddles, const int span, const int radix)
{
    NO_UNROLL
    for (long block = 0; block < SIZE / radix; block += span) {
        NO_UNROLL
        for (long j = 0; j < span; j++) {
            point v[POINTS];
            EACH(m, POINTS) {
                if (m < radix)
                    v[m] = in[block + j + m * (SIZE / radix)];
                if (m < radix && m > 0 && span > 1)
                    v[m] = times(v[m], look_up(twiddles, j * (radix - 1) + m - 1));
            }
            butterflies_of(v, radix, 1);
            EACH(m, POINTS)
                if (m < radix)
                    out[block * radix + j + m * span] = v[m];
        }
    }
}

OUT_OF_LINE void fft_passes(point **data, point **spare, const global complex_t *twiddles)
{
#define PASS(span, radix)                               \
    if (radix > 1) {                                    \
        run_pass(*data, *spare, twiddles, span, radix); \
        exchange(data, spare);                          \
        twiddles += span > 1 ? span * (radix - 1) : 0;  \
    }
    PASS(1, RADIX0)
    PASS(RADIX0, RADIX1)
    PASS(RADIX0 * RADIX1, RADIX2)
    PASS(RADIX0 * RADIX1 * RADIX2, RADIX3)
    PASS(RADIX0 * RADIX1 * RADIX2 * RADIX3, RADIX4)
    PASS(RADIX0 * RADIX1 * RADIX2 * RADIX3 * RADIX4, RADIX5)
}

/* Bluestein: a DFT is a convolution with a chirp, between two more chirps. */
OUT_OF_LINE void chirp_transform(point **data, point **spare, const global complex_t *table)
{
    point *v = *data;
    for (long k = 0; k < LENGTH; k++)
        v[k] = times(v[k], look_up(table, CHIRP_AT + k));
    for (long k = LENGTH; k < SIZE; k++)
        v[k] = point_of(0, 0);
    fft_passes(data, spare, table);

    v = *data;
    for (long k = 0; k < SIZE; k++)
        v[k] = conjugate(times(v[k], look_up(table, FILTER_AT + k)));
    fft_passes(data, spare, table);

    v = *data;
    for (long k = 0; k < LENGTH; k++)
        v[k] = times(conjugate(v[k]), look_up(table, CHIRP_AT + k));
}

INLINE void transform(const stage *s, point **data, point **spare)
{
    if (BLUESTEIN)
        chirp_transform(data, spare, TABLE);
    else
        fft_passes(data, spare, TABLE);
}

/* Point LENGTH of the pairs' transform is point 0 again; that of a real signal's spectrum is
 * Nyquist's, and like point 0 it is real. */
INLINE void untangle(const stage *s, point *v, const bool from_spectrum)
{
    if (from_spectrum)
        v[0].im = v[LENGTH].im = 0;
    else
        v[LENGTH] = v[0];

    for (long k = 0; k <= LENGTH / 2; k++) {
        const point low = v[k], high = v[LENGTH - k];
        v[k] = untangled(low, high, TABLE[UNTANGLE_AT + k]);
        v[LENGTH - k] = untangled(high, low, TABLE[UNTANGLE_AT + LENGTH - k]);
    }
}

#if TWIST_LOAD || TWIST_STORE
OUT_OF_LINE point roots_of_columns(long column, long column_step, long k)
{
    real re[LANES], im[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const complex_t w = unit_root((column + lane * column_step) * k, WHOLE_LENGTH);
        re[lane] = w.x;
        im[lane] = w.y;
    }
    return point_of(vload8(0, re), vload8(0, im));
}

/* The root for point k is a product of those for its three digits in base 8, the last unbounded. */
INLINE void twist(point *v, long column, long column_step)
{
    point ones[8], eights[8];
    for (int digit = 0; digit < 8; digit++) {
        ones[digit] = roots_of_columns(column, column_step, digit);
        eights[digit] = roots_of_columns(column, column_step, 8 * digit);
    }
    for (long high = 0; high < LENGTH; high += 64) {
        const point rest = roots_of_columns(column, column_step, high);
        for (long low = 0; low < LESSER(LENGTH - high, 64); low++)
            v[high + low] =
                times(times(v[high + low], ones[low % 8]), times(eights[low / 8], rest));
    }
}
#endif
