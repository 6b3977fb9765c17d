/* Queues: where work runs. Calls on a queue are asynchronous and run in order; reads wait. Queues
 * opened on one device share a context, which holds the buffer pool, the built kernels and the
 * counters. Work on one array from several queues of a context is ordered automatically. A queue
 * may be used from several threads at once, but not by a forked child: there its work fails at
 * once. */
#pragma once

#include <gpuarray/error.h>

/* Opens a queue on the best device that `filter` admits: a GPU, else an accelerator, else a CPU.
 * NULL or "" stands for $GPUARRAY_DEVICE, and for any device if that is unset or empty.
 *
 * A filter is a comma-separated list of alternatives, and the first that matches decides. Each is
 * either `backend:type:number` with any of the parts left out ("gpu", "opencl:cpu:0", "1"), or a
 * part of a device's or a platform's name ("H100"). The backend is "opencl"; the type is "gpu",
 * "accelerator" or "cpu"; the number, of one or two digits, counts the devices of that type from
 * 0, best first. Case does not matter, and a filter has at most 1024 bytes. If nothing matches,
 * GA_ERR_NO_DEVICE lists the devices that there are.
 *
 * The alternative "emulator" is Oclgrind, which no other filter chooses. There a race or a bad
 * access fails the context's next wait, with its source line. Only one thread at a time may use the
 * emulator, and opening its first queue changes the environment for a moment, as setenv does. */
GA_API ga_queue *ga_queue_open(const char *filter);

/* Waits for all the queue's work, and reports a failure that any of it met on the device. */
GA_API ga_status ga_queue_finish(ga_queue *q);

/* Gives up the handle; NULL is fine. The queue lives on while arrays, events or pinned memory use
 * it, and whichever is freed last waits for the work that is left. */
GA_API void ga_queue_free(ga_queue *q);

/* Returns the context's idle device memory to the driver: pooled buffers, and the tables of cached
 * plans. Arrays and built kernels stay. An allocation that finds no room does this by itself. */
GA_API void ga_queue_trim(ga_queue *q);

/* A device, and its name, are valid until the process ends. NULL gives NULL, and "". */
GA_API const ga_device *ga_queue_device(const ga_queue *q);
GA_API const char *ga_device_name(const ga_device *device);

typedef enum ga_counter_id {
    GA_COUNT_LAUNCHES,       /* kernels enqueued */
    GA_COUNT_BUILDS,         /* kernels compiled from source */
    GA_COUNT_CACHE_HITS,     /* kernels found in memory */
    GA_COUNT_DISK_HITS,      /* kernels loaded from the disk cache */
    GA_COUNT_CACHED_KERNELS, /* kernels in the memory cache now */
    GA_COUNT_ALLOCATIONS,    /* device buffers asked of the driver */
    GA_COUNT_BYTES_IN_USE,   /* device memory held now, in buffers as they were rounded up */
    GA_COUNT_BYTES_POOLED,   /* device memory kept for reuse now */
    GA_COUNT_WAITS,          /* reads, large writes, and waits for a queue or an event */
} ga_counter_id;

/* A counter of the queue's context, which starts at zero when its first queue is opened. -1 on
 * failure. */
GA_API int64_t ga_counter(const ga_queue *q, ga_counter_id id);

/* Page-locked host memory of undefined content, aligned to 128 bytes or more, which transfers to
 * and from the queue's device at the full rate of the bus. Use it as any other memory. Allocating
 * it is slow, and waits for the queue. It is at most as large as the device's largest buffer. 0
 * bytes is fine. */
GA_API void *ga_host_alloc(ga_queue *q, size_t nbytes);

/* Frees memory from ga_host_alloc; NULL is fine. `q` is any queue of the same context. No
 * asynchronous transfer may still be using the memory. */
GA_API void ga_host_free(ga_queue *q, void *memory);

/* Waits until the event's work has ended, and reports as ga_queue_finish does. */
GA_API ga_status ga_event_wait(ga_event *event);

/* Gives up the handle; NULL is fine. The work goes on, and still uses any memory lent to it. */
GA_API void ga_event_free(ga_event *event);
