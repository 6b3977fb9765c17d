#pragma once

#include "layout/value.h"

/* Casts `count` consecutive elements. The two ranges must not overlap. */
static inline void cast_elements(void *to, ga_dtype to_dtype, const void *from, ga_dtype from_dtype,
                                 int64_t count)
{
    const int64_t to_bytes = ga_dtype_bytes(to_dtype), from_bytes = ga_dtype_bytes(from_dtype);
    for (int64_t i = 0; i < count; i++) {
        const ga_value value = ga_value_load(from_dtype, (const char *)from + i * from_bytes);
        ga_value_store(to_dtype, (char *)to + i * to_bytes, value);
    }
}
