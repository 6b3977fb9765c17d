/* Lowers a part of a graph to one stage. This is a pure function: it decides nothing, and changes
 * nothing but its result. Whether a kernel can run the stage is for the emitters to say. */
#pragma once

#include "engine/binding.h"
#include "engine/stage/graph.h"

/* Some elements to compute, and where they go. */
typedef struct ga_target {
    const ga_view *value;
    ga_layout elements; /* the value's layout, or a box of it */

    /* They go to a stored vertex, or else to one of the job's outputs. */
    int vertex, output;
    ga_layout layout; /* in the vertex's memory, or in the output's buffer */

    /* If set, the value is scattered, as a ga_job's is, by GA_DO_WRITE_AT or one of its kin. */
    const ga_view *positions;
    ga_instruction_kind scatter;

    int64_t siblings; /* about how many targets its value has been split into */
} ga_target;

/* A concatenation that could be read one part at a time, if a target were split along an axis. */
typedef struct ga_split {
    int vertex; /* or GA_NONE */
    int axis;
    int64_t first, step; /* the target's element k lies at first + step * k in the concatenation */
} ga_split;

/* A core of the graph that the stage computes. */
typedef struct ga_fused_core {
    int vertex;
    int consumer; /* the fused core whose operand it was first met in, or GA_NONE */
} ga_fused_core;

typedef struct ga_lowered {
    /* If there is a cut or a split, the stage is unfinished. */
    int cut; /* a vertex that must be stored, or GA_NONE */
    const char *why;
    ga_split split;
    bool is_oversized; /* it is too large, and has nothing that a cut could take away */

    bool has_more_cores; /* than it was allowed */

    int core_count, vertex_count;
    ga_fused_core cores[GA_MAX_CORES]; /* in the order in which they were met */
    int vertices[GA_MAX_INSTRUCTIONS]; /* all that the stage computes */
    ga_stage stage;
} ga_lowered;

typedef struct ga_lowering_input {
    const ga_traits *traits;
    const ga_job *job;
    const ga_bindings *bindings;
    const ga_graph *graph;
} ga_lowering_input;

/* Later targets share the first one's axes where the extents agree, matching them from the first
 * axis or from the last.
 *
 * Operands are visited in an order that depends on what they hold, from the one that would cost
 * most to store. Cores after the first `most_cores` are read as if they were stored. */
ga_status ga_lower(const ga_lowering_input *input, const ga_target *const *targets, int count,
                   bool matches_from_last, int most_cores, ga_lowered *result);
