/* A template: the statement that ends a fold. The states lie element by element, each for all rows.
 *
 *   STATES_STREAM  if not -1, the states go there for a second launch. Otherwise they give results
 */

#if STATES_STREAM >= 0
INLINE void STATEMENT(const stage *s, row_context at, const state *states)
{
    enum { RUN_AXIS = ROW_AXIS };
    for (long element = 0; element < ELEMENT_COUNT; element++)
        for (int turn = 0; turn <= WRAPS; turn++) {
            cursor c = at.rows;
            enter_elements(s, &c, element, ROW_AXIS, turn);
            for (int lane = 0; lane < c.end; lane++)
                MEMORY(STATES_STREAM, state)
            [LANE_AT(STATES_STREAM, lane)] = states[element * ROWS + lane];
        }
}
#else
INLINE void STATEMENT(const stage *s, row_context at, const state *states, result_t *results)
{
    for (long element = 0; element < ELEMENT_COUNT; element++) {
        result_t run[ROWS];
        for (int row = 0; row < ROWS; row++)
            (AXIS < 0 ? results : run)[row] = result_of(&states[element * ROWS + row]);
        if (AXIS >= 0)
            move_across(results, element, run, ELEMENTS(result_t), false, true);
    }
}
#endif
