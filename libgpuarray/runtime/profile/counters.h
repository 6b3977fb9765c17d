/* The numbers behind ga_counter. Any thread may change them, and they order nothing. */
#pragma once

#include <stdatomic.h>

#include <gpuarray/queue.h>

enum { GA_COUNTERS = GA_COUNT_EVICTIONS + 1 };

typedef struct ga_counters {
    _Atomic int64_t values[GA_COUNTERS];
} ga_counters;

/* Returns the new value. */
static inline int64_t ga_counters_add(ga_counters *counters, ga_counter_id id, int64_t change)
{
    return atomic_fetch_add_explicit(&counters->values[id], change, memory_order_relaxed) + change;
}

static inline void ga_counters_set(ga_counters *counters, ga_counter_id id, int64_t value)
{
    atomic_store_explicit(&counters->values[id], value, memory_order_relaxed);
}

static inline int64_t ga_counters_get(const ga_counters *counters, ga_counter_id id)
{
    return counters->values[id];
}
