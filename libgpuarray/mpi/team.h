#pragma once

#include <gpuarray/mpi.h>

#include "mpi/distribution.h"
#include "mpi/lane.h"

struct ga_mpi_team {
    int references; /* the user's handle, and each split */
    MPI_Comm comm;
    int rank, size, grid[GA_GRID_SIDES];
    ga_queue *queue; /* kept alive by the lanes' arrays */
    int64_t chunk_bytes;
    ga_lane outgoing, incoming;
};
