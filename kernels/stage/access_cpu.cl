/* How a CPU reads and writes runs: a plain loop over many lanes, between memory and a private
 * array, which the compiler vectorises. A run that is not whole only ends early. */

#define EXISTING(lane) (lane)
#define EACH_LANE for (index_t lane = 0; lane < (whole ? RUN : c.end); lane++)

#define FETCH(k, X, access)
#define READ(k, X) READ_AT(k, X, 0)
#define PUT(place, value) place = ADDS ? place + value : value
#define OUTPUT(k, X, value) PUT(output##k[lane], value)

/* A row kernel's runs lie across the rows just if they are along ROW_AXIS. */
#define ROW_LANE (RUN_AXIS == ROW_AXIS ? lane : 0)
#define ROW_INPUT(k, X) input##k[ROW_LANE]

/* A loop that moves a complex number as one vector is not vectorised, so they move in parts. A
 * planar array has its RUN real parts first. */
#define PART_OF_c64 f32
#define PART_OF_c128 f64
#define PART_AT(planar, part) (planar ? lane + part * RUN : 2 * lane + part)
#define READ_COMPLEX(k, X)                            \
    (X)(MEMORY(k, PART_OF_##X)[2 * LANE_AT(k, lane)], \
        MEMORY(k, PART_OF_##X)[2 * LANE_AT(k, lane) + 1])
#define PARTS(array, X) ((PART_OF_##X *)array)
#define INPUT_COMPLEX(k, X) \
    (X)(PARTS(input##k, X)[PART_AT(PLANAR_INPUT, 0)], PARTS(input##k, X)[PART_AT(PLANAR_INPUT, 1)])
#define ROW_INPUT_COMPLEX(k, X) \
    (X)(PARTS(input##k, X)[2 * ROW_LANE], PARTS(input##k, X)[2 * ROW_LANE + 1])
#define OUTPUT_COMPLEX(k, X, value)                               \
    PUT(PARTS(output##k, X)[PART_AT(PLANAR_OUTPUT, 0)], value.x); \
    PUT(PARTS(output##k, X)[PART_AT(PLANAR_OUTPUT, 1)], value.y)

/* Stores that bypass the cache need not read each line before they write it. Returns false unless
 * the run is whole lines. */
INLINE bool write_past_cache(global uchar *to, const uchar *from, index_t bytes)
{
#if __has_builtin(__builtin_nontemporal_store)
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
