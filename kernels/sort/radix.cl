/* One pass of a radix sort, which orders a line's items by one byte of their keys and keeps the
 * order of the rest. A group has one of the line's SPLITS. An item is an element as it lies in
 * memory, or else 32 bits of its key above its index.
 *
 *   SOURCE_STREAM  holds the items; -1 in the first pass, which loads the elements
 *   TARGET_STREAM  gets them; -1 in the last pass, which stores the results
 *   COUNTS_STREAM  holds how often each split has each digit; -1 if the line is one split
 *   COUNTING       the kernel only fills in those counts
 *   RELOADS        the items go on with the high half of their keys
 *   SHIFT          the digit's place in the key */

enum { DIGITS = 256 };

#if INDICES
typedef ulong item_t;

INLINE uint digit_of(const stage *s, item_t item)
{
    return (uint)(item >> 32) >> EXTENT(SHIFT) & (DIGITS - 1);
}

INLINE item_t item_of(value_t x, uint index, const int key_shift)
{
    return (ulong)key_of(x) >> key_shift << 32 | index;
}

INLINE result_t result_of(item_t item)
{
    return (uint)item;
}
#else
typedef OP_JOIN(VALUE_DTYPE, _stored) item_t;

INLINE result_t result_of(item_t item)
{
    return OP_JOIN(unpack_, VALUE_DTYPE)(item);
}

INLINE uint digit_of(const stage *s, item_t item)
{
    return key_of(result_of(item)) >> EXTENT(SHIFT) & (DIGITS - 1);
}

INLINE item_t item_of(value_t x, uint index, const int key_shift)
{
    return OP_JOIN(pack_, VALUE_DTYPE)(x);
}
#endif

#define ITEM_AT(k, index) MEMORY(k, item_t)[line.at[k] + (index)*stride_of(s, k, RESULT_AXIS)]
#define COUNTS_OF(split) (MEMORY(COUNTS_STREAM, uint) + line.at[COUNTS_STREAM] + (split)*DIGITS)

#ifdef LOAD_RUN
INLINE item_t load_item(const stage *s, cursor line, index_t index, const int key_shift)
{
    value_t x;
    load(s, locate_element(s, line, index), true, &x);
    return item_of(x, index, key_shift);
}
#endif

INLINE item_t fetch_item(const stage *s, cursor line, index_t index)
{
#if SOURCE_STREAM < 0
    return load_item(s, line, index, 0);
#else
    return ITEM_AT(SOURCE_STREAM, index);
#endif
}

INLINE void place_item(const stage *s, cursor line, index_t rank, item_t item)
{
#if RELOADS
    ITEM_AT(TARGET_STREAM, rank) = load_item(s, line, (uint)item, 32);
#elif TARGET_STREAM >= 0
    ITEM_AT(TARGET_STREAM, rank) = item;
#elif !COUNTING
    const result_t result = result_of(item);
    const index_t place = rank - EXTENT(FIRST_RANK);
    if (place >= 0 && place < EXTENT(RESULT_AXIS))
        store_results(s, line, place, &result);
#endif
}

/* Declares the group's `line` and `split`, and the indices from `begin` up to `end` that it has. */
#define OPEN_SPLIT(s)                                       \
    index_t flat = GROUP_ID;                                \
    const index_t split = take_digit(s, &flat, SPLITS);     \
    const cursor line = locate(s, origin(), flat, 0, KEPT); \
    const index_t begin = split * EXTENT(SPLIT_LENGTH);     \
    const index_t end = begin + LESSER(EXTENT(LINE_LENGTH) - begin, EXTENT(SPLIT_LENGTH))

#if COUNTS_STREAM >= 0
/* How often a digit comes in the whole line, and in the splits before this one. */
INLINE uint count_in_line(const stage *s, cursor line, index_t split, int digit, uint *earlier)
{
    uint all = *earlier = 0;
    UNROLL_EIGHT
    for (index_t other = 0; other < EXTENT(SPLITS); other++) {
        const uint count = COUNTS_OF(other)[digit];
        all += count;
        *earlier += other < split ? count : 0;
    }
    return all;
}
#endif
