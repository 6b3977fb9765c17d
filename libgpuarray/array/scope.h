/* Which scope owns a handle. Each scope keeps a list that runs through its handles. */
#pragma once

#include <gpuarray/scope.h>

#include "base/error.h"

/* An open scope. */
typedef struct ga_frame {
    struct ga_frame *outer;
    const void *thread;
    uint64_t id;
    ga_unhandled outer_failure; /* set aside while this scope collects its own */
    bool on_heap;
    ga_array *handles;
} ga_frame;

/* Opens a scope that cannot fail to begin, and must end before the calling block does. */
#define GA_LOCAL_SCOPE() ga_scope_begin_in(&(ga_frame){0})
ga_scope ga_scope_begin_in(ga_frame *frame);

typedef struct ga_membership {
    const ga_frame *frame;  /* NULL: the handle is the caller's, and the rest is unused */
    ga_array *next, **link; /* *link is this handle */
} ga_membership;

/* Gives a handle that has no owner to the thread's innermost scope, if there is one. */
void ga_scope_join(ga_array *a);

/* Takes a handle out of its scope, if it has one. Fails if that is another thread's. */
ga_status ga_scope_leave(ga_array *a);
