/* What surrounds a page's fragments: see manual.py. */
#pragma once

#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gpuarray/gpuarray.h>
#include <gpuarray/opencl.h>

#include <dlpack/dlpack.h>
#include <fftw3.h>

/* A fragment names its results for the reader, and a callback may have no use for an argument. */
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define BEGIN_MAIN                               \
    int main(void)                               \
    {                                            \
        ga_queue *const q = ga_queue_open(NULL); \
        const ga_scope whole_page = ga_scope_begin();

/* The wait brings out the block's faults on the device, before a later block can clear them. */
#define END_OF_BLOCK()                                            \
    if (ga_queue_finish(q) != GA_OK || ga_last_status() != GA_OK) \
        return 1;                                                 \
    putchar('\f')

#define END_MAIN                                       \
    const ga_status status = ga_scope_end(whole_page); \
    ga_queue_free(q);                                  \
    return status != GA_OK;                            \
    }
