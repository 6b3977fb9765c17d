/* A work-item scans one split of a line, or of a run of neighbouring lines.
 *
 *   COLUMNS  runs lie across the lines */

enum { RUN = LOAD_RUN, STRETCH = 8 };

INLINE void store_run(const stage *s, cursor c, const load_t *values)
{
    store_t stored[RUN];
    store(s, c, false, values, stored);
    write(s, c, false, stored);
}

INLINE void scan_columns(const stage *s, index_t run, index_t split, index_t begin, index_t end)
{
    const cursor start = locate_run(s, origin(), run, 0, ALONG, RUN, RUNS_PER_LINE);
    state carries[RUN];
    for (int lane = 0; lane < start.end; lane++)
        carries[lane] = carry_into(s, advance(s, start, ALONG - 1, lane), split);

    for (index_t step = begin; step < end; step++) {
        const cursor c = advance(s, start, ALONG, step);
        load_t values[RUN];
        load(s, c, false, values);
        for (int lane = 0; lane < c.end; lane++) {
            absorb(&carries[lane], values[lane], 0);
            values[lane] = result_of(&carries[lane]);
        }
        store_run(s, c, values);
    }
}

INLINE void scan_line(const stage *s, index_t line, index_t split, index_t begin, index_t end)
{
    const cursor start = locate(s, origin(), line, 0, ALONG);
    state carry = carry_into(s, start, split);

    for (index_t step = begin; step < end; step += RUN) {
        const cursor c = enter_run(s, start, ALONG, step, RUN);
        load_t values[RUN];
        load(s, c, false, values);
        for (int first = 0; first < c.end; first += STRETCH) {
            load_t stretch = values[first];
            values[first] = carried(&carry, stretch);
            for (int lane = first + 1; lane < LESSER(first + STRETCH, c.end); lane++) {
                stretch = combine(stretch, values[lane]);
                values[lane] = carried(&carry, stretch);
            }
            absorb(&carry, stretch, 0);
        }
        store_run(s, c, values);
    }
}

STAGE_KERNEL(scan)
{
    OPEN_STAGE(s);
    index_t split = GROUP_ID;
    const index_t first = take_digit(s, &split, LINE_BLOCKS) * EXTENT(LINES_PER_GROUP);
    const index_t count = COLUMNS ? EXTENT(LINE_BLOCKS) : EXTENT(LINE_COUNT);
    const index_t begin = split * EXTENT(SPLIT_LENGTH);
    const index_t end = LESSER(begin + EXTENT(SPLIT_LENGTH), EXTENT(ALONG));

    for (index_t line = first; line < LESSER(first + EXTENT(LINES_PER_GROUP), count); line++)
        if (COLUMNS)
            scan_columns(s, line, split, begin, end);
        else
            scan_line(s, line, split, begin, end);
}
