/* Other ways to cut a graph. The partition stores a value only once it cannot fuse, and may by then
 * have to store a large one. These ways store small values from the start, and the planner keeps
 * whichever plan moves the fewest bytes.
 *
 * For example, {y, ifft(g(s))} and {error, sum(abs2(s))} with s = fft(x) fit no one kernel, so the
 * partition stores s. If each row's sum is stored early, it shares the kernel of y, and a small
 * launch adds those sums up. */
#pragma once

#include "engine/stage/graph.h"

typedef enum ga_early_stores {
    GA_STORE_NOTHING_EARLY,
    GA_STORE_ROW_RESULTS,   /* what each row gives to a reduction over the rows */
    GA_STORE_PLANE_RESULTS, /* the same, where transforms on two axes make planes */
    GA_STORE_REDUCTIONS,    /* so that those over the same data share a pass */
    GA_EARLY_STORE_KINDS,
} ga_early_stores;

/* Adds to `graph->early` what is to be stored for a reduction. Gives a view to compute in the
 * reduction's place, or NULL. */
ga_status ga_store_early(ga_graph *graph, ga_early_stores kind, const ga_view *use,
                         const ga_view **replacement);
