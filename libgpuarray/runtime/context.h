/* A context: an OpenCL context with its buffer pool, its counters and the upper layers' caches. */
#pragma once

#include <gpuarray/queue.h>

void ga_context_count(ga_context *context, ga_counter_id id, int64_t change);
void ga_context_set_count(ga_context *context, ga_counter_id id, int64_t value);

/* An upper layer keeps its per-context state in a slot. Slots are trimmed and destroyed from the
 * last to the first. Buffers and programs that a slot holds do not keep the context alive.
 * Any allocation, launch or transfer may trim the slots, so make none under a lock that `trim`
 * takes. */
typedef enum ga_slot {
    GA_SLOT_PROGRAMS,
    GA_SLOT_TABLES,
    GA_SLOT_PLANS,
    GA_SLOT_GUARD,
    GA_SLOT_COUNT,
} ga_slot;

typedef struct ga_slot_type {
    void *(*create)(ga_context *context); /* NULL with the failure recorded */
    void (*trim)(void *state);            /* let go of device memory; may be NULL */
    void (*destroy)(void *state);
    void (*after_wait)(void *state);     /* for chores that must not delay a launch; may be NULL */
    void (*after_eviction)(void *state); /* let go of programs no longer cached; may be NULL */
} ga_slot_type;

/* The slot's state, made on first use; NULL if that fails. Threads that race to be first may each
 * create one, and all but one are destroyed. */
void *ga_context_slot(ga_context *context, ga_slot slot, const ga_slot_type *type);
