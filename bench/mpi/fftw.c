/* FFTW's MPI transform, with a measured plan and one thread a rank. */
#include "contender.h" /* first, for <complex.h>: FFTW then takes C's complex type */

#include <fftw3-mpi.h>
#include <stdio.h>

static slab input, output;
static fftwf_plan plan;

static bool holds_on_all_ranks(int condition, const char *complaint)
{
    if (!condition)
        fprintf(stderr, "FFTW: %s\n", complaint);
    MPI_Allreduce(MPI_IN_PLACE, &condition, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return condition;
}

static void make_plan(const problem *p)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (p->wisdom && rank == 0)
        fftwf_import_wisdom_from_filename(p->wisdom);
    fftwf_mpi_broadcast_wisdom(MPI_COMM_WORLD);
    plan = fftwf_mpi_plan_dft_3d(p->side, p->side, p->side, input.elements, output.elements,
                                 MPI_COMM_WORLD, FFTW_FORWARD,
                                 FFTW_MEASURE | (p->transposed ? FFTW_MPI_TRANSPOSED_OUT : 0));
    fftwf_mpi_gather_wisdom(MPI_COMM_WORLD);
    if (p->wisdom && rank == 0 && !fftwf_export_wisdom_to_filename(p->wisdom))
        fprintf(stderr, "FFTW: cannot write %s\n", p->wisdom);
}

static bool open_fftw(const problem *p)
{
    fftwf_mpi_init();
    const ptrdiff_t n = p->side;
    ptrdiff_t rows, first_row, columns, first_column;
    const size_t room = (size_t)fftwf_mpi_local_size_3d_transposed(
        n, n, n, MPI_COMM_WORLD, &rows, &first_row, &columns, &first_column);
    input = output = (slab){NULL, {first_row, 0}, {rows, n, n}, {n * n, n}};
    if (p->transposed)
        output = (slab){NULL, {0, first_column}, {n, columns, n}, {n, n * n}};
    input.elements = fftwf_alloc_complex(room + 1);
    output.elements = fftwf_alloc_complex(room + 1);
    if (!holds_on_all_ranks(input.elements && output.elements, "out of memory"))
        return false;
    make_plan(p);
    fill_signal(&input);
    return holds_on_all_ranks(plan != NULL, "no plan");
}

static bool run_fftw(void)
{
    fftwf_execute(plan);
    return true;
}

static bool measure_fftw(double *squared_error)
{
    *squared_error = squared_error_of(&output);
    return true;
}

static void close_fftw(void)
{
    fftwf_destroy_plan(plan);
    fftwf_free(input.elements);
    fftwf_free(output.elements);
    plan = NULL;
    input.elements = output.elements = NULL;
}

const contender *const peer_contender =
    &(const contender){"FFTW", open_fftw, run_fftw, measure_fftw, close_fftw};
