/* The memory that messages pass through in one direction, a chunk at a time. */
#pragma once

#include <gpuarray/queue.h>

enum { GA_BERTHS = 4 };

/* Room for one chunk. On a CPU the two are the same memory, and a transfer moves nothing. */
typedef struct ga_berth {
    void *host;       /* pinned */
    ga_array *device; /* of bytes */
} ga_berth;

typedef struct ga_lane {
    ga_queue *compute;  /* borrowed */
    ga_queue *transfer; /* its own, so that transfers overlap kernels; on a CPU, `compute` */
    ga_berth berths[GA_BERTHS];
} ga_lane;

/* A lane is closed whether or not it opened; a zeroed one may be too. */
ga_status ga_lane_open(ga_lane *lane, ga_queue *queue, int64_t chunk_bytes);
void ga_lane_close(ga_lane *lane);

/* Both enqueue, and leave `*busy` NULL or an event until which the berth is in use, also if they
 * fail. `piece` is a view of at most a chunk. They leave handles to the caller's scope. */
ga_status ga_lane_download(const ga_lane *lane, const ga_berth *berth, const ga_array *piece,
                           ga_event **busy);
ga_status ga_lane_upload(const ga_lane *lane, const ga_berth *berth, ga_array *piece,
                         ga_event **busy);
