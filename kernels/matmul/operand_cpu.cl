/* A template: copies a step's slice of one factor to private memory, as real numbers.
 *
 * A complex product is a real one of twice the depth and twice the columns: a + ib on the left
 * becomes the row (a, b), and c + id on the right the rows (c, d) and (-d, c).
 *
 *   SIDE         0 for the factor that has the rows, and 1 for the one that has the columns
 *   ALONG_DEPTH  its runs lie along the depth */

#define OF_SIDE(name) INSTANCE(name, SIDE)

#if SIDE == 0
/* The padding keeps a slice's lines from sharing the sets of the cache. */
enum { REALS = COMPLEX + 1, PITCH = REALS * DEPTH + 64 / sizeof(part_t) };
#endif

INLINE void OF_SIDE(put)(part_t (*slice)[PITCH], int term, int place, const value_t *value)
{
#if !COMPLEX
    slice[SIDE ? term : place][SIDE ? place : term] = *value;
#else
    const part_t re = ((const part_t *)value)[0], im = ((const part_t *)value)[1];
    part_t *first = SIDE ? &slice[2 * term][2 * place] : &slice[place][2 * term];
    first[0] = re;
    first[1] = im;
    if (SIDE) {
        slice[2 * term + 1][2 * place] = -im;
        slice[2 * term + 1][2 * place + 1] = re;
    }
#endif
}

/* Takes `count` rows or columns from `first`. */
INLINE void OF_SIDE(pack)(const stage *s, cursor step, index_t first, int count,
                          part_t (*restrict slice)[PITCH])
{
    enum { AXIS = ROWS_AXIS + SIDE };
    const cursor corner = advance(s, step, AXIS, first);
    for (int line = 0; line < (ALONG_DEPTH ? count : step.end); line++) {
        cursor c = advance(s, corner, ALONG_DEPTH ? AXIS : DEPTH_AXIS, line);
        c.end = ALONG_DEPTH ? step.end : count;
        value_t run[FACTOR_RUN];
        OF_SIDE(load)(s, c, false, run);
        for (int lane = 0; lane < c.end; lane++)
            OF_SIDE(put)(slice, ALONG_DEPTH ? lane : line, ALONG_DEPTH ? line : lane, &run[lane]);
    }
}
