/* The inverse of the short-time Fourier transform, by weighted overlap-add. The signal is taken in
 * blocks of one hop. A frame spans `layers` of them, so block b is the sum over layers j of the
 * j-th block of frame b - j: a reduction of a view, with no scatter. */
#include <gpuarray/gpuarray.h>

#include "array/gather.h"
#include "base/error.h"
#include "base/integer.h"
#include "layout/shape.h"
#include "signal/framing.h"

/* SciPy's bound, at or under which it does not divide by a sample's weight. */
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
    if (axes.count != 2 || layout->shape[axes.axes[0]] == 0 || layout->shape[axes.axes[1]] == 0)
        return ga_fail(GA_ERR_SHAPE,
                       "the spectra need two axes that are not empty, of bins and of frames, but "
                       "have shape %s with %d chosen",
                       ga_layout_text(layout).text, axes.count);
    plan->bin_axis = axes.axes[0];
    plan->frame_axis = axes.axes[1];
    plan->frames = layout->shape[plan->frame_axis];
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
    return ga_shape_check(ga_layout_shape(&terms));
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

/* The squared windows, summed at each sample. All blocks but the first and last `layers` - 1 have
 * the same sums, so those of a few frames serve as a table for any number. */
static ga_array *total_weights(const ga_array *window, const synthesis *plan)
{
    const int64_t length = plan->framing.options.length, hop = plan->framing.options.hop;
    const int64_t few = ga_lesser(plan->frames, plan->layers), spare = plan->layers - 1;
    ga_array *squares = ga_broadcast_to(ga_square(GA_LAZY, window), GA_SHAPE(few, length));
    ga_array *padded = ga_pad(GA_LAZY, squares, GA_INTS(spare, 0),
                              GA_INTS(spare, plan->layers * hop - length), GA_PAD_CONSTANT);
    ga_array *table = ga_reshaped(overlap_add(padded, plan), GA_SHAPE(few + spare, hop));
    if (!table)
        return NULL;

    ga_array *block = ga_counting(table->queue, 0, plan->frames + spare, 1);
    ga_array *row =
        ga_clip(GA_LAZY, ga_subtract(GA_LAZY, block, plan->frames - few), few - 1, block);
    ga_gathering gather;
    ga_gather_begin(&gather, table);
    ga_gather_replace(&gather, 0, GA_SHAPE(plan->frames + spare), row);
    ga_array *totals = ga_axes_merged(ga_gather_end(&gather), 0);
    return ga_where(GA_LAZY, ga_greater(GA_LAZY, totals, least_weight), totals, 1);
}

static ga_array *between_zeros(const ga_array *a, int axis, int64_t before, int64_t after)
{
    if (!a)
        return NULL;
    ga_layout head = a->view.layout, tail = a->view.layout;
    head.shape[axis] = before;
    tail.shape[axis] = after;
    return ga_concat(GA_LAZY, GA_ARGS(ga_zeros_shaped(a, &head), a, ga_zeros_shaped(a, &tail)),
                     axis);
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
    frames = between_zeros(frames, last, 0, plan->layers * options->hop - options->length);
    frames = between_zeros(frames, last - 1, spare, spare);
    return ga_divide(GA_LAZY, overlap_add(frames, plan), total_weights(window, plan));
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
    ga_array *whole = synthesised(ga_axis_moved(bins_last, axis, last - 1), &plan);
    ga_array *signal = ga_narrowed(whole, last - 1, half, samples);
    return ga_compose_end(scope, out, ga_axis_moved(signal, last - 1, axis));
}
