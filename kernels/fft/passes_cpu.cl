/* A template: Stockham's FFT on eight rows at once, a row in each lane of a vector. A transform
 * leaves the points in their array, and needs a spare one.
 *
 *   TRANSFORM             the number of this instance
 *   LENGTH                complex points in a transform
 *   SIZE                  if greater, the size of Bluestein's convolution
 *   RADIX0 ... RADIX5     the factors of SIZE, one a pass, and then 1s
 *   MIRROR0 ... MIRROR5   the same factors from last to first
 *   TABLE_STREAM, ..._AT  the table, and where its parts begin */

#define run_pass INSTANCE(run_pass, TRANSFORM)
#define fft_passes INSTANCE(fft_passes, TRANSFORM)
#define chirp_transform INSTANCE(chirp_transform, TRANSFORM)
#define meet_mirrors INSTANCE(meet_mirrors, TRANSFORM)
#define r2c_post INSTANCE(r2c_post, TRANSFORM)
#define c2r_pre INSTANCE(c2r_pre, TRANSFORM)

/* Of `size` points that lie `gap` apart, joins transforms of `span` points, `radix` at a time. */
INLINE void run_pass(const point *restrict in, point *restrict out,
                     const global complex_t *twiddles, const int size, const int gap,
                     const int span, const int radix, next_rows next, long first)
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
OUT_OF_LINE void fft_passes(point *data, point *spare, const global complex_t *table,
                            next_rows next)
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
                                 next_rows next)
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

INLINE void meet_mirrors(const stage *s, point *v)
{
    for (long k = 0; k <= LENGTH / 2; k++) {
        const point low = v[k], high = v[LENGTH - k];
        v[k] = mirror_mean(low, high, TABLE[REAL_WEIGHTS_AT + k]);
        v[LENGTH - k] = mirror_mean(high, low, TABLE[REAL_WEIGHTS_AT + LENGTH - k]);
    }
}

/* Point LENGTH of the pairs' transform is point 0 again. That of a real signal's spectrum is
 * Nyquist's, and like point 0 it is real. */
INLINE void r2c_post(const stage *s, point *v)
{
    v[LENGTH] = v[0];
    meet_mirrors(s, v);
    v[0].y = v[LENGTH].y = 0;
}

INLINE void c2r_pre(const stage *s, point *v)
{
    v[0].y = v[LENGTH].y = 0;
    meet_mirrors(s, v);
}
