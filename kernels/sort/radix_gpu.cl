/* A group takes its split a tile at a time. It sorts the tile in local memory by each half of the
 * digit, so that the items of one digit go out to neighbouring addresses.
 *
 *   ITEMS  of a tile for each work-item: under 16, so that a count fits four bits */

enum { TILE = GROUP * ITEMS };

#define EACH_DIGIT(digit) for (int digit = ITEM_ID; digit < DIGITS; digit += GROUP)

/* The items are in the order of memory. Those past the end repeat the last. */
INLINE void fetch_tile(const stage *s, cursor line, index_t first, index_t end, item_t *items)
{
    EACH(k, ITEMS)
        items[k] = fetch_item(s, line, LESSER(first + k * GROUP + ITEM_ID, end - 1));
}

INLINE void count_split(const stage *s, cursor line, index_t begin, index_t end, local uint *counts)
{
    EACH_DIGIT(digit)
        counts[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (index_t first = begin; first < end; first += TILE) {
        item_t items[ITEMS];
        fetch_tile(s, line, first, end, items);
        EACH(k, ITEMS)
            if (first + k * GROUP + ITEM_ID < end)
                atomic_inc(&counts[digit_of(s, items[k])]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

#if COUNTING

STAGE_KERNEL(count_digits)
{
    OPEN_STAGE(s);
    OPEN_SPLIT(s);
    local uint counts[DIGITS];
    count_split(s, line, begin, end, counts);
    EACH_DIGIT(digit)
        COUNTS_OF(split)[digit] = counts[digit];
}

#else

enum { WIDTH = LESSER(GROUP, 16), BANDS = GROUP / WIDTH, SUMS = BANDS * (WIDTH + 1) };

/* The sum of the earlier work-items' numbers, and of all. One work-item runs along each band. */
INLINE uint sum_earlier(local uint *sums, uint own, uint *all)
{
    const int band = ITEM_ID / WIDTH;
    sums[ITEM_ID + band] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM_ID < BANDS) {
        local uint *numbers = sums + ITEM_ID * (WIDTH + 1);
        uint running = 0;
        EACH(k, WIDTH) {
            const uint number = numbers[k];
            numbers[k] = running;
            running += number;
        }
        numbers[WIDTH] = running;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint earlier = sums[ITEM_ID + band];
    *all = 0;
    EACH(k, BANDS) {
        const uint total = sums[k * (WIDTH + 1) + WIDTH];
        earlier += k < band ? total : 0;
        *all += total;
    }
    return earlier;
}

/* Finds where the split's first item of each digit goes. */
INLINE void find_places(const stage *s, cursor line, index_t split, local uint *next,
                        local uint *sums)
{
    enum { SHARE = DIGITS / GROUP };
    uint places[SHARE], own = 0, all;
    for (int k = 0; k < SHARE; k++) {
#if COUNTS_STREAM < 0
        const uint count = next[ITEM_ID * SHARE + k], earlier = 0;
#else
        uint earlier;
        const uint count = count_in_line(s, line, split, ITEM_ID * SHARE + k, &earlier);
#endif
        places[k] = own + earlier;
        own += count;
    }
    const uint lower = sum_earlier(sums, own, &all);
    for (int k = 0; k < SHARE; k++)
        next[ITEM_ID * SHARE + k] = lower + places[k];
}

/* A word holds one work-item's counts of two half-digits, h and h + 8. */
enum { WORDS = 8, COUNTERS = WORDS * GROUP + WORDS * GROUP / 32 };
#define COUNTER(k) counters[(k) + ((k) >> 5)]

/* A stable sort by four bits. Each work-item counts a run of items, and a running sum over all the
 * counts gives their places. The items past `count` stay at the end. */
INLINE void sort_tile(const stage *s, local item_t *tile, int count, const int shift,
                      local uint *counters, local uint *sums)
{
    item_t items[ITEMS];
    uint marks[ITEMS]; /* a half-digit, and above it how many equal ones came before in the run */
    ulong seen = 0;
    EACH(k, ITEMS) {
        items[k] = tile[ITEM_ID * ITEMS + k];
        const uint nibble = ITEM_ID * ITEMS + k < count ? digit_of(s, items[k]) >> shift & 15 : 15;
        marks[k] = ((uint)(seen >> 4 * nibble) & 15) << 4 | nibble;
        seen += 1UL << 4 * nibble;
    }
    EACH(word, WORDS)
        COUNTER(word * GROUP + ITEM_ID) =
            ((uint)seen >> 4 * word & 15) | ((uint)(seen >> 32) >> 4 * word & 15) << 16;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint counts[WORDS], own = 0, all;
    EACH(k, WORDS)
        own += counts[k] = COUNTER(ITEM_ID * WORDS + k);
    uint running = sum_earlier(sums, own, &all);
    running += all << 16;
    EACH(k, WORDS) {
        COUNTER(ITEM_ID * WORDS + k) = running;
        running += counts[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    EACH(k, ITEMS) {
        const uint both = COUNTER((marks[k] & 7) * GROUP + ITEM_ID);
        tile[(marks[k] & 8 ? both >> 16 : both & 0xffff) + (marks[k] >> 4)] = items[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Each digit's items lie together in the tile, from its `starts` up to its `ends`. */
INLINE void place_tile(const stage *s, cursor line, const local item_t *tile, int count,
                       local uint *next, local ushort *starts, local ushort *ends)
{
    uint digits[ITEMS];
    EACH(k, ITEMS) {
        const int at = k * GROUP + ITEM_ID;
        const uint before = digit_of(s, tile[GREATER(at - 1, 0)]);
        digits[k] = digit_of(s, tile[at]);
        if (at < count && digits[k] != before)
            starts[digits[k]] = ends[before] = at;
        if (at == count - 1)
            ends[digits[k]] = count;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(k, ITEMS) {
        const int at = k * GROUP + ITEM_ID;
        if (at < count)
            place_item(s, line, next[digits[k]] + (at - starts[digits[k]]), tile[at]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_DIGIT(digit)
        next[digit] += ends[digit] - starts[digit];
}

STAGE_KERNEL(radix_sort)
{
    OPEN_STAGE(s);
    OPEN_SPLIT(s);
    local item_t tile[TILE];
    local uint next[DIGITS], counters[COUNTERS], sums[SUMS];
    local ushort starts[DIGITS], ends[DIGITS];
#if COUNTS_STREAM < 0
    count_split(s, line, begin, end, next);
#endif
    find_places(s, line, split, next, sums);

    /* The next tile is on its way while this one goes out. */
    item_t items[ITEMS];
    fetch_tile(s, line, begin, end, items);
    for (index_t first = begin; first < end; first += TILE) {
        const int count = LESSER(end - first, TILE);
        EACH(k, ITEMS)
            tile[k * GROUP + ITEM_ID] = items[k];
        EACH_DIGIT(digit)
            starts[digit] = ends[digit] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sort_tile(s, tile, count, 0, counters, sums);
        sort_tile(s, tile, count, 4, counters, sums);
        fetch_tile(s, line, first + count, end, items);
        place_tile(s, line, tile, count, next, starts, ends);
    }
}

#endif
