/* A template: a row program's statement that transforms each line forwards. The phases around it
 * conjugate and scale for an inverse.
 *
 *   RADIX_IN, RADIX_OUT        the radices of the passes that come first and last
 *   STRIDED_IN, STRIDED_OUT    how the work-items stand before and after
 *   PAIRS_IN, PAIRS_OUT        a point is two consecutive real elements
 *   R2C                        turn the transform of pairs into a real signal's spectrum, which has
 *                              a point more: Nyquist's
 *   C2R                        do the reverse before the transform
 *   TWIDDLES_IN, TWIDDLES_OUT  the line is part of a transform of WHOLE_LENGTH: point k is
 *                              multiplied by that root to the power k * (COLUMN_STREAM's iota) */

#if TWIDDLES_IN || TWIDDLES_OUT
#define twiddle OF_STATEMENT(twiddle)

/* Point j + m * step takes the root for j + m % 4 * step, times that for the rest. */
INLINE void twiddle(const stage *s, row_context rows, thread_coord at, const int radix, point *v)
{
    const long column = iota_at(s, find_row(s, rows, at.line).c, COLUMN_STREAM);
    point w[POINTS + 1];
    EACH_HELD(slot, radix, false) {
        const int m = slot % radix;
        const int k = m < 4 ? point_index(at, radix, slot) : m * (SIZE / radix);
        if (looked_up(m))
            w[slot] = splat(unit_root(column * k, WHOLE_LENGTH));
        const point near = w[slot - m + m % 4];
        v[slot] = times(v[slot], m < 4 ? near : times(near, w[slot - m % 4]));
    }
}
#endif

INLINE void STATEMENT(const stage *s, row_context at, const FFT_VALUE(PAIRS_IN) * input,
                      FFT_VALUE(PAIRS_OUT) * output)
{
    local complex_t *const lines = (local complex_t *)at.scratch;
    const thread_coord from = coord_of(STRIDED_IN, ITEMS), to = coord_of(STRIDED_OUT, ITEMS);
    point v[POINTS + 1];
    EACH_HELD(slot, RADIX_IN, C2R)
#if PAIRS_IN
        v[slot] = point_of(input[2 * slot], input[2 * slot + 1]);
#else
        v[slot] = splat(input[slot]);
#endif

#if TWIDDLES_IN
    twiddle(s, at, from, RADIX_IN, v);
#endif
#if C2R
    c2r_pre(s, v, lines, from, RADIX_IN);
#endif
#if SIZE > LENGTH
    chirp_transform(s, v, lines, from, to);
#elif RADIX_IN == RADIX0
    fft_passes(s, v, lines, from, to);
#else
        mirrored_passes(s, v, lines, from, to);
#endif
#if R2C
    r2c_post(s, v, lines, to, RADIX_OUT);
#endif
#if TWIDDLES_OUT
    twiddle(s, at, to, RADIX_OUT, v);
#endif

    EACH_HELD(slot, RADIX_OUT, R2C) {
#if PAIRS_OUT
        output[2 * slot] = v[slot].x;
        output[2 * slot + 1] = negated(v[slot].y); /* pairs come only from an inverse */
#else
        output[slot] = complex_of(v[slot]);
#endif
    }
}
