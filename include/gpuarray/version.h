/* The library's version. */
#pragma once

#include <gpuarray/types.h>

/* That of these headers. A program that is built with them runs with the library of this or any
 * later version that has the same major number. */
#define GA_VERSION_MAJOR 1
#define GA_VERSION_MINOR 1
#define GA_VERSION_PATCH 0

/* That of the library which is loaded, as "major.minor.patch". */
GA_API const char *ga_version(void);
