#include "io/load.h"

#include <gpuarray/scope.h>

#include <unistd.h>

#include "array/handle.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "layout/rearrange.h"
#include "runtime/queue/transfer.h"

static ga_status upload(const ga_npy_source *file, const ga_array *a, unsigned char *piece)
{
    for (int64_t done = 0; done < file->bytes; done += GA_PIECE_BYTES) {
        const int64_t wanted = ga_lesser(file->bytes - done, GA_PIECE_BYTES);
        size_t size;
        GA_TRY(file->read(file, piece, (size_t)wanted, &size));
        if ((int64_t)size < wanted)
            return ga_npy_fail_cut_short(file, done + (int64_t)size);
        ga_npy_make_native(piece, size, &file->header);
        GA_TRY(ga_buffer_write(a->queue, a->view.buffer, done, piece, wanted));
    }
    return GA_OK;
}

ga_array *ga_npy_upload(ga_queue *queue, const ga_npy_source *file)
{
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
    ga_npy_source file;
    if (ga_npy_open(&file, npy_path) != GA_OK)
        return NULL;
    ga_array *a = ga_npy_upload(q, &file);
    close(file.descriptor);
    return a;
}
