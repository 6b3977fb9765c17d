/* On a CPU a work-item takes ROWS neighbours on the last axis of rows, in bundles of LANES. An
 * array has a cell of private memory for each bundle. There each element is a vector with a lane
 * for each row, or two vectors if it is complex: its real parts and then its imaginary ones. An
 * array with one value for each row is a plain one.
 *
 *   LANES              8, or 1 for long rows that need no transposing
 *   CELLS, CELL_BYTES  the arrays that are alive at once, and the room of each bundle
 *   MOST_SIZE          the points of the longest transform, or 0 */

enum { BUNDLES = ROWS / LANES };

typedef struct {
    cursor rows;
    index_t fold_step;
    uchar *spare; /* for a transform */
} row_context;

#define ALIGNED_ARRAY(type, name, count) type name[count] __attribute__((aligned(128)))

#if MOST_SIZE
#define SPARE_BYTES (MOST_SIZE * sizeof(point))
#else
#define SPARE_BYTES 1
#endif

#define OPEN_ROWS(at)                                                                          \
    ALIGNED_ARRAY(uchar, cells, CELLS *BUNDLES *CELL_BYTES);                                   \
    ALIGNED_ARRAY(uchar, spare, SPARE_BYTES);                                                  \
    row_context at = {locate_run(s, origin(), GROUP_ID, 0, ROW_AXIS + 1, ROWS, ROW_BLOCKS), 0, \
                      spare}

#define IN_CELL(X, name, cell) X *const name = (X *)(cells + (cell)*BUNDLES * CELL_BYTES)

#define HOLD_STATES(reducer, name, count) \
    state_##reducer name[count];          \
    for (long k = 0; k < count; k++)      \
    clear_##reducer(&name[k])

#define EACH_BUNDLE(bundle, rows) for (int bundle = 0; bundle * LANES < (rows).end; bundle++)

/* Narrows a run along `axis` to the lanes at which number + lane * step is from 0 up to a limit.
 * Returns the first of them, and moves the cursor there. */
INLINE int clip(const stage *s, cursor *c, const int axis, long number, long step, long limit)
{
    const long last = number + (c->end - 1) * step;
    if (number >= 0 && last < limit)
        return 0;
    if (last < 0 || number >= limit || c->end == 0) {
        c->end = 0;
        return 0;
    }
    const int first = number < 0 ? (step - 1 - number) / step : 0;
    const int end = LESSER((limit - number + step - 1) / step, c->end);
    *c = advance(s, *c, axis, first);
    c->end = end - first;
    return first;
}

/* The rows of this step, as a run along ROW_AXIS. */
INLINE cursor find_rows(const stage *s, row_context at)
{
    cursor c = at.rows;
#if FOLD_AXIS >= 0
    c = advance(s, c, FOLD_AXIS, at.fold_step);
#endif
#if FOLD_STREAM >= 0
    clip(s, &c, ROW_AXIS, iota_at(s, c, FOLD_STREAM), stride_of(s, FOLD_STREAM, ROW_AXIS),
         EXTENT(FOLD_LIMIT));
#endif
    return c;
}

/* ---- Moving elements between arrays and runs ----
 *
 * An element has `parts` parts of `size` bytes. ELEMENTS(X) gives the two for a dtype. */

#define ELEMENTS(X) (int)(sizeof(X) / vec_step(X)), vec_step(X)

INLINE uchar *part_in_array(const void *array, int row, long element, int part, const int size,
                            const int parts)
{
    return (uchar *)array + row / LANES * CELL_BYTES +
           ((element * parts + part) * LANES + row % LANES) * size;
}

INLINE void move_bytes(uchar *in_array, uchar *in_run, long count, const bool to_array)
{
    __builtin_memcpy(to_array ? in_array : in_run, to_array ? in_run : in_array, count);
}

/* One element of one row. */
INLINE void move_element(const void *array, int row, long element, void *value, const int size,
                         const int parts, const bool to_array)
{
    EACH(part, 2)
        if (part < parts)
            move_bytes(part_in_array(array, row, element, part, size, parts),
                       (uchar *)value + part * size, size, to_array);
}

/* One element of every row. A planar run has the real parts of all rows first. */
INLINE void move_across(const void *array, long element, void *run, const int size, const int parts,
                        const bool planar, const bool to_array)
{
    if (parts > 1 && !planar) {
        for (int row = 0; row < ROWS; row++)
            move_element(array, row, element, (uchar *)run + row * parts * size, size, parts,
                         to_array);
        return;
    }
    EACH(bundle, BUNDLES)
        EACH(part, 2)
            if (part < parts)
                move_bytes(part_in_array(array, bundle * LANES, element, part, size, parts),
                           (uchar *)run + (part * ROWS + bundle * LANES) * size, LANES * size,
                           to_array);
}

/* Transposes eight vectors that lie `from_step` vectors apart. */
#define DEFINE_TRANSPOSE(vector)                                                             \
    INLINE void transpose_##vector(const uchar *from, int from_step, uchar *to, int to_step) \
    {                                                                                        \
        vector twos[8], fours[8];                                                            \
        EACH(k, 4) {                                                                         \
            const vector a = ((const vector *)from)[2 * k * from_step];                      \
            const vector b = ((const vector *)from)[(2 * k + 1) * from_step];                \
            twos[2 * k] = (vector)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5);          \
            twos[2 * k + 1] = (vector)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7);      \
        }                                                                                    \
        EACH(k, 4) {                                                                         \
            const vector a = twos[k / 2 * 4 + k % 2], b = twos[k / 2 * 4 + k % 2 + 2];       \
            fours[2 * k] = (vector)(a.s01, b.s01, a.s45, b.s45);                             \
            fours[2 * k + 1] = (vector)(a.s23, b.s23, a.s67, b.s67);                         \
        }                                                                                    \
        EACH(k, 4) {                                                                         \
            ((vector *)to)[k * to_step] = (vector)(fours[k].lo, fours[k + 4].lo);            \
            ((vector *)to)[(k + 4) * to_step] = (vector)(fours[k].hi, fours[k + 4].hi);      \
        }                                                                                    \
    }

DEFINE_TRANSPOSE(uchar8)
DEFINE_TRANSPOSE(ushort8)
DEFINE_TRANSPOSE(float8)
DEFINE_TRANSPOSE(ulong8)

INLINE void transpose(const uchar *from, int from_step, uchar *to, int to_step, const int size)
{
    if (size == 1)
        transpose_uchar8(from, from_step, to, to_step);
    else if (size == 2)
        transpose_ushort8(from, from_step, to, to_step);
    else if (size == 4)
        transpose_float8(from, from_step, to, to_step);
    else
        transpose_ulong8(from, from_step, to, to_step);
}

/* `count` elements of a bundle from `first`. The block has a run of `run` elements for each lane.
 * One transpose takes four complex elements, or in a planar block one part of eight. */
INLINE void move_along(const void *array, int bundle, long first, int count, void *block,
                       const int run, const int size, const int parts, const bool planar,
                       const bool to_array)
{
    uchar *const vectors = part_in_array(array, bundle * LANES, first, 0, size, parts);
    if (LANES == 1) {
        move_bytes(vectors, block, count * parts * size, to_array);
        return;
    }
    const bool apart = planar && parts == 2;
    NO_UNROLL
    for (int number = 0; number < (count + 7) / 8 * parts; number++) {
        const int in_run = apart ? (number & 1) * (run / 8) + (number >> 1) : number;
        const int in_array = apart ? 16 * (number >> 1) + (number & 1) : 8 * number;
        uchar *const a = vectors + in_array * 8 * size, *const b =
                                                            (uchar *)block + in_run * 8 * size;
        if (to_array)
            transpose(b, run * parts / 8, a, 1 + apart, size);
        else
            transpose(a, 1 + apart, b, run * parts / 8, size);
    }
}
