/* The kernel caches. The one on disk serves all of a user's processes. It is the folder `kernels`
 * in $GPUARRAY_CACHE_DIR, else in $XDG_CACHE_HOME/gpuarray, else in ~/.cache/gpuarray. */
#pragma once

#include <gpuarray/error.h>

typedef enum ga_disk_cache_state {
    GA_DISK_CACHE_ON,        /* though its folder may be yet to be made */
    GA_DISK_CACHE_OFF,       /* GPUARRAY_CACHE_DIR is "off", or no variable names a folder */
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
