/* Elements in host memory, with their estimates, and views of them. */
#pragma once

#include <string.h>

#include "base/arena.h"
#include "layout/layout.h"
#include "reference/estimate.h"
#include "reference/sharing.h"

/* A part of a bound is stored as the upper half of its double, rounded up. */
typedef uint32_t ga_packed;

/* Consecutive elements of a node's result, or bytes of a buffer. A zeroed one is empty. */
typedef struct ga_host_array {
    ga_dtype dtype;
    int64_t first, count;
    char *bytes;

    /* NULL if the array has only values. The last two mostly stay zero, and then take no memory. */
    ga_packed *noise, *rounding, *shared;
    const ga_outcomes **outcomes;
    ga_arena arena; /* of the outcomes */

    bool has_shared; /* an element has a shared bound, or has outcomes, which count as one */
    ga_sharing sharing;
} ga_host_array;

/* Makes room for the values, and for their estimates, where the array has none. Free it after a
 * failure too. */
ga_status ga_host_array_reserve(ga_host_array *array, bool has_estimates);
void ga_host_array_free(ga_host_array *array);

/* An array's own functions count from its `first` element. */
ga_estimate ga_host_array_get(const ga_host_array *array, int64_t index);
ga_status ga_host_array_set(ga_host_array *array, int64_t index, const ga_estimate *x);

/* Every element may then be any value of the dtype. */
ga_status ga_host_array_set_unknown(ga_host_array *array);

static inline void ga_host_array_set_value(ga_host_array *array, int64_t index, ga_value value)
{
    ga_value_store(array->dtype, array->bytes + index * ga_dtype_bytes(array->dtype), value);
}

static inline double ga_unpack(ga_packed packed)
{
    const uint64_t bits = (uint64_t)packed << 32;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline ga_packed ga_pack(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (ga_packed)((bits + UINT32_MAX) >> 32);
}

/* These two are for arrays that have estimates. The second also drops an element's outcomes. */
static inline ga_bound ga_host_array_bound(const ga_host_array *array, int64_t index)
{
    return (ga_bound){ga_unpack(array->noise[index]), ga_unpack(array->rounding[index]),
                      array->has_shared ? ga_unpack(array->shared[index]) : 0};
}

void ga_host_array_set_shared(ga_host_array *array, int64_t index, double shared);

static inline bool ga_dtype_is_single(ga_dtype dtype)
{
    return dtype == GA_F32 || dtype == GA_C64;
}

/* ---- Views ---- */

/* A node's input. Its layout counts positions in the whole source, of which `array` is a part. */
typedef struct ga_host_view {
    ga_dtype dtype;
    ga_layout layout;
    ga_host_array array; /* borrowed. It has no bytes if the source is the integers */
    int64_t element_bytes, first_byte;
} ga_host_view;

/* The element at a position, cast to `dtype`. */
ga_value ga_value_at(ga_dtype dtype, const ga_host_view *view, int64_t position);
ga_estimate ga_estimate_at(ga_dtype dtype, const ga_host_view *view, int64_t position);
