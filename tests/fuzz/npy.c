/* The headers of .npy files. The input is tried as a file, and as the dictionary of one. A header
 * that is read has a valid shape, and survives being written out. */
#include "fuzz.h"
#include "io/npy_header.h"
#include "layout/shape.h"

static void check_file(const char *bytes, size_t size)
{
    ga_npy_header header, again;
    if (!succeeded(ga_npy_header_parse(bytes, size, "x.npy", &header))) {
        require(strstr(ga_last_error(), "\"x.npy\""));
        return;
    }
    size_t header_size;
    require(succeeded(ga_npy_header_size(bytes, GA_NPY_OPENING_BYTES, "x.npy", &header_size)));
    require(header_size <= size && header_size <= GA_NPY_MAX_HEADER_BYTES);
    require(ga_dtype_size(header.dtype) > 0);
    require(succeeded(ga_shape_check((ga_ints){header.shape, header.rank})));

    char written[GA_NPY_MAX_HEADER_BYTES];
    const size_t written_size = ga_npy_header_format(written, &header);
    require(written_size % 64 == 0);
    require(succeeded(ga_npy_header_parse(written, written_size, "x.npy", &again)));
    require(again.dtype == header.dtype && again.swapped == header.swapped &&
            again.fortran_order == header.fortran_order && again.rank == header.rank);
    require(memcmp(again.shape, header.shape, (size_t)header.rank * sizeof *header.shape) == 0);
}

/* In a block with no terminator, so that a read past its end is seen. */
static void check_joined(const char *opening, size_t opening_size, const char *rest, size_t size)
{
    char *file = malloc(opening_size + size + !(opening_size + size));
    require(file);
    memcpy(file, opening, opening_size);
    memcpy(file + opening_size, rest, size);
    check_file(file, opening_size + size);
    free(file);
}

void fuzz(char *bytes, size_t size)
{
    const char opening[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, (char)size, (char)(size >> 8)};
    check_joined(opening, 0, bytes, size);
    check_joined(opening, sizeof opening, bytes, size);
}
