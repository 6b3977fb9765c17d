/* An emitter turns stages of one kind into launches. */
#pragma once

#include "engine/plan.h"

typedef struct ga_planner {
    const ga_traits *traits;
    const ga_bindings *bindings;
    ga_plan *plan;
    const char *why; /* the stage's results are stored, unless they are outputs */
} ga_planner;

/* Both functions use the stage up. */
typedef struct ga_emitter {
    const char *(*refuses)(const ga_traits *traits, ga_stage *stage); /* why, or NULL */
    ga_status (*plan)(ga_planner *planner, ga_stage *stage);
} ga_emitter;

extern const ga_emitter ga_map_emitter, ga_reduce_emitter, ga_scan_emitter, ga_four_step_emitter,
    ga_row_emitter, ga_matmul_emitter, ga_sort_emitter, ga_totals_emitter, ga_compact_emitter,
    ga_fir_emitter, ga_iir_emitter, ga_stencil_emitter;

/* Whether a core is a matrix product that is worth a kernel of its own. Other emitters would take
 * it as a reduction, which reads both factors again for every result. */
bool ga_has_deep_product(const ga_stage *stage);

/* The first emitter that accepts a stage, or else NULL and the reason of the most general one. */
const ga_emitter *ga_find_emitter(const ga_traits *traits, const ga_stage *stage, ga_stage *scratch,
                                  const char **why);
