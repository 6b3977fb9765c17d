#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/replacement.h"
#include "io/npy_source.h"
#include "mpi/file.h"
#include "mpi/operand.h"
#include "mpi/split.h"

static ga_status take_path(ga_collective *call, const char *path)
{
    if (!path)
        return ga_fail(GA_ERR_ARGUMENT, "the path is NULL");
    ga_state(call, ", path \"%s\"", path);
    return GA_OK;
}

/* Every rank reads the header, and so the terms show if they see different files. */
static ga_status read_header(ga_collective *call, ga_npy_source *source, const char *path)
{
    GA_TRY(take_path(call, path));
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return ga_fail(GA_ERR_IO, "cannot share \"%s\": it is not a regular file", path);
    GA_TRY(ga_npy_open(source, path));
    close(source->descriptor);
    const ga_npy_header *header = &source->header;
    ga_state(call, ", holding %s of %s%s%s from byte %d",
             ga_shape_text(header->rank, header->shape).text, header->swapped ? "swapped " : "",
             ga_dtype_name(header->dtype), header->fortran_order ? " in Fortran order" : "",
             (int)source->first_byte);
    return GA_OK;
}

ga_mpi_split *ga_mpi_split_for_file(ga_mpi_team *team, const char *npy_path, ga_ints axes)
{
    GA_ENTER();
    ga_collective call;
    if (ga_collective_begin(&call, __func__, team) != GA_OK)
        return NULL;
    ga_npy_source source = {0};
    ga_note(&call, read_header(&call, &source, npy_path));
    return ga_end_with_split(&call, (ga_ints){source.header.shape, source.header.rank}, axes);
}

static ga_status prepare_load(ga_collective *call, ga_npy_source *source, ga_array **out,
                              const ga_mpi_split *to, const char *path)
{
    GA_TRY(ga_take_split(call, to, "to"));
    GA_TRY(read_header(call, source, path));
    const ga_npy_header *header = &source->header;
    if (!ga_box_has_shape(&to->distribution.whole, (ga_ints){header->shape, header->rank}))
        return ga_fail(GA_ERR_SHAPE, "\"%s\" has shape %s, but the split has %s", path,
                       ga_shape_text(header->rank, header->shape).text,
                       ga_box_text(&to->distribution.whole).text);
    return ga_take_output(call, out, header->dtype, ga_box_shape(&to->part));
}

ga_array *ga_mpi_load(ga_array *out, const ga_mpi_split *to, const char *npy_path)
{
    GA_ENTER();
    ga_collective call;
    if (ga_collective_begin(&call, __func__, ga_team_of(to, NULL)) != GA_OK)
        return NULL;
    ga_npy_source source = {0};
    ga_array *result = out;
    if (ga_all_agree(&call, prepare_load(&call, &source, &result, to, npy_path))) {
        const ga_shared_file file = {npy_path, npy_path, &source.header, source.first_byte};
        ga_shared_file_read(&call, &file, result, &to->distribution);
    }
    return ga_collective_return(&call, out, result);
}

static ga_status prepare_save(ga_collective *call, const char *path, const ga_array **a,
                              const ga_mpi_split *from)
{
    GA_TRY(ga_take_split(call, from, "from"));
    GA_TRY(ga_take_part(call, a, &from->part));
    GA_TRY(take_path(call, path));
    return ga_settle(a, NULL);
}

/* Rank 0 makes the draft, writes its header, and renames it once all have written their chunks. */
static void save(ga_collective *call, const char *path, const ga_array *a, const ga_distribution *d)
{
    ga_npy_header header = {.dtype = ga_dtype_of(a), .rank = d->whole.rank};
    memcpy(header.shape, d->whole.shape, sizeof header.shape);
    char bytes[GA_NPY_MAX_HEADER_BYTES];
    const size_t size = ga_npy_header_format(bytes, &header);

    ga_replacement replacement = {0};
    if (call->team->rank == 0)
        ga_note(call, ga_replacement_begin(&replacement, path));
    const bool owns_draft = call->team->rank == 0 && ga_is_sound(call);
    if (owns_draft && !ga_replacement_has_draft(&replacement))
        ga_note(call,
                ga_fail(GA_ERR_IO, "cannot share \"%s\": it is a descriptor of one process", path));
    else if (owns_draft)
        ga_note(call, ga_replacement_write(&replacement, bytes, size));
    if (ga_all_agree(call, GA_OK)) {
        ga_broadcast(call, replacement.draft, sizeof replacement.draft, 0);
        const ga_shared_file file = {replacement.draft, path, &header, (int64_t)size};
        ga_shared_file_write(call, &file, a, d);
        ga_all_agree(call, GA_OK);
    }
    if (owns_draft)
        ga_note(call, ga_replacement_end(&replacement, call->status));
}

ga_status ga_mpi_save(const char *npy_path, const ga_array *a, const ga_mpi_split *from)
{
    GA_ENTER();
    ga_collective call;
    GA_TRY(ga_collective_begin(&call, __func__, ga_team_of(from, NULL)));
    if (ga_all_agree(&call, prepare_save(&call, npy_path, &a, from)))
        save(&call, npy_path, a, &from->distribution);
    return ga_collective_end(&call);
}
