/* Builds the graphs that the rewrite puts in place of nodes, from drafts in an arena. */
#pragma once

#include "base/arena.h"
#include "base/integer.h"
#include "layout/rearrange.h"
#include "recipe/draft.h"

/* The functions below pass NULL on, once memory has run out. */
typedef struct drafter {
    ga_arena *arena;
    const ga_node *node; /* the one being replaced, if any */
    int rank, axis;
    ga_dtype real, complex_dtype; /* of a transform */
} drafter;

static inline ga_view *copy_of(const drafter *b, const ga_view *view)
{
    return view ? ga_arena_duplicate(b->arena, view, sizeof *view) : NULL;
}

static inline int64_t extent_of(const drafter *b, const ga_view *view)
{
    return view->layout.shape[b->axis];
}

/* A view of extent 1 on every axis, to be broadcast. */
static inline ga_view *leaf(const drafter *b, ga_source source, ga_dtype dtype)
{
    ga_view *view =
        copy_of(b, &(ga_view){.source = source, .dtype = dtype, .layout.rank = b->rank});
    for (int axis = 0; view && axis < b->rank; axis++)
        view->layout.shape[axis] = 1;
    return view;
}

static inline const ga_view *number(const drafter *b, ga_dtype dtype, int64_t value)
{
    ga_view *view = leaf(b, GA_SOURCE_NUMBER, dtype);
    if (view)
        view->number = ga_number_of(dtype, ga_value_signed(value));
    return view;
}

/* `count` integers along the axis. */
static inline const ga_view *range(const drafter *b, int64_t count, int64_t first, int64_t step)
{
    ga_view *view = leaf(b, GA_SOURCE_INDEX, GA_I64);
    if (view) {
        view->layout.offset = first;
        view->layout.shape[b->axis] = count;
        view->layout.strides[b->axis] = step;
    }
    return view;
}

/* A view of a new node, whose kind's own fields are the caller's to fill in. */
static inline const ga_view *draft(ga_arena *arena, ga_node_kind kind, ga_dtype dtype,
                                   const ga_layout *like, const ga_view *inputs, int input_count)
{
    ga_node *node = ga_arena_allocate(arena, 1, sizeof *node);
    ga_view *view = ga_arena_allocate(arena, 1, sizeof *view);
    if (!node || !view || !inputs)
        return NULL;
    ga_draft(node, view, kind, dtype, like, inputs, input_count);
    return view;
}

static inline const ga_view *cast_view(ga_arena *arena, const ga_view *view, ga_dtype dtype)
{
    ga_map_draft *cast = ga_arena_allocate(arena, 1, sizeof *cast);
    if (cast)
        ga_draft_cast(&cast->node, &cast->result, view, dtype);
    return cast ? &cast->result : NULL;
}

/* A reduction with the dtype and reducer of `node`, of another operand and over other axes. */
static inline const ga_view *reduced_like(ga_arena *arena, const ga_node *node,
                                          const ga_view *operand, ga_axes axes)
{
    if (!operand)
        return NULL;
    ga_layout kept = operand->layout;
    for (int axis = 0; axis < kept.rank; axis++)
        kept.shape[axis] = axes & GA_AXIS_BIT(axis) ? 1 : kept.shape[axis];
    const ga_view *result = draft(arena, GA_NODE_REDUCE, node->dtype, &kept, operand, 1);
    if (result) {
        result->node->reduce = node->reduce;
        result->node->reduce.axes = axes;
    }
    return result;
}

/* An operation on operands that have the dtypes it takes, broadcast together. */
static inline const ga_view *apply_to(const drafter *b, ga_op_id op, ga_dtype dtype,
                                      const ga_view *const *operands)
{
    ga_map_draft *map = ga_arena_allocate(b->arena, 1, sizeof *map);
    ga_signature signature = {.result = dtype};
    const int count = ga_op_of(op)->arity;
    for (int k = 0; k < count; k++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): callers pass every operand */
        if (!map || !operands[k])
            return NULL;
        map->inputs[k] = *operands[k];
        signature.operands[k] = operands[k]->dtype;
    }
    return map && ga_draft_map(map, ga_op_of(op), &signature) == GA_OK ? &map->result : NULL;
}

enum { MOST_OPERANDS = 3 };
#define APPLY(b, op, dtype, ...) \
    apply_to(b, GA_OP_##op, dtype, (const ga_view *[MOST_OPERANDS]){__VA_ARGS__})

/* At most `count` elements along the axis. */
static inline const ga_view *head(const drafter *b, const ga_view *view, int64_t count)
{
    ga_view *narrowed = copy_of(b, view);
    if (narrowed)
        ga_layout_narrow(&narrowed->layout, b->axis, 0, ga_lesser(count, extent_of(b, view)));
    return narrowed;
}

/* Going through a node keeps a number's identity, by which it is bound. */
static inline const ga_view *cast_input(const drafter *b, ga_dtype dtype, int64_t count)
{
    return head(b, cast_view(b->arena, &b->node->inputs[0], dtype), count);
}

/* The view's elements at these places along the axis, which are all in bounds. */
static inline const ga_view *take(const drafter *b, const ga_view *view, const ga_view *places)
{
    ga_view *inputs = ga_arena_allocate(b->arena, 2, sizeof *inputs);
    if (!view || !places || !inputs)
        return NULL;
    ga_layout result = view->layout;
    result.shape[b->axis] = 1;
    inputs[0] = *view;
    inputs[1] = *places;
    ga_shape_broadcast(&result.rank, result.shape, &places->layout);
    ga_layout_broadcast(&inputs[1].layout, result.rank, result.shape);
    const ga_view *taken = draft(b->arena, GA_NODE_GATHER, view->dtype, &result, inputs, 2);
    if (taken)
        taken->node->gather.axis = b->axis;
    return taken;
}

static inline const ga_view *is_less(const drafter *b, const ga_view *places, int64_t limit)
{
    return APPLY(b, LESS, GA_BOOL, places, number(b, GA_I64, limit));
}
