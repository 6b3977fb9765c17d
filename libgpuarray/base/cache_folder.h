/* Where the library keeps files from one run to the next. */
#pragma once

#include <limits.h>

#include <gpuarray/error.h>

/* Refuses a $GPUARRAY_CACHE_DIR that cannot be meant as it stands. */
ga_status ga_check_cache_folder(void);

/* The folder `name` in $GPUARRAY_CACHE_DIR, else in $XDG_CACHE_HOME/gpuarray, else in
 * ~/.cache/gpuarray. It need not exist. False if the first is off or refused, or none is set. */
bool ga_find_cache_folder(const char *name, char path[PATH_MAX]);
