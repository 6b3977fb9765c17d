/* A template: a statement that copies an array's elements into another.
 *
 *   MOVED_DTYPE  of the elements
 *   INDEXED      each comes from a place in its row that a second array gives */

#if INDEXED
INLINE void STATEMENT(const stage *s, row_context at, const MOVED_DTYPE *values,
                      const long *indices, MOVED_DTYPE *moved)
#else
INLINE void STATEMENT(const stage *s, row_context at, const MOVED_DTYPE *values, MOVED_DTYPE *moved)
#endif
{
    EACH_BUNDLE(bundle, at.rows)
        for (long element = 0; element < (AXIS < 0 ? 1 : EXTENT(GREATER(AXIS, 0))); element++)
            EACH(lane, LANES) {
                const int row = bundle * LANES + lane;
                long index = element;
#if INDEXED && AXIS < 0
                index = indices[row];
#elif INDEXED
                move_element(indices, row, element, &index, ELEMENTS(long), false);
#endif
                MOVED_DTYPE value;
                move_element(values, row, index, AXIS < 0 ? &moved[row] : &value,
                             ELEMENTS(MOVED_DTYPE), false);
                if (AXIS >= 0)
                    move_element(moved, row, element, &value, ELEMENTS(MOVED_DTYPE), true);
            }
}
