#include "engine/stage/position.h"

#include "layout/rearrange.h"
#include "support/support.h"

static int64_t offset_at(const ga_layout *layout, int64_t position)
{
    int64_t offset = layout->offset;
    for (int axis = layout->rank - 1; axis >= 0; position /= layout->shape[axis--])
        offset += position % layout->shape[axis] * layout->strides[axis];
    return offset;
}

/* The stage's places are numbered in C order. */
static int64_t affine_at(const ga_stage *stage, int64_t offset, const int64_t *strides,
                         int64_t place)
{
    for (int axis = stage->rank - 1; axis >= 0; place /= stage->shape[axis--])
        offset += place % stage->shape[axis] * strides[axis];
    return offset;
}

static int64_t calculate(ga_op_id op, int64_t a, int64_t b)
{
    switch (op) {
    case GA_OP_ADD:
        return a + b;
    case GA_OP_SUBTRACT:
        return a - b;
    case GA_OP_MULTIPLY:
        return a * b;
    default:
        return op == GA_OP_QUOTIENT && a >= 0 && b > 0 ? a / b : INT32_MIN;
    }
}

/* Runs the stage's program, as a kernel would. */
static int64_t position_at(const ga_stage *stage, const ga_position *at, int64_t place)
{
    int64_t values[GA_MAX_INSTRUCTIONS] = {0};
    for (int k = 0; k < stage->instruction_count; k++) {
        const ga_instruction *step = &stage->instructions[k];
        if (step->kind == GA_DO_IOTA)
            values[k] = affine_at(stage, stage->streams[step->source].offset,
                                  stage->streams[step->source].strides, place);
        else if (step->kind == GA_DO_SCALAR)
            values[k] = stage->scalars[step->source].constant.i64;
        else
            values[k] =
                calculate(step->op->id, values[step->operands[0]], values[step->operands[1]]);
    }
    int64_t position = affine_at(stage, at->offset, at->strides, place);
    for (int k = 0; k < at->term_count; k++)
        position += at->terms[k].stride * values[at->terms[k].value];
    return position;
}

/* A view of `size` elements in C order: reshaped, sliced, flipped, broadcast and permuted. */
static ga_layout random_view(int64_t size)
{
    int64_t shape[4], order[4] = {0, 1, 2, 3};
    const int rank = 1 + (int)random_below(4);
    for (int axis = 0; axis < rank; size /= shape[axis++]) {
        shape[axis] = axis + 1 < rank ? 1 + random_below(12) : size;
        while (size % shape[axis])
            shape[axis]--;
    }

    ga_layout view;
    ga_layout_contiguous(&view, rank, shape);
    for (int axis = 0; axis < rank; axis++) {
        const int64_t start = random_below(shape[axis]), other = random_below(axis + 1);
        if (random_below(5) == 0)
            ga_layout_narrow(&view, axis, start, 1 + random_below(shape[axis] - start));
        if (random_below(5) == 0)
            ga_layout_flip(&view, GA_AXES(axis));
        if (random_below(12) == 0)
            view.strides[axis] = 0;
        order[axis] = order[other];
        order[other] = axis;
    }
    ga_layout_permute(&view, (ga_ints){order, rank});
    return view;
}

Test(position, a_chain_of_views_leads_where_each_view_in_turn_would)
{
    enum { TRIALS = 3000, VIEWS = 3 };
    static ga_stage stage;
    int computed = 0, split = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        ga_layout views[VIEWS];
        int64_t size = 720;
        for (int k = VIEWS - 1; k >= 0; size = ga_layout_size(&views[k--]))
            views[k] = random_view(size);

        /* One axis runs through the outermost view. */
        stage = (ga_stage){0};
        ga_positions all = {.stage = &stage};
        ga_position *flat = ga_position_new(&all);
        flat->strides[ga_stage_add_axis(&stage, size, GA_ROLE_KEPT)] = 1;
        const ga_position *at = flat;
        for (int k = 0; k < VIEWS; k++)
            at = ga_position_through(&all, at, &views[k]);

        int64_t wrong = ga_stage_size(&stage, GA_ROLE_KEPT) != size;
        for (int64_t place = 0; place < size; place++) {
            int64_t expected = position_at(&stage, flat, place);
            for (int k = 0; k < VIEWS; k++)
                expected = offset_at(&views[k], expected);
            wrong += position_at(&stage, at, place) != expected;
        }
        cr_assert_eq(wrong, 0, "trial %d", trial);
        computed += at->term_count > 0;
        split += at->term_count == 0 && stage.rank > 1;
        ga_arena_free(&all.arena);
    }
    cr_expect(computed > TRIALS / 10 && split > TRIALS / 10, "%d and %d", computed, split);
}

Test(position, a_flattened_transpose_splits_the_axis_and_needs_no_division)
{
    static ga_stage stage;
    ga_positions all = {.stage = &stage};
    ga_position *flat = ga_position_new(&all);
    flat->strides[ga_stage_add_axis(&stage, 35, GA_ROLE_KEPT)] = 1;

    const ga_layout transposed = {.rank = 2, .offset = 9, .shape = {5, 7}, .strides = {1, 5}};
    const ga_position *at = ga_position_through(&all, flat, &transposed);
    cr_assert(at->term_count == 0 && at->offset == 9);
    cr_expect(stage.rank == 2 && stage.shape[0] == 5 && stage.shape[1] == 7);
    cr_expect(at->strides[0] == 1 && at->strides[1] == 5);
    cr_expect(flat->strides[0] == 7 && flat->strides[1] == 1);
    ga_arena_free(&all.arena);
}
