/* A job's graph as planning sees it: its nodes in topological order, each with what has been found
 * out and decided about it. */
#pragma once

#include "base/address_map.h"
#include "base/arena.h"
#include "engine/stage/stage.h"

typedef struct ga_vertex {
    const ga_node *node;
    const ga_view *replacement; /* what it is computed as, if that is not the node itself */

    ga_box needed;   /* holds every element that the job uses */
    int dominator;   /* the nearest vertex that all its uses pass through, or GA_NONE */
    int depth;       /* the most cores on a way down from here, with its own */
    double priority; /* the most bytes that it would take to store one of those cores */
    uint64_t hash;   /* of its structure. It ignores sizes, and the order of operands */
    int64_t *starts; /* of a concatenation's parts, and then its extent */

    bool is_early;      /* it is among the graph's `early` */
    bool follows_early; /* it is computed from one that is */

    /* A stored vertex has its needed box in memory, in C order. */
    const char *why_stored; /* or NULL */
    bool is_final;          /* its memory is an output, whose value it is */
    ga_memory memory;
    int64_t offset;
} ga_vertex;

typedef struct ga_graph {
    ga_arena arena;
    ga_address_map indices; /* of the nodes */
    ga_vertex *vertices;    /* each after its inputs */
    ga_address_map early;   /* the nodes that fusion/early_stores.h has chosen to store */
} ga_graph;

/* GA_NONE if the view is not of a node, or is empty. */
static inline int ga_vertex_of(const ga_graph *graph, const ga_view *view)
{
    return view->source == GA_SOURCE_NODE ? ga_address_find(&graph->indices, view->node) : GA_NONE;
}

static inline bool ga_vertex_is_core(const ga_vertex *vertex)
{
    return !vertex->replacement && ga_node_is_core(vertex->node);
}

static inline double ga_vertex_bytes(const ga_vertex *vertex)
{
    return (double)ga_box_size(&vertex->needed) * (double)ga_dtype_bytes(vertex->node->dtype);
}

/* Of the parts of a concatenation, the one that holds a coordinate. */
static inline int ga_vertex_part_at(const ga_vertex *vertex, int64_t coordinate)
{
    int part = 0;
    for (int end = vertex->node->input_count; end - part > 1;) {
        const int middle = (part + end) / 2;
        *(vertex->starts[middle] <= coordinate ? &part : &end) = middle;
    }
    return part;
}
