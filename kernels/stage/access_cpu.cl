/* How a CPU reads and writes runs: a plain loop over many lanes, between memory and a private
 * array, which the compiler vectorises. A run that is not whole only ends early.
 *
 *   WRITE_RUN, WRITE_AXIS  the output's run
 *   WRITE_OP(name)         a helper of the output's dtype
 *   STREAMING              the output is too large to stay in the cache */

#define EXISTING(lane) (lane)
#define EACH_LANE for (index_t lane = 0; lane < (whole ? RUN : c.end); lane++)

#define FETCH(k, X, access)
#define READ(k, X) READ_AT(k, X, LANE_AT(k, lane))
#define PUT(place, value) place = ADDS ? place + value : value
#define OUTPUT(X, value) PUT(output[lane], value)

/* A loop that moves a complex number as one vector is not vectorised, so they move in parts. A
 * planar array has its RUN real parts first. */
#define PART_OF_c64 f32
#define PART_OF_c128 f64
#define PART_AT(planar, part) (planar ? lane + part * RUN : 2 * lane + part)
#define READ_COMPLEX(k, X)                            \
    (X)(MEMORY(k, PART_OF_##X)[2 * LANE_AT(k, lane)], \
        MEMORY(k, PART_OF_##X)[2 * LANE_AT(k, lane) + 1])
#define INPUT_COMPLEX(X)                                        \
    (X)(((const PART_OF_##X *)input)[PART_AT(PLANAR_INPUT, 0)], \
        ((const PART_OF_##X *)input)[PART_AT(PLANAR_INPUT, 1)])
#define OUTPUT_COMPLEX(X, value)                                      \
    PUT(((PART_OF_##X *)output)[PART_AT(PLANAR_OUTPUT, 0)], value.x); \
    PUT(((PART_OF_##X *)output)[PART_AT(PLANAR_OUTPUT, 1)], value.y)

#ifdef WRITE_RUN
/* Stores that bypass the cache need not read each line before they write it. Returns false unless
 * the run is whole lines. */
INLINE bool write_past_cache(global uchar *to, const uchar *from, index_t bytes)
{
#if STREAMING && __has_builtin(__builtin_nontemporal_store)
    if (((size_t)to | bytes) % 64 == 0) {
        for (index_t at = 0; at < bytes; at += sizeof(uint8)) {
            uint8 chunk;
            __builtin_memcpy(&chunk, from + at, sizeof chunk);
            __builtin_nontemporal_store(chunk, (global uint8 *)(to + at));
        }
        return true;
    }
#endif
    return false;
}

INLINE void write(const stage *s, cursor c, const bool whole, const write_t *values)
{
    enum { RUN = WRITE_RUN, RUN_AXIS = WRITE_AXIS };
    if (sizeof(write_t) == sizeof(written_t) && stride_of(s, 0, RUN_AXIS) == 1 &&
        write_past_cache((global uchar *)(MEMORY(0, written_t) + c.at[0]), (const uchar *)values,
                         (whole ? RUN : c.end) * sizeof(write_t)))
        return;
    EACH_LANE
        MEMORY(0, written_t)[LANE_AT(0, lane)] = WRITE_OP(pack)(values[lane]);
}
#endif
