/* Batcher's odd-even merge sort of eight lines at once, one in each vector lane.
 *
 *   CAPACITY  the longest line */

enum { LANES = LOAD_RUN };

/* Left to itself, the compiler would vectorise across rows, and shuffle. */
INLINE void order_rows(item_t *restrict first, item_t *restrict second)
{
#if INDICES && LONG_KEYS
    EACH(lane, LANES)
        put_in_order(&first[lane], &second[lane]);
#else
    typedef item_t row_t __attribute__((ext_vector_type(LANES)));
    const row_t a = *(row_t *)first, b = *(row_t *)second;
    *(row_t *)first = LESSER(a, b);
    *(row_t *)second = GREATER(a, b);
#endif
}

/* Each round merges sorted runs of `size` items in pairs. */
INLINE void sort_rows(item_t (*rows)[LANES], int length)
{
    for (int size = 1; size < length; size *= 2)
        for (int pair = 0; pair + size < length; pair += 2 * size)
            for (int gap = size, end = LESSER(pair + 2 * size, length); gap > 0; gap /= 2)
                for (int block = pair + (gap < size ? gap : 0); block + gap < end; block += 2 * gap)
                    for (int k = block; k < LESSER(block + gap, end - gap); k++)
                        order_rows(rows[k], rows[k + gap]);
}

INLINE void sort_lines(const stage *s, cursor lines, item_t (*rows)[LANES])
{
    value_t values[LANES] = {0};
    int has_nan[LANES] = {0};
    for (int k = 0; k < EXTENT(LINE_LENGTH); k++) {
        if (lines.end == LANES)
            load(s, locate_element(s, lines, k), true, values);
        else
            load(s, locate_element(s, lines, k), false, values);
        EACH(lane, LANES) {
            rows[k][lane] = item_of(values[lane], k);
            has_nan[lane] |= SPREADS_NAN && values[lane] != values[lane];
        }
    }

    sort_rows(rows, EXTENT(LINE_LENGTH));

    for (int k = 0; k < EXTENT(RESULT_AXIS); k++) {
        result_t results[LANES];
        EACH(lane, LANES) {
            results[lane] = result_of(rows[EXTENT(FIRST_RANK) + k][lane]);
#if SPREADS_NAN
            results[lane] = has_nan[lane] ? NAN : results[lane];
#endif
        }
        store_results(s, lines, k, results);
    }
}

STAGE_KERNEL(sort)
{
    OPEN_STAGE(s);
    item_t rows[CAPACITY][LANES] __attribute__((aligned(64)));
    const index_t begin = GROUP_ID * EXTENT(RUNS_PER_ITEM);
    const index_t end = LESSER(begin + EXTENT(RUNS_PER_ITEM), EXTENT(RUN_COUNT));
    for (index_t flat = begin; flat < end; flat++)
        sort_lines(s, locate_run(s, origin(), flat, 0, KEPT, LANES, RUNS_PER_LINE), rows);
}
