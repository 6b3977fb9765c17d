/* NumPy's basic indexing. */
#pragma once

#include <gpuarray/range.h>

#include "layout/layout.h"

/* What becomes of a range that passes an end of its axis. A lone index is never clamped. */
typedef enum ga_bounds {
    GA_BOUNDS_CLAMP,
    GA_BOUNDS_REFUSE,
} ga_bounds;

/* Applies a user's subscript. A failure leaves the layout alone. */
ga_status ga_layout_slice(ga_layout *layout, ga_ranges ranges, ga_bounds bounds);

typedef struct ga_subscript {
    int count;
    ga_range items[GA_MAX_RANGES];
} ga_subscript;

/* Reads what stands between NumPy's brackets, such as "2:-1, ::-1, ..., None". */
ga_status ga_subscript_parse(const char *text, ga_subscript *subscript);

static inline ga_ranges ga_subscript_ranges(const ga_subscript *subscript)
{
    return (ga_ranges){subscript->items, subscript->count};
}
