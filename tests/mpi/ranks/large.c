#include <stdio.h>

#include "harness.h"

static const int64_t length = ((int64_t)1 << 31) + 1001;

static int64_t number_in(const ga_array *a)
{
    int64_t number = -1;
    ga_read(&number, sizeof number, GA_I64, a);
    return number;
}

/* On two ranks or more, the first holds all the one row: more than 2^31 elements. They go to slabs
 * and back, and through a file in the working folder. */
void check_large(void)
{
    ga_mpi_team *usual = ga_mpi_team_new(comm, GA_MPI_TEAM_OPTS(.queue = queue));
    ga_mpi_split *rows = ga_mpi_split_new(usual, GA_SHAPE(1, length), GA_AXES(0));
    ga_mpi_split *columns = ga_mpi_split_new(usual, GA_SHAPE(1, length), GA_AXES(1));
    const ga_array *index = ga_arange(GA_LAZY, queue, GA_I64, 0, length, 1);
    const ga_array *values =
        ga_eval(GA_LAZY, "i, n -> 255 if i == n - 2 else i % 251", GA_ARGS(index, length));

    ga_array *row = ga_astype(GA_NEW, ga_mpi_part_of(values, rows), GA_U8);
    ga_array *slab = ga_mpi_redistribute(GA_NEW, columns, row, rows);
    const ga_array *slab_differs = ga_not_equal(GA_LAZY, slab, ga_mpi_part_of(values, columns));
    expect(number_in(ga_mpi_reduce(GA_NEW, GA_REDUCE_ANY, slab_differs, columns, NULL)) == 0);
    expect(number_in(ga_mpi_reduce(GA_NEW, GA_REDUCE_ARGMAX, slab, columns, NULL)) == length - 2);

    expect(ga_mpi_save("large.npy", slab, columns) == GA_OK);
    const ga_array *row_differs = ga_not_equal(GA_LAZY, row, ga_mpi_part_of(values, rows));
    for (int from_file = 0; from_file < 2; from_file++) {
        ga_copy(row, 0);
        expect(from_file ? ga_mpi_load(row, rows, "large.npy")
                         : ga_mpi_redistribute(row, rows, slab, columns));
        expect(number_in(ga_mpi_reduce(GA_NEW, GA_REDUCE_ANY, row_differs, rows, NULL)) == 0);
    }
    if (rank == 0)
        remove("large.npy");
    ga_mpi_split_free(rows);
    ga_mpi_split_free(columns);
    ga_mpi_team_free(usual);
}
