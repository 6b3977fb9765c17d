#include "engine/planner.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/memory.h"
#include "engine/codegen/label.h"
#include "engine/fusion/order.h"
#include "engine/library/clfft_step.h"
#include "engine/row/chain.h"

enum {
    LAUNCH_BYTES = 64 << 10, /* what two cores of a CPU move in the 5 microseconds of a launch */
    MOST_REPLANNED = 512,    /* vertices: a larger graph is planned only once */
};
#define LEAST_GAIN 0.1 /* of the cost, as kernels differ by as much in their rates */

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
    const char *why = NULL;
    for (int k = 0; k < piece->count && !why; k++) {
        const int stored = piece->targets[k]->vertex;
        if (stored != GA_NONE && !graph->vertices[stored].is_final)
            why = graph->vertices[stored].why_stored;
    }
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

static ga_status run_passes(const ga_lowering_input *input, ga_graph *graph, ga_roots *roots,
                            ga_plan *plan, ga_outputs *hazards)
{
    ga_piece *pieces;
    int count;
    GA_TRY(ga_rewrite(input->traits, input->job, roots, graph));
    if (roots->early != GA_STORE_NOTHING_EARLY && graph->early.count == 0)
        return GA_OK;
    GA_TRY(ga_partition(input, graph, roots, &pieces, &count));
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

    return ga_plan_share_temporaries(plan);
}

/* What ga_make_plan knows of one plan. */
typedef struct candidate {
    ga_plan *plan;
    int vertex_count;
    bool has_reduction;
} candidate;

/* A value that would be read too late goes through a temporary at the next attempt. The plan has
 * no steps if `early` finds nothing to store. */
static ga_status plan_with(ga_lowering_input input, ga_early_stores early, candidate *made)
{
    for (ga_outputs buffered = 0, hazards = 0;; buffered |= hazards) {
        ga_graph graph = {0};
        input.graph = &graph;
        ga_plan *plan = ga_plan_new(input.bindings->output_slots);
        const ga_status status =
            plan ? run_passes(&input, &graph, &(ga_roots){.buffered = buffered, .early = early},
                              plan, &hazards)
                 : GA_ERR_MEMORY;
        *made = (candidate){.vertex_count = graph.indices.count};
        for (int k = 0; k < graph.indices.count; k++)
            made->has_reduction |= graph.vertices[k].node->kind == GA_NODE_REDUCE;
        ga_graph_free(&graph);
        if (status == GA_OK && !hazards) {
            made->plan = plan;
            return GA_OK;
        }
        ga_plan_release(plan);
        GA_TRY(status);
        if (!(hazards & ~buffered))
            return ga_fail(GA_ERR_LIMIT, "no order of the launches reads each input in time");
    }
}

/* The bytes that a plan moves, with each launch counted as some more. */
static double cost_of(const ga_plan *plan)
{
    double cost = 0;
    for (int k = 0; k < plan->step_count; k++)
        cost += (double)plan->steps[k].bytes + LAUNCH_BYTES;
    return cost;
}

/* Only a plan with two launches that each move much can gain from early stores. */
static bool may_gain(const candidate *first)
{
    int large = 0;
    for (int k = 0; k < first->plan->step_count; k++)
        large += first->plan->steps[k].bytes >= LAUNCH_BYTES;
    return large >= 2 && first->has_reduction && first->vertex_count <= MOST_REPLANNED;
}

/* A way that cannot be planned is passed over. Running out of memory is a failure, so that a job
 * always gets the same plan, and with it the same bits. */
static ga_status try_early_stores(ga_lowering_input input, ga_plan **best)
{
    double to_beat = (1 - LEAST_GAIN) * cost_of(*best);
    for (ga_early_stores early = 1; early < GA_EARLY_STORE_KINDS; early++) {
        candidate other = {0};
        const bool was_muted = ga_mute_failures(true);
        const ga_status status = plan_with(input, early, &other);
        ga_mute_failures(was_muted);
        if (status == GA_ERR_MEMORY)
            return ga_fail(status, "there is no memory to plan the work");
        if (status == GA_OK && other.plan->step_count > 0 && cost_of(other.plan) < to_beat) {
            to_beat = cost_of(other.plan);
            ga_plan *const worse = *best;
            *best = other.plan;
            other.plan = worse;
        }
        ga_plan_release(other.plan);
    }
    return GA_OK;
}

ga_status ga_make_plan(const ga_traits *traits, const ga_job *job, const ga_bindings *bindings,
                       ga_plan **plan)
{
    const ga_lowering_input input = {traits, job, bindings, NULL};
    candidate first;
    *plan = NULL;
    GA_TRY(plan_with(input, GA_STORE_NOTHING_EARLY, &first));
    ga_status status = may_gain(&first) ? try_early_stores(input, &first.plan) : GA_OK;
    if (status == GA_OK)
        status = check_temporaries(first.plan, traits->max_buffer_bytes);
    if (status == GA_OK)
        *plan = first.plan;
    else
        ga_plan_release(first.plan);
    return status;
}
