/* A collective call, which fails on every rank or on none.
 *
 * Each rank checks its arguments and states its terms, and all agree on the outcome. From then on
 * the messages follow from the terms alone: a rank that fails stops its device's work, but sends
 * and receives to the end. There they agree again. */
#pragma once

#include <gpuarray/scope.h>

#include "mpi/team.h"

enum { GA_TERMS_BYTES = 1920 }; /* two fit in a message */

typedef struct ga_collective {
    ga_mpi_team *team;
    const char *name;
    ga_status status; /* this rank's first failure */
    bool abandoned;   /* all the ranks know of a failure, and nothing more is sent */
    ga_scope scope;
    uint64_t hash; /* of all the terms, though their text is cut short */
    char terms[GA_TERMS_BYTES];
} ga_collective;

/* Opens a scope, which either of the two functions below closes. Without a team or without MPI, it
 * fails on this rank only, and the caller must not end the call. */
ga_status ga_collective_begin(ga_collective *call, const char *name, ga_mpi_team *team);

/* Agrees, unless the call is abandoned. The second hands on `result`, which is `out` or new. */
ga_status ga_collective_end(ga_collective *call);
ga_array *ga_collective_return(ga_collective *call, ga_array *out, ga_array *result);

/* Adds to the terms, which must read the same on every rank. */
void ga_state(ga_collective *call, const char *format, ...) GA_PRINTF_(2, 3);
void ga_state_axes(ga_collective *call, const char *what, ga_axes axes);

/* Notes the outcome of this rank's own work. */
void ga_note(ga_collective *call, ga_status status);

static inline bool ga_is_sound(const ga_collective *call)
{
    return call->status == GA_OK;
}

/* Notes `status`, and tells whether the call is sound on every rank, with the same terms. */
bool ga_all_agree(ga_collective *call, ga_status status);

void ga_broadcast(ga_collective *call, void *bytes, size_t size, int root);
void ga_allreduce_min(ga_collective *call, int64_t *values, int count);
