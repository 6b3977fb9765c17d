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
    size_t bytes; /* of the value and the key */
    size_t key_size;
    unsigned char key[];
} entry;

struct ga_cache {
    pthread_mutex_t lock;
    ga_cache_values values;
    size_t count, capacity, bytes;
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

/* Moves the entry to the head of a chain of dropped ones. */
static void take_out(ga_cache *cache, entry *item, entry **dropped)
{
    ga_list_remove(&item->by_use);
    *place_of(cache, item->hash, item->key, item->key_size) = item->next;
    cache->count--;
    cache->bytes -= item->bytes;
    item->next = *dropped;
    *dropped = item;
}

/* Releasing a value may be slow, or use this cache, so that waits until the lock is open. */
static size_t unlock_and_release(ga_cache *cache, entry *dropped)
{
    pthread_mutex_unlock(&cache->lock);
    size_t count = 0;
    for (; dropped; count++) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): no entry is in the chain twice */
        entry *next = dropped->next;
        cache->values.release(dropped->value);
        free(dropped);
        dropped = next;
    }
    return count;
}

/* By the values' own clock, unless that is NULL. */
static entry *least_recently_used(ga_cache *cache, int64_t (*last_use)(const void *))
{
    entry *least = GA_ITEM_OF(cache->by_use.previous, entry, by_use);
    for (ga_link *link = least->by_use.previous; last_use && link != &cache->by_use;
         link = link->previous) {
        entry *item = GA_ITEM_OF(link, entry, by_use);
        if (last_use(item->value) < last_use(least->value))
            least = item;
    }
    return least;
}

static bool is_too_heavy(const ga_cache *cache)
{
    return cache->bytes > cache->values.max_bytes && cache->count > 1;
}

static size_t shrink_and_unlock(ga_cache *cache, size_t count)
{
    entry *dropped = NULL;
    while (cache->count > count || is_too_heavy(cache)) /* if all must go, any order will do */
        take_out(cache, least_recently_used(cache, count ? cache->values.last_use : NULL),
                 &dropped);
    return unlock_and_release(cache, dropped);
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

size_t ga_cache_insert(ga_cache *cache, const void *key, size_t key_size, void *value)
{
    const uint64_t hash = ga_hash(0, key, key_size);
    const size_t bytes = cache->values.bytes ? cache->values.bytes(value) + key_size : 0;
    pthread_mutex_lock(&cache->lock);
    entry **place = place_of(cache, hash, key, key_size);
    entry *added = *place || cache->capacity == 0 ? NULL : malloc(sizeof *added + key_size);
    if (added) {
        *added = (entry){.value = value, .hash = hash, .bytes = bytes, .key_size = key_size};
        memcpy(added->key, key, key_size);
        cache->values.retain(value);
        ga_list_push(&cache->by_use, &added->by_use);
        *place = added;
        cache->count++;
        cache->bytes += bytes;
    }
    return shrink_and_unlock(cache, cache->capacity);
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

void ga_cache_drop_if(ga_cache *cache, bool (*is_unwanted)(const void *value))
{
    entry *dropped = NULL;
    pthread_mutex_lock(&cache->lock);
    for (ga_link *link = cache->by_use.next; link != &cache->by_use;) {
        entry *item = GA_ITEM_OF(link, entry, by_use);
        link = link->next;
        if (is_unwanted(item->value))
            take_out(cache, item, &dropped);
    }
    unlock_and_release(cache, dropped);
}

size_t ga_cache_set_capacity(ga_cache *cache, size_t capacity)
{
    pthread_mutex_lock(&cache->lock);
    cache->capacity = capacity;
    return shrink_and_unlock(cache, capacity);
}
