/* The system's C compiler: $CC, or else cc. Both that and the flags are split at spaces, and no
 * shell sees them. A compiler that cannot be run to its end is GA_ERR_IO. */
#pragma once

#include "base/text.h"

/* The first line of what it says of its version, cut to `size`. */
ga_status ga_compiler_version(char *version, size_t size);

/* Builds a shared library and gives dlopen's handle, leaving no file behind. A source that does not
 * compile, link or load is GA_ERR_BUILD. `flags` may be NULL. */
ga_status ga_compile_and_load(const char *source, const char *flags, void **library);
