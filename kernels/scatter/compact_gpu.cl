/* Writes the elements of a mask's set bits to their ranks. Each work-item lists the bits of one
 * word in local memory. The group then shares out that list, so that its writes are consecutive.
 * The store takes a rank and an element, and does the write.
 *
 *   WORDS_STREAM  the mask, in words of 32 bits
 *   ENDS_STREAM   the set bits up to the end of each word */

enum { ITEMS = 4 }; /* that a work-item loads before it writes one */

STAGE_KERNEL(compact)
{
    OPEN_STAGE(s);
    local ushort chosen[32 * GROUP];
    const global long *ends = MEMORY(ENDS_STREAM, long);
    const index_t first = GROUP_ID * GROUP, last = LESSER(first + GROUP, EXTENT(WORD_COUNT)) - 1;
    const index_t own = LESSER(first + ITEM_ID, last);
    const long earlier = first ? ends[first - 1] : 0;

    uint word = first + ITEM_ID == own ? MEMORY(WORDS_STREAM, uint)[own] : 0;
    for (int at = ends[own] - earlier - popcount(word); word; word &= word - 1)
        chosen[at++] = 32 * ITEM_ID + popcount(~word & (word - 1));
    barrier(CLK_LOCAL_MEM_FENCE);

    const long end = LESSER(ends[last], EXTENT(ROOM));
    const int count = GREATER(end - earlier, 0);
    for (int start = ITEM_ID; start < count; start += ITEMS * GROUP) {
        cursor places[ITEMS];
        load_t elements[ITEMS];
        EACH(k, ITEMS) {
            const index_t flat = 32 * first + chosen[LESSER(start + k * GROUP, count - 1)];
            places[k] = locate(s, origin(), flat, 0, RANK);
            load(s, places[k], true, &elements[k]);
        }
        EACH(k, ITEMS) {
            const long rank = earlier + start + k * GROUP;
            load_t written;
            if (start + k * GROUP < count)
                store(s, places[k], true, &rank, &elements[k], &written);
        }
    }
}
