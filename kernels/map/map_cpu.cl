/* Elementwise work. The last axis is cut into runs, and each work-item takes a share of them. */

enum { RUNS_PER_LINE = RANK, RUN_COUNT, RUNS_PER_ITEM };

STAGE_KERNEL(map)
{
    OPEN_STAGE(s);
    const index_t begin = GROUP_ID * EXTENT(RUNS_PER_ITEM);
    const index_t end = LESSER(begin + EXTENT(RUNS_PER_ITEM), EXTENT(RUN_COUNT));

    for (index_t flat = begin; flat < end; flat++) {
        const cursor c = locate_run(s, origin(), flat, 0, RANK, LOAD_RUN, RUNS_PER_LINE);
        load_t values[LOAD_RUN];
        load(s, c, false, values);
#ifdef WRITE_RUN
        write(s, c, false, values);
#endif
    }
}
