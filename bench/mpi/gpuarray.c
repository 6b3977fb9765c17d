#include <gpuarray/gpuarray.h>
#include <gpuarray/mpi.h>

#include <stdio.h>
#include <stdlib.h>

#include "contender.h"

static ga_mpi_team *team;
static ga_mpi_split *from, *to;
static ga_array *input, *output;

/* Its elements are NULL on failure, and are otherwise the caller's to free. */
static slab slab_for(const ga_mpi_split *split, size_t *bytes)
{
    const int64_t *start = ga_mpi_part_start(split).v, *shape = ga_mpi_part_shape(split).v;
    *bytes = (size_t)(shape[0] * shape[1] * shape[2]) * sizeof(float complex);
    const slab part = {malloc(*bytes + 1),
                       {start[0], start[1]},
                       {shape[0], shape[1], shape[2]},
                       {shape[1] * shape[2], shape[2]}};
    if (!part.elements)
        ga_set_error(GA_ERR_MEMORY, __func__, "out of host memory for %zu bytes", *bytes);
    return part;
}

static bool open_gpuarray(const problem *p)
{
    const ga_ints shape = GA_SHAPE(p->side, p->side, p->side);
    team = ga_mpi_team_new(MPI_COMM_WORLD, GA_MPI_TEAM_OPTS(.chunk_bytes = (size_t)p->chunk_bytes));
    from = ga_mpi_split_new(team, shape, GA_AXES(0));
    to = ga_mpi_split_new(team, shape, GA_AXES(p->transposed ? 1 : 0));
    if (!from || !to)
        return false;

    size_t bytes;
    const slab part = slab_for(from, &bytes);
    ga_queue *q = ga_mpi_queue(team);
    if (part.elements) {
        fill_signal(&part);
        input = ga_from_host(q, GA_C64, ga_mpi_part_shape(from), part.elements);
        output = ga_empty(q, GA_C64, ga_mpi_part_shape(to));
    }
    free(part.elements);

    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!p->transposed)
        printf("rank %d: %s\n", rank, ga_context_describe(ga_queue_context(q)));
    return ga_mpi_agree(team, ga_last_status()) == GA_OK;
}

static bool run_gpuarray(void)
{
    return ga_mpi_fft(output, to, input, from, NULL) &&
           ga_mpi_agree(team, ga_queue_finish(ga_mpi_queue(team))) == GA_OK;
}

static bool measure_gpuarray(double *squared_error)
{
    size_t bytes;
    const slab part = slab_for(to, &bytes);
    if (part.elements && ga_read(part.elements, bytes, GA_C64, output) == GA_OK)
        *squared_error = squared_error_of(&part);
    free(part.elements);
    return ga_mpi_agree(team, ga_last_status()) == GA_OK;
}

static void close_gpuarray(void)
{
    ga_free(input);
    ga_free(output);
    input = output = NULL;
    ga_mpi_split_free(from);
    ga_mpi_split_free(to);
    ga_mpi_team_free(team);
}

const contender gpuarray_contender = {"gpuarray", open_gpuarray, run_gpuarray, measure_gpuarray,
                                      close_gpuarray};
