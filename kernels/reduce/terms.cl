/* A template: what one reducer of a reduction takes, and what it leaves for a second launch.
 *
 *   TERMS_RUN, TERMS_AXIS  the runs of terms
 *   PARTIAL_STREAM         if MERGING, the states to read
 *   POSITION_STREAM        an iota of the reduced elements in their first order, or -1
 *   STATES_STREAM          if SPLITTING, where the states go */

#if MERGING
typedef state term;

INLINE void read_states(const stage *s, cursor c, const bool whole, term *terms)
{
    enum { RUN = TERMS_RUN, RUN_AXIS = TERMS_AXIS };
    EACH_LANE
        terms[lane] = MEMORY(PARTIAL_STREAM, state)[LANE_AT(PARTIAL_STREAM, EXISTING(lane))];
}
#else
typedef value_t term;
#endif

INLINE void take(const stage *s, state *total, const term *terms, cursor c, const index_t lane)
{
    enum { RUN_AXIS = TERMS_AXIS };
#if MERGING
    merge(total, &terms[lane]);
#elif POSITION_STREAM >= 0
    absorb(total, terms[lane], s->given.start[POSITION_STREAM] + LANE_AT(POSITION_STREAM, lane));
#else
    absorb(total, terms[lane], 0);
#endif
}

#if SPLITTING
INLINE void write_states(const stage *s, cursor c, const bool whole, index_t split,
                         const state *totals)
{
    enum { RUN = COLUMNS ? TERMS_RUN : 1, RUN_AXIS = KEPT - 1 };
    global state *states = MEMORY(STATES_STREAM, state) + split * EXTENT(SPLIT_STRIDE);
    EACH_LANE {
        if (whole || (lane >= c.first && lane < c.end))
            states[LANE_AT(STATES_STREAM, lane)] = totals[lane];
    }
}
#endif
