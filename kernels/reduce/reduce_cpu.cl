/* A work-item takes a block of kept runs through one split, with a state for each lane of a run. */

STAGE_KERNEL(reduce)
{
    OPEN_STAGE(s);
    const bool whole = false;
    index_t split = GROUP_ID;
    const index_t first_kept = take_digit(s, &split, KEPT_BLOCKS) * EXTENT(KEPT_PER_GROUP);
    const index_t end_kept = LESSER(first_kept + EXTENT(KEPT_PER_GROUP), EXTENT(KEPT_COUNT));
    const index_t begin = split * EXTENT(SPLIT_LENGTH);
    const index_t end = LESSER(begin + EXTENT(SPLIT_LENGTH), EXTENT(REDUCED_COUNT));

    for (index_t flat = first_kept; flat < end_kept; flat++) {
        const cursor kept = locate_kept(s, flat);
        int used = COLUMNS ? kept.end : GREATER(LESSER(EXTENT(RANK - 1), RUN), 1);
        state totals[RUN];
        for (int lane = 0; lane < used; lane++)
            totals[lane] = empty(s);

        for (index_t next = begin; next < end; next++) {
            const cursor c = locate_reduced(s, kept, next);
            term terms[RUN];
            load_terms(s, c, whole, terms);
            EACH_LANE totals[lane] = take(totals[lane], terms[lane], c, lane);
        }

        while (!COLUMNS && used > 1) {
            const int pairs = used / 2;
            used -= pairs;
            for (int lane = 0; lane < pairs; lane++)
                totals[lane] = merge(totals[lane], totals[used + lane]);
        }
        conclude(s, kept, whole, split, totals);
    }
}
