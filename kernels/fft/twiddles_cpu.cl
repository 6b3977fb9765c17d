/* A template: the twiddles between two sweeps, for the statement that follows. Its defines are
 * those of fft_gpu.cl. */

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
INLINE void twiddle(const stage *s, cursor c, point *v, const long count)
{
    const long column = iota_at(s, c, COLUMN_STREAM),
               column_step = stride_of(s, COLUMN_STREAM, ROW_AXIS);
    point ones[8], eights[8];
    for (int digit = 0; digit < 8; digit++) {
        ones[digit] = roots_of_columns(column, column_step, digit);
        eights[digit] = roots_of_columns(column, column_step, 8 * digit);
    }
    for (long high = 0; high < count; high += 64) {
        const point rest = roots_of_columns(column, column_step, high);
        for (long low = 0; low < LESSER(count - high, 64); low++)
            v[high + low] =
                times(times(v[high + low], ones[low % 8]), times(eights[low / 8], rest));
    }
}
