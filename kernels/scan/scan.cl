/* A running sum, product or extreme along the last axis; the others count as one flat axis of
 * lines.
 *
 * A line is cut into splits, a split into steps, and a step into stretches. At every level, an
 * element's value is one rounded operation on its value within its part and on the very last value
 * of the part before. Rounding is monotonic, so a sum never falls at a term above 0 and stays level
 * at a 0, wherever the parts meet; and a product does the same about 1.
 *
 * Within a step values combine plainly. From step to step and from split to split a reducer's state
 * is carried, so that a float sum's error does not grow along the line.
 *
 *   SPLITTING      write only the last state of each split, for a second launch to start from
 *   TOTALS_STREAM  holds those states, in either launch */

enum { ALONG = RANK - 1 };

/* The state of the splits before this one. */
INLINE void carry_into(const stage *s, cursor line, index_t split, state *splits)
{
    clear(splits);
#if FOLLOWS_SPLITS && !LOOKS_BACK
    const global state *totals = MEMORY(TOTALS_STREAM, state) + line.at[TOTALS_STREAM];
    UNROLL_EIGHT
    for (index_t before = 0; before < split; before++) {
        const state total = totals[before * EXTENT(LINE_COUNT)];
        carry_split(splits, &total);
    }
#endif
}

INLINE void write_total(const stage *s, cursor line, index_t split, const state *steps)
{
#if SPLITTING
    MEMORY(TOTALS_STREAM, state)[line.at[TOTALS_STREAM] + split * EXTENT(LINE_COUNT)] = *steps;
#endif
}

INLINE void store_run(const stage *s, cursor c, const bool whole, const value_t *values)
{
#if !SPLITTING
    store_t stored[STORE_RUN];
    store(s, c, whole, values, stored);
    write(s, c, whole, stored);
#endif
}
