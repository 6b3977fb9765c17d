#include <gpuarray/npy.h>
#include <gpuarray/scope.h>

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "array/handle.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "dispatch/files.h"
#include "io/npy_header.h"
#include "io/piece.h"
#include "layout/rearrange.h"

typedef struct source {
    const char *path;
    FILE *stream;
    ga_npy_header header;
    ga_layout stored;          /* contiguous, so with the axes reversed for Fortran order */
    int64_t first_byte, bytes; /* of the elements */
} source;

static ga_status read_header(source *file)
{
    char bytes[GA_NPY_MAX_HEADER_BYTES];
    size_t size = fread(bytes, 1, GA_NPY_OPENING_BYTES, file->stream), header_size;
    if (ferror(file->stream))
        return ga_fail_on_file("cannot read", file->path);
    GA_TRY(ga_npy_header_size(bytes, size, file->path, &header_size));
    if (header_size > size)
        size += fread(bytes + size, 1, header_size - size, file->stream);
    if (ferror(file->stream))
        return ga_fail_on_file("cannot read", file->path);

    ga_npy_header *header = &file->header;
    GA_TRY(ga_npy_header_parse(bytes, size, file->path, header));
    int64_t shape[GA_MAX_RANK];
    for (int axis = 0; axis < header->rank; axis++)
        shape[axis] = header->shape[header->fortran_order ? header->rank - 1 - axis : axis];
    ga_layout_contiguous(&file->stored, header->rank, shape);
    file->first_byte = (int64_t)header_size;
    file->bytes = ga_layout_size(&file->stored) * ga_dtype_bytes(header->dtype);
    return GA_OK;
}

static ga_status fail_cut_short(const source *file, int64_t present)
{
    const ga_npy_header *header = &file->header;
    return ga_fail(GA_ERR_FORMAT,
                   "\"%s\" is cut short: shape %s of %s takes %" PRId64
                   " bytes, and it has %" PRId64,
                   file->path, ga_shape_text(header->rank, header->shape).text,
                   ga_dtype_name(header->dtype), file->bytes, present);
}

static ga_status check_length(const source *file)
{
    struct stat status;
    if (fstat(fileno(file->stream), &status) != 0)
        return ga_fail_on_file("cannot read", file->path);
    const int64_t present = status.st_size - file->first_byte;
    return S_ISREG(status.st_mode) && present < file->bytes ? fail_cut_short(file, present) : GA_OK;
}

static void reverse_bytes(void *words, size_t size, size_t width)
{
    const size_t count = size / width;
    uint16_t *shorts = words;
    uint32_t *ints = words;
    uint64_t *longs = words;
    for (size_t i = 0; width == sizeof *shorts && i < count; i++)
        shorts[i] = __builtin_bswap16(shorts[i]);
    for (size_t i = 0; width == sizeof *ints && i < count; i++)
        ints[i] = __builtin_bswap32(ints[i]);
    for (size_t i = 0; width == sizeof *longs && i < count; i++)
        longs[i] = __builtin_bswap64(longs[i]);
}

static void make_native(unsigned char *piece, size_t size, const ga_npy_header *header)
{
    if (header->swapped)
        reverse_bytes(piece, size, ga_dtype_size(ga_dtype_part(header->dtype)));

    /* NumPy takes any byte but 0 as true, and kernels only 1. */
    if (header->dtype == GA_BOOL) {
        for (size_t i = 0; i < size; i++)
            piece[i] = piece[i] != 0;
    }
}

static ga_status upload(const source *file, const ga_array *a, unsigned char *piece)
{
    for (int64_t done = 0; done < file->bytes; done += GA_PIECE_BYTES) {
        const int64_t wanted = ga_lesser(file->bytes - done, GA_PIECE_BYTES);
        const size_t size = fread(piece, 1, (size_t)wanted, file->stream);
        if (ferror(file->stream))
            return ga_fail_on_file("cannot read", file->path);
        if ((int64_t)size < wanted)
            return fail_cut_short(file, done + (int64_t)size);
        make_native(piece, size, &file->header);
        GA_TRY(ga_buffer_write(a->queue, a->view.buffer, done, piece, wanted));
    }
    return GA_OK;
}

static ga_array *read_array(ga_queue *queue, source *file)
{
    if (read_header(file) != GA_OK || check_length(file) != GA_OK)
        return NULL;
    ga_array *a =
        ga_handle_allocate(queue, file->header.dtype, file->stored.rank, file->stored.shape);
    unsigned char *piece =
        a ? ga_allocate(1, (size_t)ga_lesser(file->bytes, GA_PIECE_BYTES)) : NULL;
    ga_status status = piece ? upload(file, a, piece) : GA_ERR_MEMORY;
    free(piece);
    if (status == GA_OK && file->header.fortran_order)
        status = ga_layout_permute(&a->view.layout, GA_ALL_AXES);
    if (status == GA_OK)
        return a;
    ga_free(a);
    return NULL;
}

ga_array *ga_load(ga_queue *q, const char *npy_path)
{
    GA_ENTER();
    if (!q) {
        ga_fail_null_argument("q");
        return NULL;
    }
    if (!npy_path)
        return ga_fail_null(GA_ERR_ARGUMENT, "the path is NULL");
    source file = {.path = npy_path, .stream = fopen(npy_path, "rbe")};
    if (!file.stream) {
        ga_fail_on_file("cannot open", npy_path);
        return NULL;
    }
    ga_array *a = read_array(q, &file);
    fclose(file.stream);
    return a;
}
