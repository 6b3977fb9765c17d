/* A template: the first half of an exchange, which puts an array into local memory in its axis's
 * order. It is instantiated for the array's layout.
 *
 *   MOVED_DTYPE                     of the elements
 *   EXCHANGE_LINES, EXCHANGE_PITCH  the lines of a tile there, and the distance between them */

#define spill OF_STATEMENT(spill)
#define SPILLED_TILE                   \
    ((local MOVED_DTYPE *)at.scratch + \
     (uint)ITEM_ID / TILE_ITEMS * PLANES * EXCHANGE_LINES * EXCHANGE_PITCH)

INLINE void spill(const stage *s, row_context at, const MOVED_DTYPE *values)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_SLOT(slot) {
        const place here = find_slot(s, at, slot);
        EACH(lane, LAYOUT_RUN)
            if (here.counts)
                SPILLED_TILE[here.line * EXCHANGE_PITCH + (int)here.element + lane] =
                    values[slot * LAYOUT_RUN + lane];
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
