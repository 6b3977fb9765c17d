/* A .npy file, or an archive's member, that is open for reading. Knows nothing of devices. */
#pragma once

#include "io/npy_header.h"
#include "layout/layout.h"

typedef struct ga_npy_source {
    const char *path; /* for messages */

    /* `*size` is less than `wanted` only at the end. */
    ga_status (*read)(const struct ga_npy_source *file, void *bytes, size_t wanted, size_t *size);
    int descriptor;          /* what it reads from, for a file */
    struct zip_file *member; /* and for a member */

    ga_npy_header header;
    ga_layout stored;          /* contiguous, so with the axes reversed for Fortran order */
    int64_t first_byte, bytes; /* of the elements */
} ga_npy_source;

/* Opens a file, reads its header, and checks that a regular file holds all the elements. On success
 * the descriptor stands at the first of them, and the caller closes it. */
ga_status ga_npy_open(ga_npy_source *file, const char *path);

/* Fills in the fields from `header` on. */
ga_status ga_npy_read_header(ga_npy_source *file);

/* `present` counts the bytes after the header. */
ga_status ga_npy_fail_cut_short(const ga_npy_source *file, int64_t present);

/* Turns whole elements, as the file has them, into what kernels expect. */
void ga_npy_make_native(unsigned char *piece, size_t size, const ga_npy_header *header);
