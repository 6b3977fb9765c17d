/* Replacing a user's file, so that at every moment it is whole: the old one or the new. A path that
 * names an open descriptor, as /dev/stdout and /dev/fd/3 do, is written to where it stands. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include <gpuarray/error.h>

typedef struct ga_replacement {
    const char *path;      /* as given, for messages */
    char target[PATH_MAX]; /* past any symbolic links */
    char draft[PATH_MAX];  /* beside the target, as a rename cannot cross file systems */
    FILE *stream;          /* for writing alone: it cannot seek, and has no fileno */
    int descriptor;
} ga_replacement;

/* False where the bytes go straight to an open descriptor. */
static inline bool ga_replacement_has_draft(const ga_replacement *file)
{
    return *file->draft;
}

ga_status ga_replacement_begin(ga_replacement *file, const char *path);
ga_status ga_replacement_write(ga_replacement *file, const void *bytes, size_t size);

/* Follows each beginning that succeeded. The draft takes the target's place if `status` is GA_OK,
 * and is otherwise deleted. Gives the first failure. */
ga_status ga_replacement_end(ga_replacement *file, ga_status status);
