/* A group takes ROWS rows through a sweep.
 *
 *   MIDDLE_ACROSS               as LOAD_ACROSS, for the middle
 *   LOAD_RAGGED, STORE_RAGGED   a mask cuts a pair in two
 *   REGROUPS                    a work-item holds a whole row, and the points cross local memory
 *                               so that neighbours store neighbours */

enum {
    SPECTRUM_RADIX = BLUESTEIN ? RADIX0 : MIRROR0, /* how the first transform leaves its points */
    STORE_RADIX = TWICE ? RADIX0 : SPECTRUM_RADIX,
};

typedef struct {
    cursor c;
    bool exists;
} place;

/* A place that does not exist stands in for one that does, so that it can be read with no branch.
 */
INLINE place find_row(const stage *s, seat at, index_t group)
{
    const index_t row = group * ROWS + at.row;
    const bool exists = ROWS == 1 || row < EXTENT(ROW_COUNT);
    const place found = {locate(s, origin(), exists ? row : group * ROWS, 0, FOLD_AXIS), exists};
    return found;
}

INLINE place find_point(const stage *s, place row, int index, const int mask, const int limit,
                        const int lanes)
{
    place found = {advance(s, row.c, POINT_AXIS, index), true};
    if (mask) {
        index_t element = count_at(s, found.c, mask);
        found.exists = element > -lanes && element < EXTENT(limit);
        found.c = advance(s, found.c, ELEMENT_AXIS, found.exists ? 0 : -element);
        element = found.exists ? element : 0;
        found.c.first = GREATER(-element, 0);
        found.c.end = LESSER(EXTENT(limit) - element, lanes);
    }
    return found;
}

INLINE void load_points(const stage *s, place row, seat at, point *v)
{
    EACH_HELD(slot, RADIX0, LOADS_NYQUIST) {
        const int index = point_index(at, RADIX0, slot);
        const place from = find_point(s, row, index, LOAD_MASK, LOAD_LIMIT, LOAD_RUN);
        load_t values[LOAD_RUN];
        load(s, from.c, !LOAD_RAGGED, values);
#if LOAD_PAIRS
        const complex_t z = (complex_t)(values[0], LOAD_RAGGED && from.c.end < 2 ? 0 : values[1]);
#else
        const complex_t z = values[0];
#endif
        v[slot] = point_of(from.exists ? z.x : 0, from.exists ? z.y : 0);
    }
}

#if TWICE
INLINE void map_points(const stage *s, place row, seat at, point *v)
{
    EACH_HELD(slot, SPECTRUM_RADIX, UNTANGLE) {
        const int index = point_index(at, SPECTRUM_RADIX, slot);
        const place here = find_point(s, row, index, MIDDLE_MASK, MIDDLE_LIMIT, 1);
        const complex_t z = joined(v[slot]);
        complex_t mapped;
        middle(s, here.c, true, &z, &mapped);
        v[slot] = point_of(here.exists ? mapped.x : 0, here.exists ? mapped.y : 0);
    }
}
#endif

INLINE place find_stored(const stage *s, place row, seat at, const int slot)
{
    const int index = point_index(at, STORE_RADIX, slot);
    return find_point(s, row, index, STORE_MASK, STORE_LIMIT, STORE_RUN);
}

INLINE void finish_point(const stage *s, place to, point p, store_t *values)
{
#if STORE_PAIRS
    const real results[] = {p.x, -p.y}; /* pairs come only from an inverse */
#else
    const complex_t results[] = {joined(p)};
#endif
    store(s, to.c, !STORE_RAGGED, results, values);
}

INLINE void write_points(const stage *s, place row, seat at, store_t (*values)[STORE_RUN])
{
    EACH_HELD(slot, STORE_RADIX, STORES_NYQUIST) {
        const place to = find_stored(s, row, at, slot);
        if (to.exists && holds(at, STORE_RADIX, slot))
            write(s, to.c, !STORE_RAGGED, values[slot]);
    }
}

#if REGROUPS
INLINE void store_regrouped(const stage *s, seat at, local complex_t *rows, const point *v)
{
    enum { COUNT = LENGTH + STORES_NYQUIST };
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_HELD(slot, STORE_RADIX, STORES_NYQUIST)
        rows[at.row * PITCH + point_index(at, STORE_RADIX, slot)] = joined(v[slot]);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    EACH(k, COUNT) {
        const uint flat = ITEM_ID + k * GROUP;
        const seat next = {flat % COUNT, flat / COUNT};
        const place row = find_row(s, next, GROUP_ID);
        const place to = find_point(s, row, next.item, STORE_MASK, STORE_LIMIT, STORE_RUN);
        store_t values[STORE_RUN];
        if (row.exists && to.exists) {
            finish_point(s, to, spread(rows[next.row * PITCH + next.item]), values);
            write(s, to.c, !STORE_RAGGED, values);
        }
    }
}
#endif

#if TWIST_LOAD || TWIST_STORE
/* Point j + m * step takes the root for j + m % 4 * step, times that for the rest. */
INLINE void twist(const stage *s, place row, seat at, const int radix, point *v)
{
    const long column = count_at(s, row.c, COLUMN_STREAM);
    point w[SLOTS];
    EACH_HELD(slot, radix, false) {
        const int m = slot % radix;
        const int k = m < 4 ? point_index(at, radix, slot) : m * (SIZE / radix);
        if (looked_up(m))
            w[slot] = spread(unit_root(column * k, WHOLE_LENGTH));
        const point near = w[slot - m + m % 4];
        v[slot] = times(v[slot], m < 4 ? near : times(near, w[slot - m % 4]));
    }
}
#endif

/* From the load up to the store. */
INLINE void sweep(const stage *s, index_t step, local complex_t *rows, point *v)
{
    const seat loading = seat_of(LOAD_ACROSS), storing = seat_of(STORE_ACROSS);
    const seat between = TWICE ? seat_of(MIDDLE_ACROSS) : storing;

    place row = find_row(s, loading, GROUP_ID);
    row.c = advance(s, row.c, FOLD_AXIS, step);
    load_points(s, row, loading, v);
#if TWIST_LOAD
    twist(s, row, loading, RADIX0, v);
#endif
    if (LOADS_NYQUIST)
        untangle(s, v, rows, loading, RADIX0, true);
    if (BLUESTEIN)
        chirp_transform(s, v, rows, loading, between);
    else
        fft_passes(s, v, rows, loading, between);
    if (UNTANGLE)
        untangle(s, v, rows, between, SPECTRUM_RADIX, false);

#if TWICE
    row = find_row(s, between, GROUP_ID);
    row.c = advance(s, row.c, FOLD_AXIS, step);
    map_points(s, row, between, v);
    if (TANGLE)
        untangle(s, v, rows, between, SPECTRUM_RADIX, true);
    if (BLUESTEIN)
        chirp_transform(s, v, rows, between, storing);
    else
        mirrored_passes(s, v, rows, between, storing);
#endif
}

#if FOLDS
/* Seats do not change in a fold. A row past the end repeats its first step, for the barriers. */
INLINE void fold(const stage *s, place row, seat at, local complex_t *rows,
                 store_t (*sums)[STORE_RUN])
{
    EACH(slot, SLOTS)
        EACH(lane, STORE_RUN)
            sums[slot][lane] = 0;
    NO_UNROLL
    for (index_t step = 0; step < EXTENT(FOLD_AXIS); step++) {
        const place here = {advance(s, row.c, FOLD_AXIS, step), row.exists};
        const bool counts = count_at(s, here.c, FOLD_MASK) < EXTENT(FOLD_LIMIT);
        point v[SLOTS];
        sweep(s, counts ? step : 0, rows, v);
        if (!counts)
            continue;
        EACH_HELD(slot, STORE_RADIX, STORES_NYQUIST) {
            store_t terms[STORE_RUN];
            finish_point(s, find_stored(s, here, at, slot), v[slot], terms);
            EACH(lane, STORE_RUN)
                sums[slot][lane] += terms[lane];
        }
    }
}
#endif

STAGE_KERNEL(fft)
{
    OPEN_STAGE(s);
    local complex_t rows[ROWS * PITCH];
    const seat at = seat_of(STORE_ACROSS);
    const place row = find_row(s, at, GROUP_ID);
    store_t values[SLOTS][STORE_RUN];

#if FOLDS
    fold(s, row, at, rows, values);
#else
    point v[SLOTS];
    sweep(s, 0, rows, v);
#if TWIST_STORE
    twist(s, row, at, STORE_RADIX, v);
#endif
#if REGROUPS
    store_regrouped(s, at, rows, v);
    return;
#endif
    EACH_HELD(slot, STORE_RADIX, STORES_NYQUIST)
        finish_point(s, find_stored(s, row, at, slot), v[slot], values[slot]);
#endif

    /* In place, stand-ins must be read before they are written. Any crossing has seen to that. */
    if (RADIX1 == 1)
        barrier(CLK_GLOBAL_MEM_FENCE);
    if (row.exists)
        write_points(s, row, at, values);
}
