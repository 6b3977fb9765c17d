/* A template: a row program's statement that transforms real rows of odd length as twins, in place.
 * A row's twin lies in the same lane of the next bundle. The defines are those of fft_gpu.cl. */

#define norm_of OF_STATEMENT(norm_of)
#define balance OF_STATEMENT(balance)
#define transform_twins OF_STATEMENT(transform_twins)

#define BINS (LENGTH / 2 + 1)
#define GIVEN_PARTS (LENGTH + C2R)

/* Half of the root mean square, which cannot overflow. */
INLINE lanes_t norm_of(const lanes_t *parts)
{
    lanes_t unit = 1, sum;
    for (int attempt = 0; attempt < 2; attempt++) {
        lanes_t sums[2] = {0, 0};
        for (long k = 0; k + 1 < GIVEN_PARTS; k += 2)
            EACH(j, 2)
                sums[j] += (parts[k + j] * unit) * (parts[k + j] * unit);
        const lanes_t last = C2R ? 0 : parts[LENGTH - 1] * unit;
        sum = sums[0] + sums[1] + last * last;
        if (attempt == 1 || all(unit_for(sum) == 1))
            break;
        unit = unit_for(sum);
    }
    return norm_from(sum, unit, 0.5f / sqrt((real)LENGTH));
}

/* The factors of twin_scales, for each twin. */
INLINE void balance(lanes_t *const *twins, point *scales)
{
    real norms[2][LANES], before[LANES], after[LANES];
    EACH(twin, 2) {
        vstore8(norm_of(twins[twin]), 0, norms[twin]);
        for (int lane = 0; lane < LANES; lane++) {
            const complex_t both = twin_scales(norms[twin][lane], norms[0][lane]);
            before[lane] = both.x;
            after[lane] = both.y;
        }
        scales[twin] = point_of(vload8(0, before), vload8(0, after));
    }
}

#define SCALED(twin, k) \
    (scales[twin].y == scales[twin].y ? twins[twin][k] * scales[twin].x : (lanes_t)0)

/* The two may be the same rows. */
INLINE void transform_twins(const stage *s, lanes_t *const *twins, point *spare, next_rows next)
{
    point scales[2], z[SIZE] __attribute__((aligned(sizeof(point))));
    if (C2R)
        twins[0][1] = twins[1][1] = 0;
    balance(twins, scales);
    for (long k = 0; !C2R && k < LENGTH; k++)
        z[k] = point_of(SCALED(0, k), SCALED(1, k));
    for (long k = 0; C2R && k < BINS; k++) {
        const point a = point_of(SCALED(0, 2 * k), SCALED(0, 2 * k + 1));
        const point b = point_of(SCALED(1, 2 * k), SCALED(1, 2 * k + 1));
        z[k ? LENGTH - k : 0] = point_of(a.x + b.y, b.x - a.y);
        z[k] = point_of(a.x - b.y, b.x + a.y);
    }

    if (SIZE > LENGTH)
        chirp_transform(z, spare, TABLE, next);
    else
        fft_passes(z, spare, TABLE, next);

    for (long k = 0; C2R && k < LENGTH; k++) {
        twins[1][k] = z[k].y * scales[1].y;
        twins[0][k] = z[k].x * scales[0].y;
    }

    /* With m the conjugate of its mirror image, a point z gives (z + m) / 2 and (z - m) / 2i. */
    const lanes_t first = scales[0].y / 2, second = scales[1].y / 2;
    for (long k = 0; !C2R && k < BINS; k++) {
        const point m = conjugate(z[k ? LENGTH - k : 0]);
        const point a = plus(z[k], m), b = quarter_turn(minus(z[k], m));
        ((point *)twins[1])[k] = point_of(b.x * second, k ? b.y * second : 0);
        ((point *)twins[0])[k] = point_of(a.x * first, k ? a.y * first : 0);
    }
}

INLINE void STATEMENT(const stage *s, row_context at, void *input, void *same_cell)
{
    const cursor rows = find_rows(s, at);
    const next_rows next = prefetch_after(s, rows);
#define BUNDLE(number) ((void *)((uchar *)input + (number)*CELL_BYTES))
#if TWIDDLES_IN
    EACH_BUNDLE(bundle, rows)
        twiddle(s, advance(s, rows, ROW_AXIS, bundle * LANES), BUNDLE(bundle), BINS);
#endif
    for (int bundle = 0; bundle * LANES < rows.end; bundle += 2) {
        lanes_t *const twins[] = {BUNDLE(bundle),
                                  BUNDLE(bundle + ((bundle + 1) * LANES < rows.end))};
        transform_twins(s, twins, (point *)at.spare, next);
    }
#if TWIDDLES_OUT
    EACH_BUNDLE(bundle, rows)
        twiddle(s, advance(s, rows, ROW_AXIS, bundle * LANES), BUNDLE(bundle), BINS);
#endif
}
