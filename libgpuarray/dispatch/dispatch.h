/* The one way to build and launch a kernel. */
#pragma once

#include "base/text.h"
#include "runtime/profile/profile.h"
#include "runtime/queue/queue.h"

/* One kernel, built for one device. Counted; any thread may launch it. */
typedef struct ga_program ga_program;

typedef struct ga_program_request {
    /* Stands for the source and options within this process. It is looked up before any text is
     * made, and compared whole. Requests that differ only in their entry share one build. */
    const void *key;
    size_t key_size;
    const char *entry;
    const char *options; /* beyond the dispatcher's own; may be NULL */
    void (*write_source)(ga_text *source, const void *subject);
    const void *subject;
    bool is_spirv; /* the source is a SPIR-V module, not OpenCL C */
} ga_program_request;

/* Gives a new reference, from the context's cache, the disk cache or the compiler. A source
 * that does not compile is remembered, and fails again at once with the same log. */
ga_status ga_program_get(ga_queue *queue, const ga_program_request *request, ga_program **program);
ga_program *ga_program_retain(ga_program *program);
void ga_program_release(ga_program *program);

/* The most work-items that the driver lets a group of this kernel have. */
int ga_program_max_group(const ga_program *program);

/* For a layer that keeps programs of its own. It tells of each use, which counts as a hit, and lets
 * go of those that are no longer cached in its slot's `after_eviction`. */
void ga_program_note_hit(ga_context *context, ga_program *program);
bool ga_program_is_cached(const ga_program *program);

/* Fails if the context is strict. `what` would be compiled, and `remedy` ends the message. */
ga_status ga_check_may_compile(ga_queue *queue, const char *what, const char *remedy);

/* A fact about the queue's device, which the disk cache keeps for as long as the device, its driver
 * and the library stay the same. Like a kernel, it may be lost at any time. */
ga_status ga_store_fact(ga_queue *queue, const char *fact);
ga_status ga_recall_fact(ga_queue *queue, const char *fact, bool *is_known);

typedef enum ga_argument_kind {
    GA_ARGUMENT_VALUE,
    GA_ARGUMENT_READ,  /* a buffer that the kernel only reads */
    GA_ARGUMENT_WRITE, /* a buffer that it writes, and may read */
    GA_ARGUMENT_LOCAL, /* `size` bytes of local memory, and no `value` */
} ga_argument_kind;

typedef struct ga_argument {
    ga_argument_kind kind;
    ga_buffer *buffer;
    const void *value;
    size_t size; /* of a buffer: the bytes that a profile counts for it */
} ga_argument;

typedef struct ga_grid {
    int rank;
    size_t global[3], local[3];
} ga_grid;

/* Enqueues the kernel, after other queues' work on its buffers. Allocates nothing on the heap.
 * A NULL buffer is a null pointer, an empty grid does nothing, and a local[0] of 0 leaves the
 * work-group's size to the driver. With no label, a profile takes the entry and the buffers' sizes.
 */
ga_status ga_dispatch(ga_queue *queue, ga_program *program, const ga_grid *grid,
                      const ga_argument *arguments, int count, const ga_label *label);

/* The same with the events of runtime/queue/event.h, which an empty grid waits for and gives too.
 */
struct ga_command_events;
ga_status ga_dispatch_with(ga_queue *queue, ga_program *program, const ga_grid *grid,
                           const ga_argument *arguments, int count,
                           const struct ga_command_events *events);
