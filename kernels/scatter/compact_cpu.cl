/* Writes the elements of a mask's set bits to their ranks. The store takes a rank and an element,
 * and does the write.
 *
 *   WORDS_STREAM  the mask, in words of 32 bits
 *   ENDS_STREAM   the set bits up to the end of each word
 *   SPAN          the words of one group */

STAGE_KERNEL(compact)
{
    OPEN_STAGE(s);
    const index_t first = GROUP_ID * SPAN, end = LESSER(first + SPAN, EXTENT(WORD_COUNT));
    long rank = first ? MEMORY(ENDS_STREAM, long)[first - 1] : 0;
    for (index_t at = first; at < end; at++) {
        for (uint word = MEMORY(WORDS_STREAM, uint)[at]; word && rank < EXTENT(ROOM);
             word &= word - 1, rank++) {
            const cursor c = locate(s, origin(), 32 * at + popcount(~word & (word - 1)), 0, RANK);
            load_t element, written;
            load(s, c, true, &element);
            store(s, c, true, &rank, &element, &written);
        }
    }
}
