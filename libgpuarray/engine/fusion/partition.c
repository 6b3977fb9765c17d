/* One rule decides fusion: a core joins a stage if some emitter still accepts the stage, and no
 * other stage computes that core. Whatever cannot join is stored, and becomes a target itself.
 *
 * For example, take p / max(p) over all of p = abs2(fft(x)). The output's stage takes the FFT, but
 * no emitter accepts it with the maximum too, which is therefore stored. The maximum's stage wants
 * the same FFT, and the two stages cannot merge. So p is stored, being smaller than the spectrum,
 * and both stages are lowered again to read it. */
#include "engine/fusion/partition.h"

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "layout/rearrange.h"
#include "recipe/draft.h"

enum {
    MOST_FUSED_CORES = 24,
    MERGE_WINDOW = 8, /* earlier pieces that each one is tried with */
};

/* Targets of one family never depend on one another, so they may share a stage. A stored
 * reduction's family is REDUCTIONS plus its depth. Early stores are of the outputs' family. Each
 * family is divided in two by whether a target follows an early store. */
enum { NO_FAMILY, OUTPUTS, BUFFERS, REDUCTIONS };

typedef struct entry {
    ga_piece piece;
    int family;
    bool follows_early, is_settled;

    /* Once it is settled. */
    int vertex_count, input_count;
    int *vertices; /* that it computes */
    ga_memory *inputs;
    bool has_core;
} entry;

typedef struct partition {
    const ga_lowering_input *input;
    ga_graph *graph;
    entry *entries;
    int count, first_unsettled;
    int *owners; /* for each vertex that is a core, the entry that computes it, plus 1 */
    ga_lowered lowered;
    ga_stage scratch;
} partition;

/* ---- Entries ---- */

static ga_status add_entry(partition *p, const ga_target *target, int family)
{
    entry *entries = ga_grow(p->entries, p->count, sizeof *entries);
    if (!entries)
        return GA_ERR_MEMORY;
    p->entries = entries;
    target = ga_arena_duplicate(&p->graph->arena, target, sizeof *target);
    if (!target)
        return GA_ERR_MEMORY;
    const int root = ga_vertex_of(p->graph, target->value);
    const ga_vertex *vertex = root == GA_NONE ? NULL : &p->graph->vertices[root];
    const bool follows =
        vertex && (vertex->follows_early || (vertex->is_early && root != target->vertex));
    entries[p->count++] = (entry){{1, .targets = {target}}, family, .follows_early = follows};
    return GA_OK;
}

/* The winners are cleared and then raised, by two scatters. */
static ga_status add_election(partition *p, ga_target target, const ga_node *node)
{
    ga_view *zeros = ga_arena_allocate(&p->graph->arena, 1, sizeof *zeros);
    if (!zeros)
        return GA_ERR_MEMORY;
    ga_view_filled(zeros, GA_I32, ga_value_signed(0), &node->inputs[0].layout);
    target.positions = &node->inputs[0];
    for (int round = 0; round < 2; round++) {
        target.value = round ? &node->inputs[1] : zeros;
        target.elements = target.value->layout;
        target.scatter = round ? GA_DO_RAISE_AT : GA_DO_WRITE_AT;
        GA_TRY(add_entry(p, &target, NO_FAMILY));
    }
    return GA_OK;
}

static ga_status add_stored_vertex(partition *p, int index, int family)
{
    const ga_vertex *vertex = &p->graph->vertices[index];
    ga_view *whole = ga_arena_allocate(&p->graph->arena, 1, sizeof *whole);
    if (!whole)
        return GA_ERR_MEMORY;
    ga_view_of_node(whole, (ga_node *)vertex->node);
    ga_target target = {whole, whole->layout, index, GA_NONE, .siblings = 1};
    ga_layout_narrow_to(&target.elements, &vertex->needed);
    ga_layout_contiguous(&target.layout, vertex->needed.rank, vertex->needed.shape);
    if (vertex->node->kind == GA_NODE_WINNERS)
        return add_election(p, target, vertex->node);
    if (vertex->node->kind == GA_NODE_TOTALS) {
        target.positions = &vertex->node->inputs[0];
        target.value = &vertex->node->inputs[1];
        target.elements = target.value->layout;
        target.scatter = GA_DO_ADD_AT;
    }

    if (vertex->is_early && !vertex->follows_early)
        family = OUTPUTS;
    else if (vertex->node->kind == GA_NODE_REDUCE)
        family = REDUCTIONS + vertex->depth;
    GA_TRY(add_entry(p, &target, family));
    p->entries[p->count - 1].is_settled =
        vertex->node->kind == GA_NODE_FFT && vertex->node->fft.staged;
    return GA_OK;
}

static void set_owner(partition *p, const entry *e, int owner)
{
    for (int k = 0; k < e->vertex_count; k++)
        if (ga_vertex_is_core(&p->graph->vertices[e->vertices[k]]))
            p->owners[e->vertices[k]] = owner + 1;
}

/* A merged piece comes apart, as its targets may no longer belong together. */
static ga_status unsettle(partition *p, int index)
{
    const entry old = p->entries[index];
    set_owner(p, &old, GA_NONE);
    p->entries[index] = (entry){
        {1, .targets = {old.piece.targets[0]}}, old.family, .follows_early = old.follows_early};
    p->first_unsettled = (int)ga_lesser(p->first_unsettled, index);
    for (int k = 1; k < old.piece.count; k++)
        GA_TRY(add_entry(p, old.piece.targets[k], old.family));
    return GA_OK;
}

static ga_status store(partition *p, int vertex, const char *why)
{
    if (p->graph->vertices[vertex].why_stored)
        return ga_fail(GA_ERR_LIMIT, "no kernel can run one of the operations: %s", why);
    p->graph->vertices[vertex].why_stored = why;
    for (int index = 0; index < p->count; index++)
        for (int k = 0; k < p->entries[index].vertex_count; k++)
            if (p->entries[index].vertices[k] == vertex)
                GA_TRY(unsettle(p, index));
    return add_stored_vertex(p, vertex, NO_FAMILY);
}

/* Takes what the entry computes and reads from the last lowering. */
static ga_status record(partition *p, int index, const ga_piece *piece)
{
    const ga_lowered *lowered = &p->lowered;
    const ga_stage *stage = &lowered->stage;
    int *vertices = ga_arena_duplicate(&p->graph->arena, lowered->vertices,
                                       (size_t)lowered->vertex_count * sizeof *vertices);
    ga_memory *inputs =
        ga_arena_allocate(&p->graph->arena, (size_t)stage->stream_count, sizeof *inputs);
    if (!vertices || !inputs)
        return GA_ERR_MEMORY;

    entry *e = &p->entries[index];
    *e = (entry){*piece,   e->family, e->follows_early,       true, lowered->vertex_count, 0,
                 vertices, inputs,    lowered->core_count > 0};
    for (const ga_stream *read = stage->streams; read < stage->streams + stage->stream_count;
         read++)
        if (!read->is_written && read->memory.kind != GA_MEMORY_NONE)
            inputs[e->input_count++] = read->memory;
    set_owner(p, e, index);
    return GA_OK;
}

/* ---- Trying a piece ---- */

static bool has_stopped(const ga_lowered *lowered)
{
    return lowered->cut != GA_NONE || lowered->split.vertex != GA_NONE;
}

/* Lowers a piece, and finds its emitter. If there is none, `*why` tells why not. */
static ga_status try_piece(partition *p, ga_piece *piece, int most_cores, const char **why)
{
    piece->emitter = NULL;
    GA_TRY(ga_lower(p->input, piece->targets, piece->count, piece->matches_from_last, most_cores,
                    &p->lowered));
    *why = p->lowered.why;
    if (!has_stopped(&p->lowered) && !(p->lowered.is_oversized && piece->count > 1))
        piece->emitter = ga_find_emitter(p->input->traits, &p->lowered.stage, &p->scratch, why);
    return GA_OK;
}

static int root_of(const partition *p, const ga_piece *piece)
{
    int root = INT32_MAX;
    for (int k = 0; k < piece->count; k++) {
        const ga_target *target = piece->targets[k];
        const int positions =
            target->positions ? ga_vertex_of(p->graph, target->positions) : GA_NONE;
        root = (int)ga_lesser(root, ga_larger(ga_vertex_of(p->graph, target->value), positions));
    }
    return root;
}

/* ---- Merging ---- */

static bool fit_together(const entry *a, const entry *b)
{
    return a->piece.count > 0 && a->piece.count + b->piece.count <= GA_MAX_STORES &&
           !a->piece.targets[0]->positions && !b->piece.targets[0]->positions &&
           a->follows_early == b->follows_early;
}

static bool may_merge(const entry *a, const entry *b)
{
    if (!fit_together(a, b))
        return false;
    const ga_target *one = a->piece.targets[0], *other = b->piece.targets[0];
    const bool are_siblings = one->vertex == other->vertex && one->output == other->output;
    return a->family == b->family && (a->family != NO_FAMILY || are_siblings);
}

static bool stores_early(const partition *p, const entry *e)
{
    const int vertex = ga_piece_stored_vertex(&e->piece);
    return vertex != GA_NONE && p->graph->vertices[vertex].is_early;
}

/* An early store may also join the piece of any family that has its core. If one of the two then
 * depends on the other, the plan cannot be ordered, and is passed over. */
static bool may_share_core(const partition *p, const entry *a, const entry *b)
{
    return may_merge(a, b) || (fit_together(a, b) && (stores_early(p, a) || stores_early(p, b)));
}

/* The largest target comes first, as it gives the stage its axes. */
static ga_piece join(const ga_piece *a, const ga_piece *b)
{
    const bool swaps =
        ga_layout_size(&b->targets[0]->elements) > ga_layout_size(&a->targets[0]->elements);
    ga_piece both = swaps ? *b : *a;
    const ga_piece *rest = swaps ? a : b;
    for (int k = 0; k < rest->count; k++)
        both.targets[both.count++] = rest->targets[k];
    return both;
}

/* Moves entry `from` into `into`, if one emitter takes both with nothing more stored. */
static ga_status try_merge(partition *p, int into, int from, bool *merged)
{
    *merged = false;
    ga_piece both = join(&p->entries[into].piece, &p->entries[from].piece);
    for (int attempt = 0; attempt < 2 && !*merged; attempt++) {
        const char *why;
        both.matches_from_last = attempt;
        GA_TRY(try_piece(p, &both, MOST_FUSED_CORES, &why));
        *merged = both.emitter && !p->lowered.has_more_cores;
    }
    for (int k = 0; k < p->lowered.core_count && *merged; k++) {
        const int owner = p->owners[p->lowered.cores[k].vertex] - 1;
        *merged = owner == GA_NONE || owner == into || owner == from;
    }
    if (!*merged)
        return GA_OK;
    if (p->entries[into].family != p->entries[from].family)
        p->entries[into].family = NO_FAMILY;
    p->entries[from] = (entry){.is_settled = true};
    return record(p, into, &both);
}

/* Merging saves reading an array, or computing a value, twice; or a launch, for the small
 * reductions that follow early stores. The parts of one join are merged only around a core. Plain
 * copies gain nothing from it, and each mix of their alignments would be a new kernel. */
static bool is_worth_merging(const entry *a, const entry *b)
{
    const ga_target *one = a->piece.targets[0], *other = b->piece.targets[0];
    if (one->vertex == other->vertex && one->output == other->output)
        return a->has_core || b->has_core;
    if (a->follows_early && a->has_core && b->has_core)
        return true;
    for (int i = 0; i < a->input_count; i++)
        for (int k = 0; k < b->input_count; k++)
            if (ga_memory_equal(a->inputs[i], b->inputs[k]))
                return true;
    for (int i = 0; i < a->vertex_count && a->has_core && b->has_core; i++)
        for (int k = 0; k < b->vertex_count; k++)
            if (a->vertices[i] == b->vertices[k])
                return true;
    return false;
}

static ga_status merge_neighbours(partition *p)
{
    for (int from = 1; from < p->count; from++) {
        bool merged = p->entries[from].piece.count == 0;
        for (int into = from - 1, tried = 0; into >= 0 && tried < MERGE_WINDOW && !merged; into--) {
            if (!may_merge(&p->entries[into], &p->entries[from]))
                continue;
            tried++;
            if (is_worth_merging(&p->entries[into], &p->entries[from]))
                GA_TRY(try_merge(p, into, from, &merged));
        }
    }
    return GA_OK;
}

/* ---- Settling ---- */

/* Replaces an entry by one for each part of a concatenation that its target runs through. */
static ga_status split_entry(partition *p, int index, ga_split split)
{
    const ga_vertex *concat = &p->graph->vertices[split.vertex];
    const ga_target *whole = p->entries[index].piece.targets[0];
    const int family = p->entries[index].family;
    const int64_t extent = whole->elements.shape[split.axis];
    p->entries[index] = (entry){.is_settled = true};
    for (int64_t start = 0, count; start < extent; start += count) {
        const int64_t first = split.first + split.step * start;
        const int part = ga_vertex_part_at(concat, first);
        const int64_t room =
            split.step > 0 ? concat->starts[part + 1] - 1 - first : first - concat->starts[part];
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a target moves along its split */
        count = ga_lesser(room / ga_magnitude(split.step) + 1, extent - start);

        ga_target target = *whole;
        ga_layout_narrow(&target.elements, split.axis, start, count);
        ga_layout_narrow(&target.layout, split.axis, start, count);
        target.siblings = ga_lesser(whole->siblings * concat->node->input_count, INT32_MAX);
        GA_TRY(add_entry(p, &target, family));
    }
    return GA_OK;
}

/* The last core of the last lowering was refused. It is stored, unless it would fuse with the core
 * that consumes it once that is stored instead, in far fewer bytes. */
static ga_status store_refused_core(partition *p, int root, const char *why)
{
    const int last = p->lowered.core_count - 1, consumer = p->lowered.cores[last].consumer;
    const int refused = ga_cheapest_to_store(p->graph, p->lowered.cores[last].vertex, root, false);
    if (consumer <= 0)
        return store(p, refused, why);

    const int rival = p->lowered.cores[consumer].vertex;
    const int cheaper = ga_cheapest_to_store(p->graph, rival, root, false);
    const ga_vertex *vertices = p->graph->vertices;
    if (2 * ga_vertex_bytes(&vertices[cheaper]) > ga_vertex_bytes(&vertices[refused]))
        return store(p, refused, why);

    const int wanted = p->lowered.cores[last].vertex;
    ga_view whole;
    ga_view_of_node(&whole, (ga_node *)vertices[rival].node);
    ga_target target = {&whole, whole.layout, rival, GA_NONE, whole.layout, .siblings = 1};
    ga_layout_narrow_to(&target.elements, &vertices[rival].needed);
    ga_piece alone = {1, .targets = {&target}};
    const char *why_not;
    GA_TRY(try_piece(p, &alone, last - consumer + 1, &why_not));
    const bool fuses =
        alone.emitter && p->lowered.cores[p->lowered.core_count - 1].vertex == wanted;
    return store(p, fuses ? cheaper : refused, why);
}

/* An emitter accepts the entry. It is done, unless another entry computes one of its cores. */
static ga_status claim_cores(partition *p, int index, const ga_piece *piece)
{
    for (int k = 0; k < p->lowered.core_count; k++) {
        const int core = p->lowered.cores[k].vertex, owner = p->owners[core] - 1;
        if (owner == GA_NONE)
            continue;
        bool merged = false;
        if (may_share_core(p, &p->entries[owner], &p->entries[index]))
            GA_TRY(try_merge(p, owner, index, &merged));
        if (merged)
            return GA_OK;
        const int limit = (int)ga_lesser(root_of(p, piece), root_of(p, &p->entries[owner].piece));
        return store(p, ga_cheapest_to_store(p->graph, core, limit, true),
                     "several launches read it");
    }
    return record(p, index, piece);
}

/* Settles an entry, or else makes one decision that brings that nearer. */
static ga_status advance(partition *p, int index)
{
    ga_piece piece = p->entries[index].piece;
    const char *why;
    GA_TRY(try_piece(p, &piece, MOST_FUSED_CORES, &why));
    if (piece.emitter && !p->lowered.has_more_cores)
        return claim_cores(p, index, &piece);

    /* The cores join one at a time, until one cannot. */
    int joined = 0;
    do
        GA_TRY(try_piece(p, &piece, ++joined, &why));
    while (piece.emitter && joined <= MOST_FUSED_CORES);

    const int root = root_of(p, &piece), cut = p->lowered.cut;
    if (p->lowered.split.vertex != GA_NONE)
        return split_entry(p, index, p->lowered.split);
    if (cut == GA_NONE)
        return store_refused_core(p, root, piece.emitter ? "one kernel would be too large" : why);
    const bool is_core = ga_vertex_is_core(&p->graph->vertices[cut]);
    return store(p, is_core ? ga_cheapest_to_store(p->graph, cut, root, false) : cut, why);
}

static ga_status add_roots(partition *p, const ga_roots *roots)
{
    const ga_job *job = p->input->job;
    for (int k = 0; k < job->count; k++) {
        const ga_target target = {roots->values[k],
                                  roots->values[k]->layout,
                                  GA_NONE,
                                  k,
                                  job->outputs[k].out->layout,
                                  roots->positions,
                                  GA_DO_WRITE_AT,
                                  .siblings = 1};
        GA_TRY(add_entry(p, &target, OUTPUTS));
    }
    for (int index = 0; index < p->graph->indices.count; index++) {
        const ga_vertex *vertex = &p->graph->vertices[index];
        const bool is_buffer = vertex->dominator == GA_NONE && !job->positions &&
                               vertex->node->kind == GA_NODE_MAP &&
                               vertex->node->map.op->id == GA_OP_CAST;
        if (vertex->why_stored && ga_box_size(&vertex->needed) > 0)
            GA_TRY(add_stored_vertex(p, index, is_buffer ? BUFFERS : NO_FAMILY));
    }
    return GA_OK;
}

static ga_status find_pieces(partition *p, const ga_roots *roots, ga_piece **pieces, int *count)
{
    p->owners = ga_arena_allocate(&p->graph->arena, (size_t)p->graph->indices.count, sizeof(int));
    if (!p->owners)
        return GA_ERR_MEMORY;
    GA_TRY(add_roots(p, roots));
    while (p->first_unsettled < p->count) {
        if (p->entries[p->first_unsettled].is_settled)
            p->first_unsettled++;
        else
            GA_TRY(advance(p, p->first_unsettled));
    }
    GA_TRY(merge_neighbours(p));

    *count = 0;
    *pieces = ga_arena_allocate(&p->graph->arena, (size_t)p->count, sizeof **pieces);
    for (int index = 0; index < p->count && *pieces; index++)
        if (p->entries[index].piece.count > 0)
            (*pieces)[(*count)++] = p->entries[index].piece;
    return *pieces ? GA_OK : GA_ERR_MEMORY;
}

ga_status ga_partition(const ga_lowering_input *input, ga_graph *graph, const ga_roots *roots,
                       ga_piece **pieces, int *count)
{
    partition *p = ga_reallocate(NULL, 1, sizeof *p);
    if (!p)
        return GA_ERR_MEMORY;
    memset(p, 0, offsetof(partition, lowered));
    p->input = input;
    p->graph = graph;
    const ga_status status = find_pieces(p, roots, pieces, count);
    free(p->entries);
    free(p);
    return status;
}
