/* What all of a GPU kernel's instances of passes_gpu.cl share. */

INLINE complex_t complex_of(point p)
{
    return (complex_t)(p.x, p.y);
}

/* Of a butterfly's twiddles w^m, only those for m = 1, 2, 3 and 4, 8, 12, ... are looked up. */
INLINE bool looked_up(const int m)
{
    return m < 4 || m % 4 == 0;
}

INLINE int twiddle_rows(const int radix)
{
    return radix <= 4 ? radix - 1 : 3 + (radix - 1) / 4;
}

INLINE point twiddle_of(const point *w, const int slot, const int m)
{
    return looked_up(m) ? w[slot] : times(w[slot - m + m % 4], w[slot - m % 4]);
}

/* Places to skip after each finished block of `span * radix`, against bank conflicts. The planner
 * allows for the same. */
INLINE int padding(const int span, const int radix)
{
    return radix % 2 == 0 && span < 16 && (span & (span - 1)) == 0 ? span : 0;
}
