/* Allocations that all end together. A zeroed ga_arena is empty and ready. */
#pragma once

#include <stddef.h>

typedef struct ga_arena {
    struct ga_arena_block *last;
} ga_arena;

/* `count` zeroed items, or NULL with GA_ERR_MEMORY recorded. */
void *ga_arena_allocate(ga_arena *arena, size_t count, size_t size);
void *ga_arena_duplicate(ga_arena *arena, const void *bytes, size_t size);
void ga_arena_free(ga_arena *arena);
