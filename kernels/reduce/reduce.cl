/* A reduction. The first KEPT axes are kept and the rest reduced, and each set counts as one flat
 * axis. Where the reduced one is cut into splits, a first launch writes each split's states, and a
 * second merges them. The order of all operations is fixed, so that results repeat.
 *
 *   COLUMNS          runs lie along the last kept axis, not along the last reduced one
 *   OVERLAPPED       a line's last run, if short, moves back over the one before to be read whole
 *   SPLITTING        write states, not results
 *   MERGING          read states from PARTIAL_STREAM, not values
 *   POSITION_STREAM  if defined, counts the reduced elements in their first order */

enum {
    RUNS_PER_LINE = RANK,
    KEPT_COUNT, /* this and the next four count runs, along the axis that has them */
    KEPT_PER_GROUP,
    KEPT_BLOCKS,
    REDUCED_COUNT,
    SPLIT_LENGTH,
    SPLIT_STRIDE, /* states between one split and the next */
    RUN = LOAD_RUN,
    RUN_AXIS = LOAD_AXIS,
};

#if MERGING
typedef state term;
#define take(total, value, c, lane) merge(total, &(value))
INLINE void load_terms(const stage *s, cursor c, const bool whole, term *terms)
{
    EACH_LANE
        terms[lane] = MEMORY(PARTIAL_STREAM, state)[LANE_AT(PARTIAL_STREAM, EXISTING(lane))];
}
#else
typedef load_t term;
#define load_terms load
#ifdef POSITION_STREAM
#define take(total, value, c, lane) \
    absorb(total, value, s->given.start[POSITION_STREAM] + LANE_AT(POSITION_STREAM, lane))
#else
#define take(total, value, c, lane) absorb(total, value, 0)
#endif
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
INLINE void conclude(const stage *s, cursor c, const bool whole, index_t split, const state *totals)
{
    enum { RUN = COLUMNS ? LOAD_RUN : 1, RUN_AXIS = KEPT - 1 };
#if SPLITTING
    global state *states = MEMORY(0, state) + split * EXTENT(SPLIT_STRIDE);
    EACH_LANE {
        if (whole || (lane >= c.first && lane < c.end))
            states[LANE_AT(0, lane)] = totals[lane];
    }
#else
    result_t results[RUN];
    store_t values[RUN];
    EACH_LANE
        results[lane] = result_of(&totals[lane]);
    store(s, c, whole, results, values);
    write(s, c, whole, values);
#endif
}
