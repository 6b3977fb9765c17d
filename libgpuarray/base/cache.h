/* A bounded, thread-safe map from byte strings to counted values, which drops the least recently
 * used. Keys are compared whole. A hit allocates nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ga_cache ga_cache;

typedef struct ga_cache_values {
    void (*retain)(void *value);  /* called under the cache's lock */
    void (*release)(void *value); /* called outside it */

    /* For values that are also used without being found; else NULL. The least goes first, at the
     * cost of a search. Called under the lock. */
    int64_t (*last_use)(const void *value);

    /* The memory that a value holds, which is asked once. The values and their keys take at most
     * `max_bytes`, but one that alone is larger stays until the next comes. NULL is no such bound.
     */
    size_t (*bytes)(const void *value);
    size_t max_bytes;
} ga_cache_values;

ga_cache *ga_cache_new(size_t capacity, const ga_cache_values *values);
void ga_cache_free(ga_cache *cache);

/* A new reference to the key's value, or NULL. */
void *ga_cache_find(ga_cache *cache, const void *key, size_t key_size);

/* Stores a reference of the cache's own, unless the key is there already or memory is short:
 * neither is a failure. Returns how many values it dropped to make room. */
size_t ga_cache_insert(ga_cache *cache, const void *key, size_t key_size, void *value);

size_t ga_cache_count(ga_cache *cache);
void ga_cache_clear(ga_cache *cache);

/* `is_unwanted` is called under the lock. */
void ga_cache_drop_if(ga_cache *cache, bool (*is_unwanted)(const void *value));

/* Drops the oldest values that no longer fit, and counts them. A capacity of 0 keeps nothing. */
size_t ga_cache_set_capacity(ga_cache *cache, size_t capacity);
