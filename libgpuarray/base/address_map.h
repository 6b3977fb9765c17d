/* Numbers addresses 0, 1, 2, ... in the order in which they are added. A few need no heap. */
#pragma once

#include <gpuarray/error.h>

enum { GA_ADDRESS_MAP_INLINE = 16 };

typedef struct ga_address_entry {
    const void *address;
    int number;
} ga_address_entry;

/* A zeroed map is empty and ready. */
typedef struct ga_address_map {
    int count, capacity;
    ga_address_entry *table; /* hashed, once `few` is outgrown */
    const void *few[GA_ADDRESS_MAP_INLINE];
} ga_address_map;

/* The address's number, or -1. */
int ga_address_find(const ga_address_map *map, const void *address);

/* Gives the number `map->count` to an address that is not NULL, and has none. */
ga_status ga_address_add(ga_address_map *map, const void *address);

void ga_address_map_free(ga_address_map *map);
