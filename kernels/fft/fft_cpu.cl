/* A template: a row program's statement that transforms each row forwards, in place. An array of
 * complex elements, or of pairs of real ones, is an array of points as it stands. The defines are
 * those of fft_gpu.cl. */

#if TWIDDLES_IN || TWIDDLES_OUT
#define roots_of_columns OF_STATEMENT(roots_of_columns)
#define twiddle OF_STATEMENT(twiddle)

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
INLINE void twiddle(const stage *s, cursor c, point *v)
{
    const long column = iota_at(s, c, COLUMN_STREAM),
               column_step = stride_of(s, COLUMN_STREAM, ROW_AXIS);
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

INLINE void STATEMENT(const stage *s, row_context at, FFT_VALUE(PAIRS_IN) * input,
                      FFT_VALUE(PAIRS_OUT) * same_cell)
{
    const cursor rows = find_rows(s, at);
    const next_rows next = prefetch_after(s, rows);
    EACH_BUNDLE(bundle, rows) {
        point *v = (point *)((uchar *)input + bundle * CELL_BYTES);
#if TWIDDLES_IN
        twiddle(s, advance(s, rows, ROW_AXIS, bundle * LANES), v);
#endif
        if (C2R)
            c2r_pre(s, v);
#if SIZE > LENGTH
        chirp_transform(v, (point *)at.spare, TABLE, next);
#else
        fft_passes(v, (point *)at.spare, TABLE, next);
#endif
        if (R2C)
            r2c_post(s, v);
#if TWIDDLES_OUT
        twiddle(s, advance(s, rows, ROW_AXIS, bundle * LANES), v);
#endif
        for (long k = 0; PAIRS_OUT && k < LENGTH; k++) /* pairs come only from an inverse */
            v[k].y = -v[k].y;
    }
}
