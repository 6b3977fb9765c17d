/* The insides of contexts, queues and buffers, for the files of runtime/ and dispatch/. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/list.h"
#include "runtime/device.h"
#include "runtime/emulator.h"
#include "runtime/faults.h"
#include "runtime/pool.h"
#include "runtime/queue.h"
#include "runtime/recorder.h"
#include "runtime/relay.h"
#include "runtime/staging.h"
#include "runtime/throttle.h"

enum { GA_COUNTERS = GA_COUNT_EVICTIONS + 1, GA_READERS = 4, GA_MARKERS = 64 };

struct ga_buffer {
    cl_mem memory;
    uint64_t id; /* unlike the address of a cl_mem, never used again */
    int64_t capacity;
    ga_context *context;
    atomic_long references;
    bool is_adopted;   /* the memory is the user's, so it is never idle */
    bool holds_faults; /* it is a queue's fault buffer */
    bool is_blank;     /* no command has written it since it left the pool */

    /* Under the context's lock. They outlast a stay in the pool, which orders its reuse. */
    ga_moment written;
    ga_moment read[GA_READERS]; /* since then: the latest read by each queue */

    /* Under the pool's lock. */
    uint64_t taken_by;        /* a queue's id */
    ga_link in_class, by_age; /* while idle */
    ga_link among_all;
    ga_loan *loans;
};

struct ga_context {
    cl_context handle;
    ga_devices devices; /* as given: a driver may report sub-devices as their parent */
    char *description;
    bool is_shared;         /* it is its one device's own */
    ga_link among_contexts; /* this and `references` are under the lock of the list of contexts */
    long references;

    /* Held for the length of a command. Guards the lists here, the buffers' moments, the queues'
     * commands and markers, and the arguments of the context's kernels. */
    pthread_mutex_t lock;
    ga_link queues, pinned;

    ga_emulator_log *emulator_log; /* NULL on any other device */
    ga_pool pool;
    atomic_int unsignalled_events;
    atomic_bool is_exposed;  /* other code has one of its OpenCL queues, or has given it an event */
    atomic_int live_batches; /* of runtime/faults.h */
    _Atomic uint64_t last_id;
    _Atomic int64_t counters[GA_COUNTERS];
    struct {
        void *_Atomic state;
        const ga_slot_type *_Atomic type;
    } slots[GA_SLOT_COUNT];
};

/* An event that ends when the queue's commands up to this one have. */
typedef struct ga_marker {
    cl_event event;
    uint64_t command;
} ga_marker;

struct ga_queue {
    cl_command_queue handle;
    ga_context *context;
    const ga_device *device;
    ga_traits traits;
    uint64_t id;
    atomic_long references;
    ga_staging staging;
    ga_recorder recorder;
    ga_relay relay;
    ga_throttle throttle;
    bool verifies;
    bool trusts_driver;
    bool relays;               /* the device has memory of its own */
    ga_faults *_Atomic faults; /* NULL until it first checks an index */
    _Atomic(cl_command_queue) bypass;

    /* Under the context's lock. Commands count from 1. */
    ga_link in_context;
    uint64_t last_command;
    uint64_t last_launch;
    uint64_t last_finished; /* as far as the host has seen */
    bool is_gated;          /* it has waited for a user event, or for a queue that has */
    uint64_t last_to_mark;
    ga_marker markers[GA_MARKERS]; /* at the command's number, modulo their count */
};

/* A reference to the one context of `handle`, which is made, of these devices, if there is none. */
ga_context *ga_context_around(cl_context handle, ga_devices devices);
ga_context *ga_context_known_as(cl_context handle); /* the same, but NULL if there is none */
ga_context *ga_context_retain(ga_context *context);

/* A reference to the one buffer of `memory`, which is made if there is none. NULL on failure. */
ga_buffer *ga_buffer_around(ga_context *context, cl_mem memory, int64_t bytes);

/* A queue that takes its own references to the context and to `handle`, which is in order. */
ga_queue *ga_queue_around(ga_context *context, const ga_device *device, cl_command_queue handle);

/* Does the chore if no kernel is in flight on any device that compiles at launch, and lets none
 * start meanwhile; else does nothing. The chore must not use contexts or queues, or fail. */
void ga_between_launches(void (*chore)(void *subject), void *subject);

/* Whether the queue's commands up to this one are known to have ended. Under the context's lock. */
bool ga_queue_has_passed(const ga_queue *queue, uint64_t command);

/* Has the slots, and then the pool, let go of their idle device memory. */
void ga_context_trim(ga_context *context);
void ga_context_after_wait(ga_context *context);
void ga_context_after_eviction(ga_context *context);

/* For when the driver is out of memory: trims, and waits for the work that still holds what was
 * released, unless a user event might hold that work up. Call it with no lock held. */
void ga_queue_make_room(ga_queue *queue);

/* Some drivers allocate a buffer only for the first command that uses it. If that is why a command
 * failed, and it is not `*retried` yet, this makes room for a second try. */
bool ga_should_retry(ga_queue *queue, cl_int code, bool *retried);

/* Whether work in the context might not start until the calling thread has gone on. */
static inline bool ga_may_be_held(const ga_context *context)
{
    return context->unsignalled_events > 0 || context->is_exposed;
}

static inline uint64_t ga_context_new_id(ga_context *context)
{
    return ++context->last_id;
}

/* A second queue on the device, for what must not wait behind the queue's work. It is made on first
 * need: NULL if it cannot be. */
cl_command_queue ga_queue_bypass(ga_queue *queue);
