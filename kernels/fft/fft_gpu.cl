/* A template: a row program's statement that transforms each line forwards. The phases around it
 * conjugate and scale for an inverse.
 *
 *   RADIX_IN, RADIX_OUT        the radices of the passes that come first and last
 *   STRIDED_IN, STRIDED_OUT    how the work-items stand before and after
 *   R2C                        the input is real samples, two to a point. The transform of those
 *                              pairs becomes their spectrum, which has a point more: Nyquist's
 *   C2R                        the reverse
 *   TWIDDLES_IN, TWIDDLES_OUT  the line is part of a transform of WHOLE_LENGTH: point k is
 *                              multiplied by that root to the power k * (COLUMN_STREAM's iota)
 *   MIRRORS_IN, MIRRORS_OUT    the points are frequencies of a real signal of REAL_LENGTH, from
 *                              FREQUENCY_STREAM's iota on. The phase has their mirror images */

#if MIRRORS_IN || MIRRORS_OUT
#define mirror OF_STATEMENT(mirror)

INLINE void mirror(const stage *s, row_context rows, thread_coord at, const int radix, point *v)
{
    const index_t first = iota_at(s, find_row(s, rows, at.line).c, FREQUENCY_STREAM);
    EACH_HELD(slot, radix, false) {
        const index_t k = first + point_index(at, radix, slot) * (index_t)(REAL_LENGTH / LENGTH);
        v[slot].y = mirrored_imaginary(v[slot].y, k, REAL_LENGTH);
    }
}
#endif

INLINE void STATEMENT(const stage *s, row_context at, const FFT_VALUE(R2C) * input,
                      FFT_VALUE(C2R) * output)
{
    local complex_t *const lines = (local complex_t *)at.scratch;
    const thread_coord from = coord_of(STRIDED_IN, ITEMS), to = coord_of(STRIDED_OUT, ITEMS);
    point v[POINTS + 1];
    EACH_HELD(slot, RADIX_IN, C2R)
#if R2C
        v[slot] = point_of(input[2 * slot], input[2 * slot + 1]);
#else
        v[slot] = splat(input[slot]);
#endif

#if TWIDDLES_IN
    twiddle(s, at, from.line, from.item, RADIX_IN, LENGTH + C2R, v);
#elif MIRRORS_IN
    mirror(s, at, from, RADIX_IN, v);
#endif
#if C2R
    c2r_pre(s, v, lines, from, RADIX_IN);
#endif
    transform_points(s, v, lines, from, to, RADIX_IN);
#if R2C
    r2c_post(s, v, lines, to, RADIX_OUT);
#endif
#if TWIDDLES_OUT
    twiddle(s, at, to.line, to.item, RADIX_OUT, LENGTH + R2C, v);
#elif MIRRORS_OUT
    mirror(s, at, to, RADIX_OUT, v);
#endif

    EACH_HELD(slot, RADIX_OUT, R2C) {
#if C2R
        output[2 * slot] = v[slot].x;
        output[2 * slot + 1] = negated(v[slot].y);
#else
        output[slot] = complex_of(v[slot]);
#endif
    }
}
