#include "io/save.h"

#include <gpuarray/scope.h>
#include <gpuarray/transfer.h>

#include <string.h>

#include "array/operand.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/replacement.h"
#include "layout/box.h"
#include "layout/rearrange.h"

/* Like NumPy, saves in Fortran order just what lies in memory in that order and not in C's. */
ga_status ga_npy_encoder_begin(ga_npy_encoder *encoder, const ga_operand *value)
{
    const ga_array *array = ga_array_in(value);
    *encoder = (ga_npy_encoder){.stored.queue = array ? array->queue : NULL};
    ga_view *view = &encoder->stored.view;
    GA_TRY(ga_operand_view(view, value, GA_AUTO));

    ga_npy_header *header = &encoder->header;
    *header = (ga_npy_header){.dtype = view->dtype, .rank = view->layout.rank};
    memcpy(header->shape, view->layout.shape, (size_t)header->rank * sizeof *header->shape);
    ga_layout reversed = view->layout;
    GA_TRY(ga_layout_permute(&reversed, GA_ALL_AXES));
    header->fortran_order = view->source == GA_SOURCE_BUFFER &&
                            ga_layout_is_contiguous(&reversed) &&
                            !ga_layout_is_contiguous(&view->layout);
    if (header->fortran_order)
        view->layout = reversed;

    char bytes[GA_NPY_MAX_HEADER_BYTES];
    encoder->size = (int64_t)ga_npy_header_format(bytes, header) +
                    ga_layout_size(&view->layout) * ga_dtype_bytes(view->dtype);
    return GA_OK;
}

/* A recipe with a core inside, such as an FFT, is computed whole, as each piece might repeat all
 * the work. */
static ga_status encode_header(ga_npy_encoder *encoder, size_t *size)
{
    const ga_array *stored = &encoder->stored;
    if (ga_view_has_core(&stored->view)) {
        encoder->computed = ga_submit(GA_NEW, &stored->view, GA_CASTING_ASSIGNMENT, &stored, 1);
        if (!encoder->computed)
            return ga_never_ok(ga_last_status());
        encoder->stored.view = encoder->computed->view;
    }
    const int64_t room = ga_lesser(encoder->size + GA_NPY_MAX_HEADER_BYTES, GA_PIECE_BYTES);
    if (!(encoder->piece = ga_allocate(1, (size_t)room)))
        return GA_ERR_MEMORY;
    *size = ga_npy_header_format(encoder->piece, &encoder->header);
    return GA_OK;
}

static ga_status encode_elements(ga_npy_encoder *encoder, int64_t index, size_t *size)
{
    ga_array part = encoder->stored;
    const int64_t element = ga_dtype_bytes(part.view.dtype), limit = GA_PIECE_BYTES / element;
    const ga_box all = ga_box_of(part.view.layout.rank, part.view.layout.shape);
    if (index >= ga_box_count_pieces(&all, limit))
        return GA_OK;
    const ga_box box = ga_box_piece(&all, limit, index);
    *size = (size_t)(ga_box_size(&box) * element);
    if (part.view.source == GA_SOURCE_NUMBER) {
        memcpy(encoder->piece, &part.view.number, *size);
        return GA_OK;
    }
    ga_layout_narrow_to(&part.view.layout, &box);
    return ga_read(encoder->piece, *size, GA_AUTO, &part);
}

ga_status ga_npy_encoder_next(ga_npy_encoder *encoder, ga_bytes *piece)
{
    const int64_t index = encoder->pieces++;
    size_t size = 0;
    GA_TRY(index == 0 ? encode_header(encoder, &size) : encode_elements(encoder, index - 1, &size));
    *piece = (ga_bytes){encoder->piece, size};
    return GA_OK;
}

void ga_npy_encoder_end(ga_npy_encoder *encoder)
{
    ga_free(encoder->computed);
    free(encoder->piece);
    encoder->computed = NULL;
    encoder->piece = NULL;
}

static ga_status write_pieces(ga_replacement *file, ga_npy_encoder *encoder)
{
    ga_bytes piece;
    do {
        GA_TRY(ga_npy_encoder_next(encoder, &piece));
        GA_TRY(ga_replacement_write(file, piece.start, piece.size));
    } while (piece.size > 0);
    return GA_OK;
}

ga_status ga_save(const char *npy_path, const ga_array *a)
{
    GA_ENTER();
    GA_TRY(ga_handle_check(a, "a"));
    if (!npy_path)
        return ga_fail(GA_ERR_ARGUMENT, "the path is NULL");
    const ga_operand value = ga_operand_array(a);
    ga_npy_encoder encoder;
    GA_TRY(ga_npy_encoder_begin(&encoder, &value));
    ga_replacement file;
    GA_TRY(ga_replacement_begin(&file, npy_path));
    const ga_status status = write_pieces(&file, &encoder);
    ga_npy_encoder_end(&encoder);
    return ga_replacement_end(&file, status);
}
