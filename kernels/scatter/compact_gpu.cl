/* Writes the elements of a mask's set bits to their ranks. Each work-item lists the bits of one
 * word in local memory. The group then shares out that list, so that its writes are consecutive.
 * The load takes a rank, and does the write.
 *
 *   WORDS_STREAM  the mask, in words of 32 bits
 *   ENDS_STREAM   the set bits up to the end of each word */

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
    for (long rank = earlier + ITEM_ID; rank < end; rank += GROUP) {
        load_t written;
        load(s, locate(s, origin(), 32 * first + chosen[rank - earlier], 0, RANK), true, &rank,
             &written);
    }
}
