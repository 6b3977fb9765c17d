/* What the parts of ga_lower share. The graph is walked with a stack of frames. A node's step
 * function is called until it gives the node's value; before that, each call asks for one input. */
#pragma once

#include "engine/stage/lower.h"
#include "engine/stage/position.h"

enum {
    GA_PENDING = -2,       /* in place of a value: an input has been asked for, or lowering stops */
    GA_DEEPEST_STAGE = 128 /* in nodes */
};

typedef struct ga_frame {
    const ga_view *view; /* that leads to the node */
    int vertex;
    const ga_position *at; /* in the node */
    ga_dtype dtype;        /* that the node's bytes are seen as */
    ga_dtype wanted;       /* by its consumer */
    int cost_before;

    int done; /* inputs that have been lowered */
    int values[GA_MAX_OPERANDS];

    /* For the step function. */
    const ga_position *along;
    int first, last;
} ga_frame;

typedef struct ga_request {
    const ga_view *view;
    const ga_position *offsets; /* in the view's source */
    ga_dtype dtype;             /* that the source is seen as */
    ga_dtype wanted;
} ga_request;

typedef struct ga_lowering {
    const ga_lowering_input *input;
    const ga_vertex *vertices;
    ga_lowered *result;
    ga_stage *stage;
    ga_positions positions;
    int most_cores;
    bool matches_from_last;

    const ga_target *target;
    int target_axes[GA_MAX_RANK]; /* the stage's axis for each of the target's, or GA_NONE */
    int root;                     /* its vertex */

    ga_request request;
    int open_core; /* the fused core whose operand is being lowered, or GA_NONE */
    int costliest, greatest_cost;
    int depth;

    ga_frame frames[GA_DEEPEST_STAGE];

    /* For each of the result's vertices, and for each of its cores. */
    struct {
        const ga_position *at;
        ga_dtype dtype;
        int value;
    } known[GA_MAX_INSTRUCTIONS];
    struct {
        const ga_position *line;
        ga_core *core;
    } fused[GA_MAX_CORES];
} ga_lowering;

/* These three return GA_PENDING. The first asks for a view's source at some offsets, cast to a
 * dtype, and the second for the view's own C-order positions. */
int ga_lower_offsets(ga_lowering *lowering, const ga_view *view, const ga_position *offsets,
                     ga_dtype dtype);
int ga_lower_view(ga_lowering *lowering, const ga_view *view, const ga_position *at,
                  ga_dtype dtype);
int ga_lowering_cut(ga_lowering *lowering, int vertex, const char *why);

/* Reads a frame's vertex from its memory. */
int ga_lower_stored(ga_lowering *lowering, const ga_frame *frame);

/* An axis of this extent that is not among `taken`: `preferred` if that is one, and a new one only
 * if the stage has none. Sharing axes lets value numbering share what is computed along them. */
int ga_lowering_find_axis(ga_lowering *lowering, int64_t extent, ga_stage_axes taken,
                          int preferred);

/* What the step functions of all cores share. The first gives the place of the frame's vertex among
 * the fused cores, which is their count if it is new. The second gives the start of each line, in
 * the node. The third adds the core, or else stops the lowering and gives NULL; `*offsets` are the
 * starts of the lines in the first input. */
int ga_lowering_find_core(const ga_lowering *lowering, const ga_frame *frame);
const ga_position *ga_lowering_line(ga_lowering *lowering, const ga_frame *frame);
ga_core *ga_lowering_open_core(ga_lowering *lowering, ga_frame *frame, ga_instruction_kind kind,
                               const ga_position *line, ga_position **offsets);

/* The starts of a core's lines in one of its inputs. */
ga_position *ga_lowering_input_lines(ga_lowering *lowering, const ga_frame *frame, int input);

typedef int ga_step_function(ga_lowering *lowering, ga_frame *frame);
ga_step_function ga_lower_gather, ga_lower_concat, ga_lower_reinterpreted, ga_lower_core,
    ga_lower_filter;
