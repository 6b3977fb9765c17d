#include "array/compare.h"

#include <gpuarray/copy.h>
#include <gpuarray/scope.h>
#include <gpuarray/transfer.h>

#include "array/transfer.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "layout/box.h"
#include "layout/shape.h"

enum { PIECE_SIZE = 1 << 16 }; /* elements */

static ga_status read_piece(char *room, const ga_array *a, const ga_box *box)
{
    ga_array piece = {.view = a->view, .queue = a->queue};
    ga_layout_narrow_to(&piece.view.layout, box);
    return ga_read(room, (size_t)ga_box_size(box) * ga_dtype_size(a->view.dtype), GA_AUTO, &piece);
}

static ga_status judge_piece(ga_comparison *comparison, const char *got, ga_expectation expected,
                             const ga_box *box, char *room)
{
    const int64_t first = comparison->report.size, count = ga_box_size(box);
    if (expected.reference) {
        const ga_host_array *piece;
        GA_TRY(ga_interpreter_compute(expected.reference, first, count, &piece));
        ga_comparison_add_reference(comparison, got, piece, count);
    } else if (expected.array) {
        GA_TRY(read_piece(room, expected.array, box));
        ga_comparison_add(comparison, got, room, count);
    } else {
        const int64_t offset = first * ga_dtype_bytes(comparison->expected_dtype);
        ga_comparison_add(comparison, got, expected.bytes + offset, count);
    }
    return GA_OK;
}

static ga_status judge_pieces(ga_comparison *comparison, const ga_array *got,
                              ga_expectation expected, char *got_room, char *expected_room)
{
    const ga_box all = ga_box_of(got->view.layout.rank, got->view.layout.shape);
    const int64_t limit = expected.reference
                              ? ga_interpreter_piece_limit(expected.reference, PIECE_SIZE)
                              : PIECE_SIZE;
    for (int64_t index = 0; index < ga_box_count_pieces(&all, limit); index++) {
        const ga_box box = ga_box_piece(&all, limit, index);
        GA_TRY(read_piece(got_room, got, &box));
        GA_TRY(judge_piece(comparison, got_room, expected, &box, expected_room));
    }
    return ga_comparison_end(comparison) ? GA_OK : ga_comparison_fail(comparison, "", "");
}

/* A recipe is run once, as each piece of it might cost as much as the whole. */
static ga_status settle(const ga_array **a, ga_array **made)
{
    if (!*a || (*a)->view.source == GA_SOURCE_BUFFER)
        return GA_OK;
    *a = *made = ga_copy(GA_NEW, *a);
    return *made ? GA_OK : ga_last_status();
}

ga_status ga_compare_elements(ga_comparison *comparison, const ga_array *got,
                              ga_expectation expected)
{
    const size_t room_bytes =
        (size_t)ga_lesser(ga_layout_size(&got->view.layout), PIECE_SIZE) * sizeof(ga_number);
    char *room = ga_allocate(2, room_bytes);
    ga_array *made[2] = {NULL, NULL};
    ga_status status = room ? settle(&got, &made[0]) : GA_ERR_MEMORY;
    if (status == GA_OK)
        status = settle(&expected.array, &made[1]);
    if (status == GA_OK)
        status = judge_pieces(comparison, got, expected, room, room + room_bytes);
    ga_free(made[0]);
    ga_free(made[1]);
    free(room);
    return status;
}

ga_status ga_compare_shapes(const ga_array *got, const ga_array *other, const char *what)
{
    GA_TRY(ga_handle_check(got, "got"));
    GA_TRY(ga_handle_check(other, what));
    const ga_layout *a = &got->view.layout, *b = &other->view.layout;
    if (!ga_layout_has_shape(a, b->rank, b->shape))
        return ga_fail(GA_ERR_SHAPE, "got has shape %s, but %s has %s", ga_layout_text(a).text,
                       what, ga_layout_text(b).text);
    return GA_OK;
}

ga_status ga_compare(const ga_array *got, const ga_array *expected, const ga_check_opts *opts)
{
    GA_ENTER();
    ga_comparison comparison;
    GA_TRY(ga_compare_shapes(got, expected, "expected"));
    GA_TRY(ga_comparison_begin(&comparison, opts, &got->view.layout, got->view.dtype,
                               expected->view.dtype));
    return ga_compare_elements(&comparison, got, (ga_expectation){.array = expected});
}

ga_status ga_compare_host(const ga_array *got, const void *expected, size_t nbytes, ga_dtype dtype,
                          const ga_check_opts *opts)
{
    GA_ENTER();
    GA_TRY(ga_handle_check(got, "got"));
    dtype = dtype == GA_AUTO ? got->view.dtype : dtype;
    GA_TRY(ga_dtype_check(dtype));
    const ga_layout *shape = &got->view.layout;
    GA_TRY(ga_nbytes_check(shape, dtype, nbytes));
    if (!expected && nbytes > 0)
        return ga_fail(GA_ERR_ARGUMENT, "expected is NULL");

    ga_comparison comparison;
    GA_TRY(ga_comparison_begin(&comparison, opts, shape, got->view.dtype, dtype));
    return ga_compare_elements(&comparison, got, (ga_expectation){.bytes = expected});
}
