/* Which scope owns a handle. Each scope keeps a list that runs through its handles. */
#pragma once

#include <gpuarray/error.h>

typedef struct ga_membership {
    const struct ga_frame *frame; /* NULL: the handle is the caller's, and the rest is unused */
    ga_array *next, **link;       /* *link is this handle */
} ga_membership;

/* Gives a handle that has no owner to the thread's innermost scope, if there is one. */
void ga_scope_join(ga_array *a);

/* Takes a handle out of its scope, if it has one. Fails if that is another thread's. */
ga_status ga_scope_leave(ga_array *a);
