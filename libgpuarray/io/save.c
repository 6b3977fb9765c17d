#include <gpuarray/npy.h>
#include <gpuarray/scope.h>
#include <gpuarray/transfer.h>

#include <string.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/replacement.h"
#include "io/npy_header.h"
#include "layout/box.h"
#include "layout/rearrange.h"

/* Like NumPy, saves in Fortran order just what lies in memory in that order and not in C's. Leaves
 * the view's axes in the order of the file. */
static ga_status write_header(ga_replacement *file, ga_view *view)
{
    ga_npy_header header = {.dtype = view->dtype, .rank = view->layout.rank};
    memcpy(header.shape, view->layout.shape, (size_t)header.rank * sizeof *header.shape);
    ga_layout reversed = view->layout;
    GA_TRY(ga_layout_permute(&reversed, GA_ALL_AXES));
    header.fortran_order = view->source == GA_SOURCE_BUFFER && ga_layout_is_contiguous(&reversed) &&
                           !ga_layout_is_contiguous(&view->layout);
    if (header.fortran_order)
        view->layout = reversed;
    char bytes[GA_NPY_MAX_HEADER_BYTES];
    return ga_replacement_write(file, bytes, ga_npy_header_format(bytes, &header));
}

static ga_status write_pieces(ga_replacement *file, const ga_array *whole, void *bytes)
{
    const int64_t element = ga_dtype_bytes(whole->view.dtype), limit = GA_PIECE_BYTES / element;
    const ga_box all = ga_box_of(whole->view.layout.rank, whole->view.layout.shape);
    for (int64_t index = 0; index < ga_box_count_pieces(&all, limit); index++) {
        const ga_box box = ga_box_piece(&all, limit, index);
        const size_t size = (size_t)(ga_box_size(&box) * element);
        ga_array piece = *whole;
        ga_layout_narrow_to(&piece.view.layout, &box);
        GA_TRY(ga_read(bytes, size, GA_AUTO, &piece));
        GA_TRY(ga_replacement_write(file, bytes, size));
    }
    return GA_OK;
}

static ga_status write_array(ga_replacement *file, const ga_array *a)
{
    ga_array stored = {.view = a->view, .queue = a->queue}; /* borrows from `a` */
    GA_TRY(write_header(file, &stored.view));
    const int64_t size = ga_layout_size(&a->view.layout) * ga_dtype_bytes(a->view.dtype);
    void *bytes = ga_allocate(1, (size_t)ga_lesser(size, GA_PIECE_BYTES));
    const ga_status status = bytes ? write_pieces(file, &stored, bytes) : GA_ERR_MEMORY;
    free(bytes);
    return status;
}

static ga_status compute_and_write(ga_replacement *file, const ga_array *recipe)
{
    ga_array *computed = ga_submit(GA_NEW, &recipe->view, GA_CASTING_ASSIGNMENT, &recipe, 1);
    const ga_status status = computed ? write_array(file, computed) : ga_last_status();
    ga_free(computed);
    return status;
}

ga_status ga_save(const char *npy_path, const ga_array *a)
{
    GA_ENTER();
    GA_TRY(ga_handle_check(a, "a"));
    if (!npy_path)
        return ga_fail(GA_ERR_ARGUMENT, "the path is NULL");
    ga_replacement file;
    GA_TRY(ga_replacement_begin(&file, npy_path));

    /* With a core inside, such as an FFT, each piece might repeat all the work. */
    const bool divisible = !ga_view_has_core(&a->view);
    return ga_replacement_end(&file,
                              divisible ? write_array(&file, a) : compute_and_write(&file, a));
}
