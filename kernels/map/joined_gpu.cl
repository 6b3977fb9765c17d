/* Elementwise work on short lines of small elements, into a contiguous output. Few of those lines
 * are aligned, so the output is cut into aligned pairs of words with no regard for them. A pair
 * that straddles two lines is spliced from the last run of one and the first run of the next.
 *
 *   ITEMS  pairs for each work-item */

enum { INNER = RANK - 1, RUN = LOAD_RUN, BITS = 8 * sizeof(written_t) };

INLINE ulong load_pair(const stage *s, index_t line, index_t column)
{
    load_t values[RUN];
    load(s, advance(s, locate(s, origin(), line, 0, INNER), INNER, column), true, values);
    RUN_OF(written_t) run;
    EACH_LANE
        run.lanes[lane] = pack_written(values[lane]);
    return as_ulong(run.pair);
}

INLINE ulong compute_pair(const stage *s, index_t flat)
{
    index_t line = flat;
    const index_t column = take_digit(s, &line, INNER);
    const int beyond = GREATER(column + RUN - EXTENT(INNER), 0);
    ulong pair = load_pair(s, line, column - beyond) >> BITS * beyond;
    if (beyond && line + 1 < EXTENT(LINE_COUNT))
        pair |= load_pair(s, line + 1, 0) << BITS * (RUN - beyond);
    return pair;
}

STAGE_KERNEL(joined)
{
    OPEN_STAGE(s);
    const index_t first = (GROUP_ID * ITEMS * GROUP + ITEM_ID) * RUN;
    RUN_OF(written_t) runs[ITEMS];
    UNROLL
    for (int item = 0; item < ITEMS; item++)
        runs[item].pair =
            as_uint2(compute_pair(s, LESSER(first + item * GROUP * RUN, EXTENT(SIZE) - 1)));

    UNROLL
    for (int item = 0; item < ITEMS; item++) {
        const index_t flat = first + item * GROUP * RUN;
        global written_t *out = MEMORY(0, written_t) + flat;
        if (flat + RUN <= EXTENT(SIZE)) {
            *(global uint2 *)out = runs[item].pair;
        } else {
            EACH_LANE
                if (flat + lane < EXTENT(SIZE))
                    out[lane] = runs[item].lanes[lane];
        }
    }
}
