/* Sums as integers of up to 128 bits, in which the order of the terms does not matter.
 *
 * A bin's exponent is the greatest exponent field among its terms. A float is cut to a whole number
 * of units, so that one with that exponent leaves HEADROOM bits free. Then 2^35 terms cannot
 * overflow, and all that is cut from them is under one rounding of the largest.
 *
 * A bin with an infinity or a NaN only counts those: +inf in its lowest 48 bits, -inf above them,
 * and NaN as both.
 *
 *   PART_DTYPE  of a term, or of each of its TERM_PARTS
 *   FLOATING    it is a float
 *   SUM_WORDS   the 32-bit words of a sum, lowest first */

typedef PART_DTYPE part_t;
typedef ulong2 fixed; /* x is its low half */

/* The carry comes from the top bits, as Oclgrind miscomputes the comparison that would give it. */
INLINE fixed add_fixed(fixed a, fixed b)
{
    const ulong low = a.x + b.x;
    return (fixed)(low, a.y + b.y + (((a.x & b.x) | ((a.x | b.x) & ~low)) >> 63));
}

INLINE fixed negated_if(bool wanted, fixed a)
{
    return wanted ? (fixed)(-a.x, ~a.y + (a.x == 0)) : a;
}

INLINE uint word_of(fixed a, const int word)
{
    return (word < 2 ? a.x : a.y) >> word % 2 * 32;
}

/* The words lie `step` apart. The last one's sign is extended. */
#define READ_FIXED(name, space)                                                         \
    INLINE fixed name(const space uint *words, const int step, const int count)         \
    {                                                                                   \
        const ulong low = count > 1 ? (ulong)words[step] << 32 | words[0] : words[0];   \
        const ulong high = count > 3   ? (ulong)words[3 * step] << 32 | words[2 * step] \
                           : count > 2 ? (long)(int)words[2 * step]                     \
                                       : 0;                                             \
        return (fixed)(low, high);                                                      \
    }
READ_FIXED(read_global_sum, global)
READ_FIXED(read_local_sum, local)

#if FLOATING

#if SUM_WORDS == 4
#define TO_BITS as_ulong
enum { FRACTION = 52, TOP_EXPONENT = 2047 };
#else
#define TO_BITS as_uint
enum { FRACTION = 23, TOP_EXPONENT = 255 };
#endif

enum { HEADROOM = 36, EXTRA_BITS = 32 * SUM_WORDS - HEADROOM - FRACTION - 1, COUNT_BITS = 48 };

INLINE int exponent_of(part_t x)
{
    return TO_BITS(x) >> FRACTION & TOP_EXPONENT;
}

INLINE fixed to_fixed(part_t x, int bin_exponent)
{
    const int exponent = exponent_of(x);
    const bool is_negative = TO_BITS(x) >> (8 * sizeof x - 1);
    const ulong fraction = TO_BITS(x) & ((1UL << FRACTION) - 1);
    if (bin_exponent == TOP_EXPONENT) {
        const ulong kinds = fraction      ? 1 + (1UL << COUNT_BITS)
                            : is_negative ? 1UL << COUNT_BITS
                                          : 1;
        return (fixed)(exponent == TOP_EXPONENT ? kinds : 0, 0);
    }
    const ulong digits = fraction | (ulong)(exponent > 0) << FRACTION;
    const int shift = EXTRA_BITS + GREATER(exponent, 1) - GREATER(bin_exponent, 1);
    const fixed size = shift > 0 ? (fixed)(digits << shift, digits >> (64 - shift))
                                 : (fixed)(digits >> LESSER(-shift, 63), 0);
    return negated_if(is_negative, size);
}

/* The top 63 bits are rounded, with a last bit that stands for all those below them. */
INLINE part_t from_fixed(fixed sum, int bin_exponent)
{
    if (bin_exponent == TOP_EXPONENT) {
        const bool rises = sum.x << (64 - COUNT_BITS), falls = (sum.x >> COUNT_BITS) | sum.y;
        return rises && falls ? NAN : rises ? INFINITY : -INFINITY;
    }
    const bool is_negative = (long)sum.y < 0;
    const fixed size = negated_if(is_negative, sum);
    const int dropped = size.y ? 65 - clz(size.y) : size.x >> 63;
    const ulong high = dropped ? size.y << (64 - dropped) : 0, low = size.x >> (dropped - 1) >> 1;
    const ulong top = dropped ? high | low | (size.x << (64 - dropped) != 0) : size.x;
    const int unit = GREATER(bin_exponent, 1) - TOP_EXPONENT / 2 - FRACTION - EXTRA_BITS;
    return ldexp((part_t)(is_negative ? -(long)top : (long)top), unit + dropped);
}

#endif
