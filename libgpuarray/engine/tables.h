/* Vectors of constants that are computed on the host once, and cached on the device. */
#pragma once

#include <gpuarray/error.h>

#include "runtime/memory/buffer.h"

typedef struct ga_table {
    ga_dtype dtype;
    int64_t count;
    int note; /* anything else that its maker has found out */
    ga_buffer *buffer;
} ga_table;

/* Fills in all of a table but its buffer, and allocates `*elements`, which the caller frees even
 * after a failure. The table must follow from the key alone. */
typedef ga_status ga_table_maker(const void *key, ga_table *table, void **elements);

/* Gives a new reference to the table's buffer. The key is compared as bytes. */
ga_status ga_table_get(ga_queue *queue, ga_table_maker *make, const void *key, size_t key_size,
                       ga_table *table);
