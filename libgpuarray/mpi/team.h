#pragma once

#include <gpuarray/mpi.h>

#include "mpi/channel.h"
#include "mpi/distribution.h"

struct ga_mpi_team {
    int references; /* the user's handle, and each split */
    MPI_Comm comm;
    int rank, size, grid[GA_GRID_SIDES];
    ga_queue *queue; /* kept alive by the channels' arrays */
    int64_t chunk_bytes;
    ga_channel outgoing, incoming;
};
