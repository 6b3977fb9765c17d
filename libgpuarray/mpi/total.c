/* By halves: once each half of the crew has its own total, every rank gets that of the other half
 * from one of its members. That is about log2(crew) rounds, of one or two messages a rank. */
#include "mpi/total.h"

#include <gpuarray/gpuarray.h>

#include "mpi/exchange.h"
#include "mpi/operand.h"

typedef struct pairing {
    ga_crew halves[2];
    int64_t size;
} pairing;

/* The totals of the halves become the two rows of a pair. */
static bool route_totals(const void *plan, int64_t wave, int from, int to, ga_block *block)
{
    (void)wave;
    const pairing *p = plan;
    const int own = ga_crew_has(p->halves[1], to);
    const ga_crew ours = p->halves[own], theirs = p->halves[!own];
    if (!ga_crew_has(ours, to))
        return false;
    const int place = (to - ours.first) / ours.stride;
    if (from != to && from != theirs.first + place % theirs.count * theirs.stride)
        return false;
    block->source = block->target = ga_box_of(2, (int64_t[]){1, p->size});
    block->target.start[0] = from == to ? own : !own;
    return true;
}

static void combine(ga_collective *call, const ga_total *total, ga_crew crew, ga_array *row,
                    ga_array *pair)
{
    if (crew.count == 1)
        return;
    const int half = crew.count / 2;
    pairing p = {.halves = {{crew.first, crew.stride, half},
                            {crew.first + half * crew.stride, crew.stride, crew.count - half}},
                 .size = total->size};
    combine(call, total, p.halves[ga_crew_has(p.halves[1], call->team->rank)], row, pair);
    ga_exchange_run(call, &(ga_exchange){.dtype = total->dtype,
                                         .waves = 1,
                                         .source = row,
                                         .target = pair,
                                         .route = route_totals,
                                         .plan = &p});
    if (!ga_is_sound(call))
        return;
    const bool takes_dtype = total->op == GA_REDUCE_SUM || total->op == GA_REDUCE_PROD;
    const ga_reduce_opts *options = GA_REDUCE_OPTS(.axes = GA_AXES(0), .keepdims = true,
                                                   .dtype = takes_dtype ? total->dtype : GA_AUTO);
    ga_note(call, ga_status_of(ga_reduce(row, total->op, pair, options)));
}

void ga_total_up(ga_collective *call, const ga_total *total, ga_array *partial)
{
    ga_array *row = NULL, *pair = NULL;
    if (ga_is_sound(call)) {
        row = ga_reshape(partial, GA_SHAPE(1, total->size));
        pair = ga_empty(call->team->queue, total->dtype, GA_SHAPE(2, total->size));
        ga_note(call, ga_status_of(row ? pair : NULL));
    }
    combine(call, total, total->crew, row, pair);
    ga_free(row);
    ga_free(pair);
}
