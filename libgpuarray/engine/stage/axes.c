/* A stage's axes: how its streams lie along them, and their canonical form. */
#include "base/integer.h"
#include "engine/stage/stage.h"

ga_stage_axes ga_stage_long_axes(const ga_stage *stage)
{
    ga_stage_axes axes = 0;
    for (int axis = 0; axis < stage->rank; axis++)
        axes |= stage->shape[axis] != 1 ? GA_BIT(axis) : 0;
    return axes;
}

ga_stage_axes ga_stream_axes(const ga_stage *stage, int stream)
{
    ga_stage_axes axes = 0;
    for (int axis = 0; axis < stage->rank; axis++)
        axes |= stage->streams[stream].strides[axis] ? GA_BIT(axis) : 0;
    return axes;
}

ga_stage_axes ga_stage_axes_with(const ga_stage *stage, ga_role role)
{
    ga_stage_axes axes = 0;
    for (int axis = 0; axis < stage->rank; axis++)
        axes |= stage->roles[axis] == role ? GA_BIT(axis) : 0;
    return axes;
}

void ga_stage_set_roles(ga_stage *stage, ga_stage_axes axes, ga_role role)
{
    for (int axis = 0; axis < stage->rank; axis++)
        if (axes & GA_BIT(axis))
            stage->roles[axis] = role;
}

int64_t ga_stage_extent(const ga_stage *stage, ga_stage_axes axes)
{
    int64_t size = 1;
    for (int axis = 0; axis < stage->rank; axis++)
        if (axes & GA_BIT(axis) && __builtin_mul_overflow(size, stage->shape[axis], &size))
            return INT64_MAX;
    return size;
}

double ga_stage_stream_bytes(const ga_stage *stage, int stream)
{
    double bytes = (double)ga_dtype_bytes(stage->streams[stream].dtype);
    for (int axis = 0; axis < stage->rank; axis++)
        if (stage->streams[stream].strides[axis] && stage->roles[axis] != GA_ROLE_ELEMENT)
            bytes *= (double)stage->shape[axis];
    return bytes;
}

double ga_stream_reach(const ga_stage *stage, int stream)
{
    double reach = 1;
    for (int axis = 0; axis < stage->rank; axis++)
        reach += (double)ga_magnitude(stage->streams[stream].strides[axis]) *
                 (double)(stage->shape[axis] - 1);
    return reach;
}

int ga_stage_main_stream(const ga_stage *stage, ga_streams streams)
{
    int best = GA_NONE;
    double most = 0;
    for (int k = 0; k < stage->stream_count; k++) {
        const ga_stream *stream = &stage->streams[k];
        if (!(streams & GA_BIT(k)) || stream->memory.kind == GA_MEMORY_NONE ||
            (stream->gathered && !ga_stream_axes(stage, k)))
            continue;
        const double bytes = ga_stage_stream_bytes(stage, k);
        if (bytes > most) {
            most = bytes;
            best = k;
        }
    }
    return best;
}

int ga_stage_fastest_axis(const ga_stage *stage, int stream, int end)
{
    int fastest = GA_NONE;
    int64_t least = INT64_MAX;
    for (int axis = 0; stream != GA_NONE && axis < end; axis++) {
        const int64_t stride = ga_magnitude(stage->streams[stream].strides[axis]);
        if (stride > 0 && stride <= least && stage->shape[axis] > 1) {
            least = stride;
            fastest = axis;
        }
    }
    return fastest;
}

int ga_stage_longest_axis(const ga_stage *stage, ga_stage_axes axes)
{
    int longest = ga_first_axis(axes);
    for (int axis = 0; axis < stage->rank; axis++)
        if (axes & GA_BIT(axis) && stage->shape[axis] > stage->shape[longest])
            longest = axis;
    return longest;
}

int64_t ga_stage_size(const ga_stage *stage, ga_role role)
{
    return ga_stage_extent(stage, ga_stage_axes_with(stage, role));
}

int ga_stage_count_axes(const ga_stage *stage, ga_role role)
{
    return ga_axis_count(ga_stage_axes_with(stage, role));
}

int ga_stage_aligned_run(const ga_stage *stage, int stream, int axis, int most)
{
    const ga_stream *walked = &stage->streams[stream];
    if (walked->strides[axis] != 1 || walked->gathered)
        return 1;
    int64_t starts = walked->offset | most;
    for (int other = 0; other < stage->rank; other++)
        starts |= other == axis ? 0 : walked->strides[other];
    if (stage->rank > 1 && stage->shape[axis] < (int64_t)16 * most)
        starts |= stage->shape[axis];
    return (int)(starts & -starts);
}

/* Makes every set of the cores' axes hold `to` just if it holds `from`, which may be GA_NONE. */
static void copy_membership(ga_stage *stage, int from, int to)
{
    for (ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++) {
        ga_stage_axes *sets[] = {&core->outer, &core->inputs, &core->outputs};
        for (int k = 0; k < GA_LENGTH(sets); k++) {
            const bool holds = from != GA_NONE && *sets[k] & GA_BIT(from);
            *sets[k] = (*sets[k] & ~GA_BIT(to)) | (holds ? GA_BIT(to) : 0);
        }
    }
}

int ga_stage_split_axis(ga_stage *stage, int axis, int64_t inner)
{
    const int added = ga_stage_add_axis(stage, inner, stage->roles[axis]);
    stage->shape[axis] = ga_divide_up(stage->shape[axis], inner);
    for (int k = 0; k < stage->stream_count; k++) {
        int64_t *strides = stage->streams[k].strides;
        strides[added] = strides[axis];
        strides[axis] *= inner;
    }
    copy_membership(stage, axis, added);
    return added;
}

static void swap_with_next(ga_stage *stage, int axis)
{
#define SWAP(type, array)                  \
    do {                                   \
        const type first = (array)[axis];  \
        (array)[axis] = (array)[axis + 1]; \
        (array)[axis + 1] = first;         \
    } while (0)
    SWAP(int64_t, stage->shape);
    SWAP(ga_role, stage->roles);
    for (int k = 0; k < stage->stream_count; k++)
        SWAP(int64_t, stage->streams[k].strides);
#undef SWAP

    enum { SPARE = GA_MAX_AXES };
    copy_membership(stage, axis, SPARE);
    copy_membership(stage, axis + 1, axis);
    copy_membership(stage, SPARE, axis + 1);
    copy_membership(stage, GA_NONE, SPARE);
}

void ga_stage_move_axis(ga_stage *stage, int from, int to)
{
    for (; from < to; from++)
        swap_with_next(stage, from);
    for (; from > to; from--)
        swap_with_next(stage, from - 1);
}

void ga_stage_overlay_axes(ga_stage *stage, ga_stage_axes axes, int axis)
{
    for (int other = 0; other < stage->rank; other++) {
        if (other == axis || !(axes & GA_BIT(other)))
            continue;
        for (ga_stream *stream = stage->streams; stream < stage->streams + stage->stream_count;
             stream++) {
            stream->strides[axis] += stream->strides[other];
            stream->strides[other] = 0;
        }
        stage->shape[axis] = ga_larger(stage->shape[axis], stage->shape[other]);
        stage->shape[other] = 1;
        stage->roles[other] = GA_ROLE_KEPT;
    }
}

static void remove_axis(ga_stage *stage, int axis)
{
    ga_stage_move_axis(stage, axis, stage->rank - 1);
    copy_membership(stage, GA_NONE, --stage->rank);
}

static bool can_merge_reduced(const ga_stage *stage, int slow, int fast)
{
    const ga_stage_axes both = GA_BIT(slow) | GA_BIT(fast);
    bool agree = slow != fast, are_reduced = false;
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++) {
        agree &= core->kind == GA_DO_REDUCE && ga_axis_count(core->inputs & both) != 1 &&
                 ga_axis_count(core->outer & both) != 1;
        are_reduced |= (core->inputs & both) != 0;
    }
    for (const ga_stream *stream = stage->streams; stream < stage->streams + stage->stream_count;
         stream++)
        agree &= stream->strides[slow] == stream->strides[fast] * stage->shape[fast];
    return agree && are_reduced;
}

void ga_stage_merge_reduced_axes(ga_stage *stage)
{
    for (int slow = stage->rank; slow-- > 0;) {
        int fast = 0;
        while (fast < stage->rank && !can_merge_reduced(stage, slow, fast))
            fast++;
        if (fast == stage->rank)
            continue;
        stage->shape[fast] *= stage->shape[slow];
        remove_axis(stage, slow);
    }
}

void ga_stage_keep_streams(ga_stage *stage, ga_streams streams)
{
    for (int k = 0; k < stage->stream_count; k++)
        for (int axis = 0; axis < stage->rank && !(streams & GA_BIT(k)); axis++)
            stage->streams[k].strides[axis] = 0;
}

/* The order along the other axes is part of the result. */
static bool is_unordered(ga_role role)
{
    return role < GA_ROLE_FOLD;
}

static void flip_axis(ga_stage *stage, int axis)
{
    for (int k = 0; k < stage->stream_count; k++) {
        ga_stream *stream = &stage->streams[k];
        stream->offset += stream->strides[axis] * (stage->shape[axis] - 1);
        stream->strides[axis] = -stream->strides[axis];
    }
}

/* An axis that the key does not move along is best walked last. */
static int64_t slowness(const ga_stage *stage, int key, int axis)
{
    const int64_t stride = key == GA_NONE ? 0 : stage->streams[key].strides[axis];
    return stride ? ga_magnitude(stride) : INT64_MAX;
}

void ga_stage_pack(ga_stage *stage, int stream, unsigned roles, int model, int innermost)
{
    int64_t *strides = stage->streams[stream].strides;
    for (int64_t stride = 1;;) {
        int next = GA_NONE;
        for (int axis = stage->rank - 1; axis >= 0; axis--) {
            if (!(roles & GA_ROLE_BIT(stage->roles[axis])) || strides[axis])
                continue;
            const int64_t lead =
                next == GA_NONE ? 1 : slowness(stage, model, next) - slowness(stage, model, axis);
            if (lead > 0 || (lead == 0 && axis == innermost))
                next = axis;
        }
        if (next == GA_NONE)
            return;
        strides[next] = stride;
        stride *= stage->shape[next];
    }
}

static bool belongs_before(const ga_stage *stage, int key, int a, int b)
{
    if (stage->roles[a] != stage->roles[b])
        return stage->roles[a] < stage->roles[b];
    return slowness(stage, key, a) > slowness(stage, key, b);
}

bool ga_stage_continues(const ga_stage *stage, ga_streams streams, int axis)
{
    for (int k = 0; k < stage->stream_count; k++) {
        const int64_t *strides = stage->streams[k].strides;
        if (streams & GA_BIT(k) && strides[axis] != strides[axis + 1] * stage->shape[axis + 1])
            return false;
    }
    return true;
}

void ga_stage_canonicalise_axes(ga_stage *stage, int key, unsigned wanted)
{
    for (int axis = stage->rank - 1; axis >= 0; axis--) {
        if (!is_unordered(stage->roles[axis]))
            continue;
        if (stage->shape[axis] == 1)
            remove_axis(stage, axis);
        else if (key != GA_NONE && stage->streams[key].strides[axis] < 0)
            flip_axis(stage, axis);
    }
    for (ga_role role = GA_ROLE_KEPT; role <= GA_ROLE_ELEMENT; role++)
        if (wanted & GA_ROLE_BIT(role) && ga_stage_count_axes(stage, role) == 0)
            ga_stage_add_axis(stage, 1, role);

    for (int axis = 1; axis < stage->rank; axis++)
        for (int at = axis; at > 0 && belongs_before(stage, key, at, at - 1); at--)
            swap_with_next(stage, at - 1);

    for (int axis = stage->rank - 2; axis >= 0; axis--) {
        if (stage->roles[axis] == stage->roles[axis + 1] && is_unordered(stage->roles[axis]) &&
            ga_stage_continues(stage, ~(ga_streams)0, axis)) {
            stage->shape[axis + 1] *= stage->shape[axis];
            remove_axis(stage, axis);
        }
    }
}
