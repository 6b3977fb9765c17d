/* At each stop a rank transforms its part in waves, and sends each wave on while it computes the
 * next. So beside the input and the output, it holds the arrays of at most two stops. */
#include "mpi/reshape_run.h"

#include <gpuarray/gpuarray.h>

#include "base/integer.h"
#include "mpi/exchange.h"
#include "mpi/operand.h"

/* A large part is cut into at least this many waves, so those in flight take little memory. */
enum { MIN_WAVES = 8 };

static const ga_waves one_wave = {.axis = GA_NO_AXIS, .count = 1};

/* A stop, as one rank works through it. */
typedef struct visit {
    ga_collective *call;
    const ga_reshape_run *run;
    const ga_stop *stop;
    ga_dtype dtype; /* in which the array leaves */
    bool computes;
    ga_waves waves;
} visit;

static bool has_real_axis(const ga_reshape_problem *problem, ga_axes axes)
{
    return problem->real_axis != GA_NO_AXIS && (axes & GA_AXIS_BIT(problem->real_axis));
}

static ga_dtype dtype_after(const ga_reshape_run *run, int stops)
{
    const ga_reshape_problem *problem = &run->problem;
    ga_axes done = 0;
    for (int i = 0; i < stops; i++)
        done |= run->plan.stops[i].axes;
    const bool stays_real = !problem->is_inverse && has_real_axis(problem, problem->axes & ~done);
    return stops == 0 || stays_real ? run->input
           : done == problem->axes  ? run->output
                                    : run->spectral;
}

/* A wave has a chunk for each rank if that makes enough waves, and never less than one chunk. */
static visit visit_at(ga_collective *call, const ga_reshape_run *run, int index)
{
    const ga_stop *stop = &run->plan.stops[index];
    visit v = {call, run, stop, dtype_after(run, index + 1), .computes = stop->axes != 0};
    v.computes |= v.dtype != dtype_after(run, index);

    const ga_box part = ga_largest_part(&stop->leaves);
    const int64_t chunk = call->team->chunk_bytes / (int64_t)ga_dtype_size(v.dtype);
    const int64_t elements =
        ga_clamped(ga_box_size(&part) / MIN_WAVES, chunk, chunk * call->team->size);
    v.waves = ga_waves_of(&stop->leaves, stop->axes, v.computes ? elements : GA_MAX_SIZE);
    return v;
}

/* A wave of this rank's part, by its indices in that part. */
static ga_box own_wave(const visit *v, const ga_distribution *d, int64_t wave)
{
    const ga_box part = ga_part_box(d, v->call->team->rank);
    return ga_wave_of(ga_box_of(part.rank, part.shape), &v->waves, wave);
}

static ga_array *transform(const visit *v, ga_array *out, const ga_array *a)
{
    const ga_reshape_problem *problem = &v->run->problem;
    const ga_stop *stop = v->stop;
    if (!stop->axes)
        return ga_copy(out, a);

    /* The core takes the last of the axes as the real one. */
    const bool real = has_real_axis(problem, stop->axes);
    int64_t axes[GA_MAX_RANK], lengths[GA_MAX_RANK];
    int count = 0;
    for (int axis = 0; axis < stop->arrives.whole.rank; axis++)
        if ((stop->axes & GA_AXIS_BIT(axis)) && axis != problem->real_axis)
            axes[count++] = axis;
    if (real)
        axes[count++] = problem->real_axis;
    for (int i = 0; i < count; i++)
        lengths[i] = (problem->is_inverse ? stop->leaves : stop->arrives).whole.shape[axes[i]];

    const ga_fft_opts *options = GA_FFT_OPTS(.axes = {axes, count}, .n = {lengths, count},
                                             .norm = v->run->norm, .engine = v->run->engine);
    if (problem->is_inverse)
        return (real ? ga_irfft : ga_ifft)(out, a, options);
    return (real ? ga_rfft : ga_fft)(out, a, options);
}

/* `out` is the rank's whole part. So is `a`, unless `a_is_wave` says that it holds only this wave.
 */
static void transform_wave(const visit *v, int64_t wave, ga_array *out, const ga_array *a,
                           bool a_is_wave)
{
    const ga_box read = own_wave(v, &v->stop->arrives, wave);
    const ga_box written = own_wave(v, &v->stop->leaves, wave);
    if (!ga_is_sound(v->call) || ga_box_size(&written) == 0)
        return;
    const ga_scope scope = ga_scope_begin();
    transform(v, ga_box_view(out, &written), a_is_wave ? a : ga_box_view(a, &read));
    ga_note(v->call, ga_scope_end(scope));
}

static void transform_part(const visit *v, ga_array *out, const ga_array *a)
{
    for (int64_t wave = 0; wave < v->waves.count && (v->computes || out != a); wave++)
        transform_wave(v, wave, out, a, false);
}

/* ---- From one stop to the next ---- */

typedef struct hop {
    const visit *from, *to;
    const ga_array *part; /* as it came to `from` */
    int64_t wanted_wave;  /* the only wave of `to` that is sent, or ALL_WAVES */
    int leading;          /* messages have this axis and axis 0 swapped */
    ga_array *produced;   /* the last wave, in the messages' order of axes */
} hop;

enum { ALL_WAVES = -1 };

/* With the axis that the next stop divides outermost, the transform's own store leaves each rank's
 * block in one run, and nothing needs packing. The last axis stays, as its runs keep kernels fast.
 */
static int leading_axis(const visit *from, const visit *to)
{
    const ga_distribution *next = &to->stop->arrives;
    const ga_axes newly_divided = ga_divided_axes(next) & ~ga_divided_axes(&from->stop->leaves);
    const ga_axes inner = newly_divided & ~GA_AXIS_BIT(next->whole.rank - 1);
    return from->computes && inner ? __builtin_ctz(inner) : 0;
}

static void swap_ends(int64_t *values, int leading)
{
    const int64_t first = values[0];
    values[0] = values[leading];
    values[leading] = first;
}

static ga_box swapped_box(ga_box box, int leading)
{
    swap_ends(box.start, leading);
    swap_ends(box.shape, leading);
    return box;
}

static ga_array *swapped_view(const ga_array *a, int rank, int leading)
{
    int64_t axes[GA_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        axes[axis] = axis;
    swap_ends(axes, leading);
    return ga_permute(a, (ga_ints){axes, rank});
}

static bool route_hop(const void *plan, int64_t wave, int from, int to, ga_block *block)
{
    const hop *h = plan;
    const ga_distribution *left = &h->from->stop->leaves;
    if (!ga_supplies(left, from, to))
        return false;
    ga_box held = ga_wave_of(ga_part_box(left, from), &h->from->waves, wave);
    ga_box wanted = ga_part_box(&h->to->stop->arrives, to);
    if (h->wanted_wave != ALL_WAVES)
        wanted = ga_wave_of(wanted, &h->to->waves, h->wanted_wave);
    held = swapped_box(held, h->leading);
    wanted = swapped_box(wanted, h->leading);
    return ga_block_between(block, &held, &wanted);
}

/* The new wave is allocated before the previous one is freed. Otherwise it would reuse that buffer,
 * and have to wait until that had been sent.
 */
static ga_status produce_wave(void *plan, int64_t wave, const ga_array **source)
{
    hop *h = plan;
    const visit *v = h->from;
    const ga_box read = own_wave(v, &v->stop->arrives, wave);
    const ga_box written = swapped_box(own_wave(v, &v->stop->leaves, wave), h->leading);
    if (ga_box_size(&written) == 0)
        return GA_OK;
    ga_array *produced = ga_keep(ga_empty(v->call->team->queue, v->dtype, ga_box_shape(&written)));
    ga_free(h->produced);
    *source = h->produced = produced;
    return ga_status_of(transform(v, swapped_view(produced, written.rank, h->leading),
                                  ga_box_view(h->part, &read)));
}

static void make_hop(hop h, ga_array *target)
{
    ga_collective *call = h.from->call;
    h.leading = leading_axis(h.from, h.to);
    const bool swaps = h.leading != 0 && ga_is_sound(call);
    ga_array *swapped =
        swaps ? swapped_view(target, h.to->stop->arrives.whole.rank, h.leading) : NULL;
    if (swaps)
        ga_note(call, ga_status_of(swapped));
    ga_exchange_run(call, &(ga_exchange){
                              .dtype = h.from->dtype,
                              .waves = h.from->waves.count,
                              .source = h.part,
                              .target = swaps ? swapped : target,
                              .route = route_hop,
                              .produce = h.from->computes ? produce_wave : NULL,
                              .plan = &h,
                          });
    ga_free(h.produced);
    ga_free(swapped);
}

static ga_array *allocate(ga_collective *call, ga_dtype dtype, ga_box box)
{
    if (!ga_is_sound(call))
        return NULL;
    ga_array *a = ga_empty(call->team->queue, dtype, ga_box_shape(&box));
    ga_note(call, ga_status_of(a));
    return a;
}

/* Transforms all of an intermediate array before any of it is sent, so that the hop needs no memory
 * for waves. Returns the result, and frees `part` unless that is the result. */
static ga_array *transform_ahead(visit *v, ga_array *part)
{
    ga_array *result = part;
    if (has_real_axis(&v->run->problem, v->stop->axes) || (part && ga_dtype_of(part) != v->dtype))
        result = allocate(v->call, v->dtype, ga_part_box(&v->stop->leaves, v->call->team->rank));
    transform_part(v, result, part);
    if (result != part)
        ga_free(part);
    v->computes = false;
    v->waves = one_wave;
    return result;
}

/* The last hop of a real inverse, whose complex numbers cannot land in `out`. They come a wave at a
 * time, and each is transformed while the next one travels. */
static void finish_by_waves(visit from, const visit *to, ga_array *out, ga_array *part)
{
    part = transform_ahead(&from, part);
    ga_array *previous = NULL;
    for (int64_t wave = 0; wave < to->waves.count; wave++) {
        ga_array *landed = allocate(to->call, from.dtype, own_wave(to, &to->stop->arrives, wave));
        ga_free(previous);
        make_hop((hop){.from = &from, .to = to, .part = part, .wanted_wave = wave}, landed);
        transform_wave(to, wave, out, landed, true);
        previous = landed;
    }
}

void ga_reshape_execute(ga_collective *call, const ga_reshape_run *run, ga_array *out,
                        const ga_array *a)
{
    const int last = run->plan.count - 1;
    const bool is_recipe = a && ga_is_recipe(a);
    const bool overlaps = a && !is_recipe && ga_share_memory(a, out);
    visit here = visit_at(call, run, 0);
    ga_array *owned = NULL;
    if (last == 0 && (is_recipe || overlaps))
        here.waves = one_wave;
    else if (is_recipe)
        ga_note(call, ga_status_of(a = owned = ga_copy(GA_NEW, a)));

    for (int index = 1; index <= last; index++) {
        const visit next = visit_at(call, run, index);
        if (index == last && index > 1 && here.dtype != next.dtype && run->problem.is_inverse) {
            finish_by_waves(here, &next, out, owned);
            return;
        }
        const bool lands_in_out =
            index == last && here.dtype == next.dtype && !(index == 1 && overlaps);
        if (index > 1 && !lands_in_out) /* waves would add to the memory of two stops */
            a = owned = transform_ahead(&here, owned);
        const ga_box part = ga_part_box(&next.stop->arrives, call->team->rank);
        ga_array *target = lands_in_out ? out : allocate(call, here.dtype, part);
        make_hop((hop){.from = &here, .to = &next, .part = a, .wanted_wave = ALL_WAVES}, target);
        ga_free(owned);
        a = owned = target;
        here = next;
    }
    transform_part(&here, out, a);
}

void ga_reshape_run_direct(ga_reshape_run *run, const ga_distribution *to,
                           const ga_distribution *from, ga_dtype dtype)
{
    *run = (ga_reshape_run){.problem = {from, to, .real_axis = GA_NO_AXIS},
                            .input = dtype,
                            .spectral = dtype,
                            .output = dtype};
    ga_reshape_plan_find(&run->plan, &run->problem);
}
