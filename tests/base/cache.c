#include "base/cache.h"

#include "support/support.h"

/* A value is its own count of references. */
static void retain(void *value)
{
    ++*(int *)value;
}

static void release(void *value)
{
    --*(int *)value;
}

static const ga_cache_values counted = {.retain = retain, .release = release};

Test(cache, drops_the_least_recently_used)
{
    int a = 0, b = 0, c = 0;
    ga_cache *cache = ga_cache_new(2, &counted);
    ga_cache_insert(cache, "a", 1, &a);
    ga_cache_insert(cache, "b", 1, &b);
    cr_assert_eq(ga_cache_find(cache, "a", 1), &a);
    ga_cache_insert(cache, "c", 1, &c);
    cr_assert_null(ga_cache_find(cache, "b", 1));
    cr_assert(a == 2 && b == 0 && c == 1);

    ga_cache_set_capacity(cache, 1);
    cr_assert(a == 1 && c == 1);
    ga_cache_free(cache);
    cr_assert_eq(c, 0);
}

Test(cache, keeps_the_first_value_of_a_key_and_tells_it_from_its_prefix)
{
    int first = 0, second = 0;
    ga_cache *cache = ga_cache_new(4, &counted);
    ga_cache_insert(cache, "key", 3, &first);
    ga_cache_insert(cache, "key", 3, &second);
    cr_assert(first == 1 && second == 0);
    cr_assert_null(ga_cache_find(cache, "key", 2));
    cr_assert_null(ga_cache_find(cache, "key", 4));
    ga_cache_free(cache);
}

Test(cache, holds_more_keys_than_it_has_buckets)
{
    enum { KEYS = 5000, CAPACITY = 3000 };
    static int values[KEYS];
    ga_cache *cache = ga_cache_new(CAPACITY, &counted);
    for (int key = 0; key < KEYS; key++)
        ga_cache_insert(cache, &key, sizeof key, &values[key]);
    cr_assert_eq(ga_cache_count(cache), CAPACITY);
    for (int key = 0; key < KEYS; key++)
        cr_assert_eq(ga_cache_find(cache, &key, sizeof key),
                     key < KEYS - CAPACITY ? NULL : &values[key]);
    ga_cache_clear(cache);
    cr_assert_eq(ga_cache_count(cache), 0);
    ga_cache_free(cache);
}

static int looks;

static int64_t count_look(const void *value)
{
    (void)value;
    return ++looks;
}

Test(cache, is_cleared_without_a_search_for_each_value)
{
    enum { KEYS = 100 };
    static int values[KEYS];
    ga_cache_values timed = counted;
    timed.last_use = count_look;
    ga_cache *cache = ga_cache_new(KEYS, &timed);
    for (int key = 0; key < KEYS; key++)
        ga_cache_insert(cache, &key, sizeof key, &values[key]);
    ga_cache_clear(cache);
    cr_assert(looks == 0 && ga_cache_count(cache) == 0);
    ga_cache_free(cache);
}

static size_t weigh(const void *value)
{
    (void)value;
    return 99;
}

Test(cache, keeps_within_its_bytes_but_for_a_lone_value)
{
    static const char long_key[300];
    int values[4] = {0};
    ga_cache *cache = ga_cache_new(100, &(ga_cache_values){retain, release, NULL, weigh, 200});
    ga_cache_insert(cache, "a", 1, &values[0]);
    cr_assert_eq(ga_cache_insert(cache, "b", 1, &values[1]), 0);
    cr_assert_eq(ga_cache_insert(cache, "c", 1, &values[2]), 1);
    cr_assert_eq(ga_cache_insert(cache, long_key, sizeof long_key, &values[3]), 2);
    cr_assert_eq(values[3], 1);
    cr_assert_eq(ga_cache_insert(cache, "a", 1, &values[0]), 1);
    cr_assert_eq(ga_cache_insert(cache, "b", 1, &values[1]), 0);
    ga_cache_free(cache);
}
