/* The memory that messages pass through in one direction, a chunk at a time. */
#pragma once

#include <gpuarray/queue.h>

enum { GA_CHANNEL_SLOTS = 4 };

/* Room for one chunk. On a CPU the two are the same memory, and a transfer moves nothing. */
typedef struct ga_channel_slot {
    void *host;       /* pinned */
    ga_array *device; /* of bytes */
} ga_channel_slot;

typedef struct ga_channel {
    ga_queue *compute;  /* borrowed */
    ga_queue *transfer; /* its own, so that transfers overlap kernels; on a CPU, `compute` */
    ga_channel_slot slots[GA_CHANNEL_SLOTS];
} ga_channel;

/* Close a channel even if opening it failed. Closing a zeroed one is fine. */
ga_status ga_channel_open(ga_channel *channel, ga_queue *queue, int64_t chunk_bytes);
void ga_channel_close(ga_channel *channel);

/* Both only enqueue work. Even on failure, `*busy` is then NULL or an event until which the slot is
 * in use. `piece` is a view of at most a chunk. The caller's scope frees the handles that they
 * make. */
ga_status ga_channel_download(const ga_channel *channel, const ga_channel_slot *slot,
                              const ga_array *piece, ga_event **busy);
ga_status ga_channel_upload(const ga_channel *channel, const ga_channel_slot *slot, ga_array *piece,
                            ga_event **busy);
