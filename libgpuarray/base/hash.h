/* A fast hash for tables, file names and checksums. It is no defence against an adversary. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Pass one hash as the next one's `seed` to cover several pieces. Inputs of one size that differ in
 * a single byte never collide. */
uint64_t ga_hash(uint64_t seed, const void *bytes, size_t size);
