/* Option structs begin with their size and default to zero, so that they can grow. A new field must
 * begin past the older struct's padding, which callers leave undefined: tools/abi checks that. */
#pragma once

#include <gpuarray/error.h>

/* Fills the library's struct from a caller's, which may be NULL, older or newer. Missing fields
 * become zero; fields that the library does not know must be zero. */
ga_status ga_options_read(void *options, size_t size, const void *given);
