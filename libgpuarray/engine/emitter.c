#include "engine/emitter.h"

#include "base/integer.h"

/* A check of an index also runs on the lanes that a kernel drops. What a core leaves in those lanes
 * is no element of the user's, and could raise a false fault. */
static bool checks_result_of_core(const ga_stage *stage)
{
    for (int value = 0; value < stage->instruction_count && stage->core_count > 0; value++) {
        const ga_op *op = stage->instructions[value].op;
        if (op && ga_op_raises_faults(op) && ga_stage_cores_behind(stage, value))
            return true;
    }
    return false;
}

static const char *why_all_refuse(const ga_stage *stage)
{
    if (checks_result_of_core(stage))
        return "it holds indices that must be checked";
    if (stage->core_count > 0 && stage->streams[ga_stage_out(stage)].gathered)
        return "it is scattered";
    if (stage->core_count > 1 && ga_has_deep_product(stage))
        return "a matrix product has a kernel of its own";
    return NULL;
}

/* Some cores run only in an emitter of their own. */
static const ga_emitter *find_sole_emitter(const ga_stage *stage)
{
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++) {
        if (core->kind == GA_DO_SORT)
            return &ga_sort_emitter;
        if (core->kind == GA_DO_FILTER)
            return core->node->kind == GA_NODE_FIR ? &ga_fir_emitter : &ga_iir_emitter;
    }
    return NULL;
}

const ga_emitter *ga_find_emitter(const ga_traits *traits, const ga_stage *stage, ga_stage *scratch,
                                  const char **why)
{
    static const ga_emitter *const emitters[] = {
        &ga_totals_emitter, &ga_compact_emitter,   &ga_stencil_emitter,
        &ga_map_emitter,    &ga_matmul_emitter,    &ga_reduce_emitter,
        &ga_scan_emitter,   &ga_four_step_emitter, &ga_row_emitter,
    };
    *why = why_all_refuse(stage);
    if (*why)
        return NULL;
    const ga_emitter *sole = find_sole_emitter(stage);
    for (int k = 0; k < (sole ? 1 : GA_LENGTH(emitters)); k++) {
        const ga_emitter *emitter = sole ? sole : emitters[k];
        ga_stage_copy(scratch, stage);
        *why = emitter->refuses(traits, scratch);
        if (!*why)
            return emitter;
    }
    return NULL;
}
