/* The second engine. clFFT only ever sees contiguous complex rows, from one temporary to another:
 * ga_replace_fft does the rest around it. clfft_absent.c stands in where it is not installed. */
#pragma once

#include "runtime/queue/queue.h"

typedef struct ga_clfft_rows {
    int64_t count, length;
    ga_dtype dtype; /* c64 or c128 */
    bool inverse;
} ga_clfft_rows;

/* A baked plan of clFFT's. Threads and queues of its context may share it. */
typedef struct ga_clfft ga_clfft;

/* What a plan's step needs to run clFFT. */
typedef struct ga_clfft_call {
    ga_clfft_rows rows;
    ga_clfft *baked; /* once built */
} ga_clfft_call;

/* Refuses a transform's length, with the reason, unless clFFT can do it. */
ga_status ga_clfft_check(int64_t length, ga_dtype dtype);

/* Free `*baked` after a failure too, and before its context goes. */
ga_status ga_clfft_bake(ga_queue *queue, const ga_clfft_rows *rows, ga_clfft **baked,
                        int64_t *scratch_bytes);
void ga_clfft_free(ga_clfft *baked);

/* Does not scale. It may spoil the input. */
ga_status ga_clfft_enqueue(ga_queue *queue, const ga_clfft *baked, ga_buffer *out, ga_buffer *in,
                           ga_buffer *scratch);
