/* The inverse of the short-time Fourier transform, by weighted overlap-add. The signal is taken in
 * blocks of one hop. A frame spans `layers` of them, so block b is the sum over layers j of the
 * j-th block of frame b - j: a reduction of a view, with no scatter. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>

#include "array/ops/gather.h"
#include "base/error.h"
#include "base/integer.h"
#include "layout/shape.h"
#include "signal/framing.h"

/* A sample's weight is the sum of the squared windows there. At or under this bound, which is
 * SciPy's, it has none. That is an error inside the signal: from the centre of the first frame to
 * the centre of the last. Beyond them, where any tapered window fades, it is not divided out. */
static const double least_weight = 1e-10;

typedef struct synthesis {
    ga_framing framing;
    int bin_axis, frame_axis;
    int64_t frames, layers;
} synthesis;

static ga_status plan_axes(synthesis *plan, const ga_array *spectra)
{
    const ga_layout *layout = &spectra->view.layout;
    ga_axis_list axes;
    const ga_axes last_two = layout->rank < 2 ? 0 : (ga_axes)3 << (layout->rank - 2);
    GA_TRY(ga_axes_resolve(plan->framing.options.axes, layout->rank, last_two, &axes));
    if (axes.count != 2 || layout->shape[axes.axes[0]] == 0)
        return ga_fail(GA_ERR_SHAPE,
                       "the spectra need two axes, of one bin or more and of frames, but "
                       "have shape %s with %d chosen",
                       ga_layout_text(layout).text, axes.count);
    plan->bin_axis = axes.axes[0];
    plan->frame_axis = axes.axes[1];
    plan->frames = layout->shape[plan->frame_axis];
    return GA_OK;
}

static double hann_weight(int64_t sample, int64_t length)
{
    return length == 1 ? 1 : pow(sin(M_PI * (double)sample / (double)length), 4);
}

/* What the host can tell. Hann windows weigh least half-way between two frames. */
static ga_status check_overlap(const synthesis *plan)
{
    const int64_t length = plan->framing.options.length, hop = plan->framing.options.hop;
    if (plan->frames < 2)
        return GA_OK;
    if (hop > length)
        return ga_fail(GA_ERR_ARGUMENT,
                       "frames of %" PRId64 " samples that are %" PRId64
                       " apart leave samples with no weight: `hop` must be at most `length`",
                       length, hop);
    const int64_t between = (length + hop) / 2;
    if (!plan->framing.options.window &&
        hann_weight(between, length) + hann_weight(between - hop, length) <= least_weight)
        return ga_fail(GA_ERR_ARGUMENT,
                       "Hann windows of %" PRId64 " samples that are %" PRId64
                       " apart leave samples with no weight: use a smaller `hop`",
                       length, hop);
    return GA_OK;
}

static ga_status plan_synthesis(synthesis *plan, const ga_array *spectra)
{
    ga_spectral_opts *options = &plan->framing.options;
    GA_TRY(plan_axes(plan, spectra));
    const int64_t bins = ga_extent(spectra, plan->bin_axis);
    const int64_t implied = options->two_sided ? bins : 2 * (bins - 1);
    if (options->length == 0)
        options->length = ga_larger(implied, 1);
    if (options->n == 0)
        options->n = implied + (!options->two_sided && options->length == implied + 1);
    GA_TRY(ga_framing_finish(&plan->framing));

    plan->layers = ga_divide_up(options->length, options->hop);
    ga_layout terms = spectra->view.layout;
    terms.shape[plan->bin_axis] = options->hop;
    terms.shape[plan->frame_axis] = plan->frames + 2 * (plan->layers - 1);
    ga_layout_append(&terms, plan->layers, 0);
    GA_TRY(ga_shape_check(ga_layout_shape(&terms)));
    return check_overlap(plan);
}

/* Adds frames at their places: from (..., frames, samples) to (..., samples). Zeros must fill each
 * frame to whole blocks, and make `layers` - 1 more frames at each end. */
static ga_array *overlap_add(const ga_array *frames, const synthesis *plan)
{
    if (!frames)
        return NULL;
    const int axis = ga_rank(frames) - 2;
    const int64_t hop = plan->framing.options.hop, width = plan->layers * hop;
    ga_layout terms;
    ga_layout_contiguous(&terms, axis + 2, frames->view.layout.shape);
    terms.rank = axis;
    ga_layout_append(&terms, plan->layers, hop - width);
    ga_layout_append(&terms, ga_extent(frames, axis) - (plan->layers - 1), width);
    ga_layout_append(&terms, hop, 1);
    ga_array *layered =
        ga_as_strided(frames, ga_layout_shape(&terms), (ga_ints){terms.strides, terms.rank},
                      (plan->layers - 1) * width);
    return ga_sum(GA_LAZY, ga_axes_merged(layered, axis + 1), GA_AXES(axis));
}

/* Whether each sample of `frames` frames lies inside the signal. */
static ga_array *are_inside(int64_t frames, int64_t samples, const ga_framing *framing)
{
    const int64_t length = framing->options.length, first = length / 2;
    const int64_t end = (frames - 1) * framing->options.hop + length - first;
    return ga_eval(GA_LAZY, "first, k, end -> first <= k < end",
                   GA_ARGS(first, ga_counting(framing->queue, 0, samples, 0), end));
}

/* The values, with NaN at the gaps, each of which also raises the queue's fault. They are stored,
 * so that the check is not repeated wherever they are read. */
static const ga_array *checked_for_gaps(const ga_array *values, const ga_array *gaps)
{
    const ga_array *covered =
        ga_required(ga_logical_not(GA_LAZY, gaps), GA_FAULT_UNWEIGHTED, ga_operand_int(0));
    return ga_stored(ga_where(GA_LAZY, covered, values, NAN));
}

/* The weights of the samples of `frames` frames, with 1 for those that have none. The device checks
 * a window that was given, as the host would have to wait to see it, and it may yet change. */
static const ga_array *divisors(const ga_array *weights, int64_t frames, const ga_framing *framing)
{
    ga_array *weighed = ga_greater(GA_LAZY, weights, least_weight);
    ga_array *usable = ga_where(GA_LAZY, weighed, weights, 1);
    if (!usable || !framing->options.window)
        return usable;
    ga_array *inside = are_inside(frames, ga_size(weights), framing);
    return checked_for_gaps(usable,
                            ga_logical_and(GA_LAZY, inside, ga_logical_not(GA_LAZY, weighed)));
}

/* The divisor of each sample. All blocks but the first and last `layers` - 1 have the same, so
 * those of a few frames serve as a table for any number. It takes two frames to show a gap. */
static ga_array *total_weights(const ga_array *window, const synthesis *plan)
{
    const int64_t length = plan->framing.options.length, hop = plan->framing.options.hop;
    const int64_t few = ga_lesser(plan->frames, ga_larger(plan->layers, 2));
    const int64_t spare = plan->layers - 1;
    ga_array *squares = ga_broadcast_to(ga_square(GA_LAZY, window), GA_SHAPE(few, length));
    ga_array *padded = ga_pad(GA_LAZY, squares, GA_INTS(spare, 0),
                              GA_INTS(spare, plan->layers * hop - length), GA_PAD_CONSTANT);
    ga_array *table = ga_reshaped(divisors(overlap_add(padded, plan), few, &plan->framing),
                                  GA_SHAPE(few + spare, hop));
    if (!table)
        return NULL;

    ga_array *block = ga_counting(table->queue, 0, plan->frames + spare, 1);
    ga_array *row =
        ga_clip(GA_LAZY, ga_subtract(GA_LAZY, block, plan->frames - few), few - 1, block);
    return ga_axes_merged(ga_gathered(table, 0, row), 0);
}

/* From (..., frames, bins) to (..., samples), before any crop. The frames have to go through
 * memory, so their zeros are put there with them, and reading them needs no test. */
static ga_array *synthesised(const ga_array *spectra, const synthesis *plan)
{
    if (!spectra)
        return NULL;
    const ga_spectral_opts *options = &plan->framing.options;
    const int last = ga_rank(spectra) - 1;
    const int64_t spare = plan->layers - 1;
    ga_array *window = ga_framing_window(&plan->framing);
    ga_array *taper = ga_multiply(GA_LAZY, window, ga_framing_gain(&plan->framing, window));
    ga_array *frames = (options->two_sided ? ga_ifft : ga_irfft)(
        GA_LAZY, spectra, GA_FFT_OPTS(.n = GA_INTS(options->n)));
    frames = ga_multiply(GA_LAZY, ga_narrowed(frames, last, 0, options->length), taper);
    frames = ga_axis_padded(frames, last, 0, plan->layers * options->hop - options->length,
                            GA_PAD_CONSTANT);
    frames = ga_axis_padded(frames, last - 1, spare, spare, GA_PAD_CONSTANT);
    return ga_divide(GA_LAZY, overlap_add(frames, plan), total_weights(window, plan));
}

/* What no frames add up to, as (..., samples). */
static ga_array *silence(const ga_array *spectra, int64_t samples, const ga_framing *framing)
{
    if (!spectra)
        return NULL;
    ga_layout shape = spectra->view.layout;
    shape.rank -= 2;
    ga_layout_append(&shape, ga_larger(samples, 0), 0);
    const ga_dtype dtype =
        framing->options.two_sided ? ga_dtype_complex(framing->precision) : framing->precision;
    return ga_zeros_as(framing->queue, dtype, &shape);
}

ga_array *ga_istft(ga_array *out, const ga_array *spectra, const ga_spectral_opts *opts)
{
    GA_ENTER();
    static const ga_spectral_opts defaults = {
        .scaling = GA_SCALING_SPECTRUM,
        .boundary = GA_BOUNDARY_ZEROS,
    };
    synthesis plan;
    if (ga_framing_begin(&plan.framing, out, spectra, "spectra", opts, &defaults) != GA_OK ||
        plan_synthesis(&plan, spectra) != GA_OK)
        return NULL;
    const ga_spectral_opts *options = &plan.framing.options;
    const int last = ga_rank(spectra) - 1;
    const int axis = plan.frame_axis - (plan.frame_axis > plan.bin_axis);
    const int64_t half = options->boundary == GA_BOUNDARY_NONE ? 0 : options->length / 2;
    const int64_t samples = (plan.frames - 1) * options->hop + options->length - 2 * half;

    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *bins_last =
        ga_axis_moved(ga_on_queue(spectra, plan.framing.queue), plan.bin_axis, last);
    ga_array *ordered = ga_axis_moved(bins_last, axis, last - 1);
    ga_array *signal = plan.frames == 0
                           ? silence(ordered, samples, &plan.framing)
                           : ga_narrowed(synthesised(ordered, &plan), last - 1, half, samples);
    return ga_compose_end(scope, out, ga_axis_moved(signal, last - 1, axis));
}
