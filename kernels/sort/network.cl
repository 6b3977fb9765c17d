/* The items that a sorting network orders. A network is not stable, so the items of equal elements
 * must differ by their indices wherever the result could tell them apart. LAST_ITEM pads a line.
 *
 * A sort that spreads NaN has no such ties, and orders the floats themselves. */

#if SPREADS_NAN

typedef value_t item_t;
#define LAST_ITEM INFINITY

INLINE item_t item_of(value_t x, int index)
{
    return x;
}

INLINE result_t result_of(item_t item)
{
    return item;
}

#elif INDICES && LONG_KEYS

typedef ulong2 item_t;
#define LAST_ITEM ((ulong2)ULONG_MAX)

INLINE item_t item_of(value_t x, int index)
{
    return (ulong2)(key_of(x), index);
}

INLINE result_t result_of(item_t item)
{
    return item.y;
}

#elif INDICES

typedef ulong item_t;
#define LAST_ITEM ULONG_MAX

INLINE item_t item_of(value_t x, int index)
{
    return (ulong)key_of(x) << 32 | index;
}

INLINE result_t result_of(item_t item)
{
    return (uint)item;
}

#elif FLOATING

typedef sort_key_t item_t;
#define LAST_ITEM (~(item_t)0)
#define SIGN_BIT (~(LAST_ITEM >> 1))
#if LONG_KEYS
#define TO_BITS as_ulong
#define FROM_BITS as_f64
#else
#define TO_BITS as_uint
#define FROM_BITS as_float
#endif

/* Only zeros and NaNs have equal keys and different bits. The spare keys after theirs hold an index
 * and a sign. The index is multiplied by 4, since with 2 LLVM emits a funnel shift, which Oclgrind
 * lacks. */
INLINE item_t item_of(value_t x, int index)
{
    const item_t size = TO_BITS(x) & ~SIGN_BIT;
    const bool is_tagged = size - 1 >= TO_BITS((value_t)INFINITY);
    return key_of(x) + (is_tagged ? 4 * index + (TO_BITS(x) >= SIGN_BIT) : 0);
}

INLINE result_t result_of(item_t item)
{
    const item_t positive = SIGN_BIT + SORT_ROOM, infinity = TO_BITS((value_t)INFINITY);
    const item_t first = DESCENDING ? 0 : SIGN_BIT, tag = item & 1 ? SIGN_BIT : 0;
    const item_t of_nan = (TO_BITS((value_t)NAN) & ~SIGN_BIT) | (tag ^ SIGN_BIT);
    const item_t bits = item < SIGN_BIT               ? (SIGN_BIT - item) | first
                        : item < positive             ? tag
                        : item <= positive + infinity ? (item - positive) | (first ^ SIGN_BIT)
                                                      : of_nan;
    return FROM_BITS(bits);
}

#else

typedef sort_key_t item_t;
#define LAST_ITEM (~(item_t)0)

INLINE item_t item_of(value_t x, int index)
{
    return key_of(x);
}

INLINE result_t result_of(item_t item)
{
    return DESCENDING ? key_of(0) - item : item - key_of(0);
}

#endif

/* One comparator. HAS_FAST_FMIN holds on a GPU, while a CPU is faster with a plain comparison. */
INLINE void put_in_order(item_t *first, item_t *second)
{
    const item_t a = *first, b = *second;
#if INDICES && LONG_KEYS
    const bool swaps = (b.x < a.x) | ((b.x == a.x) & (b.y < a.y));
    *first = swaps ? b : a;
    *second = swaps ? a : b;
#elif SPREADS_NAN && HAS_FAST_FMIN
    *first = fmin(a, b);
    *second = fmax(a, b);
#else
    *first = LESSER(a, b);
    *second = GREATER(a, b);
#endif
}
