/* Moves blocks of elements between the ranks' devices: the one place where arrays are sent. */
#pragma once

#include "mpi/collective.h"

/* In each wave, any rank may send one block to any rank, itself included. */
typedef struct ga_exchange {
    ga_dtype dtype;
    int64_t waves;
    const ga_array *source; /* both may be NULL once the call has failed */
    ga_array *target;

    /* The block that `from` sends `to`, or false if there is none. Both ends ask, and their answers
     * must not depend on any failure. */
    bool (*route)(const void *plan, int64_t wave, int from, int to, ga_block *block);

    /* If set, it enqueues the work that gives each wave its source, while earlier waves travel. */
    ga_status (*produce)(void *plan, int64_t wave, const ga_array **source);
    void *plan;
} ga_exchange;

/* Returns when this rank's messages have ended. A failure is noted in the call. */
void ga_exchange_run(ga_collective *call, const ga_exchange *exchange);
