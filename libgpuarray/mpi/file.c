/* The file is cut into chunks, and each rank reads or writes a run of them, one in each round. An
 * exchange takes the elements between the chunks and the parts. So whatever the split, the file
 * system sees long runs, and no rank's failure can strand another inside a collective access. */
#include "mpi/file.h"

#include <gpuarray/gpuarray.h>

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "io/npy_source.h"
#include "mpi/exchange.h"
#include "mpi/operand.h"
#include "mpi/request.h"

typedef struct traffic {
    ga_collective *call;
    const ga_shared_file *file;
    const ga_distribution *distribution;
    bool writes;
    MPI_File handle;
    ga_box stored; /* with the axes reversed for Fortran order */
    int64_t chunk_elements, chunks, round;
} traffic;

/* Turns the file's order of axes into the array's, or back. */
static ga_box reordered(const traffic *t, const ga_box *box)
{
    ga_box result = *box;
    for (int axis = 0; t->file->header->fortran_order && axis < box->rank; axis++) {
        result.start[axis] = box->start[box->rank - 1 - axis];
        result.shape[axis] = box->shape[box->rank - 1 - axis];
    }
    return result;
}

/* A rank's chunk of this round, in the file's order of axes. False if it has none left. */
static bool find_chunk(const traffic *t, int rank, ga_box *chunk)
{
    const ga_share share = ga_share_of(t->chunks, t->call->team->size, rank);
    if (t->round < share.count)
        *chunk = ga_box_piece(&t->stored, t->chunk_elements, share.start + t->round);
    return t->round < share.count;
}

static bool route_chunks(const void *plan, int64_t wave, int from, int to, ga_block *block)
{
    (void)wave;
    const traffic *t = plan;
    ga_box chunk;
    if (!find_chunk(t, t->writes ? to : from, &chunk))
        return false;
    chunk = reordered(t, &chunk);
    const ga_box part = ga_part_box(t->distribution, t->writes ? from : to);
    if (t->writes)
        return ga_supplies(t->distribution, from, to) && ga_block_between(block, &part, &chunk);
    return ga_block_between(block, &chunk, &part);
}

static ga_status status_of(const traffic *t, int code)
{
    char action[GA_MESSAGE_BYTES] = "";
    if (code != MPI_SUCCESS)
        snprintf(action, sizeof action, "%s \"%s\"", t->writes ? "write" : "read", t->file->name);
    return ga_mpi_status(code, action);
}

static ga_status access_chunk(const traffic *t, const ga_box *chunk, void *bytes, size_t size)
{
    int64_t first = 0;
    for (int axis = 0; axis < chunk->rank; axis++)
        first = first * t->stored.shape[axis] + chunk->start[axis];
    const MPI_Offset at =
        t->file->first_byte + first * (int64_t)ga_dtype_size(t->file->header->dtype);
    MPI_Status outcome;
    GA_TRY(status_of(
        t, t->writes ? MPI_File_write_at(t->handle, at, bytes, (int)size, MPI_BYTE, &outcome)
                     : MPI_File_read_at(t->handle, at, bytes, (int)size, MPI_BYTE, &outcome)));
    int done;
    MPI_Get_count(&outcome, MPI_BYTE, &done);
    if (done == (int)size)
        return GA_OK;
    return ga_fail(GA_ERR_IO, "could %s only %d of the %zu bytes at %lld in \"%s\"",
                   t->writes ? "write" : "read", done, size, (long long)at, t->file->name);
}

/* Between exchanges the channels are idle, so one lends its pinned memory. */
static ga_status transfer_chunk(const traffic *t, const ga_box *chunk, ga_array *elements)
{
    void *bytes = t->call->team->outgoing.slots[0].host;
    const size_t size = ga_bytes_in(elements);
    if (t->writes) {
        GA_TRY(ga_read(bytes, size, GA_AUTO, elements));
        return access_chunk(t, chunk, bytes, size);
    }
    GA_TRY(access_chunk(t, chunk, bytes, size));
    ga_npy_make_native(bytes, size, t->file->header);
    return ga_write(elements, bytes, size, GA_AUTO);
}

/* One of `read` and `written` is the part. */
static void run_round(traffic *t, const ga_array *read, ga_array *written)
{
    ga_collective *call = t->call;
    const ga_npy_header *header = t->file->header;
    const ga_scope scope = ga_scope_begin();
    ga_box chunk;
    ga_array *stored = NULL, *elements = NULL;
    if (ga_is_sound(call) && find_chunk(t, call->team->rank, &chunk)) {
        stored = ga_empty(call->team->queue, header->dtype, ga_box_shape(&chunk));
        elements = header->fortran_order ? ga_permute(stored, GA_ALL_AXES) : stored;
        ga_note(call, ga_status_of(elements));
    }
    if (!t->writes && elements)
        ga_note(call, transfer_chunk(t, &chunk, stored));
    ga_exchange_run(call, &(ga_exchange){.dtype = header->dtype,
                                         .waves = 1,
                                         .source = t->writes ? read : elements,
                                         .target = t->writes ? elements : written,
                                         .route = route_chunks,
                                         .plan = t});
    if (t->writes && elements && ga_is_sound(call))
        ga_note(call, transfer_chunk(t, &chunk, stored));
    ga_note(call, ga_scope_end(scope));
}

/* ROMIO takes what precedes a colon for a kind of file system, and Open MPI builds the names of
 * its own files from a path in short buffers. Such a path goes by its descriptor. */
static ga_status open_with_mpi(traffic *t, int descriptor)
{
    enum { LONGEST_PATH = 200 };
    const char *path = t->file->path;
    char alias[32];
    snprintf(alias, sizeof alias, "/dev/fd/%d", descriptor);
    if (strchr(path, ':') || strlen(path) > LONGEST_PATH)
        path = alias;
    const int mode = t->writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY;
    GA_TRY(status_of(t, MPI_File_open(t->call->team->comm, path, mode, MPI_INFO_NULL, &t->handle)));
    return status_of(t, MPI_File_set_errhandler(t->handle, MPI_ERRORS_RETURN));
}

/* MPI's collective opening does not survive a file that only some ranks can reach, so each tries
 * by itself first. */
static void run(traffic t, const ga_array *read, ga_array *written)
{
    ga_collective *call = t.call;
    const int descriptor =
        GA_UNINTERRUPTED(open(t.file->path, (t.writes ? O_WRONLY : O_RDONLY) | O_CLOEXEC));
    if (descriptor < 0)
        ga_note(call, ga_fail_on_file("cannot open", t.file->path));
    if (ga_all_agree(call, GA_OK) && ga_all_agree(call, open_with_mpi(&t, descriptor))) {
        t.stored = reordered(&t, &t.distribution->whole);
        t.chunk_elements = call->team->chunk_bytes / (int64_t)ga_dtype_size(t.file->header->dtype);
        t.chunks = ga_box_count_pieces(&t.stored, t.chunk_elements);
        for (; t.round < ga_share_of(t.chunks, call->team->size, 0).count; t.round++)
            run_round(&t, read, written);

        /* The ranks synchronise first, since MPI may busy-wait in these two calls. */
        if (ga_all_agree(call, GA_OK) && t.writes)
            ga_note(call, status_of(&t, MPI_File_sync(t.handle)));
        const int code = MPI_File_close(&t.handle);
        if (ga_is_sound(call))
            ga_note(call, status_of(&t, code));
    }
    if (descriptor >= 0)
        close(descriptor);
}

void ga_shared_file_read(ga_collective *call, const ga_shared_file *file, ga_array *part,
                         const ga_distribution *d)
{
    run((traffic){call, file, d, .writes = false}, NULL, part);
}

void ga_shared_file_write(ga_collective *call, const ga_shared_file *file, const ga_array *part,
                          const ga_distribution *d)
{
    run((traffic){call, file, d, .writes = true}, part, NULL);
}
