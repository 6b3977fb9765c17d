#include "base/memory.h"

#include <string.h>

#include "base/error.h"

static void *checked(void *memory, size_t count, size_t size)
{
    if (!memory)
        ga_record_failure(GA_ERR_MEMORY, "out of host memory for %zu x %zu bytes", count, size);
    return memory;
}

void *ga_allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1), count, size);
}

void *ga_reallocate(void *items, size_t count, size_t size)
{
    size_t bytes;
    const bool overflows = __builtin_mul_overflow(count, size, &bytes);
    return checked(overflows ? NULL : realloc(items, bytes ? bytes : 1), count, size);
}

void *ga_duplicate(const void *bytes, size_t size)
{
    void *copy = ga_reallocate(NULL, 1, size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

void *ga_grow(void *items, int count, size_t size)
{
    const bool full = (count & (count - 1)) == 0;
    return full ? ga_reallocate(items, count ? 2 * (size_t)count : 1, size) : items;
}
