#include "base/cache.h"

#include <pthread.h>
#include <string.h>

#include "base/hash.h"
#include "base/list.h"
#include "base/memory.h"

/* Caches hold hundreds of values, so the table need not grow. */
enum { BUCKETS = 1024 };

typedef struct entry {
    struct entry *next; /* in its bucket, or in a chain of dropped entries */
    ga_link by_use;
    void *value;
    uint64_t hash;
    size_t key_size;
    unsigned char key[];
} entry;

struct ga_cache {
    pthread_mutex_t lock;
    ga_cache_values values;
    size_t count, capacity;
    ga_link by_use;
    entry *buckets[BUCKETS];
};

ga_cache *ga_cache_new(size_t capacity, const ga_cache_values *values)
{
    ga_cache *cache = ga_allocate(1, sizeof *cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    cache->values = *values;
    cache->capacity = capacity;
    ga_list_init(&cache->by_use);
    return cache;
}

void ga_cache_free(ga_cache *cache)
{
    if (!cache)
        return;
    ga_cache_clear(cache);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static bool has_key(const entry *item, uint64_t hash, const void *key, size_t key_size)
{
    return item->hash == hash && item->key_size == key_size &&
           memcmp(item->key, key, key_size) == 0;
}

/* The pointer to the key's entry, or the null pointer that ends its bucket. */
static entry **place_of(ga_cache *cache, uint64_t hash, const void *key, size_t key_size)
{
    entry **place = &cache->buckets[hash % BUCKETS];
    while (*place && !has_key(*place, hash, key, key_size))
        place = &(*place)->next;
    return place;
}

/* Releasing a value may be slow, or use this cache, so that waits until the lock is open. */
static void shrink_and_unlock(ga_cache *cache, size_t count)
{
    entry *dropped = NULL;
    for (; cache->count > count; cache->count--) {
        entry *oldest = GA_ITEM_OF(ga_list_pop_oldest(&cache->by_use), entry, by_use);
        *place_of(cache, oldest->hash, oldest->key, oldest->key_size) = oldest->next;
        oldest->next = dropped;
        dropped = oldest;
    }
    pthread_mutex_unlock(&cache->lock);

    while (dropped) {
        entry *next = dropped->next;
        cache->values.release(dropped->value);
        free(dropped);
        dropped = next;
    }
}

void *ga_cache_find(ga_cache *cache, const void *key, size_t key_size)
{
    const uint64_t hash = ga_hash(0, key, key_size);
    void *value = NULL;
    pthread_mutex_lock(&cache->lock);
    entry *found = *place_of(cache, hash, key, key_size);
    if (found) {
        ga_list_remove(&found->by_use);
        ga_list_push(&cache->by_use, &found->by_use);
        value = found->value;
        cache->values.retain(value);
    }
    pthread_mutex_unlock(&cache->lock);
    return value;
}

void ga_cache_insert(ga_cache *cache, const void *key, size_t key_size, void *value)
{
    const uint64_t hash = ga_hash(0, key, key_size);
    pthread_mutex_lock(&cache->lock);
    entry **place = place_of(cache, hash, key, key_size);
    entry *added = *place ? NULL : malloc(sizeof *added + key_size);
    if (added) {
        *added = (entry){.value = value, .hash = hash, .key_size = key_size};
        memcpy(added->key, key, key_size);
        cache->values.retain(value);
        ga_list_push(&cache->by_use, &added->by_use);
        *place = added;
        cache->count++;
    }
    shrink_and_unlock(cache, cache->capacity);
}

size_t ga_cache_count(ga_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    const size_t count = cache->count;
    pthread_mutex_unlock(&cache->lock);
    return count;
}

void ga_cache_clear(ga_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    shrink_and_unlock(cache, 0);
}

void ga_cache_set_capacity(ga_cache *cache, size_t capacity)
{
    pthread_mutex_lock(&cache->lock);
    cache->capacity = capacity;
    shrink_and_unlock(cache, capacity);
}
