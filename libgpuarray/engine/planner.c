#include "engine/planner.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/memory.h"
#include "engine/codegen/label.h"
#include "engine/fusion/order.h"
#include "engine/library/clfft_step.h"
#include "engine/row/chain.h"

static ga_status plan_piece(const ga_lowering_input *input, ga_graph *graph, const ga_piece *piece,
                            ga_lowered *lowered, ga_plan *plan)
{
    if (!piece->emitter) {
        ga_vertex *vertex = &graph->vertices[piece->targets[0]->vertex];
        const ga_vertex *staged = &graph->vertices[ga_vertex_of(graph, vertex->node->inputs)];
        return ga_plan_clfft(plan, vertex->node, staged->memory, &vertex->memory);
    }
    GA_TRY(ga_lower(input, piece->targets, piece->count, piece->matches_from_last, GA_MAX_CORES,
                    lowered));
    ga_stage_measure_streams(&lowered->stage);
    const int stored = piece->targets[0]->vertex;
    const char *why = stored == GA_NONE ? NULL : graph->vertices[stored].why_stored;
    return piece->emitter->plan(&(ga_planner){input->traits, input->bindings, plan, why},
                                &lowered->stage);
}

/* The pool would refuse them too, but only after the plan's kernels had been built. */
static ga_status check_temporaries(const ga_plan *plan, int64_t most_bytes)
{
    for (int k = 0; k < plan->temporary_count; k++)
        if (plan->temporaries[k].bytes > most_bytes)
            return ga_fail(GA_ERR_MEMORY,
                           "the work needs a temporary of %" PRId64
                           " bytes, and the device's largest buffer has %" PRId64,
                           plan->temporaries[k].bytes, most_bytes);
    return GA_OK;
}

static ga_status run_passes(const ga_lowering_input *input, ga_graph *graph, ga_outputs buffered,
                            ga_plan *plan, ga_outputs *hazards)
{
    ga_roots roots = {.buffered = buffered};
    ga_piece *pieces;
    int count;
    GA_TRY(ga_rewrite(input->traits, input->job, &roots, graph));
    GA_TRY(ga_partition(input, graph, &roots, &pieces, &count));
    GA_TRY(ga_order(input, graph, plan, pieces, &count, hazards));
    if (*hazards)
        return GA_OK;

    ga_lowered *lowered = ga_reallocate(NULL, 1, sizeof *lowered);
    ga_status status = lowered ? GA_OK : GA_ERR_MEMORY;
    for (int k = 0; k < count && status == GA_OK; k++)
        status = plan_piece(input, graph, &pieces[k], lowered, plan);
    free(lowered);
    GA_TRY(status);
    GA_TRY(ga_chain_sweeps(&(ga_planner){input->traits, input->bindings, .plan = plan}));
    GA_TRY(check_temporaries(plan, input->traits->max_buffer_bytes));
    return ga_plan_share_temporaries(plan);
}

/* A value that would be read too late goes through a temporary at the next attempt. */
ga_status ga_make_plan(const ga_traits *traits, const ga_job *job, const ga_bindings *bindings,
                       ga_plan **plan)
{
    for (ga_outputs buffered = 0, hazards = 0;; buffered |= hazards) {
        ga_graph graph = {0};
        const ga_lowering_input input = {traits, job, bindings, &graph};
        *plan = ga_plan_new(bindings->output_slots);
        ga_status status =
            *plan ? run_passes(&input, &graph, buffered, *plan, &hazards) : GA_ERR_MEMORY;
        ga_graph_free(&graph);
        if (status == GA_OK && !hazards)
            return GA_OK;
        ga_plan_release(*plan);
        *plan = NULL;
        GA_TRY(status);
    }
}
