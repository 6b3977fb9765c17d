/* Recursive doubling: once each half of the subgroup has its own result, every rank gets the other
 * half's from one of its members. For n ranks that takes about log2(n) rounds, in each of which a
 * rank sends one or two messages. */
#include "mpi/allreduce.h"

#include <gpuarray/gpuarray.h>

#include "mpi/exchange.h"
#include "mpi/operand.h"

typedef struct pairing {
    ga_subgroup halves[2];
    int64_t size;
} pairing;

/* The results of the halves become the two rows of a pair. */
static bool route_halves(const void *plan, int64_t wave, int from, int to, ga_block *block)
{
    (void)wave;
    const pairing *p = plan;
    const int own = ga_subgroup_has(p->halves[1], to);
    const ga_subgroup ours = p->halves[own], theirs = p->halves[!own];
    if (!ga_subgroup_has(ours, to))
        return false;
    const int place = (to - ours.first) / ours.stride;
    if (from != to && from != theirs.first + place % theirs.count * theirs.stride)
        return false;
    block->source = block->target = ga_box_of(2, (int64_t[]){1, p->size});
    block->target.start[0] = from == to ? own : !own;
    return true;
}

static void combine(ga_collective *call, const ga_allreduce *allreduce, ga_subgroup subgroup,
                    ga_array *row, ga_array *pair)
{
    if (subgroup.count == 1)
        return;
    const int half = subgroup.count / 2;
    pairing p = {.halves = {{subgroup.first, subgroup.stride, half},
                            {subgroup.first + half * subgroup.stride, subgroup.stride,
                             subgroup.count - half}},
                 .size = allreduce->size};
    combine(call, allreduce, p.halves[ga_subgroup_has(p.halves[1], call->team->rank)], row, pair);
    ga_exchange_run(call, &(ga_exchange){.dtype = allreduce->dtype,
                                         .waves = 1,
                                         .source = row,
                                         .target = pair,
                                         .route = route_halves,
                                         .plan = &p});
    if (!ga_is_sound(call))
        return;
    const bool takes_dtype = allreduce->op == GA_REDUCE_SUM || allreduce->op == GA_REDUCE_PROD;
    const ga_reduce_opts *options =
        GA_REDUCE_OPTS(.axes = GA_AXES(0), .keepdims = true,
                       .dtype = takes_dtype ? allreduce->dtype : GA_AUTO);
    ga_note(call, ga_status_of(ga_reduce(row, allreduce->op, pair, options)));
}

void ga_allreduce_run(ga_collective *call, const ga_allreduce *allreduce, ga_array *partial)
{
    ga_array *row = NULL, *pair = NULL;
    if (ga_is_sound(call)) {
        row = ga_reshape(partial, GA_SHAPE(1, allreduce->size));
        pair = ga_empty(call->team->queue, allreduce->dtype, GA_SHAPE(2, allreduce->size));
        ga_note(call, ga_status_of(row ? pair : NULL));
    }
    combine(call, allreduce, allreduce->subgroup, row, pair);
    ga_free(row);
    ga_free(pair);
}
