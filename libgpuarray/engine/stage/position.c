#include "engine/stage/position.h"

#include <string.h>

#include "base/integer.h"

ga_position *ga_position_new(ga_positions *all)
{
    ga_position *position = ga_arena_allocate(&all->arena, 1, sizeof *position);
    if (!position) {
        all->status = GA_ERR_MEMORY;
        return memset(&all->spare, 0, sizeof all->spare);
    }
    position->previous = all->last;
    all->last = position;
    return position;
}

ga_position *ga_position_scaled(ga_positions *all, const ga_position *at, int64_t factor)
{
    ga_position *scaled = ga_position_new(all);
    scaled->offset = at->offset * factor;
    for (int axis = 0; axis < all->stage->rank; axis++)
        scaled->strides[axis] = at->strides[axis] * factor;
    scaled->term_count = factor ? at->term_count : 0;
    for (int k = 0; k < scaled->term_count; k++) {
        scaled->terms[k] = at->terms[k];
        scaled->terms[k].stride *= factor;
    }
    return scaled;
}

bool ga_position_equal(const ga_position *a, const ga_position *b)
{
    bool equal = a->offset == b->offset && a->term_count == b->term_count &&
                 memcmp(a->strides, b->strides, sizeof a->strides) == 0;
    for (int k = 0; k < a->term_count && equal; k++)
        equal = a->terms[k].value == b->terms[k].value && a->terms[k].stride == b->terms[k].stride;
    return equal;
}

static ga_stage_axes strided_axes(const ga_stage *stage, const ga_position *at)
{
    ga_stage_axes axes = 0;
    for (int axis = 0; axis < stage->rank; axis++)
        axes |= at->strides[axis] ? GA_BIT(axis) : 0;
    return axes;
}

ga_stage_axes ga_position_axes(const ga_stage *stage, const ga_position *at)
{
    ga_stage_axes axes = strided_axes(stage, at);
    for (int k = 0; k < at->term_count; k++)
        axes |= ga_value_axes(stage, at->terms[k].value);
    return axes;
}

int ga_position_only_axis(const ga_stage *stage, const ga_position *at)
{
    const ga_stage_axes axes = strided_axes(stage, at);
    return at->term_count == 0 && ga_axis_count(axes) == 1 ? ga_first_axis(axes) : GA_NONE;
}

bool ga_position_range(const ga_stage *stage, const ga_position *at, int64_t *low, int64_t *high)
{
    *low = *high = at->offset;
    for (int axis = 0; axis < stage->rank; axis++)
        *(at->strides[axis] < 0 ? low : high) += at->strides[axis] * (stage->shape[axis] - 1);
    for (const ga_term *term = at->terms; term < at->terms + at->term_count; term++) {
        if (term->extent == 0)
            return false;
        *(term->stride < 0 ? low : high) += term->stride * (term->extent - 1);
    }
    return true;
}

/* ---- Positions as values ---- */

static int constant(ga_stage *stage, int64_t number)
{
    return ga_stage_constant(stage, GA_I64, ga_value_signed(number));
}

/* sum + value * factor, where the sum may be GA_NONE. */
static int add_multiple(ga_stage *stage, int sum, int value, int64_t factor)
{
    if (factor != 1)
        value = ga_stage_apply(stage, GA_OP_MULTIPLY, value, constant(stage, factor));
    return sum == GA_NONE ? value : ga_stage_apply(stage, GA_OP_ADD, sum, value);
}

static int iota(ga_stage *stage, const ga_position *at, int64_t offset)
{
    ga_stream stream = {.dtype = GA_I64, .offset = offset};
    memcpy(stream.strides, at->strides, sizeof stream.strides);
    return ga_stage_read(stage, ga_stage_share_stream(stage, &stream));
}

int ga_position_value(ga_stage *stage, const ga_position *at)
{
    int sum = GA_NONE;
    if (strided_axes(stage, at) || at->term_count == 0)
        sum = iota(stage, at, at->offset);
    else if (at->offset != 0)
        sum = constant(stage, at->offset);
    for (int k = 0; k < at->term_count; k++)
        sum = add_multiple(stage, sum, at->terms[k].value, at->terms[k].stride);
    return sum;
}

int ga_position_guide(ga_stage *stage, const ga_position *at)
{
    return at->term_count == 0 && strided_axes(stage, at) ? iota(stage, at, 0) : GA_NONE;
}

void ga_position_add_term(ga_stage *stage, ga_position *at, ga_term term)
{
    if (term.stride == 0 || term.extent == 1)
        return;
    if (at->term_count < GA_MAX_TERMS) {
        at->terms[at->term_count++] = term;
        return;
    }
    ga_term *last = &at->terms[GA_MAX_TERMS - 1];
    const int both = add_multiple(stage, add_multiple(stage, GA_NONE, last->value, last->stride),
                                  term.value, term.stride);
    *last = (ga_term){both, GA_NONE, .stride = 1};
}

/* Notes a position's terms in the stream, if each is a small roll of a whole axis of the stage. */
static void note_rolls(const ga_stage *stage, const ga_position *at, ga_stream *array)
{
    ga_roll_of rolls[GA_MAX_ROLLS] = {0};
    ga_stage_axes taken = strided_axes(stage, at);
    for (int k = 0; k < at->term_count; k++) {
        const ga_term *term = &at->terms[k];
        const int64_t shift =
            2 * term->rotation > term->extent ? term->rotation - term->extent : term->rotation;
        if (k == GA_MAX_ROLLS || shift == 0 || ga_magnitude(shift) > GA_MOST_STENCIL_SHIFT)
            return;
        const int guide = stage->instructions[term->guide].source;
        const ga_stage_axes axes = ga_stream_axes(stage, guide);
        if (ga_axis_count(axes) != 1 || axes & taken ||
            ga_stage_extent(stage, axes) != term->extent)
            return;
        taken |= axes;
        rolls[k] = (ga_roll_of){(int16_t)guide, (int16_t)shift};
    }
    array->roll_count = (int16_t)at->term_count;
    memcpy(array->rolls, rolls, sizeof rolls);
}

/* Past a few slices of one array, the next ones share a stream and each has a constant offset, so
 * that a large stencil stays within one kernel's arguments. Makes `array` that stream, and returns
 * the offset as a value of the stage; or else GA_NONE. */
static int join_slices(ga_stage *stage, ga_stream *array)
{
    enum { MOST_APART = 10 };
    const ga_stream *first = NULL;
    int count = 0;
    for (const ga_stream *other = stage->streams; other < stage->streams + stage->stream_count;
         other++) {
        if (other->is_written || other->gathered || !ga_streams_lie_alike(stage, other, array))
            continue;
        if (other->offset == array->offset)
            return GA_NONE;
        first = count++ ? first : other;
    }
    if (count < MOST_APART)
        return GA_NONE;
    const int64_t distance = array->offset - first->offset;
    array->offset = first->offset;
    array->gathered = true;
    return constant(stage, distance);
}

/* Whether a gather's offsets fit 32 bits with room to spare. The compiler then narrows their sums.
 */
static bool stays_near(const ga_stage *stage, const ga_position *at, int stream)
{
    int64_t low, high;
    return ga_position_range(stage, at, &low, &high) &&
           (double)(high - low) + ga_stream_reach(stage, stream) < (double)(1 << 30);
}

/* The stream itself follows each term's guide, so that emitters can see how memory is walked. */
int ga_position_read(ga_stage *stage, const ga_position *at, ga_stream array)
{
    array.offset += at->offset;
    array.gathered = at->term_count > 0;
    memcpy(array.strides, at->strides, sizeof array.strides);
    note_rolls(stage, at, &array);
    int offset = at->term_count ? GA_NONE : join_slices(stage, &array);
    for (const ga_term *term = at->terms; term < at->terms + at->term_count; term++) {
        int steps = term->value;
        if (term->guide != GA_NONE) {
            const ga_stream *guide = &stage->streams[stage->instructions[term->guide].source];
            for (int axis = 0; axis < stage->rank; axis++)
                array.strides[axis] += guide->strides[axis] * term->stride;
            steps = ga_stage_apply(stage, GA_OP_SUBTRACT, steps, term->guide);
        }
        offset = add_multiple(stage, offset, steps, term->stride);
    }
    const int stream = ga_stage_share_stream(stage, &array);
    if (offset == GA_NONE)
        return ga_stage_read(stage, stream);
    if (at->term_count > 0 && stays_near(stage, at, stream))
        offset = ga_stage_cast(stage, offset, GA_I32);
    return ga_stage_emit(stage, GA_DO_READ_AT, array.dtype, stream, &offset, 1);
}

/* ---- Positions through layouts ---- */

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

/* How much a digit may still rise and fall. */
typedef struct digit_room {
    int digit;
    int64_t first, above, below;
} digit_room;

/* Adds to `*result` what the digit makes of a stride that is taken `extent` times from the
 * position's offset. False if the digit would carry. */
static bool add_digit(const digits *system, digit_room *room, const ga_position *at, int64_t stride,
                      int64_t extent, int64_t *result)
{
    if (extent == 1 || stride == 0)
        return true;
    if (extent == 0)
        return false;
    const int64_t step = digit_of(system, room->digit, at->offset + stride) - room->first;
    int64_t *left = step > 0 ? &room->above : &room->below;
    if (ga_magnitude(step) > *left / (extent - 1))
        return false;
    *left -= ga_magnitude(step) * (extent - 1);
    *result += step * system->strides[room->digit];
    return true;
}

/* The result has the same form as `at` if no digit carries anywhere in the stage. */
static bool compose(ga_stage *stage, const ga_position *at, const digits *system,
                    ga_position *result)
{
    int64_t term_strides[GA_MAX_TERMS] = {0};
    memset(result->strides, 0, sizeof result->strides);
    result->offset = 0;
    for (int k = 0; k < system->count; k++) {
        const int64_t first = digit_of(system, k, at->offset);
        digit_room room = {k, first, system->bases[k] - 1 - first, first};
        result->offset += first * system->strides[k];
        for (int axis = 0; axis < stage->rank; axis++)
            if (!add_digit(system, &room, at, at->strides[axis], stage->shape[axis],
                           &result->strides[axis]))
                return false;
        for (int t = 0; t < at->term_count; t++)
            if (!add_digit(system, &room, at, at->terms[t].stride, at->terms[t].extent,
                           &term_strides[t]))
                return false;
    }
    for (int t = 0; t < at->term_count; t++) {
        ga_term term = at->terms[t];
        term.stride = term_strides[t];
        ga_position_add_term(stage, result, term);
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
        if (system->strides[k] != 0)
            offset = add_multiple(stage, offset, digit, system->strides[k]);
    }
    return offset;
}

ga_position *ga_position_through(ga_positions *all, const ga_position *at, const ga_layout *layout)
{
    ga_stage *stage = all->stage;
    digits system;
    find_digits(layout, &system);
    const bool is_linear = system.count <= 1;
    ga_position *result = is_linear
                              ? ga_position_scaled(all, at, system.count ? system.strides[0] : 0)
                              : ga_position_new(all);

    bool composes = all->status == GA_OK;
    while (!is_linear && composes && !compose(stage, at, &system, result))
        composes = split_at_carry(all, at, &system);
    if (!composes) {
        memset(result->strides, 0, sizeof result->strides);
        result->offset = 0;
        const int offset = compute_offset(stage, ga_position_value(stage, at), &system);
        ga_position_add_term(stage, result, (ga_term){offset, GA_NONE, .stride = 1});
    }
    result->offset += layout->offset;
    return result;
}

ga_position *ga_position_along(ga_positions *all, const ga_position *at, int rank,
                               const int64_t *shape, int axis)
{
    ga_layout coordinate = {0};
    for (int k = 0; k < rank; k++)
        ga_layout_append(&coordinate, shape[k], k == axis);
    return ga_position_through(all, at, &coordinate);
}
