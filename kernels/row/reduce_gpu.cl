/* A template: a statement that reduces each row, and gives all its work-items the result. Each
 * reduces its own slots, and a tree in local memory merges their states in a fixed order.
 *
 *   HAS_POSITIONS  a second array has each element's position, for argmin and argmax */

#define reduce_slots OF_STATEMENT(reduce_slots)
#define merge_from OF_STATEMENT(merge_from)
#define merge_items OF_STATEMENT(merge_items)

INLINE void reduce_slots(const stage *s, row_context at, const value_t *values,
                         const long *positions, state *total)
{
    enum { COUNT = SLOTS * LAYOUT_RUN };
    bool present[COUNT];
    EACH(slot, SLOTS) {
        const place here = find_slot(s, at, slot);
        EACH(lane, LAYOUT_RUN)
            present[slot * LAYOUT_RUN + lane] =
                may_hold(slot) && here.counts && IS_IN_RUN(here, lane);
    }

    clear(total);
#if REDUCER == WELFORD
    absorb_batch(total, values, present, COUNT);
#elif COMPENSATES
    /* A work-item has so few terms that four plain sums keep them accurate. */
    value_t sums[4] = {IDENTITY, IDENTITY, IDENTITY, IDENTITY};
    EACH(k, COUNT)
        if (present[k])
            sums[k % 4] += values[k];
    absorb(total, (sums[0] + sums[1]) + (sums[2] + sums[3]), 0);
#else
    EACH(k, COUNT)
        if (present[k])
            absorb(total, values[k], HAS_POSITIONS ? positions[k] : 0);
#endif
}

/* Merges a state that holds the slots of so many work-items. Where that number is a constant, a
 * variance's counts and their ratios are too. */
INLINE void merge_from(state *total, const local state *from, const int own, const int others)
{
    state other = *from;
#if REDUCER == WELFORD
    total->count = (int)total->count; /* which is quicker to convert */
    other.count = (int)other.count;
    if (DENSE && own > 0) {
        total->count = own * SLOTS * LAYOUT_RUN;
        other.count = others * SLOTS * LAYOUT_RUN;
    }
#endif
    merge(total, &other);
}

/* Every work-item merges the last few states itself, which saves a barrier, unless they are large.
 */
INLINE void merge_items(row_context at, state *total)
{
    enum {
        MEMBERS = PLANES ? TILE_ITEMS : LINE_ITEMS,
        APART = !PLANES && STRIDED ? LINES : 1,
        IS_LARGE = sizeof(state) > 16,
        FAN = IS_LARGE ? 4 : 8,
    };
    const int member = coord_of(APART > 1, MEMBERS).item;
    local state *const mine = (local state *)at.scratch + ITEM_ID, *const first =
                                                                       mine - member * APART;
    barrier(CLK_LOCAL_MEM_FENCE);
    *mine = *total;
    barrier(CLK_LOCAL_MEM_FENCE);

    int width = MEMBERS;
    EACH(level, 6) {
        if (width <= (IS_LARGE ? 1 : FAN))
            break;
        const int next = (width + FAN - 1) / FAN;
        if (member < next) {
            EACH(k, FAN - 1) {
                const int each = (MEMBERS & (MEMBERS - 1)) == 0 ? MEMBERS / width : 0;
                if ((k + 2) * next <= width || member + (k + 1) * next < width)
                    merge_from(total, mine + (k + 1) * next * APART, (k + 1) * each, each);
            }
            *mine = *total;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        width = next;
    }

    *total = *first;
    EACH(k, FAN - 1)
        if (k + 1 < width)
            merge_from(total, first + (k + 1) * APART, 0, 0);
}

#if HAS_POSITIONS
INLINE void STATEMENT(const stage *s, row_context at, const value_t *values, const long *positions,
                      result_t *result)
{
#else
INLINE void STATEMENT(const stage *s, row_context at, const value_t *values, result_t *result)
{
    const long *positions = 0;
#endif
    state total;
    reduce_slots(s, at, values, positions, &total);
    if (PLANES || LINE_ITEMS > 1)
        merge_items(at, &total);
    *result = result_of(&total);
}
