/* The last rank is the one that goes wrong. */
#include <string.h>

#include "harness.h"

static const ga_mpi_split *rows, *columns;
static field whole;
static ga_array *a;
static bool last;

/* With one rank, a message has no rank to name. */
static void expect_from_last(int line, bool failed, ga_status status, const char *cause)
{
    if (ranks > 1)
        expect_at(__FILE__, line, strstr(ga_last_error(), ": on rank "), "a rank");
    const char *number = strstr(ga_last_error(), ": on rank ");
    if (number)
        expect_at(__FILE__, line, number[strlen(": on rank ")] == '0' + ranks - 1, "the last rank");
    expect_at(__FILE__, line, strncmp(ga_last_error(), "ga_mpi_", 7) == 0, "the call's name");
    expect_failure_at(__FILE__, line, failed, status, cause);
}
#define expect_from_last(...) expect_from_last(__LINE__, __VA_ARGS__)

static void check_bad_teams_and_splits(void)
{
    expect_failure(!ga_mpi_team_new(MPI_COMM_NULL, NULL), GA_ERR_ARGUMENT, "MPI_COMM_NULL");
    expect_from_last(!ga_mpi_team_new(comm, GA_MPI_TEAM_OPTS(.chunk_bytes = last ? 17 : 16)),
                     GA_ERR_ARGUMENT, "chunk_bytes is 17");
    expect_failure(!ga_mpi_team_new(comm, GA_MPI_TEAM_OPTS(.chunk_bytes = 1U << 31)), GA_ERR_LIMIT,
                   "the limit is 1073741824");
    expect_from_last(!ga_mpi_team_new(comm, GA_MPI_TEAM_OPTS(.grid = GA_INTS(ranks, 1 + last))),
                     GA_ERR_SHAPE, "is not rows and columns");
    expect_from_last(!ga_mpi_split_new(team, GA_SHAPE(4, last ? -4 : 4), GA_AXES(0)), GA_ERR_SHAPE,
                     "negative extent");
    expect_from_last(!ga_mpi_split_new(team, GA_SHAPE(4, 4), GA_AXES(1 + last)), GA_ERR_SHAPE,
                     "axis 2 is out of range");
    expect_failure(!ga_mpi_split_new(team, GA_SHAPE_0D, GA_AXES(0)), GA_ERR_SHAPE,
                   "ga_mpi_split_new: a 0-d array");
    expect_failure(!ga_mpi_split_new(team, GA_SHAPE(4, 4, 4), GA_AXES(0, 1, 2)), GA_ERR_SHAPE,
                   "one axis or two, not 3");
    expect_failure(!ga_mpi_queue(NULL), GA_ERR_ARGUMENT, "ga_mpi_queue: the team is NULL");
    expect_failure(ga_mpi_part_start(NULL).n < 0, GA_ERR_ARGUMENT, "the split is NULL");
    expect_failure(!ga_mpi_part_of(NULL, rows), GA_ERR_ARGUMENT, "whole is NULL");
    expect_failure(!ga_mpi_part_of(ga_empty(queue, GA_U8, GA_SHAPE(2)), rows), GA_ERR_SHAPE,
                   "ga_mpi_part_of: shape (2,) does not broadcast");
}

static void check_bad_arrays(void)
{
    ga_array *out = upload_part(&whole, columns), *odd = ga_empty(queue, GA_C64, GA_SHAPE(99));
    const ga_ints shape = ga_shape(out);
    expect_from_last(!ga_mpi_redistribute(out, columns, last ? NULL : a, rows), GA_ERR_ARGUMENT,
                     "a is NULL");
    expect_from_last(!ga_mpi_redistribute(out, last ? NULL : columns, a, rows), GA_ERR_ARGUMENT,
                     "to is NULL");
    expect_from_last(!ga_mpi_fft(out, columns, last ? odd : a, rows, NULL), GA_ERR_SHAPE,
                     "a has shape (99,)");
    expect_from_last(!ga_mpi_redistribute(last ? GA_LAZY : out, columns, a, rows), GA_ERR_ARGUMENT,
                     "out cannot be GA_LAZY");
    expect_from_last(!ga_mpi_fft(last ? ga_broadcast_to(out, shape) : out, columns, a, rows, NULL),
                     GA_ERR_ARGUMENT, "out is read-only");
    expect_from_last(
        !ga_mpi_scatter(last ? ga_empty(queue, GA_U8, shape) : out, columns, upload(&whole), 0),
        GA_ERR_DTYPE, "out is u8, but the result is c64");
    expect_from_last(!ga_mpi_scatter(out, columns, NULL, ranks - 1), GA_ERR_ARGUMENT,
                     "whole is NULL");
    expect_field(out, own_part(&whole, columns), 0);

    ga_context *context = ga_context_new(GA_DEVICES(ga_queue_device(queue)));
    ga_queue *foreign = ga_queue_new(context, 0, 0);
    expect_from_last(
        !ga_mpi_gather(GA_NEW, 0, last ? ga_empty(foreign, GA_C64, ga_shape(a)) : a, rows),
        GA_ERR_QUEUE, "not in the team's context");
    ga_queue_free(foreign);
    ga_context_free(context);
}

static void check_bad_options(void)
{
    const ga_mpi_split *line = split_of(GA_SHAPE(8), GA_AXES(0));
    expect_from_last(!ga_mpi_gather(GA_NEW, last ? ranks : 0, a, rows), GA_ERR_ARGUMENT,
                     "the ranks are 0 to %d");
    expect_from_last(!ga_mpi_halo(GA_NEW, a, rows, GA_INTS(last ? -1 : 1), NULL), GA_ERR_SHAPE,
                     "the width on axis 0 is -1");
    expect_failure(!ga_mpi_halo(GA_NEW, a, rows, GA_INTS(1, 1), NULL), GA_ERR_SHAPE, "2 widths");
    expect_failure(
        !ga_mpi_halo(GA_NEW, a, rows, GA_INTS(6), GA_MPI_HALO_OPTS(.periodic = GA_ALL_AXES)),
        GA_ERR_SHAPE, "the width on periodic axis 2 is 6, not from 0 to 5");
    expect_from_last(!ga_mpi_reduce(GA_NEW, last ? 99 : GA_REDUCE_SUM, a, rows, NULL),
                     GA_ERR_ARGUMENT, "99 is not a ga_reduction");
    expect_from_last(!ga_mpi_fft(GA_NEW, rows, a, rows, GA_MPI_FFT_OPTS(.norm = last ? 9 : 0)),
                     GA_ERR_ARGUMENT, "9 is not a ga_fft_norm");
    expect_failure(!ga_mpi_irfft(GA_NEW, rows, a, rows, NULL), GA_ERR_SHAPE,
                   "has a spectrum of shape (11, 9, 3), not (11, 9, 5)");
    expect_failure(!ga_mpi_irfft(GA_NEW, line, a, rows, NULL), GA_ERR_SHAPE, "has a spectrum");
    expect_failure(!ga_mpi_redistribute(GA_NEW, line, a, rows), GA_ERR_SHAPE, "different shapes");
    if (ranks > 1)
        expect_failure(
            !ga_mpi_fft(GA_NEW, line, ga_empty(queue, GA_C64, ga_mpi_part_shape(line)), line, NULL),
            GA_ERR_UNSUPPORTED, "no other axis");

    ga_mpi_team *other = ga_mpi_team_new(comm, GA_MPI_TEAM_OPTS(.queue = queue, .chunk_bytes = 16));
    ga_mpi_split *theirs = ga_mpi_split_new(other, shape_of(&whole), GA_AXES(1));
    expect_failure(!ga_mpi_redistribute(GA_NEW, theirs, a, rows), GA_ERR_ARGUMENT,
                   "different teams");
    ga_mpi_split_free(theirs);
    ga_mpi_team_free(other);
}

static void check_disagreements(void)
{
    expect_failure(!ga_mpi_split_new(team, GA_SHAPE(4 + last, 4), GA_AXES(0)), GA_ERR_ARGUMENT,
                   "but rank %d has ga_mpi_split_new, shape (5, 4)");
    expect_failure(!ga_mpi_gather(GA_NEW, last, a, rows), GA_ERR_ARGUMENT, "root 1");
    expect_failure(!ga_mpi_redistribute(GA_NEW, last ? rows : columns, a, rows), GA_ERR_ARGUMENT,
                   "the ranks disagree");
    expect_failure(!ga_mpi_gather(GA_NEW, 0, last ? ga_real_view(a) : a, rows), GA_ERR_ARGUMENT,
                   "dtype f32");
    expect_failure(!ga_mpi_halo(GA_NEW, a, rows, GA_INTS(1 + last), NULL), GA_ERR_ARGUMENT,
                   "widths (2, 2, 2)");
    expect_failure(
        !ga_mpi_reduce(GA_NEW, GA_REDUCE_VAR, a, rows, GA_REDUCE_OPTS(.correction = last)),
        GA_ERR_ARGUMENT, "the ranks disagree");
    expect_failure(!(last ? ga_mpi_ifft : ga_mpi_fft)(GA_NEW, rows, a, rows, NULL), GA_ERR_ARGUMENT,
                   "but rank %d has ga_mpi_ifft");
}

/* One check at the end finds a local failure on every rank, as the caller's scope does. */
static void check_chains(void)
{
    const ga_scope scope = ga_scope_begin();
    const ga_array *reshaped = ga_reshape(a, last ? GA_SHAPE(7) : ga_shape(a));
    const ga_array *moved = ga_mpi_redistribute(GA_NEW, columns, reshaped, rows);
    expect(!ga_mpi_gather(GA_NEW, 0, moved, columns));
    expect(strstr(ga_last_error(), "ga_mpi_redistribute: on rank"));
    expect_from_last(ga_scope_end(scope) == GA_ERR_SHAPE, GA_ERR_SHAPE, "ga_reshape: ");

    expect(ga_mpi_agree(team, GA_OK) == GA_OK);
    expect_from_last(ga_mpi_agree(team, last ? GA_ERR_IO : GA_OK) == GA_ERR_IO, GA_ERR_IO,
                     "its status is");
    expect_failure(!ga_mpi_fft(GA_NEW, NULL, a, NULL, NULL), GA_ERR_ARGUMENT, "the split is NULL");
}

/* These come after the ranks have agreed, when the others' chunks are on their way. */
static void check_failures_midway(void)
{
    ga_op *broken = ga_op_new(GA_OP_DESC(.name = "broken", .params = "x", .body = "return y;"));
    const ga_array *unbuildable = last ? ga_op_apply(GA_LAZY, broken, GA_ARGS(a)) : a;
    expect_from_last(!ga_mpi_redistribute(GA_NEW, columns, unbuildable, rows), GA_ERR_BUILD,
                     "broken");
    expect_from_last(!ga_mpi_halo(GA_NEW, unbuildable, rows, GA_INTS(1, 0, 0), NULL), GA_ERR_BUILD,
                     "broken");
    ga_op_free(broken);

    /* Each budget lets the last rank get a little further. */
    ga_context *context = ga_queue_context(queue);
    const ga_reduce_opts *options = GA_REDUCE_OPTS(.axes = GA_AXES(0));
    ga_array *out = ga_empty(queue, GA_C64, GA_SHAPE(9, 5));
    for (int call = 0; call < 2; call++) {
        int refusals = 0;
        for (bool done = false; !done && expect(refusals < 100); refusals += !done) {
            ga_queue_trim(queue);
            const int64_t used = ga_counter(queue, GA_COUNT_BYTES_IN_USE);
            ga_context_set_budget(context, last ? used + 1 + 128 * refusals : 0);
            ga_array *got = call ? ga_mpi_reduce(out, GA_REDUCE_SUM, a, rows, options)
                                 : ga_mpi_redistribute(GA_NEW, columns, ga_copy(GA_LAZY, a), rows);
            ga_context_set_budget(context, 0);
            done = got != NULL;
            if (!done)
                expect_from_last(true, GA_ERR_MEMORY, "memory");
            else if (!call)
                expect_field(got, own_part(&whole, columns), 0);
        }
        expect(refusals > 1 || ranks == 1);
    }
}

/* Invented values do not reach another rank, and one clearing handles the failure on each. */
static void check_bad_index(void)
{
    const int32_t indices[] = {0, 1, 2, 3, last ? 99 : 4};
    const ga_scope scope = ga_scope_begin();
    const ga_array *taken =
        ga_take(GA_NEW, a, ga_from_host(queue, GA_I32, GA_SHAPE(5), indices), 2);
    expect_from_last(!ga_mpi_gather(GA_NEW, 0, taken, rows), GA_ERR_BOUNDS, "index 99");
    expect(ga_scope_end(scope) == GA_OK);
}

void check_failures(void)
{
    last = rank == ranks - 1;
    whole = random_field(GA_C64, GA_SHAPE(11, 9, 5));
    rows = split_of(shape_of(&whole), GA_AXES(0));
    columns = split_of(shape_of(&whole), GA_AXES(1));
    a = upload_part(&whole, rows);
    check_bad_teams_and_splits();
    check_bad_arrays();
    check_bad_options();
    if (ranks > 1)
        check_disagreements();
    check_chains();
    check_failures_midway();
    if (ranks > 1)
        check_bad_index();
    expect_field(ga_mpi_redistribute(GA_NEW, columns, a, rows), own_part(&whole, columns), 0);
}
