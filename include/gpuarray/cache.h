/* The kernel caches. A kernel is looked for in memory, then on disk, and only then compiled. */
#pragma once

#include <gpuarray/queue.h>

/* ---- In memory ----
 *
 * One cache serves all of a context's queues, for built-in kernels and yours alike. A source counts
 * as one kernel, however many it has. ga_counter gives the size, the hits and the evictions. These
 * calls do not wait, and work that is under way goes on. */

/* Keeps at most this many kernels, the most recently used; at first 512. 0 turns the cache off.
 * Whatever their number, their sources take at most 256 MiB. */
GA_API ga_status ga_kernel_cache_set_capacity(ga_queue *q, int64_t kernels);

/* Empties the cache, and leaves its settings, the counts of the past, and the disk. */
GA_API ga_status ga_kernel_cache_clear(ga_queue *q);

/* While a context is strict, a kernel that is in neither cache is GA_ERR_BUILD, and is not
 * compiled. At first it is strict if GPUARRAY_CACHE_STRICT is on. */
GA_API ga_status ga_kernel_cache_set_strict(ga_queue *q, bool strict);

/* ---- On disk ----
 *
 * It serves all of a user's processes, and is the folder `kernels` in $GPUARRAY_CACHE_DIR, else in
 * $XDG_CACHE_HOME/gpuarray, else in ~/.cache/gpuarray. */

typedef enum ga_disk_cache_state {
    GA_DISK_CACHE_ON,        /* though its folder may be yet to be made */
    GA_DISK_CACHE_OFF,       /* GPUARRAY_CACHE_DIR is off, or no variable names a folder */
    GA_DISK_CACHE_UNTRUSTED, /* others may write to its folder, so it is not used */
} ga_disk_cache_state;

typedef struct ga_disk_cache_info {
    int64_t kernels, bytes;
    int64_t max_bytes; /* past this, the least recently used go */
    ga_disk_cache_state state;
    char folder[4096]; /* "" if it is off */
} ga_disk_cache_info;

/* Looks at the cache that the environment names now, and makes nothing. A folder that is there but
 * cannot be read is GA_ERR_IO. */
GA_API ga_status ga_disk_cache_inspect(ga_disk_cache_info *info);

/* Deletes its kernels, and nothing else in its folder. Other processes may be using it. */
GA_API ga_status ga_disk_cache_clear(void);

/* A run writes a record of each kernel that it uses to the folder $GPUARRAY_RECORD. */
#define GA_RECORD_SUFFIX ".record"
#define GA_MAX_RECORD_BYTES (1 << 26)

/* Builds the kernel of one record for the queue's device, unless it is cached, and waits for the
 * queue. As with any build, it is kept on disk only if that cache is on and can be written. A
 * damaged record is GA_ERR_FORMAT, and one from another version of the library GA_ERR_UNSUPPORTED.
 * For an FFT kernel it also runs the test of the driver that fft.h describes, and keeps the pass.
 */
GA_API ga_status ga_disk_cache_prebuild(ga_queue *q, const char *path);
