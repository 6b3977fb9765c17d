/* Solves Poisson's equation, laplacian(u) = f, in a periodic box that is spread over MPI ranks:
 *
 *     mpiexec -n 3 poisson_mpi
 *
 * In Fourier space the Laplacian multiplies by -k^2, so the solver transforms, divides, and
 * transforms back. The spectrum stays transposed, since dividing works on any split. */
#include <gpuarray/gpuarray.h>
#include <gpuarray/mpi.h>

#include <math.h>
#include <stdio.h>

enum { SIDE = 32 };
static const double tolerance = 1e-5;

/* This rank's part of a line of values that runs along one of the three axes. */
static ga_array *along(int axis, const ga_array *line, const ga_mpi_split *split)
{
    int64_t shape[] = {1, 1, 1};
    shape[axis] = -1;
    return ga_mpi_part_of(ga_reshape(line, (ga_ints){shape, 3}), split);
}

/* The solution whose mean is 0. */
static ga_array *solve(const ga_array *f, const ga_mpi_split *space, const ga_mpi_split *waves)
{
    const ga_scope scope = ga_scope_begin();
    ga_array *k = ga_fftfreq(GA_LAZY, ga_queue_of(f), GA_F32, SIDE, 1.0 / SIDE);
    ga_array *k_halved = ga_rfftfreq(GA_LAZY, ga_queue_of(f), GA_F32, SIDE, 1.0 / SIDE);
    ga_array *k2 =
        ga_eval(GA_LAZY, "x, y, z -> x*x + y*y + z*z",
                GA_ARGS(along(0, k, waves), along(1, k, waves), along(2, k_halved, waves)));

    ga_array *spectrum = ga_mpi_rfft(GA_NEW, waves, f, space, NULL);
    ga_eval(spectrum, "f, k2 -> f * (-1 / k2 if k2 > 0 else 0)", GA_ARGS(spectrum, k2));
    return ga_scope_return(scope, ga_mpi_irfft(GA_NEW, space, spectrum, waves, NULL));
}

/* Solves for a known u, and gives the largest error. */
static ga_array *largest_error(ga_queue *q, const ga_mpi_split *space, const ga_mpi_split *waves)
{
    ga_array *points = ga_linspace(GA_LAZY, q, GA_F32, 0, 2 * M_PI, SIDE, false);
    ga_array *x = along(0, points, space), *y = along(1, points, space);
    ga_array *z = along(2, points, space);
    ga_array *exact =
        ga_eval(GA_LAZY, "x, y, z -> exp(sin(x) + cos(y)) * sin(2*z)", GA_ARGS(x, y, z));
    ga_array *f = ga_eval(GA_NEW, "u, x, y -> u * (cos(x)**2 - sin(x) + sin(y)**2 - cos(y) - 4)",
                          GA_ARGS(exact, x, y));
    ga_array *error = ga_abs(GA_LAZY, ga_subtract(GA_LAZY, solve(f, space, waves), exact));
    return ga_mpi_reduce(GA_NEW, GA_REDUCE_MAX, error, space, NULL);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    ga_mpi_team *team = ga_mpi_team_new(MPI_COMM_WORLD, NULL);
    ga_mpi_split *space = ga_mpi_split_new(team, GA_SHAPE(SIDE, SIDE, SIDE), GA_AXES(0));
    ga_mpi_split *waves = ga_mpi_split_new(team, GA_SHAPE(SIDE, SIDE, SIDE / 2 + 1), GA_AXES(1));
    ga_queue *q = ga_mpi_queue(team);

    const ga_scope scope = ga_scope_begin();
    float error = NAN;
    ga_read(&error, sizeof error, GA_F32, largest_error(q, space, waves));
    const ga_status status = ga_mpi_agree(team, ga_scope_end(scope));
    if (status == GA_OK && rank == 0)
        printf("%d^3 points on %d ranks (%s): within %.1e of the exact solution (limit %.0e)\n",
               SIDE, ranks, ga_device_name(ga_queue_device(q)), error, tolerance);

    ga_mpi_split_free(space);
    ga_mpi_split_free(waves);
    ga_mpi_team_free(team);
    MPI_Finalize();
    return status == GA_OK && error <= tolerance ? 0 : 1;
}
