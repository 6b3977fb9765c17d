/* A work-item scans one split of a line, or of a run of neighbouring lines.
 *
 *   COLUMNS  runs lie across the lines */

enum { RUN = LOAD_RUN };

INLINE void scan_columns(const stage *s, index_t run, index_t split, index_t begin, index_t end)
{
    const cursor start = locate_run(s, origin(), run, 0, ALONG, RUN, RUNS_PER_LINE);
    state splits[RUN], steps[RUN];
    for (int lane = 0; lane < start.end; lane++) {
        carry_into(s, advance(s, start, ALONG - 1, lane), split, &splits[lane]);
        clear(&steps[lane]);
    }

    for (index_t step = begin; step < end; step++) {
        const cursor c = advance(s, start, ALONG, step);
        value_t values[RUN];
        load(s, c, false, values);
        for (int lane = 0; lane < c.end; lane++) {
            const partial term = partial_of(values[lane]);
            values[lane] = value_at(&splits[lane], &steps[lane], term);
            carry_step(&steps[lane], term);
        }
        store_run(s, c, false, values);
    }
    for (int lane = 0; SPLITTING && lane < start.end; lane++)
        write_total(s, advance(s, start, ALONG - 1, lane), split, &steps[lane]);
}

/* A step's stretches do not wait for one another, nor for the carry, which is slow to move. */
enum { STEP = 4 * STRETCH };

INLINE void scan_step(const state *splits, state *steps, value_t *values, int count)
{
    partial last = partial_of(IDENTITY);
    for (int first = 0; first < count; first += STRETCH) {
        stretch part;
        scan_stretch(values + first, &part);
        prepend(last, &part);
        last = last_of(&part);
        if (!SPLITTING)
            finish(splits, steps, &part, values + first);
    }
    carry_step(steps, last);
}

INLINE void scan_line(const stage *s, index_t line, index_t split, index_t begin, index_t end)
{
    const cursor start = locate(s, origin(), line, 0, ALONG);
    state splits, steps;
    carry_into(s, start, split, &splits);
    clear(&steps);

    for (index_t column = begin; column < end; column += RUN) {
        const cursor c = enter_run(s, start, ALONG, column, RUN);
        value_t values[RUN];
        load(s, c, false, values);
        for (int lane = c.end; lane % STRETCH; lane++)
            values[lane] = IDENTITY;
        for (int first = 0; first < c.end; first += STEP)
            scan_step(&splits, &steps, values + first, LESSER(c.end - first, STEP));
        store_run(s, c, false, values);
    }
    if (SPLITTING)
        write_total(s, start, split, &steps);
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
