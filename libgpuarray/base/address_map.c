#include "base/address_map.h"

#include "base/error.h"
#include "base/memory.h"

/* The address's entry, or the empty one where it would go. */
static ga_address_entry *probe(ga_address_entry *table, int capacity, const void *address)
{
    const uint64_t mask = (uint64_t)capacity - 1;
    uint64_t at = (uint64_t)(uintptr_t)address * 0x9e3779b97f4a7c15U >> 32;
    while (table[at & mask].address && table[at & mask].address != address)
        at++;
    return &table[at & mask];
}

int ga_address_find(const ga_address_map *map, const void *address)
{
    if (map->table) {
        const ga_address_entry *entry = probe(map->table, map->capacity, address);
        return entry->address ? entry->number : -1;
    }
    for (int number = 0; number < map->count; number++)
        if (map->few[number] == address)
            return number;
    return -1;
}

static ga_status grow(ga_address_map *map)
{
    const int capacity = 4 * map->count;
    ga_address_entry *table = ga_allocate((size_t)capacity, sizeof *table);
    if (!table)
        return GA_ERR_MEMORY;

    for (int k = 0; k < (map->table ? map->capacity : map->count); k++) {
        const ga_address_entry entry =
            map->table ? map->table[k] : (ga_address_entry){map->few[k], k};
        if (entry.address)
            *probe(table, capacity, entry.address) = entry;
    }
    free(map->table);
    map->table = table;
    map->capacity = capacity;
    return GA_OK;
}

ga_status ga_address_add(ga_address_map *map, const void *address)
{
    if (map->count < GA_ADDRESS_MAP_INLINE) {
        map->few[map->count++] = address;
        return GA_OK;
    }
    if (2 * map->count >= map->capacity)
        GA_TRY(grow(map));
    *probe(map->table, map->capacity, address) = (ga_address_entry){address, map->count++};
    return GA_OK;
}

void ga_address_map_free(ga_address_map *map)
{
    free(map->table);
}
