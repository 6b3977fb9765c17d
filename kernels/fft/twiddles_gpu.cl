/* A template: the twiddles between two sweeps, for the statement that follows. Its defines are
 * those of fft_gpu.cl. */

#define twiddle OF_STATEMENT(twiddle)

/* For the first `count` points of a line, which may include Nyquist's. Point j + m * step takes the
 * root for j + m % 4 * step, times that for the rest. */
INLINE void twiddle(const stage *s, row_context rows, int line, int item, const int radix,
                    const int count, point *v)
{
    const long column = iota_at(s, find_row(s, rows, line).c, COLUMN_STREAM);
    const int length = LESSER(count, LENGTH);
    point w[POINTS];
    EACH(slot, POINTS) {
        const int m = slot % radix;
        if (!any_holds(length, PASS_SLOT(radix)))
            continue;
        const int k = m < 4 ? run_in_slot(item, length, PASS_SLOT(radix)) : m * (SIZE / radix);
        if (looked_up(m))
            w[slot] = sweep_twiddle(column, k, WHOLE_LENGTH);
        const point near = w[slot - m + m % 4];
        v[slot] = times(v[slot], m < 4 ? near : times(near, w[slot - m % 4]));
    }
    if (count > LENGTH)
        v[NYQUIST] = times(v[NYQUIST], sweep_twiddle(column, LENGTH, WHOLE_LENGTH));
}
