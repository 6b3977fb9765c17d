/* The first pass: lists a job's graph, with its fallbacks in place, and analyses it. */
#pragma once

#include "engine/fusion/early_stores.h"
#include "engine/stage/lower.h"

/* What is to be computed for each of the job's outputs. */
typedef struct ga_roots {
    const ga_view *values[GA_MAX_COPIES];
    const ga_view *positions;
    ga_outputs buffered;   /* given: those whose values must be stored before they are copied out */
    ga_early_stores early; /* given too */
} ga_roots;

/* Fills in an empty graph. Free it with ga_graph_free, after a failure too. */
ga_status ga_rewrite(const ga_traits *traits, const ga_job *job, ga_roots *roots, ga_graph *graph);
void ga_graph_free(ga_graph *graph);

/* Of a vertex and the light work that all its uses pass through before the vertex `limit`, the one
 * that takes the fewest bytes to store. Of equals it is the first, or else the last, which saves
 * several readers from each repeating that work. */
int ga_cheapest_to_store(const ga_graph *graph, int vertex, int limit, bool prefers_last);
