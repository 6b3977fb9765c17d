/* A bounded, thread-safe map from byte strings to counted values, which drops the least recently
 * used. Keys are compared whole. A hit allocates nothing. */
#pragma once

#include <stddef.h>

typedef struct ga_cache ga_cache;

typedef struct ga_cache_values {
    void (*retain)(void *value);  /* called under the cache's lock */
    void (*release)(void *value); /* called outside it */
} ga_cache_values;

ga_cache *ga_cache_new(size_t capacity, const ga_cache_values *values);
void ga_cache_free(ga_cache *cache);

/* A new reference to the key's value, or NULL. */
void *ga_cache_find(ga_cache *cache, const void *key, size_t key_size);

/* Stores a reference of the cache's own, unless the key is there already or memory is short:
 * neither is a failure. */
void ga_cache_insert(ga_cache *cache, const void *key, size_t key_size, void *value);

size_t ga_cache_count(ga_cache *cache);
void ga_cache_clear(ga_cache *cache);

/* Drops the oldest values that no longer fit. A cache of capacity 0 keeps nothing. */
void ga_cache_set_capacity(ga_cache *cache, size_t capacity);
