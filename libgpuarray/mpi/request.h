/* Calling MPI, and waiting for it. MPI's own waits may spin, and starve a device's threads or
 * another rank on the same core. */
#pragma once

#include <gpuarray/mpi.h>

/* Fails unless MPI is initialised, and not yet finalised. */
ga_status ga_require_mpi(void);

/* Records GA_ERR_IO with MPI's words, as "cannot <action>: ...", unless `code` is MPI_SUCCESS. */
ga_status ga_mpi_status(int code, const char *action);

/* Afterwards the request is MPI_REQUEST_NULL if it has ended, in failure too. */
ga_status ga_request_poll(MPI_Request *request);

/* `code` is that of the call which made the request. */
ga_status ga_request_await(int code, MPI_Request *request);

/* Passes the time between two polls. `*since` is 0 at first, and again after any progress. */
void ga_idle(int64_t *since);
