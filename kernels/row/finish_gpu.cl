/* A template: the statement that ends a fold.
 *
 *   STATES_STREAM  if not -1, the states go there for a second launch. Otherwise they give results
 */

#if STATES_STREAM >= 0
INLINE void STATEMENT(const stage *s, row_context at, const state *states)
{
    enum { RUN_AXIS = GREATER(AXIS, 0) };
    if (!find_slot(s, at, 0).row_exists)
        return;
    EACH_SLOT(slot) {
        const place here = find_slot(s, at, slot);
        const cursor c = here.c;
        EACH(lane, LAYOUT_RUN)
            if (here.counts && IS_IN_RUN(here, lane))
                MEMORY(STATES_STREAM, state)
        [LANE_AT(STATES_STREAM, lane)] = states[slot * LAYOUT_RUN + lane];
    }
}
#else
INLINE void STATEMENT(const stage *s, row_context at, const state *states, result_t *results)
{
    EACH(k, SLOTS * LAYOUT_RUN)
        results[k] = result_of(&states[k]);
}
#endif
