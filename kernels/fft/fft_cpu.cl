/* A template: a row program's statement that transforms each row forwards, in place. An array of
 * complex elements, or of pairs of real ones, is an array of points as it stands. The defines are
 * those of fft_gpu.cl. */

#if MIRRORS_IN || MIRRORS_OUT
#define mirror OF_STATEMENT(mirror)

INLINE void mirror(const stage *s, cursor c, point *v)
{
    const long first = iota_at(s, c, FREQUENCY_STREAM),
               step = stride_of(s, FREQUENCY_STREAM, ROW_AXIS);
    for (long k = 0; k < LENGTH; k++) {
        real *const parts = (real *)&v[k].y;
        EACH(lane, LANES)
            parts[lane] = mirrored_imaginary(
                parts[lane], first + lane * step + k * (REAL_LENGTH / LENGTH), REAL_LENGTH);
    }
}
#endif

INLINE void STATEMENT(const stage *s, row_context at, FFT_VALUE(R2C) * input,
                      FFT_VALUE(C2R) * same_cell)
{
    const cursor rows = find_rows(s, at);
    const next_rows next = prefetch_after(s, rows);
    EACH_BUNDLE(bundle, rows) {
        point *v = (point *)((uchar *)input + bundle * CELL_BYTES);
        const cursor c = advance(s, rows, ROW_AXIS, bundle * LANES);
#if TWIDDLES_IN
        twiddle(s, c, v, LENGTH + C2R);
#elif MIRRORS_IN
        mirror(s, c, v);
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
        twiddle(s, c, v, LENGTH + R2C);
#elif MIRRORS_OUT
        mirror(s, c, v);
#endif
        for (long k = 0; C2R && k < LENGTH; k++)
            v[k].y = -v[k].y;
    }
}
