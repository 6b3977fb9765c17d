/* A context's slot that holds a ga_cache, which trimming empties. */
#pragma once

#include "base/cache.h"
#include "runtime/queue/context.h"

static inline void ga_clear_cache_slot(void *cache)
{
    ga_cache_clear(cache);
}

static inline void ga_free_cache_slot(void *cache)
{
    ga_cache_free(cache);
}
