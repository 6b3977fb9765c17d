/* A work-item takes a block of kept runs through one split, with a state for each lane of a run.
 *
 *   LOAD_ADDS  the load adds to its output: for a lone sum of floats
 *   ANY_ORDER  a row is one run of integers, which all go to one state and so need no merging
 *   BATCH      the runs that are loaded before any is taken
 */

#if LOAD_ADDS
/* Compensation costs more than memory does, so the load adds up a few terms at a time plainly. */
INLINE void take_runs(const stage *s, cursor kept, index_t next, index_t end, int used,
                      state *totals)
{
    enum { STRETCH = 8 };
    while (next < end) {
        value_t sums[RUN];
        for (int lane = 0; lane < used; lane++)
            sums[lane] = 0;
        for (const index_t stop = LESSER(next + STRETCH, end); next < stop; next++)
            load(s, locate_reduced(s, kept, next), false, sums);
        for (int lane = 0; lane < used; lane++)
            absorb(&totals[lane], sums[lane], 0);
    }
}
#elif SCALES && !MERGING
/* Significands and exponents are kept in arrays of their own, so that the loop is vectorised. Those
 * of four terms fit one significand, even if all are denormal. */
INLINE void take_runs(const stage *s, cursor kept, index_t next, index_t end, int used,
                      state *totals)
{
    enum { STRETCH = 1024, TERMS_PER_SIGNIFICAND = 4 };
    const bool whole = false;
    while (next < end) {
        value_t significands[RUN];
        int exponents[RUN];
        for (int lane = 0; lane < used; lane++) {
            significands[lane] = IDENTITY;
            exponents[lane] = 0;
        }
        for (const index_t stop = LESSER(next + STRETCH, end); next < stop; next++) {
            const cursor c = locate_reduced(s, kept, next);
            value_t terms[RUN];
            load(s, c, whole, terms);
            EACH_LANE {
                exponents[lane] += normalise(&terms[lane]);
                significands[lane] = combine(significands[lane], terms[lane]);
            }
            if (next % TERMS_PER_SIGNIFICAND == 0)
                for (int lane = 0; lane < used; lane++)
                    exponents[lane] += normalise(&significands[lane]);
        }
        for (int lane = 0; lane < used; lane++)
            multiply_by(&totals[lane], significands[lane], exponents[lane]);
    }
}
#else
#define DECLARE_TERMS(k) term_##k terms##k[BATCH][RUN];
#define TAKE_BATCH(k) take_batch_##k(s, runs, terms##k, totals##k);
#define TAKE_TERMS(k) \
    EACH_LANE         \
        take_##k(s, &totals##k[ANY_ORDER ? 0 : lane], terms##k[item], c, lane);

INLINE void take_runs(const stage *s, cursor kept, index_t next, index_t end,
                      int used REDUCERS(TOTALS_PARAMETER))
{
    const bool whole = false;
    while (next < end) {
        REDUCERS(DECLARE_TERMS)
        cursor runs[BATCH];
        const int count = LESSER(end - next, BATCH);
        bool is_full = BATCH > 1 && count == BATCH;
        for (int item = 0; item < count; item++) {
            const cursor c = runs[item] = locate_reduced(s, kept, next++);
            LOAD_TERMS
            is_full &= c.end == RUN;
        }
        if (is_full) {
            REDUCERS(TAKE_BATCH)
            continue;
        }
        for (int item = 0; item < count; item++) {
            const cursor c = runs[item];
            REDUCERS(TAKE_TERMS)
        }
    }
}
#endif

#define CLEAR_TOTALS(k)                     \
    state_##k totals##k[RUN];               \
    for (int lane = 0; lane < used; lane++) \
        clear_##k(&totals##k[lane]);
#define MERGE_HALVES(k)                      \
    for (int lane = 0; lane < pairs; lane++) \
        merge_##k(&totals##k[lane], &totals##k[used + lane]);

STAGE_KERNEL(reduce)
{
    OPEN_STAGE(s);
    index_t split = GROUP_ID;
    const index_t first_kept = take_digit(s, &split, KEPT_BLOCKS) * EXTENT(KEPT_PER_GROUP);
    const index_t end_kept = LESSER(first_kept + EXTENT(KEPT_PER_GROUP), EXTENT(KEPT_COUNT));
    const index_t begin = split * EXTENT(SPLIT_LENGTH);
    const index_t end = LESSER(begin + EXTENT(SPLIT_LENGTH), EXTENT(REDUCED_COUNT));

    for (index_t flat = first_kept; flat < end_kept; flat++) {
        const cursor kept = locate_kept(s, flat);
        int used = COLUMNS ? kept.end : ANY_ORDER ? 1 : GREATER(LESSER(EXTENT(RANK - 1), RUN), 1);
        REDUCERS(CLEAR_TOTALS)

        take_runs(s, kept, begin, end, used REDUCERS(PASS_TOTALS));
        while (!COLUMNS && used > 1) {
            const int pairs = used / 2;
            used -= pairs;
            REDUCERS(MERGE_HALVES)
        }
        conclude(s, kept, false, split REDUCERS(PASS_TOTALS));
    }
}
