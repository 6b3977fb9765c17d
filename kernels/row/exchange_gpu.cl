/* A template: a statement that moves an array into another layout, with zeros outside the axis.
 *
 *   INDEXED     each element comes from a place in its line that a second array gives
 *   TRANSPOSES  the source's lines run along this layout's LINE_AXIS */

#if INDEXED
INLINE void STATEMENT(const stage *s, row_context at, const MOVED_DTYPE *values,
                      const long *indices, MOVED_DTYPE *moved)
#else
INLINE void STATEMENT(const stage *s, row_context at, const MOVED_DTYPE *values, MOVED_DTYPE *moved)
#endif
{
    spill(s, at, values);
    EACH_SLOT(slot) {
        const place here = find_slot(s, at, slot);
        EACH(lane, LAYOUT_RUN) {
            const int element = here.element + (IS_IN_RUN(here, lane) ? lane : 0);
            const int line = TRANSPOSES ? element : here.line;
#if INDEXED
            const int index = indices[slot * LAYOUT_RUN + lane];
#else
            const int index = TRANSPOSES ? here.line : element;
#endif
            const MOVED_DTYPE value = SPILLED_TILE[line * EXCHANGE_PITCH + index];
            moved[slot * LAYOUT_RUN + lane] =
                here.in_axis && IS_IN_RUN(here, lane) ? value : (MOVED_DTYPE)0;
        }
    }
}
