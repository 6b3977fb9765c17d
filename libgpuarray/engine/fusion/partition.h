/* The second pass: decides which vertices are stored, and which targets share a stage. */
#pragma once

#include "engine/emitter.h"
#include "engine/fusion/rewrite.h"

/* The targets of one stage. */
typedef struct ga_piece {
    int count; /* 0 once the piece has been split, or merged into another */
    const ga_target *targets[GA_MAX_STORES];
    bool matches_from_last;    /* as ga_lower takes it */
    const ga_emitter *emitter; /* NULL for a transform that clFFT does, which has no stage */
} ga_piece;

/* A vertex that the piece stores, or GA_NONE if it writes only outputs. */
static inline int ga_piece_stored_vertex(const ga_piece *piece)
{
    for (int k = 0; k < piece->count; k++)
        if (piece->targets[k]->vertex != GA_NONE)
            return piece->targets[k]->vertex;
    return GA_NONE;
}

/* Marks the graph's stored vertices, and gives the pieces in its arena, in no order. No core is in
 * two of them, and an emitter accepts each. */
ga_status ga_partition(const ga_lowering_input *input, ga_graph *graph, const ga_roots *roots,
                       ga_piece **pieces, int *count);
