/* Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
 * (2011), and integers from it. Not a template.
 *
 * The key is the seed. The counter's low 64 bits number the blocks, and its third word counts the
 * attempts at an integer. A block is four 32-bit numbers, or two 64-bit ones with their low words
 * first. recipe/host_random.c has the same in C. */

#define HAS_PHILOX

INLINE void philox(uint *x, ulong seed, ulong block, uint attempt)
{
    x[0] = block, x[1] = block >> 32, x[2] = attempt, x[3] = 0;
#pragma unroll
    for (uint step = 0; step < 10; step++) {
        const ulong first = (ulong)0xd2511f53U * x[0], second = (ulong)0xcd9e8d57U * x[2];
        x[0] = (uint)(second >> 32) ^ x[1] ^ ((uint)seed + step * 0x9e3779b9U);
        x[1] = second;
        x[2] = (uint)(first >> 32) ^ x[3] ^ ((uint)(seed >> 32) + step * 0xbb67ae85U);
        x[3] = first;
    }
}

INLINE ulong random_long(ulong seed, ulong counter, ulong k, uint attempt)
{
    uint x[4];
    philox(x, seed, counter + (k >> 1), attempt);
    const uint a = x[0], b = x[1], c = x[2], d = x[3];
    return (ulong)(k & 1 ? d : b) << 32 | (k & 1 ? c : a);
}

INLINE uint random_word(ulong seed, ulong counter, ulong k, uint attempt)
{
    const ulong pair = random_long(seed, counter, k >> 1, attempt);
    return k & 1 ? pair >> 32 : pair;
}

/* Lemire's method: the high half of a random number times the range. The few products whose low
 * halves would bias that are drawn again. */
INLINE uint below_u32(ulong seed, ulong counter, long k, ulong range)
{
    for (uint attempt = 0;; attempt++) {
        const ulong product = random_word(seed, counter, k, attempt) * range;
        const uint low = product, narrow = range;
        if (low >= narrow || low >= -narrow % narrow)
            return product >> 32;
    }
}

INLINE ulong below_u64(ulong seed, ulong counter, long k, ulong range)
{
    for (uint attempt = 0;; attempt++) {
        const ulong bits = random_long(seed, counter, k, attempt), low = bits * range;
        if (low >= range || low >= -range % range)
            return mul_hi(bits, range);
    }
}
