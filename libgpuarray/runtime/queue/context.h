/* A context: an OpenCL context with what its queues share. That is the buffer pool, the counters,
 * the lock that orders their commands, and the upper layers' caches. */
#pragma once

#include <gpuarray/queue.h>

#include "runtime/device/emulator.h"
#include "runtime/memory/pinned.h"
#include "runtime/memory/pool.h"
#include "runtime/queue/faults.h"

/* Each returns a reference to the one context of `handle`. If there is none, the first makes one
 * of these devices, and the second returns NULL. */
ga_context *ga_context_around(cl_context handle, ga_devices devices);
ga_context *ga_context_known_as(cl_context handle);
ga_context *ga_context_retain(ga_context *context);

/* The parts of a context. Each lives as long as the context does. */
cl_context ga_context_handle(const ga_context *context);
ga_pool *ga_context_pool(const ga_context *context);
ga_pinned_set *ga_context_pinned(ga_context *context); /* the blocks from ga_host_alloc */
ga_timeline_set *ga_context_timelines(ga_context *context);
ga_fault_set *ga_context_faults(ga_context *context);
ga_counters *ga_context_counters(ga_context *context);
ga_emulator_log *ga_context_emulator_log(const ga_context *context); /* NULL on other devices */

void ga_context_count(ga_context *context, ga_counter_id id, int64_t change);

/* Runs the task only if no kernel is in flight on any device that compiles at launch, and lets no
 * kernel start there meanwhile. The task must not use contexts or queues, and must not fail. */
void ga_between_launches(void (*task)(void *subject), void *subject);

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
    void (*after_wait)(void *state);     /* for work that must not delay a launch; may be NULL */
    void (*after_eviction)(void *state); /* let go of programs no longer cached; may be NULL */
} ga_slot_type;

/* The slot's state, made on first use; NULL if that fails. Threads that race to be first may each
 * create one, and all but one are destroyed. */
void *ga_context_slot(ga_context *context, ga_slot slot, const ga_slot_type *type);

/* Releases the idle device memory of the slots, and then that of the pool. */
void ga_context_trim(ga_context *context);

/* Each calls that function of every slot. */
void ga_context_after_wait(ga_context *context);
void ga_context_after_eviction(ga_context *context);
