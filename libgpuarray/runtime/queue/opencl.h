/* Adopting the user's device memory. */
#pragma once

#include "runtime/device/driver.h"
#include "runtime/queue/queue.h"

/* A sub-buffer is taken as a part of its parent, so that what shares memory shares a ga_buffer. */
typedef struct ga_region {
    ga_buffer *buffer; /* a reference */
    size_t start, bytes;
    size_t whole_bytes; /* of `buffer` */
    bool read_only;
} ga_region;

ga_status ga_region_adopt(ga_context *context, cl_mem memory, ga_region *region);

/* Whether an array may end at this byte of `region->buffer`: kernels read narrow elements by the
 * aligned words that hold them. */
ga_status ga_region_check_end(const ga_region *region, size_t end);
