/* A running sum or product along the last axis; the others count as one flat axis of lines. A long
 * line is cut into splits, and each starts from the totals of those before it, which a reduction
 * has left in TOTALS_STREAM. Short stretches are combined plainly, and the carry between them is a
 * reducer's state, so that a float sum's error does not grow along the line. */

enum {
    ALONG = RANK - 1,
    LINE_COUNT = RANK,
    LINES_PER_GROUP,
    LINE_BLOCKS,
    SPLIT_LENGTH,
    RUNS_PER_LINE
};

INLINE state carry_into(const stage *s, cursor c, index_t split)
{
    state carry;
    clear(s, &carry);
#ifdef TOTALS_STREAM
    const global load_t *totals = MEMORY(TOTALS_STREAM, load_t) + c.at[TOTALS_STREAM];
    for (index_t before = 0; before < split; before++)
        absorb(&carry, totals[before * EXTENT(LINE_COUNT)], 0);
#endif
    return carry;
}

INLINE load_t carried(const state *carry, load_t stretch)
{
#if REDUCER == SUM && FLOATING
    return carry->sum + (carry->error + stretch);
#else
    return combine(*carry, stretch);
#endif
}
