/* Clears the bins before any term is added, or rounds their sums afterwards.
 *
 *   SPAN              the slots of one group. A slot is a bin, or one part of a complex one
 *   SUMS_STREAM       their sums
 *   EXPONENTS_STREAM  their exponents, or -1
 *   OUT_STREAM        gets the rounded sums; -1 to clear */

STAGE_KERNEL(sweep_bins)
{
    OPEN_STAGE(s);
    const index_t end = LESSER((GROUP_ID + 1) * SPAN, EXTENT(SLOT_COUNT));
    for (index_t slot = GROUP_ID * SPAN + ITEM_ID; slot < end; slot += GROUP) {
        global uint *words = MEMORY(SUMS_STREAM, uint) + slot * SUM_WORDS;
#if OUT_STREAM >= 0
        MEMORY(OUT_STREAM, part_t)
        [slot] =
            from_fixed(read_global_sum(words, 1, SUM_WORDS), MEMORY(EXPONENTS_STREAM, int)[slot]);
#else
        EACH(word, SUM_WORDS)
            words[word] = 0;
#if EXPONENTS_STREAM >= 0
        MEMORY(EXPONENTS_STREAM, int)[slot] = 0;
#endif
#endif
    }
}
