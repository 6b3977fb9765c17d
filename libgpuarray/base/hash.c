#include "base/hash.h"

#include <string.h>

/* One-to-one in each argument, so that a change in one word cannot be lost. */
static uint64_t absorb(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9e3779b97f4a7c15;
    return state ^ state >> 32;
}

uint64_t ga_hash(uint64_t seed, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    uint64_t state = absorb(~seed, size);
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        state = absorb(state, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *next++;
    return absorb(absorb(state, word), 0);
}
