/* Cuts a job's graph into stages, and has each stage's core add its launches to the plan. Planning
 * is a pure function of the job's structure and the device's traits. */
#pragma once

#include "base/arena.h"
#include "engine/plan.h"

/* `*plan` is NULL after a failure. */
ga_status ga_make_plan(const ga_traits *traits, const ga_job *job, const ga_bindings *bindings,
                       ga_plan **plan);

/* ---- For the parts of the planner ---- */

/* What has been decided of a node. */
typedef struct ga_node_note {
    ga_memory memory;         /* the memory that holds it, if one does */
    int64_t offset;           /* of its first element there */
    const ga_view *rewritten; /* what it is computed as, if it is not as it stands */
    int height;               /* the nodes on its longest way down to memory; 0 until known */
    int uses;                 /* as an input in the job's graph */
} ga_node_note;

/* Where the output overlaps the inputs in a way that matters, planning starts again with more. */
typedef enum ga_caution {
    GA_NO_CAUTION,
    GA_WRITE_OUT_LAST, /* the output holds no intermediate result */
    GA_READ_ALL_FIRST, /* the result goes through a temporary */
} ga_caution;

typedef struct ga_planner {
    const ga_traits *traits;
    const ga_job *job;
    const ga_bindings *bindings;
    ga_plan *plan;
    ga_arena arena; /* for rewritten nodes */

    ga_address_map noted;
    ga_node_note *notes;

    ga_caution caution;
    bool out_written; /* by a step so far */
    bool hazard;      /* a step may read what another, or itself, has written over */
} ga_planner;

/* Where a stage's result goes. */
typedef struct ga_target {
    ga_memory memory;
    ga_dtype dtype;
    ga_layout layout;
    bool is_whole_out;
} ga_target;

/* Valid until the next note is made. NULL if memory runs out. */
ga_node_note *ga_planner_note(ga_planner *planner, const ga_node *node);

/* Plans a node into a C-contiguous temporary, which its note then names, unless it is in memory
 * already. */
ga_status ga_planner_materialise(ga_planner *planner, const ga_node *node);

/* The same for a staged transform, which no stage can compute. */
ga_status ga_plan_clfft(ga_planner *planner, const ga_node *node, ga_memory *memory);

/* Each turns a stage whose first core is of its kind into launches, and uses the stage up. */
ga_status ga_plan_map(ga_planner *planner, ga_stage *stage);
ga_status ga_plan_reduce(ga_planner *planner, ga_stage *stage);
ga_status ga_plan_scan(ga_planner *planner, ga_stage *stage);
ga_status ga_plan_fft(ga_planner *planner, ga_stage *stage); /* also under a reduction */
