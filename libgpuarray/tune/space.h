/* A search space. A configuration's index has a digit for each parameter, which is the place of its
 * value; the last parameter's is the lowest. */
#pragma once

#include <gpuarray/tune.h>

#include "base/arena.h"
#include "base/text.h"

typedef struct ga_search_space {
    int count;
    const char *names[GA_MAX_TUNE_PARAMS];
    ga_ints values[GA_MAX_TUNE_PARAMS];
    int64_t size;
} ga_search_space;

/* Checks the parameters, and copies them into the arena. */
ga_status ga_search_space_read(ga_search_space *space, ga_tune_params params, ga_arena *arena);

/* The configuration borrows the space and `values`. */
ga_config ga_config_at(const ga_search_space *space, int64_t index,
                       int64_t values[GA_MAX_TUNE_PARAMS]);

/* The index of a configuration whose parameters may be in any order, or -1 if it is not there. */
int64_t ga_config_index(const ga_search_space *space, ga_config config);

/* The lines that go around a source: those that define the parameters, and those that stop a build
 * in which the source has given one another value. */
ga_status ga_config_write_defines(ga_config config, ga_text *before, ga_text *after);

/* Its place, or -1. */
int ga_find_name(const char *const *names, int count, const char *name);

/* NULL with GA_ERR_MEMORY recorded. */
static inline const char *ga_keep_string(ga_arena *arena, const char *string)
{
    return ga_arena_duplicate(arena, string, strlen(string) + 1);
}
