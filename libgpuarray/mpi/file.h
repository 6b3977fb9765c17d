/* The elements of a .npy file, through MPI-IO. */
#pragma once

#include "io/npy_header.h"
#include "mpi/collective.h"

typedef struct ga_shared_file {
    const char *path; /* to open */
    const char *name; /* for messages */
    const ga_npy_header *header;
    int64_t first_byte;
} ga_shared_file;

/* The ranks have agreed that the file has the shape of `d`, and the dtype of their parts. */
void ga_shared_file_read(ga_collective *call, const ga_shared_file *file, ga_array *part,
                         const ga_distribution *d);
void ga_shared_file_write(ga_collective *call, const ga_shared_file *file, const ga_array *part,
                          const ga_distribution *d);
