/* Option structs begin with their size and default to zero, so that they can grow. */
#pragma once

#include <gpuarray/error.h>

/* Fills the library's struct from a caller's, which may be NULL, older or newer. Missing fields
 * become zero; fields that the library does not know must be zero. */
ga_status ga_options_read(void *options, size_t size, const void *given);

/* A field that is added later must not land in bytes that older callers left undefined. */
#define GA_ASSERT_ENDS_WITH(type, last)                                           \
    _Static_assert(sizeof(type) == offsetof(type, last) + sizeof((type){0}.last), \
                   #type " has padding or fields after " #last)
