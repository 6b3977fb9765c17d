/* How a GPU reads and writes runs: a few lanes in registers, moved by the widest accesses that
 * their alignment allows. A phase FETCHes all its arrays before it computes a lane. */

enum access {
    BY_LANE, /* any stride */
    ALIGNED, /* consecutive lanes, aligned to their total size or to 16 bytes */
    SHIFTED, /* consecutive lanes of under four bytes, not aligned */
};

/* A missing lane repeats its neighbour, so that it can be computed with no harm. */
#define EXISTING(lane) (whole ? (lane) : GREATER(LESSER(lane, c.end - 1), c.first))
#define EACH_LANE \
    UNROLL        \
    for (int lane = 0; lane < RUN; lane++)

#define RUN_OF(type)                                 \
    union {                                          \
        type lanes[RUN];                             \
        uint words[(sizeof(type) * RUN + 3) / 4];    \
        uint2 pair;                                  \
        uint4 quads[(sizeof(type) * RUN + 15) / 16]; \
    }

#define MOVE_ALIGNED(run, memory, MOVE)                              \
    if (sizeof run.lanes == 4) {                                     \
        MOVE(run.words[0], *(global uint *)(memory));                \
    } else if (sizeof run.lanes == 8) {                              \
        MOVE(run.pair, *(global uint2 *)(memory));                   \
    } else {                                                         \
        UNROLL                                                       \
        for (int part = 0; part < sizeof run.lanes / 16; part++)     \
            MOVE(run.quads[part], ((global uint4 *)(memory))[part]); \
    }
#define FROM_MEMORY(held, stored) held = stored
#define TO_MEMORY(held, stored) stored = held

/* Reads the aligned words that hold the bytes, and no other word. */
INLINE void read_shifted(uint *words, const int count, const global uchar *bytes)
{
    const uint excess = (size_t)bytes & 3;
    const global uint *aligned = (const global uint *)(bytes - excess);
    uint low = aligned[0];
    UNROLL
    for (int k = 0; k < count; k++) {
        const uint high = aligned[k + 1 < count || excess ? k + 1 : k];
        words[k] = upsample(high, low) >> 8 * excess;
        low = high;
    }
}

/* Asks for the line of PREFETCH_STREAM at a cursor, in the cache that the compute units share.
 * NVIDIA's own prefetch() does nothing, and other devices get no such stream. */
#define PREFETCH(c)                                                                \
    asm volatile("prefetch.global.L2 [%0];" ::"l"(MEMORY(PREFETCH_STREAM, uchar) + \
                                                  (long)(c).at[PREFETCH_STREAM] * PREFETCH_SIZE))

/* How far the element of stream 0 lies past a multiple of `elements`, which is a power of two. */
#define PAST_ALIGNMENT(c, elements) \
    ((int)((uint)(s->given.start[0] / sizeof(written_t)) + (uint)(c).at[0]) & ((elements)-1))

#define FETCH(k, X, access)                                                         \
    RUN_OF(X##_stored) run##k;                                                      \
    if (whole && access == ALIGNED) {                                               \
        MOVE_ALIGNED(run##k, MEMORY(k, X##_stored) + c.at[k], FROM_MEMORY)          \
    } else if (whole && access == SHIFTED) {                                        \
        read_shifted(run##k.words, sizeof run##k.lanes / 4,                         \
                     (global uchar *)(MEMORY(k, X##_stored) + c.at[k]));            \
    } else {                                                                        \
        EACH_LANE                                                                   \
            run##k.lanes[lane] = MEMORY(k, X##_stored)[LANE_AT(k, EXISTING(lane))]; \
    }
#define READ(k, X) unpack_##X(run##k.lanes[lane])
#define ALIGNED_IOTA(k) (whole ? (iota_at(s, c, k) & -RUN) | lane : IOTA(k))
#define ROW_INPUT(k, X) input##k[0]
#define OUTPUT(k, X, value) output##k[lane] = value
#define READ_COMPLEX READ
#define INPUT_COMPLEX INPUT
#define ROW_INPUT_COMPLEX ROW_INPUT
#define OUTPUT_COMPLEX OUTPUT
