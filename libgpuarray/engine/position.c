#include "engine/position.h"

#include <string.h>

#include "base/integer.h"

ga_position *ga_position_new(ga_positions *all)
{
    ga_position *position = ga_arena_allocate(&all->arena, 1, sizeof *position);
    if (position) {
        position->computed = GA_NONE;
        position->previous = all->last;
        all->last = position;
    }
    return position;
}

bool ga_position_equal(const ga_position *a, const ga_position *b)
{
    return a->offset == b->offset && a->computed == b->computed &&
           memcmp(a->strides, b->strides, sizeof a->strides) == 0;
}

ga_stream ga_position_stream(const ga_position *at, ga_memory memory, ga_dtype dtype)
{
    ga_stream stream = {
        .memory = memory,
        .dtype = dtype,
        .gathered = at->computed != GA_NONE,
        .offset = at->offset,
    };
    memcpy(stream.strides, at->strides, sizeof stream.strides);
    return stream;
}

static int constant(ga_stage *stage, int64_t number)
{
    return ga_stage_constant(stage, GA_I64, ga_value_signed(number));
}

int ga_position_value(ga_stage *stage, const ga_position *at)
{
    if (at->computed == GA_NONE) {
        const ga_stream count = ga_position_stream(at, (ga_memory){GA_MEMORY_NONE, 0}, GA_I64);
        return ga_stage_read(stage, ga_stage_share_stream(stage, &count));
    }
    if (at->offset == 0)
        return at->computed;
    return ga_stage_apply(stage, GA_OP_ADD, at->computed, constant(stage, at->offset));
}

/* A layout as a number system: a position's digit k, of weight `weights[k]` and below `bases[k]`,
 * moves the offset by `strides[k]`. Digit 0 is the lowest. Axes that continue one another make one
 * digit. */
typedef struct digits {
    int count;
    int64_t bases[GA_MAX_RANK], weights[GA_MAX_RANK], strides[GA_MAX_RANK];
} digits;

static void find_digits(const ga_layout *layout, digits *system)
{
    int64_t weight = 1;
    system->count = 0;
    for (int axis = layout->rank - 1; axis >= 0; weight *= layout->shape[axis--]) {
        const int last = system->count - 1;
        if (layout->shape[axis] == 1)
            continue;
        if (last >= 0 && layout->strides[axis] == system->strides[last] * system->bases[last]) {
            system->bases[last] *= layout->shape[axis];
            continue;
        }
        system->bases[system->count] = layout->shape[axis];
        system->weights[system->count] = weight;
        system->strides[system->count++] = layout->strides[axis];
    }
}

static int64_t digit_of(const digits *system, int k, int64_t position)
{
    return position / system->weights[k] % system->bases[k];
}

/* The result is affine if no digit carries anywhere in the stage. */
static bool compose(const ga_stage *stage, const ga_position *at, const digits *system,
                    ga_position *result)
{
    memset(result->strides, 0, sizeof result->strides);
    result->offset = 0;
    for (int k = 0; k < system->count; k++) {
        const int64_t first = digit_of(system, k, at->offset);
        int64_t room_above = system->bases[k] - 1 - first, room_below = first;
        result->offset += first * system->strides[k];

        for (int axis = 0; axis < stage->rank; axis++) {
            const int64_t steps = stage->shape[axis] - 1;
            if (steps <= 0)
                continue;
            const int64_t step = digit_of(system, k, at->offset + at->strides[axis]) - first;
            int64_t *room = step > 0 ? &room_above : &room_below;
            if (ga_magnitude(step) > *room / steps)
                return false;
            *room -= ga_magnitude(step) * steps;
            result->strides[axis] += step * system->strides[k];
        }
    }
    return true;
}

/* Splits a stage axis where it runs from one digit into the next. */
static bool split_at_carry(ga_positions *all, const ga_position *at, const digits *system)
{
    ga_stage *stage = all->stage;
    for (int axis = 0; axis < stage->rank && stage->rank < GA_MAX_RANK; axis++) {
        const int64_t stride = ga_magnitude(at->strides[axis]), extent = stage->shape[axis];
        for (int k = 1; k < system->count && stride && stage->roles[axis] != GA_ROLE_POINT; k++) {
            const int64_t inner = system->weights[k] / stride;
            if (system->weights[k] % stride || inner < 2 || inner >= extent || extent % inner)
                continue;
            const int added = ga_stage_split_axis(stage, axis, inner);
            for (ga_position *position = all->last; position; position = position->previous) {
                position->strides[added] = position->strides[axis];
                position->strides[axis] *= inner;
            }
            return true;
        }
    }
    return false;
}

static int compute_offset(ga_stage *stage, int position, const digits *system)
{
    int offset = GA_NONE;
    for (int k = 0; k < system->count; k++) {
        int digit = position;
        if (k + 1 < system->count) {
            const int base = constant(stage, system->bases[k]);
            position = ga_stage_apply(stage, GA_OP_QUOTIENT, position, base);
            digit = ga_stage_apply(stage, GA_OP_SUBTRACT, digit,
                                   ga_stage_apply(stage, GA_OP_MULTIPLY, position, base));
        }
        if (system->strides[k] == 0)
            continue;
        if (system->strides[k] != 1)
            digit =
                ga_stage_apply(stage, GA_OP_MULTIPLY, digit, constant(stage, system->strides[k]));
        offset = offset == GA_NONE ? digit : ga_stage_apply(stage, GA_OP_ADD, offset, digit);
    }
    return offset;
}

ga_position *ga_position_through(ga_positions *all, const ga_position *at, const ga_layout *layout,
                                 bool affine_only)
{
    ga_position *result = ga_position_new(all);
    if (!result)
        return NULL;
    digits system;
    find_digits(layout, &system);

    bool affine = at->computed == GA_NONE;
    while (affine && !compose(all->stage, at, &system, result))
        affine = split_at_carry(all, at, &system);

    if (!affine) {
        memset(result->strides, 0, sizeof result->strides);
        result->offset = 0;
        result->computed =
            affine_only ? 0
                        : compute_offset(all->stage, ga_position_value(all->stage, at), &system);
    }
    result->offset += layout->offset;
    return result;
}
