/* Each of a line's LINE_ITEMS work-items sorts SLOTS items in its registers, by Batcher's odd-even
 * merge sort. Bitonic merges then join those runs. A merge's comparators pair items whose positions
 * differ in one bit, so the items cross local memory once for every four bits.
 *
 *   LINE_BITS     of a position in a line that several work-items share
 *   COLUMNS       neighbouring work-items take neighbouring lines
 *
 * Where a work-item has a whole line, these are known too, and the compiler drops the comparators
 * that lead to no result:
 *
 *   INNER_LENGTH  the extent of the line's last axis
 *   FIRST_SLOT    the first rank that is stored
 *   RESULTS       the number of ranks that are stored */

enum { LINES = GROUP / LINE_ITEMS, MOST_ROUNDS = 5 };

INLINE void sort_slots(item_t *items)
{
    EACH(round, MOST_ROUNDS) {
        EACH(step, MOST_ROUNDS) {
            const int size = 1 << round, gap = size >> step;
            EACH(k, SLOTS)
                if (gap > 0 && k + gap < SLOTS && ((k & gap) != 0) == (gap < size) &&
                    (k ^ (k + gap)) < 2 * size)
                    put_in_order(&items[k], &items[k + gap]);
        }
    }
}

INLINE void store_item(const stage *s, cursor line, index_t place, item_t item, bool has_nan)
{
    result_t result = result_of(item);
#if SPREADS_NAN
    result = has_nan ? NAN : result;
#endif
    store_results(s, line, place, &result);
}

#if LINE_ITEMS == 1

STAGE_KERNEL(sort)
{
    OPEN_STAGE(s);
    const index_t flat = GROUP_ID * GROUP + ITEM_ID;
    if (flat >= EXTENT(LINE_COUNT))
        return;
    const cursor line = locate(s, origin(), flat, 0, KEPT);

    item_t items[SLOTS];
    bool has_nan = false;
    EACH(k, SLOTS) {
        const cursor row = locate(s, line, k / INNER_LENGTH, KEPT, LINE_END - 1);
        value_t x;
        load(s, advance(s, row, LINE_END - 1, k % INNER_LENGTH), true, &x);
        items[k] = item_of(x, k);
        has_nan |= x != x;
    }
    sort_slots(items);
    EACH(k, RESULTS)
        store_item(s, line, k, items[FIRST_SLOT + k], has_nan);
}

#else

enum { SLOT_BITS = 4, PITCH = (SLOTS + 1) * LINE_ITEMS };

/* The position of a work-item's slot, when its slots differ in the bits from `low` up. */
INLINE int position_of(int member, const int slot, const int low)
{
    return (member >> low << SLOT_BITS | slot) << low | (member & ((1 << low) - 1));
}

/* The padding spreads a warp's accesses over the banks. */
INLINE int padded(int position)
{
    return position + (position >> SLOT_BITS);
}

/* The slots' bits go from `from` to `to`. A merge begins by reversing each upper run of `reversed`
 * items. Otherwise a work-item writes just where it last read, so one barrier is enough. */
INLINE void exchange(local item_t *shared, item_t *items, int member, const int from, const int to,
                     const int reversed)
{
    EACH(slot, SLOTS)
        shared[padded(position_of(member, slot, from))] = items[slot];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(slot, SLOTS) {
        const int position = position_of(member, slot, to);
        items[slot] =
            shared[padded(reversed && slot >= SLOTS / 2 ? position ^ (reversed - 1) : position)];
    }
    if (reversed)
        barrier(CLK_LOCAL_MEM_FENCE);
}

/* Merges pairs of sorted runs into runs of 2^bits items. */
INLINE void merge_runs(local item_t *shared, item_t *items, int member, const int bits)
{
    EACH(part, (LINE_BITS + SLOT_BITS - 1) / SLOT_BITS) {
        const int high = bits - part * SLOT_BITS, low = GREATER(high - SLOT_BITS, 0);
        if (high > 0) {
            exchange(shared, items, member, part ? high : 0, low, part ? 0 : 1 << (bits - 1));
            EACH(step, SLOT_BITS) {
                const int gap = SLOTS / 2 >> step;
                EACH(slot, SLOTS)
                    if (gap < 1 << (high - low) && !(slot & gap))
                        put_in_order(&items[slot], &items[slot | gap]);
            }
        }
    }
}

STAGE_KERNEL(sort)
{
    OPEN_STAGE(s);
    local item_t all_shared[LINES * PITCH];
    local int has_nan[LINES];
    const int own_line = COLUMNS ? (uint)ITEM_ID % LINES : (uint)ITEM_ID / LINE_ITEMS;
    const int member = COLUMNS ? (uint)ITEM_ID / LINES : (uint)ITEM_ID % LINE_ITEMS;
    local item_t *shared = all_shared + own_line * PITCH;
    const index_t flat = GROUP_ID * LINES + own_line, length = EXTENT(LINE_LENGTH);
    const cursor line = locate(s, origin(), LESSER(flat, EXTENT(LINE_COUNT) - 1), 0, KEPT);
    if (SPREADS_NAN && member == 0)
        has_nan[own_line] = 0;

    item_t items[SLOTS];
    int nans = 0;
    EACH(slot, SLOTS) {
        const int index = slot * LINE_ITEMS + member;
        value_t x;
        load(s, locate_element(s, line, LESSER(index, length - 1)), true, &x);
        items[slot] = index < length ? item_of(x, index) : LAST_ITEM;
        nans |= x != x;
    }
#if SPREADS_NAN
    barrier(CLK_LOCAL_MEM_FENCE);
    if (nans)
        atomic_or(&has_nan[own_line], 1);
#endif

    sort_slots(items);
    EACH(round, LINE_BITS - SLOT_BITS)
        merge_runs(shared, items, member, SLOT_BITS + 1 + round);

    EACH(slot, SLOTS)
        shared[padded(position_of(member, slot, 0))] = items[slot];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); /* a sort in place has read its lines */
    const int count = flat < EXTENT(LINE_COUNT) ? EXTENT(RESULT_AXIS) : 0;
    for (int k = member; k < count; k += LINE_ITEMS)
        store_item(s, line, k, shared[padded(EXTENT(FIRST_RANK) + k)],
                   SPREADS_NAN && has_nan[own_line]);
}

#endif
