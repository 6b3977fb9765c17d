/* The emitter for transforms that are too long for one work-group, by the four-step method.
 *
 * A point's index is written in digits, one for each factor of the length. Each sweep transforms
 * one digit, from the highest, multiplies by twiddles for the digits that remain, and leaves the
 * points in a temporary. The frequency then has the same digits in reverse order. A second
 * transform undoes the sweeps from the last, so the two meet in one kernel.
 *
 * For example, ifft(fft(x) * h) of 65536 = 256 x 256 points takes three sweeps: the high digit of
 * x; the low digit, times h, and the low digit again; and the high digit, into the output. Each
 * sweep is a row program, in which the other digits count as rows.
 *
 * A real signal's high digit has a real transform, which gives half of its frequencies. The other
 * sweeps are complex, and take half as many rows. Their results then hold each frequency or else
 * its mirror image, which is the conjugate. A real inverse runs the same sweeps backwards. */
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "engine/row/program.h"

/* The cores of a long stage, as their indices or GA_NONE. */
typedef struct sequence {
    int first, last;          /* the transforms, which are the same if there is only one */
    int between, after;       /* shuffles of their results */
    uint64_t serials, totals; /* reductions within an element, and of the last transform's result */

    int digit_count;
    int64_t factors[GA_MAX_SWEEPS]; /* of the length, also if that is real */
    bool is_real;
} sequence;

/* ---- Accepting a stage ---- */

/* The one core other than a serial reduction that a value follows; GA_NONE for none, and
 * GA_MAX_CORES for several. */
static int core_behind(const ga_stage *stage, const sequence *c, int value)
{
    const uint64_t behind = ga_stage_cores_behind(stage, value) & ~c->serials;
    return behind == 0 ? GA_NONE : behind & (behind - 1) ? GA_MAX_CORES : __builtin_ctzll(behind);
}

static int core_before(const ga_stage *stage, const sequence *c, int core)
{
    return core_behind(stage, c, ga_core_operand(stage, &stage->cores[core], 0));
}

static bool is_kind(const ga_stage *stage, int core, ga_instruction_kind kind)
{
    return core >= 0 && core < stage->core_count && stage->cores[core].kind == kind;
}

/* Follows the stage back from its stores. They must all read one core, or else only reductions of
 * one core. */
static int find_end(const ga_stage *stage, sequence *c)
{
    for (int k = 0; k < stage->core_count; k++) {
        const ga_core *core = &stage->cores[k];
        if (core->kind == GA_DO_REDUCE && ga_core_is_serial(stage, core) &&
            !ga_stage_cores_behind(stage, ga_core_operand(stage, core, 0)))
            c->serials |= GA_BIT(k);
        else if (core->kind == GA_DO_REDUCE)
            c->totals |= GA_BIT(k);
    }
    const int end = c->totals ? core_before(stage, c, __builtin_ctzll(c->totals))
                              : core_behind(stage, c, stage->stores[0].value);
    bool agree = true;
    for (int k = 0; k < stage->core_count; k++)
        agree &= !(c->totals & GA_BIT(k)) || core_before(stage, c, k) == end;
    for (const ga_store *store = stage->stores; store < stage->stores + stage->store_count; store++)
        agree &= c->totals
                     ? !(ga_stage_cores_behind(stage, store->value) & ~c->totals) &&
                           ga_stream_axes(stage, store->stream) ==
                               stage->cores[__builtin_ctzll(c->totals)].outer
                     : core_behind(stage, c, store->value) == end &&
                           ga_store_domain(stage, store) == ga_store_domain(stage, stage->stores);
    return agree ? end : GA_NONE;
}

static bool find_sequence(const ga_stage *stage, sequence *c)
{
    *c = (sequence){.between = GA_NONE, .after = GA_NONE};
    c->last = find_end(stage, c);
    if (is_kind(stage, c->last, GA_DO_SHUFFLE))
        c->last = core_before(stage, c, c->after = c->last);
    if (!is_kind(stage, c->last, GA_DO_FFT))
        return false;

    c->first = core_before(stage, c, c->last);
    if (is_kind(stage, c->first, GA_DO_SHUFFLE))
        c->first = core_before(stage, c, c->between = c->first);
    if (c->first == GA_NONE)
        c->first = c->last;
    return is_kind(stage, c->first, GA_DO_FFT) && core_before(stage, c, c->first) == GA_NONE;
}

/* A sweep can only store its own elements at other addresses. */
static bool can_move(const ga_traits *traits, const ga_stage *stage, const sequence *c)
{
    const ga_core *between = &stage->cores[ga_larger(c->between, 0)];
    if (c->between != GA_NONE && (between->first != 0 || between->step != 1 ||
                                  between->outputs != stage->cores[c->last].inputs))
        return false;
    if (c->after == GA_NONE)
        return true;
    const ga_core *after = &stage->cores[c->after];
    if (after->step == 0 || (after->step != 1 && traits->style == GA_STYLE_CPU))
        return false;
    return !c->totals && ga_store_domain(stage, stage->stores) == after->outputs;
}

static bool can_run_both(const ga_traits *traits, const ga_stage *stage, const sequence *c)
{
    const ga_core *first = &stage->cores[c->first], *last = &stage->cores[c->last];
    const ga_fft_node *opening = &first->node->fft, *closing = &last->node->fft;
    const bool meet = ga_fft_is_real(opening) ? opening->transform == GA_TRANSFORM_REAL_FORWARD &&
                                                    closing->transform == GA_TRANSFORM_REAL_INVERSE
                                              : !ga_fft_is_real(closing);
    if (first != last &&
        (!meet || opening->length != closing->length ||
         ga_dtype_complex(first->node->dtype) != ga_dtype_complex(last->node->dtype)))
        return false;

    /* A real spectrum's sweep has some frequencies twice, so it cannot reduce them. */
    if (c->totals &&
        (closing->transform == GA_TRANSFORM_REAL_FORWARD || __builtin_popcountll(c->totals) > 2))
        return false;
    for (int k = 0; k < stage->core_count; k++)
        if (c->totals & GA_BIT(k) && ga_core_domain(stage, &stage->cores[k]) != last->outputs)
            return false;
    return can_move(traits, stage, c);
}

static bool analyse(const ga_traits *traits, ga_stage *stage, sequence *c)
{
    if (ga_stage_count_cores(stage, GA_DO_FFT) == 0 || ga_find_rows(stage) ||
        ga_stage_is_plane(stage) || !find_sequence(stage, c) || !can_run_both(traits, stage, c))
        return false;
    const ga_node *first = stage->cores[c->first].node;
    c->digit_count = ga_fft_choose_sweeps(
        traits, ga_dtype_complex(first->dtype), &first->fft,
        !c->totals && ga_has_strided_end(stage, &stage->cores[c->first]), c->factors);
    c->factors[0] *= first->fft.length / ga_fft_point_count(&first->fft);
    c->is_real = ga_fft_is_real(&first->fft);
    return c->digit_count > 1;
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    return analyse(traits, stage, &(sequence){0}) ? NULL : "it is not one or two long transforms";
}

/* ---- The sweeps ---- */

typedef struct digits {
    const sequence *sequence;
    int axes[GA_MAX_SWEEPS]; /* in the temporary */
    int temporary;           /* a stream */
} digits;

/* A digit's weight in a point's index, or in a frequency. */
static int64_t weight_of(const sequence *c, int digit, bool is_frequency)
{
    int64_t weight = 1;
    for (int other = 0; other < c->digit_count; other++)
        weight *= (is_frequency ? other < digit : other > digit) ? c->factors[other] : 1;
    return weight;
}

/* The values of a digit that the temporary holds. */
static int64_t extent_of(const sequence *c, int digit)
{
    return c->is_real && digit == 0 ? c->factors[0] / 2 + 1 : c->factors[digit];
}

/* Lays the temporary out as the input is: with the rows that are faster than the points inside. */
static ga_status add_temporary(ga_planner *planner, ga_stage *stage, digits *d)
{
    const ga_core *first = &stage->cores[d->sequence->first];
    const ga_dtype dtype = ga_dtype_complex(first->node->dtype);
    const int main = ga_stage_main_stream(
        stage, ga_stage_streams_of(stage, GA_NONE, ga_core_operand(stage, first, 0)));
    const int64_t count = extent_of(d->sequence, 0) * weight_of(d->sequence, 0, false);
    const int points = ga_stage_add_axis(stage, count, GA_ROLE_LOADED);
    ga_memory memory;
    GA_TRY(ga_plan_add_temporary(planner->plan, ga_stage_extent(stage, first->outer) * count,
                                 ga_dtype_bytes(dtype), "a long transform takes several sweeps",
                                 &memory));
    d->temporary = ga_stage_add_stream(stage, memory, dtype);

    if (main != GA_NONE)
        stage->streams[main].strides[points] =
            stage->streams[main].strides[ga_first_axis(first->inputs)];
    const unsigned roles =
        GA_ROLE_BIT(GA_ROLE_KEPT) | GA_ROLE_BIT(GA_ROLE_REDUCED) | GA_ROLE_BIT(GA_ROLE_LOADED);
    const bool has_model = main != GA_NONE && stage->streams[main].strides[points];
    ga_stage_pack(stage, d->temporary, roles, has_model ? main : GA_NONE, points);

    const int64_t stride = stage->streams[d->temporary].strides[points];
    stage->rank--;
    for (int digit = 0; digit < d->sequence->digit_count; digit++) {
        d->axes[digit] = ga_stage_add_axis(stage, extent_of(d->sequence, digit), GA_ROLE_KEPT);
        stage->streams[d->temporary].strides[d->axes[digit]] =
            stride * weight_of(d->sequence, digit, false);
    }
    return GA_OK;
}

/* Makes every stream that moves along the user's axis move along the digits too. */
static void spread_over_digits(ga_stage *stage, const digits *d, int axis, bool is_frequency)
{
    for (int k = 0; k < stage->stream_count; k++) {
        int64_t *strides = stage->streams[k].strides;
        for (int digit = 0; digit < d->sequence->digit_count && k != d->temporary; digit++)
            strides[d->axes[digit]] = strides[axis] * weight_of(d->sequence, digit, is_frequency);
    }
}

/* Reductions of the whole spectrum run over its digits instead. */
static void reduce_over_digits(ga_stage *stage, const digits *d, int axis, int digit)
{
    ga_stage_axes all = 0;
    for (int k = 0; k < d->sequence->digit_count; k++)
        all |= GA_BIT(d->axes[k]);
    for (int k = 0; k < stage->core_count; k++) {
        ga_core *core = &stage->cores[k];
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): the spectrum has an axis */
        ga_stage_axes *set = core->inputs & GA_BIT(axis) ? &core->inputs : &core->outer;
        if (core->kind != GA_DO_REDUCE)
            continue;
        *set = (*set & ~GA_BIT(axis)) | all;
        if (set == &core->inputs)
            ga_stage_set_roles(stage, all & ~GA_BIT(d->axes[digit]), GA_ROLE_REDUCED);
    }
    for (int k = 0; k < stage->stream_count; k++)
        stage->streams[k].strides[axis] = 0;
}

/* What one sweep does. Just one of its phases may be the user's. */
typedef struct sweep_shape {
    int digit;
    bool returning;
    bool loads, meets, stores; /* it has the user's first phase, middle one, or last one */
} sweep_shape;

/* The cores that a value needs, beyond the sequence. */
static uint64_t serials_of(const ga_stage *stage, const sequence *c, int value)
{
    return ga_stage_cores_behind(stage, value) & c->serials;
}

/* Points the transforms at the digit and the temporary, and drops the cores of other sweeps.
 * Returns the axis of the user's phase, or GA_NONE. `users` has the digits' axes in that phase. */
static int rewire(ga_stage *stage, const digits *d, const digits *users, const sweep_shape *shape,
                  uint64_t *kept)
{
    const sequence *c = d->sequence;
    ga_core *opening = &stage->cores[shape->returning ? c->last : c->first];
    ga_core *closing = shape->meets ? &stage->cores[c->last] : opening;
    const ga_stage_axes digit = GA_BIT(d->axes[shape->digit]);
    const ga_stage_axes users_digit = GA_BIT(users->axes[shape->digit]);
    const int shuffle = shape->meets ? c->between : shape->stores ? c->after : GA_NONE;
    *kept = GA_BIT(opening - stage->cores) | GA_BIT(closing - stage->cores);
    const int64_t length = c->factors[shape->digit];
    const bool is_real = c->is_real && shape->digit == 0;
    opening->takes_twins = closing->takes_twins = is_real && length % 2;
    opening->length = closing->length = is_real && length % 2 == 0 ? length / 2 : length;

    ga_stage_axes user = shape->loads ? opening->inputs : shape->meets ? closing->inputs : 0;
    if (user)
        *kept |= serials_of(stage, c, ga_core_operand(stage, shape->loads ? opening : closing, 0));
    if (!shape->loads) {
        ga_core_read_from(stage, opening, d->temporary);
        opening->inputs = digit;
    }
    if (shape->stores) {
        user = closing->outputs;
        *kept |= c->totals;
        for (int k = 0; k < stage->store_count; k++)
            *kept |= serials_of(stage, c, stage->stores[k].value);
        for (int k = 0; k < stage->core_count; k++)
            if (c->totals & GA_BIT(k))
                *kept |= serials_of(stage, c, ga_core_operand(stage, &stage->cores[k], 0));
    } else {
        closing->outputs = digit;
        stage->instructions[closing->value].dtype = (int16_t)stage->streams[d->temporary].dtype;
        stage->stores[0] = (ga_store){d->temporary, .value = closing->value};
        stage->store_count = 1;
        stage->streams[d->temporary].is_written = true;
    }

    if (shuffle != GA_NONE) {
        ga_core *moved = &stage->cores[shuffle];
        if (!moved->outputs) /* a single element */
            moved->outputs = GA_BIT(ga_stage_add_axis(stage, 1, GA_ROLE_POINT));
        moved->inputs = opening->outputs = users_digit;
        user = moved->outputs;
        *kept |= GA_BIT(shuffle);
    } else if (shape->stores && c->totals) {
        closing->outputs = users_digit;
    }
    return ga_first_axis(user);
}

static ga_status plan_sweep(ga_planner *planner, ga_stage *stage, const digits *d,
                            const sweep_shape *shape)
{
    const sequence *c = d->sequence;
    const bool is_lowest = shape->digit == c->digit_count - 1;
    ga_sweep sweep = {GA_NONE, stage->cores[c->first].node->fft.length,
                      .twiddles_input = shape->returning};
    digits users = *d;
    if (c->is_real && shape->digit == 0)
        users.axes[0] = ga_stage_add_axis(stage, c->factors[0], GA_ROLE_KEPT);
    if (c->is_real && is_lowest) {
        sweep.real_length = sweep.elements;
        sweep.real_factor = c->factors[0];
        sweep.elements = sweep.real_length / 2 + 1;
    }
    uint64_t kept;
    const int user = rewire(stage, d, &users, shape, &kept);
    ga_stage_keep_cores(stage, kept);

    const bool reduces = shape->stores && c->totals;
    if (user != GA_NONE && !reduces) {
        sweep.element_stream = ga_stage_add_iota(stage);
        stage->streams[sweep.element_stream].strides[user] = 1;
        stage->roles[user] = GA_ROLE_ELEMENT;
    }
    if (user != GA_NONE)
        spread_over_digits(stage, &users, user, is_lowest);
    if (reduces)
        reduce_over_digits(stage, &users, user, shape->digit);
    else
        ga_stage_set_roles(stage, ga_stage_axes_with(stage, GA_ROLE_REDUCED), GA_ROLE_KEPT);
    for (int axis = 0; axis < stage->rank; axis++) {
        if (stage->roles[axis] == GA_ROLE_POINT) { /* of another sweep's phase */
            stage->shape[axis] = 1;
            stage->roles[axis] = GA_ROLE_KEPT;
        }
    }
    stage->roles[d->axes[shape->digit]] = stage->roles[users.axes[shape->digit]] = GA_ROLE_POINT;

    if (!is_lowest) {
        sweep.column_stream = ga_stage_add_iota(stage);
        sweep.whole_length = weight_of(c, shape->digit, false) * c->factors[shape->digit];
        for (int lower = shape->digit + 1; lower < c->digit_count; lower++)
            stage->streams[sweep.column_stream].strides[d->axes[lower]] =
                weight_of(c, lower, false);
    }
    return ga_plan_rows(planner, stage, &sweep);
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    sequence c = {0};
    digits d = {.sequence = &c};
    analyse(planner->traits, stage, &c);
    GA_TRY(add_temporary(planner, stage, &d));

    ga_stage *copy = ga_reallocate(NULL, 1, sizeof *copy);
    ga_status status = copy ? GA_OK : GA_ERR_MEMORY;
    const bool is_twice = c.first != c.last;
    const int lowest = c.digit_count - 1, sweeps = is_twice ? 2 * lowest + 1 : lowest + 1;
    const bool only_returns =
        stage->cores[c.first].node->fft.transform == GA_TRANSFORM_REAL_INVERSE;
    for (int k = 0; k < sweeps && status == GA_OK; k++) {
        const bool returning = only_returns || k > lowest;
        const sweep_shape shape = {returning ? sweeps - 1 - k : k, returning, k == 0,
                                   is_twice && k == lowest, k == sweeps - 1};
        ga_stage_copy(copy, stage);
        status = plan_sweep(planner, copy, &d, &shape);
    }
    free(copy);
    return status;
}

const ga_emitter ga_four_step_emitter = {refuses, plan};
