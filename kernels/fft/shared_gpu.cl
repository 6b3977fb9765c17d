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

/* A twiddle between the sweeps of a transform of `length`. */
INLINE point sweep_twiddle(long column, int k, const long length)
{
    return splat(length <= 1 << 24 ? small_unit_root((int)column * k, length)
                                   : unit_root(column * k, length));
}

/* Places to skip after each finished block of `span * radix`, against bank conflicts. The planner
 * allows for the same. */
INLINE int padding(const int span, const int radix)
{
    return radix % 2 == 0 && span < 16 && (span & (span - 1)) == 0 ? span : 0;
}

/* A work-item's points as vectors, which unlike an array stay in registers through a call. */
typedef struct {
    real16 part[4];
} packed_points;

INLINE packed_points pack_points(const point *v, const int count)
{
    union {
        packed_points packed;
        complex_t points[32];
    } both = {{{0}}};
    EACH(k, MOST_POINTS)
        if (k < count)
            both.points[k] = complex_of(v[k]);
    return both.packed;
}

INLINE void unpack_points(packed_points packed, point *v, const int count)
{
    const union {
        packed_points packed;
        complex_t points[32];
    } both = {packed};
    EACH(k, MOST_POINTS)
        if (k < count)
            v[k] = splat(both.points[k]);
}
