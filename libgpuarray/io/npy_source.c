#include "io/npy_source.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "layout/dtype.h"

static ga_status read_file(const ga_npy_source *file, void *bytes, size_t wanted, size_t *size)
{
    const ssize_t count = ga_read_up_to(file->descriptor, bytes, wanted);
    *size = count < 0 ? 0 : (size_t)count;
    return count < 0 ? ga_fail_on_file("cannot read", file->path) : GA_OK;
}

ga_status ga_npy_read_header(ga_npy_source *file)
{
    char bytes[GA_NPY_MAX_HEADER_BYTES];
    size_t size, header_size, rest = 0;
    GA_TRY(file->read(file, bytes, GA_NPY_OPENING_BYTES, &size));
    GA_TRY(ga_npy_header_size(bytes, size, file->path, &header_size));
    if (header_size > size)
        GA_TRY(file->read(file, bytes + size, header_size - size, &rest));

    ga_npy_header *header = &file->header;
    GA_TRY(ga_npy_header_parse(bytes, size + rest, file->path, header));
    int64_t shape[GA_MAX_RANK];
    for (int axis = 0; axis < header->rank; axis++)
        shape[axis] = header->shape[header->fortran_order ? header->rank - 1 - axis : axis];
    ga_layout_contiguous(&file->stored, header->rank, shape);
    file->first_byte = (int64_t)header_size;
    file->bytes = ga_layout_size(&file->stored) * ga_dtype_bytes(header->dtype);
    return GA_OK;
}

ga_status ga_npy_fail_cut_short(const ga_npy_source *file, int64_t present)
{
    const ga_npy_header *header = &file->header;
    return ga_fail(GA_ERR_FORMAT,
                   "\"%s\" is cut short: shape %s of %s takes %" PRId64
                   " bytes, and it has %" PRId64,
                   file->path, ga_shape_text(header->rank, header->shape).text,
                   ga_dtype_name(header->dtype), file->bytes, present);
}

static ga_status check_length(const ga_npy_source *file)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return ga_fail_on_file("cannot read", file->path);
    const int64_t present = status.st_size - file->first_byte;
    return S_ISREG(status.st_mode) && present < file->bytes ? ga_npy_fail_cut_short(file, present)
                                                            : GA_OK;
}

ga_status ga_npy_open(ga_npy_source *file, const char *path)
{
    if (!path)
        return ga_fail(GA_ERR_ARGUMENT, "the path is NULL");
    *file = (ga_npy_source){.path = path,
                            .read = read_file,
                            .descriptor = GA_UNINTERRUPTED(open(path, O_RDONLY | O_CLOEXEC))};
    if (file->descriptor < 0)
        return ga_fail_on_file("cannot open", path);
    ga_status status = ga_npy_read_header(file);
    if (status == GA_OK)
        status = check_length(file);
    if (status != GA_OK)
        close(file->descriptor);
    return status;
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

void ga_npy_make_native(unsigned char *piece, size_t size, const ga_npy_header *header)
{
    if (header->swapped)
        reverse_bytes(piece, size, ga_dtype_size(ga_dtype_part(header->dtype)));

    /* NumPy takes any byte but 0 as true, and kernels only 1. */
    if (header->dtype == GA_BOOL) {
        for (size_t i = 0; i < size; i++)
            piece[i] = piece[i] != 0;
    }
}
