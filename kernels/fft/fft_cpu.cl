/* A work-item takes BUNDLES x 8 rows, neighbours on the last axis of rows, through a sweep. Where
 * memory is fast along the rows, blocks of them are turned into vectors by 8 x 8 transposes. Where
 * it is fast across, the expression's run is planar, and so a point of each bundle as it stands.
 *
 *   LOAD_PLANAR, STORE_PLANAR  the run is planar, as it is also along the rows if it computes */

enum { ROW_AXIS = FOLD_AXIS - 1, ROWS = BUNDLES * LANES };

typedef point bundle_t[PLACES];

/* Narrows a run along `axis` to the lanes at which a counting stream is from 0 up to a limit.
 * Returns the first of them, and moves the cursor there. */
INLINE int clip(const stage *s, cursor *c, const int axis, const int mask, const int limit)
{
    if (!mask)
        return 0;
    const long count = count_at(s, *c, mask), step = stride_of(s, mask, axis);
    const long last = count + (c->end - 1) * step;
    if (count >= 0 && last < EXTENT(limit))
        return 0;
    if (last < 0 || count >= EXTENT(limit) || c->end == 0) {
        c->end = 0;
        return 0;
    }
    const int first = count < 0 ? (step - 1 - count) / step : 0;
    const int end = LESSER((EXTENT(limit) - count + step - 1) / step, c->end);
    *c = advance(s, *c, axis, first);
    c->end = end - first;
    return first;
}

/* Evaluates a call whose argument `whole` is a constant. */
#define WHOLE_OR_NOT(c, lanes, call) \
    if (c.end == lanes) {            \
        const bool whole = true;     \
        call;                        \
    } else {                         \
        const bool whole = false;    \
        call;                        \
    }

INLINE void transpose(lanes_t *v)
{
    lanes_t twos[8], fours[8];
    EACH(k, 4) {
        const lanes_t a = v[2 * k], b = v[2 * k + 1];
        twos[2 * k] = (lanes_t)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5);
        twos[2 * k + 1] = (lanes_t)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7);
    }
    EACH(k, 4) {
        const lanes_t a = twos[k / 2 * 4 + k % 2], b = twos[k / 2 * 4 + k % 2 + 2];
        fours[2 * k] = (lanes_t)(a.s01, b.s01, a.s45, b.s45);
        fours[2 * k + 1] = (lanes_t)(a.s23, b.s23, a.s67, b.s67);
    }
    EACH(k, 4) {
        v[k] = (lanes_t)(fours[k].lo, fours[k + 4].lo);
        v[k + 4] = (lanes_t)(fours[k].hi, fours[k + 4].hi);
    }
}

/* Where one transpose's worth of a block lies: four points, or in a planar block one part of eight.
 */
typedef struct {
    int vector;     /* in each row's run */
    int part, step; /* among the points' parts, and from each to the next */
} chunk;

INLINE chunk chunk_of(int number, const int block, const bool planar)
{
    const chunk interleaved = {number, 8 * number, 1};
    const chunk apart = {(number & 1) * (block / 8) + (number >> 1),
                         16 * (number >> 1) + (number & 1), 2};
    return planar ? apart : interleaved;
}

#define SCRATCH(type, name, count) type name[count] __attribute__((aligned(sizeof(point))))

/* Lanes that are masked or missing are zeros. */
INLINE void load_run(const stage *s, cursor c, load_t *values)
{
    clip(s, &c, LOAD_AXIS, LOAD_MASK, LOAD_LIMIT);
    if (c.end == LOAD_RUN) {
        load(s, c, true, values);
        return;
    }
    for (int lane = 0; lane < LOAD_RUN; lane++)
        values[lane] = 0;
    load(s, c, false, values);
}

#if LOAD_ACROSS
INLINE void load_points(const stage *s, cursor rows, bundle_t *data)
{
    for (long k = 0; k < LENGTH + LOADS_NYQUIST; k++) {
        const cursor c = advance(s, rows, POINT_AXIS, k);
        SCRATCH(load_t, values, (1 + LOAD_PAIRS) * ROWS);
        for (int part = 0; part <= LOAD_PAIRS; part++)
            load_run(s, advance(s, c, ELEMENT_AXIS, part), values + part * ROWS);
        const lanes_t *planes = (const lanes_t *)values;
        EACH(bundle, BUNDLES)
            data[bundle][k] = point_of(planes[bundle], planes[BUNDLES + bundle]);
    }
}
#else
INLINE void load_points(const stage *s, cursor rows, bundle_t *data)
{
    enum { COUNT = LENGTH + LOADS_NYQUIST, BLOCK = LOAD_RUN >> LOAD_PAIRS };
    for (int bundle = 0; bundle * LANES < rows.end; bundle++)
        for (long first = 0; first < COUNT; first += BLOCK) {
            const int count = COUNT % BLOCK ? LESSER(COUNT - first, BLOCK) : BLOCK;
            SCRATCH(load_t, block, LANES * LOAD_RUN);
            NO_UNROLL
            for (int lane = 0; lane < LANES; lane++) {
                const int row = bundle * LANES + lane;
                cursor c = advance(s, advance(s, rows, ROW_AXIS, row), POINT_AXIS, first);
                c.end = row < rows.end ? count << LOAD_PAIRS : 0;
                load_run(s, c, block + lane * LOAD_RUN);
            }
            NO_UNROLL
            for (int number = 0; number < (count + 7) / 8 * 2; number++) {
                const chunk at = chunk_of(number, BLOCK, LOAD_PLANAR);
                lanes_t v[LANES], *parts = (lanes_t *)(data[bundle] + first) + at.part;
                EACH(lane, LANES)
                    v[lane] = ((const lanes_t *)(block + lane * LOAD_RUN))[at.vector];
                transpose(v);
                EACH(m, LANES)
                    parts[m * at.step] = v[m];
            }
        }
}
#endif

#if TWICE
INLINE void map_point(const stage *s, cursor c, const bool whole, point *p)
{
    point mapped = point_of(0, 0);
    middle(s, c, whole, (const middle_t *)p, (middle_t *)&mapped);
    *p = mapped;
}

INLINE void map_points(const stage *s, cursor rows, point *v)
{
    if (!MIDDLE_MASK && rows.end == LANES) {
        for (long k = 0; k < LENGTH + UNTANGLE; k++)
            map_point(s, advance(s, rows, POINT_AXIS, k), true, v + k);
        return;
    }
    for (long k = 0; k < LENGTH + UNTANGLE; k++) {
        cursor c = advance(s, rows, POINT_AXIS, k);
        clip(s, &c, ROW_AXIS, MIDDLE_MASK, MIDDLE_LIMIT);
        map_point(s, c, false, v + k);
    }
}
#endif

INLINE void store_run(const stage *s, cursor c, const result_t *results)
{
    const int first = clip(s, &c, STORE_AXIS, STORE_MASK, STORE_LIMIT);
    results = STORE_PLANAR ? (const result_t *)((const real *)results + first) : results + first;
    store_t values[STORE_RUN];
    WHOLE_OR_NOT(c, STORE_RUN, (store(s, c, whole, results, values), write(s, c, whole, values)))
}

enum { STORED_POINTS = LENGTH + STORES_NYQUIST, STORED_PARTS = 1 + STORE_PAIRS };

/* Gives point k of all rows as planes. Pairs come only from an inverse, and are conjugated here. */
INLINE void results_across(bundle_t *data, long k, result_t *results)
{
    lanes_t *planes = (lanes_t *)results;
    EACH(bundle, BUNDLES) {
        planes[bundle] = data[bundle][k].x;
        planes[BUNDLES + bundle] = STORE_PAIRS ? -data[bundle][k].y : data[bundle][k].y;
    }
}

INLINE cursor find_stored(const stage *s, cursor rows, long k, int part)
{
    return advance(s, advance(s, rows, POINT_AXIS, k), ELEMENT_AXIS, part);
}

#if FOLDS
typedef store_t sums_t[STORED_PARTS][ROWS];

/* The store adds to its output. */
INLINE void add_points(const stage *s, cursor rows, const bool whole, bundle_t *data, sums_t *sums)
{
    for (long k = 0; k < STORED_POINTS; k++) {
        SCRATCH(result_t, results, STORED_PARTS * ROWS);
        results_across(data, k, results);
        EACH(part, STORED_PARTS) {
            cursor c = find_stored(s, rows, k, part);
            clip(s, &c, ROW_AXIS, STORE_MASK, STORE_LIMIT);
            if (c.end > 0)
                store(s, c, whole, results + part * ROWS, sums[k][part]);
        }
    }
}
#elif STORE_ACROSS
INLINE void store_points(const stage *s, cursor rows, bundle_t *data)
{
    for (long k = 0; k < STORED_POINTS; k++) {
        SCRATCH(result_t, results, STORED_PARTS * ROWS);
        results_across(data, k, results);
        for (int part = 0; part < STORED_PARTS; part++)
            store_run(s, find_stored(s, rows, k, part), results + part * ROWS);
    }
}
#else
INLINE void store_points(const stage *s, cursor rows, bundle_t *data)
{
    enum { COUNT = STORED_POINTS, BLOCK = STORE_RUN >> STORE_PAIRS };
    for (int bundle = 0; bundle * LANES < rows.end; bundle++)
        for (long first = 0; first < COUNT; first += BLOCK) {
            const int count = COUNT % BLOCK ? LESSER(COUNT - first, BLOCK) : BLOCK;
            SCRATCH(result_t, block, LANES * STORE_RUN);
            NO_UNROLL
            for (int number = 0; number < (count + 7) / 8 * 2; number++) {
                const chunk at = chunk_of(number, BLOCK, STORE_PLANAR);
                const lanes_t *parts = (const lanes_t *)(data[bundle] + first) + at.part;
                lanes_t v[LANES];
                EACH(m, LANES)
                    v[m] = STORE_PAIRS && m % 2 ? -parts[m * at.step] : parts[m * at.step];
                transpose(v);
                EACH(lane, LANES)
                    ((lanes_t *)(block + lane * STORE_RUN))[at.vector] = v[lane];
            }
            NO_UNROLL
            for (int lane = 0; lane < LESSER(rows.end - bundle * LANES, LANES); lane++) {
                cursor c = advance(s, advance(s, rows, ROW_AXIS, bundle * LANES + lane), POINT_AXIS,
                                   first);
                c.end = count << STORE_PAIRS;
                store_run(s, c, block + lane * STORE_RUN);
            }
        }
}
#endif

/* A thread takes work-items in order. Fetching past an array's end does no harm. */
INLINE preview preview_after(const stage *s, cursor rows)
{
    const long element_bytes = PREVIEW_BYTES >> LOAD_PAIRS;
    const cursor c = FOLDS ? advance(s, rows, FOLD_AXIS, 1) : advance(s, rows, ROW_AXIS, ROWS);
    const preview next = {s->base[PREVIEW_STREAM] + c.at[PREVIEW_STREAM] * element_bytes,
                          stride_of(s, PREVIEW_STREAM, ROW_AXIS) * element_bytes};
    return next;
}

/* From the load up to the store. */
INLINE void sweep(const stage *s, cursor rows, bundle_t *data, point *spare)
{
    const preview next = preview_after(s, rows);
    load_points(s, rows, data);
    for (int bundle = 0; bundle * LANES < rows.end; bundle++) {
        cursor c = advance(s, rows, ROW_AXIS, bundle * LANES);
        c.end = LESSER(rows.end - bundle * LANES, LANES);
        point *v = data[bundle];
#if TWIST_LOAD
        twist(v, count_at(s, c, COLUMN_STREAM), stride_of(s, COLUMN_STREAM, ROW_AXIS));
#endif
        if (LOADS_NYQUIST)
            untangle(s, v, true);
        transform(s, v, spare, next);
        if (UNTANGLE)
            untangle(s, v, false);
#if TWICE
        map_points(s, c, v);
        if (TANGLE)
            untangle(s, v, true);
        transform(s, v, spare, next);
#endif
#if TWIST_STORE
        twist(v, count_at(s, c, COLUMN_STREAM), stride_of(s, COLUMN_STREAM, ROW_AXIS));
#endif
    }
}

STAGE_KERNEL(fft)
{
    OPEN_STAGE(s);
    SCRATCH(bundle_t, data, BUNDLES);
    SCRATCH(point, spare, SIZE);
    const cursor rows = locate_run(s, origin(), GROUP_ID, 0, FOLD_AXIS, ROWS, ROW_BLOCKS);

#if FOLDS
    sums_t sums[STORED_POINTS] = {0};
    for (index_t step = 0; step < EXTENT(FOLD_AXIS); step++) {
        cursor c = advance(s, rows, FOLD_AXIS, step);
        clip(s, &c, ROW_AXIS, FOLD_MASK, FOLD_LIMIT);
        sweep(s, c, data, spare);
        WHOLE_OR_NOT(c, ROWS, add_points(s, c, whole, data, sums))
    }
    for (long k = 0; k < STORED_POINTS; k++)
        for (int part = 0; part < STORED_PARTS; part++) {
            cursor c = find_stored(s, rows, k, part);
            clip(s, &c, ROW_AXIS, STORE_MASK, STORE_LIMIT);
            write(s, c, false, sums[k][part]);
        }
#else
    sweep(s, rows, data, spare);
    store_points(s, rows, data);
#endif
}
