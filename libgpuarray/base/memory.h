/* Host memory. Each function records GA_ERR_MEMORY when it returns NULL. Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

/* `count` zeroed items. A count of 0 still gives a pointer. */
void *ga_allocate(size_t count, size_t size);

/* As realloc: on failure `items` is left as it was. */
void *ga_reallocate(void *items, size_t count, size_t size);

void *ga_duplicate(const void *bytes, size_t size);

/* Makes room for item `count` of an array that only this function has sized. As ga_reallocate. */
void *ga_grow(void *items, int count, size_t size);
