/* The library's version. */
#pragma once

#include <gpuarray/types.h>

/* That of the library which is loaded, as "major.minor.patch". */
GA_API const char *ga_version(void);
