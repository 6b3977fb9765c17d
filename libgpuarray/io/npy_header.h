/* The header of a .npy file: a magic string, a version, a length, and a Python dictionary. Pure
 * functions over bytes, which may be any at all. `name` is the file's, for messages. */
#pragma once

#include <gpuarray/npy.h>

enum {
    GA_NPY_OPENING_BYTES = 12, /* enough to tell any header's size */
    GA_NPY_MAX_HEADER_BYTES = GA_NPY_OPENING_BYTES + GA_MAX_NPY_HEADER,
};

typedef struct ga_npy_header {
    ga_dtype dtype;
    bool swapped; /* the byte order is not the host's */
    bool fortran_order;
    int rank;
    int64_t shape[GA_MAX_RANK];
} ga_npy_header;

/* Where the elements begin, given the first `size` bytes of a file. */
ga_status ga_npy_header_size(const char *bytes, size_t size, const char *name, size_t *header_size);

/* On success the dtype and the shape are valid. */
ga_status ga_npy_header_parse(const char *bytes, size_t size, const char *name,
                              ga_npy_header *header);

/* Writes a valid header as NumPy does, and gives its size. */
size_t ga_npy_header_format(char bytes[GA_NPY_MAX_HEADER_BYTES], const ga_npy_header *header);

/* The most bytes of an array that the host holds at once while it loads or saves one. It is a
 * multiple of every element size. */
enum { GA_PIECE_BYTES = 4 << 20 };
