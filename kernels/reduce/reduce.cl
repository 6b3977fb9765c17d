/* Reductions over the same axes. The first KEPT axes are kept and the rest reduced, and each set
 * counts as one flat axis. Where the reduced one is cut into splits, a first launch writes each
 * split's states, and a second merges them. The order of all operations is fixed, so that results
 * repeat.
 *
 *   COLUMNS          runs lie along the last kept axis, not along the last reduced one
 *   OVERLAPPED       a line's last run, if short, moves back over the one before to be read whole
 *   SPLITTING        write states, not results
 *   MERGING          read states, not values
 *   REDUCERS(X)      the numbers of the reducers
 *
 * KEPT_COUNT, KEPT_PER_GROUP, REDUCED_COUNT and SPLIT_LENGTH count runs, along the axis that has
 * them. SPLIT_STRIDE counts the states between one split and the next. */

enum { RUN = TERMS_RUN, RUN_AXIS = TERMS_AXIS };

/* Functions take each reducer's totals as totals0, totals1 and so on. */
#define TOTALS_PARAMETER(k) , state_##k *totals##k
#define PASS_TOTALS(k) , totals##k

/* Fills the runs terms0[item], terms1[item] and so on. */
#define PASS_TERMS(k) , terms##k[item]
#define READ_STATES(k) read_states_##k(s, c, whole, terms##k[item]);
#if MERGING
#define LOAD_TERMS REDUCERS(READ_STATES)
#else
#define LOAD_TERMS load(s, c, whole REDUCERS(PASS_TERMS));
#endif

INLINE cursor find_run(const stage *s, cursor c, index_t flat, const int first, const int end)
{
    c = locate_run(s, c, flat, first, end, RUN, RUNS_PER_LINE);
    if (OVERLAPPED) {
        c = advance(s, c, RUN_AXIS, c.end - RUN);
        c.first = RUN - c.end;
        c.end = RUN;
    }
    return c;
}

INLINE cursor locate_kept(const stage *s, index_t flat)
{
    if (COLUMNS)
        return find_run(s, origin(), flat, 0, KEPT);
    cursor c = locate(s, origin(), flat, 0, KEPT);
    c.end = 1;
    return c;
}

INLINE cursor locate_reduced(const stage *s, cursor kept, index_t flat)
{
    if (COLUMNS)
        return locate(s, kept, flat, KEPT, RANK);
    return find_run(s, kept, flat, KEPT, RANK);
}

/* Writes the states of a run of kept elements, or their results. */
INLINE void conclude(const stage *s, cursor c, const bool whole,
                     index_t split REDUCERS(TOTALS_PARAMETER))
{
#if SPLITTING
#define WRITE_STATES(k) write_states_##k(s, c, whole, split, totals##k);
    REDUCERS(WRITE_STATES)
#else
#define FIND_RESULTS(k, X) \
    X results##k[RUN];     \
    EACH_LANE              \
        results##k[lane] = result_of_##k(&totals##k[lane]);
#define PASS_RESULTS(k, X) , results##k
#define DECLARE_VALUES(k, X) X values##k[RUN];
#define PASS_VALUES(k, X) , values##k
#define WRITE_VALUES(k, X) write_##k(s, c, whole, values##k);
    enum { RUN = STORE_RUN };
    STORE_INPUTS(FIND_RESULTS)
    STORE_OUTPUTS(DECLARE_VALUES)
    store(s, c, whole STORE_INPUTS(PASS_RESULTS) STORE_OUTPUTS(PASS_VALUES));
    STORE_OUTPUTS(WRITE_VALUES)
#endif
}
