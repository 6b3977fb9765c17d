#include "engine/fusion/rewrite.h"

#include <math.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "engine/fusion/drafts.h"
#include "engine/fusion/fallbacks.h"

static int input_count_of(const ga_vertex *vertex)
{
    return vertex->replacement ? 1 : vertex->node->input_count;
}

static const ga_view *input_of(const ga_vertex *vertex, int input)
{
    return vertex->replacement ? vertex->replacement : &vertex->node->inputs[input];
}

void ga_graph_free(ga_graph *graph)
{
    ga_arena_free(&graph->arena);
    ga_address_map_free(&graph->indices);
    ga_address_map_free(&graph->early);
    free(graph->vertices);
}

/* ---- Listing the vertices ---- */

/* A node that the depth-first search has entered. */
typedef struct visit {
    const ga_node *node;
    const ga_view *replacement;
    int inputs_seen;
} visit;

static ga_status add_vertex(ga_graph *graph, const visit *left)
{
    const int index = graph->indices.count;
    ga_vertex *vertices = ga_grow(graph->vertices, index, sizeof *vertices);
    if (!vertices)
        return GA_ERR_MEMORY;
    graph->vertices = vertices;

    /* Its memory is only a name until the stages are in order. */
    const ga_node *node = left->node;
    ga_vertex *vertex = &vertices[index];
    *vertex = (ga_vertex){node, left->replacement, .needed.rank = 1, .dominator = GA_NONE,
                          .memory = {GA_MEMORY_TEMPORARY, index}};
    if (node->kind == GA_NODE_CONCAT) {
        vertex->starts =
            ga_arena_allocate(&graph->arena, (size_t)node->input_count + 1, sizeof(int64_t));
        if (!vertex->starts)
            return GA_ERR_MEMORY;
        for (int k = 0; k < node->input_count; k++)
            vertex->starts[k + 1] =
                vertex->starts[k] + node->inputs[k].layout.shape[node->concat_axis];
    }
    vertex->is_early = ga_address_find(&graph->early, node) >= 0;
    if (vertex->is_early)
        vertex->why_stored = "storing it saves a pass over larger data";
    if (ga_node_is_stored(node))
        vertex->why_stored = "it is a table that is read many times";
    if (node->kind == GA_NODE_TOTALS)
        vertex->why_stored = "terms are added to it in any order";
    if (node->kind == GA_NODE_WINNERS)
        vertex->why_stored = "it tells which of the repeated indices comes last";
    if (node->kind == GA_NODE_FFT && node->fft.staged) {
        vertex->why_stored = "clFFT writes it";
        vertices[ga_vertex_of(graph, node->inputs)].why_stored = "clFFT reads it";
    }
    return ga_address_add(&graph->indices, node);
}

/* Whether the nearest core on the path is a transform. */
static bool leads_to_fft(const ga_text *path)
{
    const visit *visits = (const visit *)(const void *)path->bytes;
    for (size_t k = path->length / sizeof *visits; k-- > 0;)
        if (ga_node_is_core(visits[k].node))
            return visits[k].node->kind == GA_NODE_FFT;
    return false;
}

static ga_status enter(const ga_traits *traits, ga_early_stores early, ga_graph *graph,
                       const ga_view *view, ga_text *path)
{
    if (view->source != GA_SOURCE_NODE || ga_layout_size(&view->layout) == 0 ||
        ga_vertex_of(graph, view) != GA_NONE)
        return GA_OK;
    visit entered = {.node = view->node};
    if (view->node->kind == GA_NODE_FFT && !view->node->fft.staged)
        GA_TRY(ga_replace_fft(&graph->arena, traits, view->node, &entered.replacement));
    if (view->node->kind == GA_NODE_SORT)
        GA_TRY(ga_replace_sort(&graph->arena, traits, view->node, &entered.replacement));
    if (view->node->kind == GA_NODE_REDUCE)
        GA_TRY(
            ga_replace_window_sum(&graph->arena, view, leads_to_fft(path), &entered.replacement));
    if (view->node->kind == GA_NODE_REDUCE && !entered.replacement)
        GA_TRY(ga_replace_tall_reduction(&graph->arena, traits, view->node, &entered.replacement));
    if (view->node->kind == GA_NODE_REDUCE && !entered.replacement)
        GA_TRY(ga_store_early(graph, early, view, &entered.replacement));
    ga_text_append(path, &entered, sizeof entered);
    return path->status;
}

static ga_status list_vertices(const ga_traits *traits, ga_early_stores early, ga_graph *graph,
                               const ga_view *root)
{
    ga_text path = {0};
    ga_status status = root ? enter(traits, early, graph, root, &path) : GA_ERR_MEMORY;
    while (status == GA_OK && path.length > 0) {
        visit *last = (visit *)(void *)(path.bytes + path.length) - 1;
        const int next = last->inputs_seen++;
        if (next < (last->replacement ? 1 : last->node->input_count)) {
            status =
                enter(traits, early, graph,
                      last->replacement ? last->replacement : &last->node->inputs[next], &path);
        } else {
            status = add_vertex(graph, last);
            path.length -= sizeof *last;
        }
    }
    ga_text_free(&path);
    return status;
}

/* ---- From the outputs down ---- */

static int common_dominator(const ga_graph *graph, int a, int b)
{
    while (a != b && a != GA_NONE && b != GA_NONE) {
        int *lower = a < b ? &a : &b;
        *lower = graph->vertices[*lower].dominator;
    }
    return a == b ? a : GA_NONE;
}

/* Notes that `consumer`, or else an output, uses some of a view's elements. */
static void note_use(ga_graph *graph, const ga_view *view, const ga_layout *used, int consumer)
{
    const int index = ga_vertex_of(graph, view);
    if (index == GA_NONE || ga_layout_size(used) == 0)
        return;
    ga_vertex *vertex = &graph->vertices[index];
    const ga_node *node = vertex->node;
    vertex->dominator = ga_box_size(&vertex->needed) == 0
                            ? consumer
                            : common_dominator(graph, vertex->dominator, consumer);

    const bool needs_all = view->dtype != node->dtype || (vertex->why_stored && !vertex->is_early);
    ga_box box = needs_all ? ga_box_of(node->rank, node->shape)
                           : ga_box_reached(used, node->rank, node->shape);
    if (node->kind == GA_NODE_SCAN || node->kind == GA_NODE_IIR) { /* each needs all before it */
        const int axis = ga_first_axis(ga_core_axes(node));
        box.shape[axis] += box.start[axis];
        box.start[axis] = 0;
    }
    vertex->needed = ga_box_around(&vertex->needed, &box);
}

static void note_uses_by(ga_graph *graph, int index)
{
    const ga_vertex *vertex = &graph->vertices[index];
    if (ga_box_size(&vertex->needed) == 0)
        return;
    if (vertex->replacement) {
        ga_layout used = vertex->replacement->layout;
        ga_layout_narrow_to(&used, &vertex->needed);
        note_use(graph, vertex->replacement, &used, index);
        return;
    }
    int64_t before = 0;
    for (int k = 0; k < vertex->node->input_count; k++) {
        const ga_layout used = ga_input_for_box(vertex->node, k, &vertex->needed, &before);
        note_use(graph, &vertex->node->inputs[k], &used, index);
    }
}

int ga_cheapest_to_store(const ga_graph *graph, int vertex, int limit, bool prefers_last)
{
    int best = vertex;
    for (int next = graph->vertices[vertex].dominator; next != GA_NONE && next < limit;
         next = graph->vertices[next].dominator) {
        const ga_vertex *consumer = &graph->vertices[next];
        if (consumer->why_stored || ga_vertex_is_core(consumer) ||
            consumer->node->kind == GA_NODE_CONCAT)
            break;
        const double saved = ga_vertex_bytes(&graph->vertices[best]) - ga_vertex_bytes(consumer);
        if (saved > 0 || (saved == 0 && prefers_last))
            best = next;
    }
    return best;
}

/* ---- From the inputs up ---- */

static uint64_t hash_own_fields(const ga_node *node)
{
    const int64_t fields[] = {
        node->kind,
        node->dtype,
        ga_core_axes(node),
        node->kind == GA_NODE_MAP    ? node->map.op->id
        : node->kind == GA_NODE_FFT  ? node->fft.transform
        : node->kind == GA_NODE_SORT ? node->sort.descending
        : ga_node_is_filter(node)    ? 0
        : ga_node_is_core(node)      ? node->reduce.reducer
                                     : 0,
    };
    return ga_hash(0, fields, sizeof fields);
}

static void summarise(ga_graph *graph, int index)
{
    ga_vertex *vertex = &graph->vertices[index];
    uint64_t inputs = 0;
    for (int k = 0; k < input_count_of(vertex); k++) {
        const ga_view *view = input_of(vertex, k);
        const int input = ga_vertex_of(graph, view);
        if (input == GA_NONE) {
            inputs += ga_hash(view->source, &view->dtype, sizeof view->dtype);
            continue;
        }
        const ga_vertex *below = &graph->vertices[input];
        inputs += below->hash;
        vertex->follows_early |= below->is_early || below->follows_early;
        vertex->depth = below->depth > vertex->depth ? below->depth : vertex->depth;
        vertex->priority = fmax(vertex->priority, below->priority);
    }
    vertex->hash = ga_hash(hash_own_fields(vertex->node), &inputs, sizeof inputs);
    if (ga_vertex_is_core(vertex)) {
        const int stored = ga_cheapest_to_store(graph, index, graph->indices.count - 1, false);
        vertex->depth++;
        vertex->priority = fmax(vertex->priority, ga_vertex_bytes(&graph->vertices[stored]));
    }
}

/* ---- The pass ---- */

/* The positions, with -1 for each that a later one repeats. Each place elects the greatest ordinal
 * that is sent to it. */
static const ga_view *last_positions(ga_arena *arena, const ga_view *positions, int64_t size)
{
    const drafter b = {arena, .rank = positions->layout.rank, .axis = positions->layout.rank - 1};
    ga_view *votes = ga_arena_allocate(arena, 2, sizeof *votes);
    const ga_view *places = range(&b, size, 0, 1);
    if (!votes || !places)
        return NULL;
    votes[0] = *positions;
    votes[1] = (ga_view){.source = GA_SOURCE_INDEX, .dtype = GA_I64};
    ga_layout_contiguous(&votes[1].layout, b.rank, positions->layout.shape);

    const ga_view *winners = draft(arena, GA_NODE_WINNERS, GA_I32, &places->layout, votes, 2);
    const ga_view *elected =
        take(&b, winners, APPLY(&b, MAXIMUM, GA_I64, positions, number(&b, GA_I64, 0)));
    const ga_view *won = APPLY(&b, EQUAL, GA_BOOL, APPLY(&b, CAST, GA_I64, elected), &votes[1]);
    return APPLY(&b, WHERE, GA_I64, won, positions, number(&b, GA_I64, -1));
}

/* Lists a root, behind a copy that is stored if the root is to be buffered. */
static ga_status add_root(const ga_traits *traits, ga_early_stores early, ga_graph *graph,
                          const ga_view **root, ga_dtype dtype, bool is_buffered)
{
    if (is_buffered && *root)
        *root = cast_view(&graph->arena, *root, dtype);
    GA_TRY(list_vertices(traits, early, graph, *root));
    if (is_buffered && *root)
        graph->vertices[ga_vertex_of(graph, *root)].why_stored = "the output overlaps an input";
    return GA_OK;
}

ga_status ga_rewrite(const ga_traits *traits, const ga_job *job, ga_roots *roots, ga_graph *graph)
{
    for (int k = 0; k < job->count; k++) {
        roots->values[k] = job->outputs[k].value;
        GA_TRY(add_root(traits, roots->early, graph, &roots->values[k], job->outputs[k].out->dtype,
                        roots->buffered & GA_BIT(k)));
    }
    roots->positions = job->positions;
    if (job->last_wins)
        roots->positions = last_positions(&graph->arena, job->positions,
                                          ga_layout_size(&job->outputs->out->layout));
    if (job->positions) {
        GA_TRY(add_root(traits, roots->early, graph, &roots->positions, GA_I64, roots->buffered));
        note_use(graph, roots->positions, &roots->positions->layout, GA_NONE);
    }

    for (int k = 0; k < job->count; k++)
        note_use(graph, roots->values[k], &roots->values[k]->layout, GA_NONE);
    for (int index = graph->indices.count - 1; index >= 0; index--)
        note_uses_by(graph, index);
    for (int index = 0; index < graph->indices.count; index++)
        summarise(graph, index);
    return GA_OK;
}
