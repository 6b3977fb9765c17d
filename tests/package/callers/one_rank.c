/* Prints the sum of 1, 2, 3, 4 over a team. It runs with no mpiexec, as a single rank. */
#include <stdio.h>

#include <gpuarray/gpuarray.h>
#include <gpuarray/mpi.h>

int main(int argc, char **argv)
{
    const float ramp[4] = {1, 2, 3, 4};
    float sum;

    MPI_Init(&argc, &argv);
    const ga_scope scope = ga_scope_begin();
    ga_mpi_team *team = ga_mpi_team_new(MPI_COMM_WORLD, NULL);
    ga_mpi_split *split = ga_mpi_split_new(team, GA_SHAPE(4), GA_AXES(0));
    ga_array *whole = ga_from_host(ga_mpi_queue(team), GA_F32, GA_SHAPE(4), ramp);
    ga_read(&sum, sizeof sum, GA_F32,
            ga_mpi_reduce(GA_NEW, GA_REDUCE_SUM, ga_mpi_part_of(whole, split), split, NULL));
    const ga_status status = ga_scope_end(scope);
    ga_mpi_split_free(split);
    ga_mpi_team_free(team);
    MPI_Finalize();

    if (status == GA_OK)
        printf("sum %g\n", sum);
    return status != GA_OK;
}
