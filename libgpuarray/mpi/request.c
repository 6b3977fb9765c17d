#include "mpi/request.h"

#include <sched.h>
#include <time.h>

#include "base/error.h"
#include "base/integer.h"

ga_status ga_require_mpi(void)
{
    int begun, ended;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    if (begun && !ended)
        return GA_OK;
    return ga_fail(GA_ERR_ARGUMENT, "it is %s", ended ? "after MPI_Finalize" : "before MPI_Init");
}

ga_status ga_mpi_status(int code, const char *action)
{
    if (code == MPI_SUCCESS)
        return GA_OK;
    char words[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(code, words, &(int){0});
    return ga_fail(GA_ERR_IO, "cannot %s: %s", action, words);
}

ga_status ga_request_poll(MPI_Request *request)
{
    const int code = MPI_Test(request, &(int){0}, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS)
        *request = MPI_REQUEST_NULL;
    return ga_mpi_status(code, "finish a message");
}

ga_status ga_request_await(int code, MPI_Request *request)
{
    GA_TRY(ga_mpi_status(code, "reach the other ranks"));
    for (int64_t since = 0;; ga_idle(&since)) {
        GA_TRY(ga_request_poll(request));
        if (*request == MPI_REQUEST_NULL)
            return GA_OK;
    }
}

/* A wait that outlasts any message is for a rank that is busy, such as with building a kernel.
 * Sleeping for a small share of the time so far lengthens it by that share at most. */
void ga_idle(int64_t *since)
{
    enum { PATIENCE_NS = 2000000, LONGEST_SLEEP_NS = 2000000, SHARE = 32 };
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t now = (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
    if (*since == 0)
        *since = now;
    const int64_t waited = now - *since;
    if (waited < PATIENCE_NS)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = ga_lesser(waited / SHARE, LONGEST_SLEEP_NS)}, NULL);
}
