/* Kernel binaries on disk, shared by the user's processes. Nothing here fails: an entry that is
 * missing or damaged is a miss, and one that cannot be written is left out. */
#pragma once

#include <stdint.h>

#include "base/files.h"

typedef struct ga_disk_cache {
    int folder;             /* -1 if there is no cache */
    int64_t max_bytes;      /* past this, the least recently used entries go */
    _Atomic int64_t credit; /* bytes that may be stored before the folder is measured again */
} ga_disk_cache;

/* Opens the folder that the environment names. */
ga_disk_cache ga_disk_cache_open(void);
void ga_disk_cache_close(const ga_disk_cache *cache);

/* The binary that was stored under exactly this key, to be freed, or NULL. */
void *ga_disk_cache_load(const ga_disk_cache *cache, ga_bytes key, size_t *size);
void ga_disk_cache_store(ga_disk_cache *cache, ga_bytes key, ga_bytes binary);
