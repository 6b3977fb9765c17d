/* Queues: where work runs. Calls on a queue are asynchronous and run in order; reads wait, and so
 * does a call that finds about 2000 commands in flight. Queues opened on one device share a
 * context, which holds the buffer pool, the built kernels and the counters. Work on one array from
 * several queues of a context is ordered automatically. A queue may be used from several threads at
 * once, but not by a forked child: there its work fails at once. */
#pragma once

#include <gpuarray/context.h>
#include <gpuarray/event.h>

/* Opens a queue on ga_device_find(filter), in that device's own context. So NULL or "" stands for
 * $GPUARRAY_DEVICE, or else the best device: a GPU, else an accelerator, else a CPU. */
GA_API ga_queue *ga_queue_open(const char *filter);

typedef enum ga_queue_flag {
    GA_QUEUE_TIMED = 1, /* its events can be timed, which may make each launch dearer */
} ga_queue_flag;

/* A queue on the context's device number `device`, counted from 0. `flags` is 0, or a bitwise or of
 * the above. */
GA_API ga_queue *ga_queue_new(ga_context *context, int device, unsigned flags);

/* Waits for all the queue's work, and reports a failure that any of it met on the device. That
 * includes a bad index on another queue whose results or events this one has used. */
GA_API ga_status ga_queue_finish(ga_queue *q);

/* Gives up the handle; NULL is fine. The queue lives on while arrays, events or pinned memory use
 * it, and whichever is freed last waits for the work that is left, and records its failures as
 * ga_queue_finish does. */
GA_API void ga_queue_free(ga_queue *q);

/* Returns the context's idle device memory to the driver: pooled buffers, and the tables of cached
 * plans. Arrays and built kernels stay. An allocation that finds no room does this by itself. */
GA_API void ga_queue_trim(ga_queue *q);

/* The context is lent until `q` is freed. NULL gives NULL. */
GA_API const ga_device *ga_queue_device(const ga_queue *q);
GA_API ga_context *ga_queue_context(const ga_queue *q);

/* Which family of built-in kernels the queue runs: "gpu" or "cpu". NULL gives "". */
GA_API const char *ga_queue_kernel_style(const ga_queue *q);

typedef enum ga_counter_id {
    GA_COUNT_LAUNCHES,       /* kernels enqueued */
    GA_COUNT_BUILDS,         /* kernels compiled from source */
    GA_COUNT_CACHE_HITS,     /* kernels found in memory */
    GA_COUNT_DISK_HITS,      /* kernels loaded from the disk cache */
    GA_COUNT_CACHED_KERNELS, /* kernels in the memory cache now */
    GA_COUNT_ALLOCATIONS,    /* buffers asked of the driver, pinned ones included */
    GA_COUNT_BYTES_IN_USE,   /* device memory held now, in buffers as they were rounded up */
    GA_COUNT_BYTES_POOLED,   /* device memory kept for reuse now */
    GA_COUNT_WAITS,          /* reads, large writes, and waits for a queue or an event */
    GA_COUNT_EVICTIONS,      /* kernels that left the memory cache for want of room */
} ga_counter_id;

/* A counter of the queue's context, which starts at zero when that is made. -1 on failure. */
GA_API int64_t ga_counter(const ga_queue *q, ga_counter_id id);

/* Page-locked host memory of undefined content, aligned to 128 bytes or more, which transfers to
 * and from the queue's device at the full rate of the bus. Use it as any other memory. Allocating
 * it is slow, and waits for the queue. It is at most as large as the device's largest buffer. 0
 * bytes is fine. */
GA_API void *ga_host_alloc(ga_queue *q, size_t nbytes);

/* Frees memory from ga_host_alloc; NULL is fine. `q` is any queue of the same context. No
 * asynchronous transfer may still be using the memory. */
GA_API void ga_host_free(ga_queue *q, void *memory);
