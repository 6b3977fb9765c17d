/* A work-item counts its split's digits, and then moves each item to the next place for its digit.
 */

INLINE void count_split(const stage *s, cursor line, index_t begin, index_t end, uint *counts)
{
    for (int digit = 0; digit < DIGITS; digit++)
        counts[digit] = 0;
    for (index_t index = begin; index < end; index++)
        counts[digit_of(s, fetch_item(s, line, index))]++;
}

#if COUNTING

STAGE_KERNEL(count_digits)
{
    OPEN_STAGE(s);
    OPEN_SPLIT(s);
    uint counts[DIGITS];
    count_split(s, line, begin, end, counts);
    for (int digit = 0; digit < DIGITS; digit++)
        COUNTS_OF(split)[digit] = counts[digit];
}

#else

STAGE_KERNEL(radix_sort)
{
    OPEN_STAGE(s);
    OPEN_SPLIT(s);
    uint next[DIGITS];
    if (COUNTS_STREAM < 0)
        count_split(s, line, begin, end, next);
    for (uint digit = 0, lower = 0; digit < DIGITS; digit++) {
#if COUNTS_STREAM < 0
        const uint count = next[digit], earlier = 0;
#else
        uint earlier;
        const uint count = count_in_line(s, line, split, digit, &earlier);
#endif
        next[digit] = lower + earlier;
        lower += count;
    }
    for (index_t index = begin; index < end; index++) {
        const item_t item = fetch_item(s, line, index);
        place_item(s, line, next[digit_of(s, item)]++, item);
    }
}

#endif
