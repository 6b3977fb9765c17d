/* Stockham's FFT on eight rows at once, a row in each lane of a vector. A transform leaves
 * the points in their array, and needs a spare one.
 *
 *   PREVIEW_STREAM, PREVIEW_BYTES  the input that is fetched ahead, or 0, and its bytes a point */

/* Room for Nyquist's point, and for transposes of eight points at a time. */
enum { LANES = 8, PLACES = SIZE + 9 };

#define OUT_OF_LINE static __attribute__((noinline))

/* By parts, as each is then broadcast straight from memory. */
INLINE point look_up(const global complex_t *table, long at)
{
    const global real *parts = (const global real *)(table + at);
    return point_of(parts[0], parts[1]);
}

/* The eight rows that will be loaded next. Memory would idle while a transform computes, so one
 * pass asks the cache for them: for each point, as much as it stands for. */
typedef struct {
    const global uchar *first;
    long row_bytes;
} preview;

INLINE void fetch_ahead(preview next, long k)
{
#if PREVIEW_STREAM && (defined __x86_64__ || defined __aarch64__)
    const global uchar *at = next.first + (k & 7) * next.row_bytes + (k & -8) * PREVIEW_BYTES;
    EACH(line, (PREVIEW_BYTES + 7) / 8)
        __builtin_prefetch(at + 64 * line, 0, 2);
#endif
}

/* Of `size` points that lie `gap` apart, joins transforms of `span` points, `radix` at a time. */
INLINE void run_pass(const point *restrict in, point *restrict out,
                     const global complex_t *twiddles, const int size, const int gap,
                     const int span, const int radix, preview next, long first)
{
    NO_UNROLL
    for (long block = 0; block < size / radix; block += span) {
        NO_UNROLL
        for (long j = 0; j < span; j++) {
            point v[POINTS];
            EACH(m, POINTS) {
                if (m < radix)
                    v[m] = in[(block + j + m * (size / radix)) * gap];
                if (m < radix && m > 0 && span > 1)
                    v[m] = times(v[m], look_up(twiddles, j * (radix - 1) + m - 1));
            }
            EACH(m, POINTS)
                if (m < radix && size < SIZE && span * radix == size)
                    fetch_ahead(next, first + j * radix + m);
            butterflies_of(v, radix, 1);
            EACH(m, POINTS)
                if (m < radix)
                    out[block * radix + j + m * span] = v[m];
        }
    }
}

/* The last pass joins MIRROR0 transforms of PART points. Each of those goes through all the earlier
 * passes before the next begins, and so stays in the first-level cache. */
OUT_OF_LINE void fft_passes(point *data, point *spare, const global complex_t *table, preview next)
{
    enum { PART = SIZE / MIRROR0 };
    point scratch[2][PART] __attribute__((aligned(sizeof(point))));
    const global complex_t *twiddles = table;

    NO_UNROLL
    for (long part = 0; part < MIRROR0; part++) {
        const point *in = data + part;
        twiddles = table;
        if (PART == 1)
            spare[part] = *in;
#define PASS(number, span, radix)                                                      \
    if (span < PART) {                                                                 \
        point *out = span * radix == PART ? spare + part * PART : scratch[number % 2]; \
        run_pass(in, out, twiddles, PART, span == 1 ? MIRROR0 : 1, span, radix, next,  \
                 part * PART);                                                         \
        in = out;                                                                      \
        twiddles += span > 1 ? span * (radix - 1) : 0;                                 \
    }
        PASS(0, 1, RADIX0)
        PASS(1, RADIX0, RADIX1)
        PASS(2, RADIX0 * RADIX1, RADIX2)
        PASS(3, RADIX0 * RADIX1 * RADIX2, RADIX3)
        PASS(4, RADIX0 * RADIX1 * RADIX2 * RADIX3, RADIX4)
    }
    run_pass(spare, data, twiddles, SIZE, 1, PART, MIRROR0, next, 0);
}

/* Bluestein: a DFT is a convolution with a chirp, between two more chirps. */
OUT_OF_LINE void chirp_transform(point *v, point *spare, const global complex_t *table,
                                 preview next)
{
    for (long k = 0; k < LENGTH; k++)
        v[k] = times(v[k], look_up(table, CHIRP_AT + k));
    for (long k = LENGTH; k < SIZE; k++)
        v[k] = point_of(0, 0);
    fft_passes(v, spare, table, next);

    for (long k = 0; k < SIZE; k++)
        v[k] = conjugate(times(v[k], look_up(table, FILTER_AT + k)));
    fft_passes(v, spare, table, next);

    for (long k = 0; k < LENGTH; k++)
        v[k] = dechirped(v[k], look_up(table, CHIRP_AT + k));
}

INLINE void transform(const stage *s, point *v, point *spare, preview next)
{
    if (BLUESTEIN)
        chirp_transform(v, spare, TABLE, next);
    else
        fft_passes(v, spare, TABLE, next);
}

/* Point LENGTH of the pairs' transform is point 0 again; that of a real signal's spectrum is
 * Nyquist's, and like point 0 it is real. */
INLINE void untangle(const stage *s, point *v, const bool from_spectrum)
{
    if (from_spectrum)
        v[0].y = v[LENGTH].y = 0;
    else
        v[LENGTH] = v[0];

    for (long k = 0; k <= LENGTH / 2; k++) {
        const point low = v[k], high = v[LENGTH - k];
        v[k] = untangled(low, high, TABLE[UNTANGLE_AT + k]);
        v[LENGTH - k] = untangled(high, low, TABLE[UNTANGLE_AT + LENGTH - k]);
    }
    if (!from_spectrum)
        v[0].y = v[LENGTH].y = 0;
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
