/* Elementwise work. The last axis is cut into runs, and each work-item takes a share of them.
 *
 *   SCATTERS  the load writes its value itself */

#define DECLARE(k, X) X values##k[LOAD_RUN];
#define PASS(k, X) , values##k
#define WRITE(k, X) write_##k(s, c, false, values##k);

STAGE_KERNEL(map)
{
    OPEN_STAGE(s);
    const index_t begin = GROUP_ID * EXTENT(RUNS_PER_ITEM);
    const index_t end = LESSER(begin + EXTENT(RUNS_PER_ITEM), EXTENT(RUN_COUNT));

    for (index_t flat = begin; flat < end; flat++) {
        const cursor c = locate_run(s, origin(), flat, 0, RANK, LOAD_RUN, RUNS_PER_LINE);
        LOAD_OUTPUTS(DECLARE)
        load(s, c, false LOAD_OUTPUTS(PASS));
#if !SCATTERS
        LOAD_OUTPUTS(WRITE)
#endif
    }
}
