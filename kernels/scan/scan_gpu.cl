/* A group is LINE_LANES lines x SCAN_LANES work-items. In each step a work-item scans one run, and
 * those of a line then scan their runs' totals through local memory.
 *
 *   COLUMNS  neighbouring work-items take neighbouring lines */

enum { SCAN_LANES = GROUP / LINE_LANES, RUN = LOAD_RUN, NEIGHBOUR = COLUMNS ? LINE_LANES : 1 };

/* Leaves each work-item's total combined with those before it in its line, in totals[ITEM_ID]. */
INLINE void scan_totals(local load_t *totals, load_t total, int scan_lane)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    totals[ITEM_ID] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < SCAN_LANES; distance *= 2) {
        if (scan_lane >= distance)
            total = combine(totals[ITEM_ID - distance * NEIGHBOUR], total);
        barrier(CLK_LOCAL_MEM_FENCE);
        totals[ITEM_ID] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

INLINE void scan_run(const stage *s, cursor c, const bool whole, load_t *values)
{
    load(s, c, whole, values);
    UNROLL
    for (int lane = 1; lane < RUN; lane++)
        values[lane] = combine(values[lane - 1], values[lane]);
}

INLINE void store_run(const stage *s, cursor c, const bool whole, const load_t *values)
{
    store_t stored[RUN];
    store(s, c, whole, values, stored);
    write(s, c, whole, stored);
}

STAGE_KERNEL(scan)
{
    OPEN_STAGE(s);
    local load_t totals[GROUP];
    const int line_lane = COLUMNS ? (uint)ITEM_ID % LINE_LANES : (uint)ITEM_ID / SCAN_LANES;
    const int scan_lane = COLUMNS ? (uint)ITEM_ID / LINE_LANES : (uint)ITEM_ID % SCAN_LANES;
    index_t split = GROUP_ID;
    const index_t line = take_digit(s, &split, LINE_BLOCKS) * LINE_LANES + line_lane;
    const bool active = line < EXTENT(LINE_COUNT);
    const cursor start = locate(s, origin(), active ? line : 0, 0, ALONG);
    const index_t begin = split * EXTENT(SPLIT_LENGTH);
    const index_t end = begin + LESSER(EXTENT(ALONG) - begin, EXTENT(SPLIT_LENGTH));
    state carry = carry_into(s, start, split);

    /* Only a line's last step can have short or missing runs, and its carry goes nowhere. */
    for (index_t step = begin; step < end; step += SCAN_LANES * RUN) {
        cursor c = enter_run(s, start, ALONG, step + scan_lane * RUN, RUN);
        c.end = active ? c.end : 0;
        load_t values[RUN] = {0};
        if (c.end == RUN)
            scan_run(s, c, true, values);
        else if (c.end > 0)
            scan_run(s, c, false, values);

        load_t total = values[RUN - 1];
#if GROUP > LINE_LANES
        scan_totals(totals, total, scan_lane);
        total = totals[ITEM_ID + (SCAN_LANES - 1 - scan_lane) * NEIGHBOUR];
#endif
        UNROLL
        for (int lane = 0; lane < RUN; lane++) {
            if (scan_lane > 0)
                values[lane] = combine(totals[ITEM_ID - NEIGHBOUR], values[lane]);
            values[lane] = carried(&carry, values[lane]);
        }
        absorb(&carry, total, 0);

        if (c.end == RUN)
            store_run(s, c, true, values);
        else if (c.end > 0)
            store_run(s, c, false, values);
    }
}
