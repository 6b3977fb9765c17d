/* The lifetime of array handles. Each handle has one owner. The memory beneath is counted, so
 * handles may be freed in any order, also while work on them is in flight.
 *
 * A handle that is made inside a scope belongs to the thread's innermost scope, which frees it at
 * its end; only that thread may free it sooner, or keep it. Outside any scope it is the caller's.
 *
 *     ga_scope scope = ga_scope_begin();
 *     ga_array *centred = ga_subtract(GA_LAZY, x, ga_mean(GA_NEW, x, GA_ALL_AXES));
 *     return ga_scope_return(scope, ga_abs(GA_NEW, centred));
 *
 * A loop needs a scope of its own, or its handles pile up. ga_scope_end takes that scope's failure
 * with it, and no outer check will see it. So either act on its status:
 *
 *     ga_status status = GA_OK;
 *     for (int step = 0; step < steps && status == GA_OK; step++) {
 *         ga_scope scope = ga_scope_begin();
 *         advance(state);
 *         status = ga_scope_end(scope);
 *     }
 *
 * or end it with ga_scope_return, which passes the failure up to the enclosing scope:
 *
 *     for (int step = 0; step < steps; step++) {
 *         ga_scope scope = ga_scope_begin();
 *         advance(state);
 *         if (!ga_scope_return(scope, state))
 *             break;
 *     } */
#pragma once

#include <gpuarray/error.h>

typedef struct ga_scope {
    uint64_t id;
} ga_scope;

/* Opens a scope on this thread. Only one inside another can fail to open: its handles then go to
 * that other, and the call that ends it fails too. */
GA_API ga_scope ga_scope_begin(void);

/* Ends the scope and any still open inside it, and frees their handles. Returns the first failure
 * in them that ga_clear_error has not cleared; the enclosing scope does not see it. If the last
 * failure was cleared, this one takes its place in ga_last_status and ga_last_error. Does not wait,
 * unless it frees the last handle of a queue.
 * A scope that has ended, or is another thread's, is GA_ERR_ARGUMENT. */
GA_API ga_status ga_scope_end(ga_scope s);

/* Ends the scope likewise, but hands `result` to the enclosing scope, or to the caller if there is
 * none. A handle that the scope does not own is just returned. After a failure in the scope nothing
 * is handed over: it returns NULL, and the failure becomes the enclosing scope's. There it
 * counts as one, which one ga_clear_error handles. */
GA_API ga_array *ga_scope_return(ga_scope s, ga_array *result);

/* Takes a handle out of its scope for good, and returns it: the caller now frees it. Do this before
 * storing a handle or giving it to another thread. */
GA_API ga_array *ga_keep(ga_array *a);

/* Frees a handle, whether or not a scope owns it; NULL is fine. Its views and recipes live on. */
GA_API void ga_free(ga_array *a);
