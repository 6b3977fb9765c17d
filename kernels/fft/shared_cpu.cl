/* What all of a CPU kernel's instances of passes_cpu.cl share.
 *
 *   PREFETCH_STREAM                         the input that is fetched ahead
 *   PREFETCH_BYTES, PREFETCH_ELEMENT_BYTES  of a point and of an element there; 0 if there is none
 */

#define OUT_OF_LINE static __attribute__((noinline))

/* By parts, as each is then broadcast straight from memory. */
INLINE point look_up(const global complex_t *table, long at)
{
    const global real *parts = (const global real *)(table + at);
    return point_of(parts[0], parts[1]);
}

/* The eight rows that will be loaded next. Memory would idle while a transform computes, so one
 * pass asks the cache for them: for each point, as much as it stands for. */
typedef struct {
    const global uchar *first;
    long row_bytes;
} next_rows;

INLINE void fetch_ahead(next_rows next, long k)
{
#if PREFETCH_BYTES && (defined __x86_64__ || defined __aarch64__)
    const global uchar *at = next.first + (k & 7) * next.row_bytes + (k & -8) * PREFETCH_BYTES;
    EACH(line, (PREFETCH_BYTES + 7) / 8)
        __builtin_prefetch(at + 64 * line, 0, 2);
#endif
}

/* A thread takes work-items in order. Fetching past an array's end does no harm. */
INLINE next_rows prefetch_after(const stage *s, cursor rows)
{
    const cursor c = FOLD_AXIS >= 0 ? advance(s, rows, GREATER(FOLD_AXIS, 0), 1)
                                    : advance(s, rows, ROW_AXIS, ROWS);
    const next_rows next = {s->base[PREFETCH_STREAM] +
                                c.at[PREFETCH_STREAM] * PREFETCH_ELEMENT_BYTES,
                            stride_of(s, PREFETCH_STREAM, ROW_AXIS) * PREFETCH_ELEMENT_BYTES};
    return next;
}
