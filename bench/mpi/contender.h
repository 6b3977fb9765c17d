/* A library's forward transform of a cube of c64, in slabs along axis 0. Every call is collective.
 */
#pragma once

#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct problem {
    int64_t side;
    bool transposed;     /* the spectrum may stay in slabs along axis 1 */
    int64_t chunk_bytes; /* gpuarray's; 0 is its default */
    const char *wisdom;  /* a file in which FFTW keeps its plans, or NULL */
} problem;

typedef struct contender {
    const char *name;

    /* Plans, and fills the input. These three give false on all ranks, once they have said why. */
    bool (*open)(const problem *p);
    bool (*run)(void); /* to its end, on the device too */
    bool (*measure_error)(double *squared_error);
    void (*close)(void);
} contender;

extern const contender gpuarray_contender;
extern const contender *const peer_contender; /* NULL in a build without FFTW */

/* This rank's part of a cube on the host. */
typedef struct slab {
    float complex *elements;
    int64_t start[2], shape[3], strides[2]; /* axis 2 is whole and contiguous */
} slab;

/* The input is the product of three random lines, one along each axis. So its spectrum is the
 * product of theirs, and each rank can check every element of its part by itself. */
enum { MAX_SIDE = 4096 };
void make_lines(int64_t side);
void fill_signal(const slab *part);

/* This rank's share of the square of the spectrum's relative L2 error. */
double squared_error_of(const slab *part);
