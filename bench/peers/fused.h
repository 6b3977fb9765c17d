/* What the library that nvcc makes of cufftdx.cu gives to cufftdx.c, which needs no CUDA to build.
 * Each function returns 0, or CUDA's error code. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One geometry of one piece of work, on rows of c64. */
typedef struct fused_kernel {
    const char *work; /* a row program's name, or "convolve" */
    int length;
    int (*launch)(const void *x, const void *y, void *z, int64_t z_rows);
} fused_kernel;

typedef struct fused_library {
    const fused_kernel *kernels; /* up to one with no `work` */
    int (*allocate)(void **memory, size_t bytes);
    int (*release)(void *memory);
    int (*copy)(void *to, const void *from, size_t bytes); /* to, from or within the device */
    int (*fill)(void *memory, int byte, size_t bytes);
    int (*finish)(void);
} fused_library;

/* The library's one symbol. */
#define FUSED_LIBRARY_SYMBOL "fused_cufftdx"
