/* Elementwise work. The last axis is cut into runs, and each work-item loads ITEMS of them before
 * it writes any, to keep enough bytes in flight.
 *
 *   STACKED  a work-item's runs lie in consecutive lines, not GROUP runs apart. They then share one
 *            index calculation, and a stencil finds its neighbouring lines in cache
 *   PEELED   each line's runs are shifted to where the first output is aligned
 *   SCATTERS the load writes its value itself */

enum { INNER = RANK - 1 };

INLINE cursor find_run(const stage *s, const int item)
{
    index_t flat =
        STACKED ? GROUP_ID * GROUP + ITEM_ID : (GROUP_ID * ITEMS + item) * GROUP + ITEM_ID;
    bool exists = flat < EXTENT(RUN_COUNT);
    index_t column = (RANK == 1 ? flat : take_digit(s, &flat, RUNS_PER_LINE)) * LOAD_RUN;

#if STACKED
    const index_t line = (RANK == 2 ? flat : take_digit(s, &flat, BANDS)) * ITEMS + item;
    exists &= line < EXTENT(INNER - 1);
    cursor c = advance(s, locate(s, origin(), flat, 0, INNER - 1), INNER - 1, line);
#else
    cursor c = locate(s, origin(), flat, 0, INNER);
#endif

#if PEELED
    column -= PAST_ALIGNMENT(c, LOAD_RUN);
#endif
    c = enter_run(s, c, INNER, column, LOAD_RUN);
    c.first = PEELED ? GREATER(-column, 0) : 0;
    c.end = !exists ? 0 : LOAD_RUN == 1 ? 1 : c.end;
    return c;
}

/* A run that does not exist is still packed. Were it undefined, the compiler could take that as
 * proof that it exists, and load it. */
#define DECLARE(k, X) X values##k[ITEMS][LOAD_RUN] = {{(X)0}};
#define PASS(k, X) , values##k[item]
#define WRITE(k, X) write_##k(s, runs[item], whole, values##k[item]);

INLINE void move_runs(const stage *s, const cursor *runs, const bool whole)
{
    LOAD_OUTPUTS(DECLARE)
    EACH(item, ITEMS)
        if (whole || runs[item].first < runs[item].end)
            load(s, runs[item], whole LOAD_OUTPUTS(PASS));
#if !SCATTERS
    EACH(item, ITEMS) {
        LOAD_OUTPUTS(WRITE)
    }
#endif
}

STAGE_KERNEL(map)
{
    OPEN_STAGE(s);
    cursor runs[ITEMS];
    bool whole = true;
    UNROLL
    for (int item = 0; item < ITEMS; item++) {
        runs[item] = find_run(s, item);
        whole &= runs[item].first == 0 && runs[item].end == LOAD_RUN;
    }

    if (whole)
        move_runs(s, runs, true);
    else
        move_runs(s, runs, false);
}
