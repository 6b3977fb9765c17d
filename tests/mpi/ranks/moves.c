#include "harness.h"

static void scatter_move_and_gather(const field *whole, ga_ints first, ga_ints second, int root)
{
    const ga_scope scope = ga_scope_begin();
    const ga_mpi_split *from = split_of(shape_of(whole), first);
    const ga_mpi_split *to = split_of(shape_of(whole), second);
    const ga_array *scattered =
        ga_mpi_scatter(GA_NEW, from, rank == root ? upload(whole) : NULL, root);
    expect_field(scattered, own_part(whole, from), 0);
    const ga_array *moved = ga_mpi_redistribute(GA_NEW, to, scattered, from);
    expect_field(moved, own_part(whole, to), 0);
    const ga_array *gathered = ga_mpi_gather(GA_NEW, ranks - 1 - root, moved, to);
    if (rank == ranks - 1 - root)
        expect_field(gathered, *whole, 0);
    else
        expect(ga_size(gathered) == 0);
    expect(ga_scope_end(scope) == GA_OK);
}

void check_basic_moves(void)
{
    name_case("slabs to slabs");
    const field whole = random_field(GA_C64, GA_SHAPE(11, 11, 11));
    scatter_move_and_gather(&whole, GA_AXES(0), GA_AXES(1), 0);
}

/* Small enough for the emulator, but with more chunks than a ring holds. */
void check_staging(void)
{
    const field whole = random_field(GA_C64, GA_SHAPE(25, 23));
    scatter_move_and_gather(&whole, GA_AXES(0), GA_AXES(1), 0);
}

static void check_every_pair_of_splits(void)
{
    const ga_ints splits[] = {GA_AXES(0),
                              GA_AXES(1),
                              GA_AXES(-1),
                              GA_AXES(0, 1),
                              GA_AXES(1, 2),
                              GA_AXES(GA_MPI_COPIES, 0),
                              GA_AXES(2, GA_MPI_COPIES),
                              GA_AXES(GA_MPI_COPIES)};
    const field whole = random_field(GA_C64, GA_SHAPE(7, 3, 5));
    for (int i = 0; i < LENGTH(splits); i++) {
        for (int j = 0; j < LENGTH(splits); j++) {
            name_case("split %d to split %d", i, j);
            scatter_move_and_gather(&whole, splits[i], splits[j], (i + j) % ranks);
        }
    }
}

static void check_other_arrays(void)
{
    const struct {
        ga_dtype dtype;
        ga_ints shape;
    } cases[] = {
        {GA_U8, GA_SHAPE(5, 1201)}, /* a row takes several chunks */
        {GA_BOOL, GA_SHAPE(1, 1)},  {GA_C64, GA_SHAPE(0, 5)},
        {GA_C64, GA_SHAPE(5, 0)},   {GA_C64, GA_SHAPE(301)},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        name_case("array %d", i);
        const field whole = random_field(cases[i].dtype, cases[i].shape);
        scatter_move_and_gather(&whole, (ga_ints){0}, GA_AXES(-1), 0);
    }
}

static void check_views_and_overlap(void)
{
    const field whole = random_field(GA_C64, GA_SHAPE(12, 12));
    const ga_mpi_split *rows = split_of(shape_of(&whole), GA_AXES(0));
    const ga_mpi_split *columns = split_of(shape_of(&whole), GA_AXES(1));
    expect(ga_mpi_part_start(rows).v[0] == 12 / ranks * rank &&
           ga_mpi_whole_shape(rows).v[0] == 12);

    name_case("in place");
    ga_array *a = upload_part(&whole, rows);
    ga_array *out = ga_reshape(a, ga_mpi_part_shape(columns));
    expect(ga_mpi_redistribute(out, columns, a, rows) == out);
    expect_field(out, own_part(&whole, columns), 0);

    name_case("in place, from a recipe");
    ga_mpi_redistribute(a, rows, ga_copy(GA_LAZY, out), columns);
    expect_field(a, own_part(&whole, rows), 0);

    name_case("from a view of another queue");
    ga_queue *other = ga_queue_new(ga_queue_context(queue), 0, 0);
    ga_array *view = ga_on_queue(ga_mpi_part_of(upload(&whole), columns), other);
    expect_field(ga_mpi_redistribute(GA_NEW, rows, view, columns), own_part(&whole, rows), 0);
    ga_queue_free(other);
}

/* A message of the caller's is neither taken nor disturbed, whatever its tag. */
static void check_own_communicator(void)
{
    name_case("beside the caller's messages");
    MPI_Request receipt, dispatch;
    int received = -1;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &receipt);
    const field whole = random_field(GA_C64, GA_SHAPE(7, 3, 5));
    scatter_move_and_gather(&whole, GA_AXES(0), GA_AXES(1), 0);
    MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, comm, &dispatch);
    await(&receipt);
    await(&dispatch);
    expect(received == (rank + ranks - 1) % ranks);
}

static void check_own_grid(void)
{
    name_case("a grid of one row");
    ga_mpi_team *row = ga_mpi_team_new(
        comm, GA_MPI_TEAM_OPTS(.queue = queue, .grid = GA_INTS(1, ranks), .chunk_bytes = 16));
    ga_mpi_split *split = ga_mpi_split_new(row, GA_SHAPE(12, 12), GA_AXES(0, 1));
    ga_mpi_team_free(row);
    const ga_ints part = ga_mpi_part_shape(split);
    expect(split && part.v[0] == 12 && part.v[1] == 12 / ranks);
    const field whole = random_field(GA_C64, GA_SHAPE(12, 12));
    expect_field(ga_mpi_scatter(GA_NEW, split, upload(&whole), 0), own_part(&whole, split), 0);
    ga_mpi_split_free(split);
}

void check_moves(void)
{
    check_every_pair_of_splits();
    check_other_arrays();
    check_views_and_overlap();
    check_own_communicator();
    check_own_grid();
}

/* For a node that has two devices. */
void check_devices(void)
{
    ga_mpi_team *fresh = ga_mpi_team_new(comm, GA_MPI_TEAM_OPTS(.chunk_bytes = CHUNK_BYTES));
    const ga_device *device = ga_queue_device(ga_mpi_queue(fresh));
    const bool is_numbered = ga_device_find(NULL) != ga_root_devices().v[0];
    expect(ga_root_devices().n == 2 && device == ga_root_devices().v[is_numbered ? 1 : rank % 2]);
    ga_mpi_team_free(fresh);
}
