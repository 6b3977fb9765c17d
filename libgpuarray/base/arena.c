#include "base/arena.h"

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

struct ga_arena_block {
    struct ga_arena_block *previous;
    max_align_t items[];
};

void *ga_arena_allocate(ga_arena *arena, size_t count, size_t size)
{
    struct ga_arena_block *block;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        __builtin_add_overflow(bytes, sizeof *block, &bytes))
        bytes = SIZE_MAX;
    block = ga_allocate(1, bytes);
    if (!block)
        return NULL;
    block->previous = arena->last;
    arena->last = block;
    return block->items;
}

void *ga_arena_duplicate(ga_arena *arena, const void *bytes, size_t size)
{
    void *copy = ga_arena_allocate(arena, 1, size);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

void ga_arena_free(ga_arena *arena)
{
    while (arena->last) {
        struct ga_arena_block *block = arena->last;
        arena->last = block->previous;
        free(block);
    }
}
