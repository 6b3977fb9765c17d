/* The short-time Fourier transform and Welch's method. In between, the signal's axis counts the
 * frames, and a new last axis runs through each. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/integer.h"
#include "layout/shape.h"
#include "signal/framing.h"

enum { DEFAULT_LENGTH = 256 };

static ga_status resolve_axis(const ga_framing *framing, int rank, int *axis)
{
    ga_axis_list axes;
    GA_TRY(ga_axes_resolve(framing->options.axes, rank, rank ? GA_AXIS_BIT(rank - 1) : 0, &axes));
    if (axes.count != 1)
        return ga_fail(GA_ERR_SHAPE, "the signal lies along one axis, not %d", axes.count);
    *axis = axes.axes[0];
    return GA_OK;
}

static ga_status plan_frames(ga_framing *framing, int *axis, const ga_array *signal)
{
    ga_spectral_opts *options = &framing->options;
    GA_TRY(resolve_axis(framing, ga_rank(signal), axis));
    const int64_t samples = ga_extent(signal, *axis);
    if (options->length == 0)
        options->length = ga_clamped(samples, 1, DEFAULT_LENGTH);
    if (options->length > samples && samples > 0)
        return ga_fail(GA_ERR_SHAPE, "a frame of %" PRId64 " is longer than axis %d of shape %s",
                       options->length, *axis, ga_layout_text(&signal->view.layout).text);
    if (options->n == 0)
        options->n = options->length;
    options->two_sided |= ga_dtype_is_complex(signal->view.dtype);
    return ga_framing_finish(framing);
}

/* As in SciPy, a signal with no samples gives an empty result of its own shape. */
static ga_array *submit_empty(ga_array *out, const ga_array *signal, ga_queue *queue,
                              ga_dtype dtype)
{
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, ga_zeros_as(queue, dtype, &signal->view.layout));
}

static ga_array *extended(const ga_array *signal, int axis, const ga_spectral_opts *options)
{
    if (!signal)
        return NULL;
    const int64_t half = options->boundary == GA_BOUNDARY_NONE ? 0 : options->length / 2;
    const int64_t past_first = ga_extent(signal, axis) + 2 * half - options->length;
    const int64_t missing = ga_round_up(past_first, options->hop) - past_first;
    const int64_t zeros = options->unpadded ? 0 : missing % options->length;
    if (half == 0 || options->boundary == GA_BOUNDARY_ZEROS)
        return ga_axis_padded(signal, axis, half, half + zeros, GA_PAD_CONSTANT);

    ga_array *edge = ga_axis_padded(signal, axis, half, half, GA_PAD_EDGE);
    ga_array *even = ga_axis_padded(signal, axis, half, half, GA_PAD_REFLECT);
    ga_array *bounded = options->boundary == GA_BOUNDARY_EDGE ? edge : even;
    if (options->boundary == GA_BOUNDARY_ODD)
        bounded = ga_add(GA_LAZY, edge, ga_subtract(GA_LAZY, edge, even));
    return ga_axis_padded(bounded, axis, 0, zeros, GA_PAD_CONSTANT);
}

static ga_array *frame_means(const ga_array *frames)
{
    return ga_reduce(GA_LAZY, GA_REDUCE_MEAN, frames,
                     GA_REDUCE_OPTS(.axes = GA_AXES(-1), .keepdims = true));
}

static const ga_array *detrended(const ga_array *frames, const ga_framing *framing)
{
    if (framing->options.detrend == GA_DETREND_NONE)
        return frames;
    const int64_t length = framing->options.length;
    ga_array *level = ga_subtract(GA_LAZY, frames, frame_means(frames));
    if (framing->options.detrend == GA_DETREND_CONSTANT || length == 1)
        return level;

    /* The ramp has mean 0 and mean square 1, so that projecting on it is a mean. */
    const ga_layout centred = {.rank = 1, .offset = 1 - length, .shape = {length}, .strides = {2}};
    ga_array *steps = ga_astype(GA_LAZY, ga_places(framing->queue, &centred), framing->precision);
    ga_array *ramp = ga_multiply(GA_LAZY, steps, sqrt(3 / ((double)length * (double)length - 1)));
    ga_array *slopes = frame_means(ga_multiply(GA_LAZY, level, ramp));
    return ga_subtract(GA_LAZY, level, ga_multiply(GA_LAZY, slopes, ramp));
}

/* The window, scaled so that the transforms come out as the options ask, times `factor`. Scaling
 * them afterwards could be too late to keep them from overflowing. */
static ga_array *scaled_window(const ga_framing *framing, double factor)
{
    if (framing->options.scaling == GA_SCALING_NONE)
        return ga_scaled(ga_framing_given_window(framing), factor);
    ga_array *window = ga_framing_window(framing);
    ga_array *scale = ga_divide(GA_LAZY, factor, ga_framing_gain(framing, window));
    return ga_multiply(GA_LAZY, window, scale);
}

static ga_array *spectra_of(const ga_array *signal, int axis, const ga_array *window,
                            const ga_framing *framing)
{
    const ga_spectral_opts *options = &framing->options;
    const ga_array *frames = ga_windows(signal, axis, options->length, options->hop);
    ga_array *tapered = ga_multiply(GA_LAZY, detrended(frames, framing), window);
    return (options->two_sided ? ga_fft : ga_rfft)(GA_LAZY, tapered,
                                                   GA_FFT_OPTS(.n = GA_INTS(options->n)));
}

ga_array *ga_stft(ga_array *out, const ga_array *signal, const ga_spectral_opts *opts)
{
    GA_ENTER();
    static const ga_spectral_opts defaults = {
        .detrend = GA_DETREND_NONE,
        .scaling = GA_SCALING_SPECTRUM,
        .boundary = GA_BOUNDARY_ZEROS,
    };
    ga_framing framing;
    int axis;
    if (ga_framing_begin(&framing, out, signal, "signal", opts, &defaults) != GA_OK ||
        plan_frames(&framing, &axis, signal) != GA_OK)
        return NULL;
    if (ga_extent(signal, axis) == 0)
        return submit_empty(out, signal, framing.queue, ga_dtype_complex(framing.precision));
    const int last = ga_rank(signal);

    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *samples = ga_in_precision(signal, framing.queue, framing.precision);
    ga_array *spectra = spectra_of(extended(samples, axis, &framing.options), axis,
                                   scaled_window(&framing, 1), &framing);
    ga_array *frames_last = ga_axis_moved(spectra, axis, last);
    return ga_compose_end(scope, out, ga_axis_moved(frames_last, last - 1, axis));
}

/* ---- Welch's method ---- */

static ga_status begin_welch(ga_framing *framing, const ga_array *out, const ga_array *signal,
                             const ga_spectral_opts *opts)
{
    static const ga_spectral_opts defaults = {
        .detrend = GA_DETREND_CONSTANT,
        .scaling = GA_SCALING_DENSITY,
        .boundary = GA_BOUNDARY_NONE,
    };
    GA_TRY(ga_framing_begin(framing, out, signal, "signal", opts, &defaults));
    if (framing->options.boundary != GA_BOUNDARY_NONE)
        return ga_fail(GA_ERR_ARGUMENT, "the method takes no boundary, but `boundary` is %d",
                       (int)framing->options.boundary);
    return GA_OK;
}

/* With this window each frame gives its share of the mean, so no partial sum of powers is greater
 * than the result. */
static ga_array *averaging_window(const ga_framing *framing, int64_t samples)
{
    const int64_t frames = (samples - framing->options.length) / framing->options.hop + 1;
    return scaled_window(framing, 1 / sqrt((double)frames));
}

/* Doubles the bins, on the last axis, that have a mirror image. */
static ga_array *folded(ga_array *power, const ga_framing *framing)
{
    const int64_t n = framing->options.n;
    ga_array *k = ga_counting(framing->queue, 0, n / 2 + 1, 0);
    return ga_eval(GA_LAZY, "p, k, n -> p + p if 0 < 2 * k < n else p", GA_ARGS(power, k, n));
}

/* Adds up the frames' shares, and puts the bins in the frames' place. */
static ga_array *averaged(const ga_array *shares, int axis, const ga_framing *framing)
{
    ga_array *power = ga_sum(GA_LAZY, shares, GA_AXES(axis));
    if (!framing->options.two_sided)
        power = folded(power, framing);
    return power ? ga_axis_moved(power, ga_rank(power) - 1, axis) : NULL;
}

ga_array *ga_welch(ga_array *out, const ga_array *signal, const ga_spectral_opts *opts)
{
    GA_ENTER();
    ga_framing framing;
    int axis;
    if (begin_welch(&framing, out, signal, opts) != GA_OK ||
        plan_frames(&framing, &axis, signal) != GA_OK)
        return NULL;
    if (ga_extent(signal, axis) == 0)
        return submit_empty(out, signal, framing.queue, framing.precision);

    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *window = averaging_window(&framing, ga_extent(signal, axis));
    ga_array *samples = ga_in_precision(signal, framing.queue, framing.precision);
    ga_array *spectra = spectra_of(samples, axis, window, &framing);
    return ga_compose_end(scope, out, averaged(ga_abs2(GA_LAZY, spectra), axis, &framing));
}

/* ---- Cross spectra ---- */

typedef struct signal_pair {
    const ga_array *x, *y;
    ga_framing framing;
    int axis;

    /* What they broadcast to. It has the longer one's samples, or none if one is empty. */
    ga_layout shape;
} signal_pair;

static ga_status broadcast_pair(signal_pair *pair)
{
    ga_layout x = pair->x->view.layout, y = pair->y->view.layout;
    const int rank = (int)ga_larger(x.rank, y.rank);
    GA_TRY(resolve_axis(&pair->framing, rank, &pair->axis));
    const int x_axis = pair->axis - (rank - x.rank), y_axis = pair->axis - (rank - y.rank);
    if (x_axis < 0 || y_axis < 0)
        return ga_fail(GA_ERR_SHAPE,
                       "shapes %s and %s do not both have axis %d, counted from the last",
                       ga_layout_text(&x).text, ga_layout_text(&y).text, pair->axis - rank);

    const bool is_empty = x.shape[x_axis] == 0 || y.shape[y_axis] == 0;
    x.shape[x_axis] = y.shape[y_axis] = is_empty ? 0 : ga_larger(x.shape[x_axis], y.shape[y_axis]);
    pair->shape = x;
    return ga_shape_broadcast(&pair->shape.rank, pair->shape.shape, &y);
}

static ga_status plan_pair(signal_pair *pair, const ga_array *out, const ga_spectral_opts *opts)
{
    ga_framing *framing = &pair->framing;
    GA_TRY(ga_take_pair(out, &pair->x, "x", &pair->y, "y"));
    GA_TRY(begin_welch(framing, out, pair->x, opts));
    GA_TRY(ga_rank_check(ga_rank(pair->y) + 1));
    GA_TRY(broadcast_pair(pair));

    const ga_dtype x = pair->x->view.dtype, y = pair->y->view.dtype;
    framing->precision = ga_dtype_precision(y) == GA_F64 ? GA_F64 : framing->precision;
    framing->options.two_sided |= ga_dtype_is_complex(x) || ga_dtype_is_complex(y);

    /* The frames are planned as for one signal of the shape that the two share. */
    const ga_array *both = ga_zeros_as(framing->queue, framing->precision, &pair->shape);
    return both ? plan_frames(framing, &pair->axis, both) : ga_last_status();
}

/* Each signal keeps its own shape, so that one that is broadcast is transformed only once. */
static ga_array *spectra_of_one(const signal_pair *pair, const ga_array *signal,
                                const ga_array *window)
{
    const ga_framing *framing = &pair->framing;
    const int axis = pair->axis - (pair->shape.rank - ga_rank(signal));
    ga_array *samples = ga_in_precision(signal, framing->queue, framing->precision);
    return spectra_of(ga_axis_resized(samples, axis, pair->shape.shape[pair->axis]), axis, window,
                      framing);
}

static ga_array *cross_spectrum(const signal_pair *pair)
{
    const ga_framing *framing = &pair->framing;
    const int64_t samples = pair->shape.shape[pair->axis];
    if (samples == 0)
        return ga_zeros_as(framing->queue, ga_dtype_complex(framing->precision), &pair->shape);
    ga_array *window = averaging_window(framing, samples);
    ga_array *x = spectra_of_one(pair, pair->x, window), *y = spectra_of_one(pair, pair->y, window);
    return averaged(ga_multiply(GA_LAZY, ga_conj(GA_LAZY, x), y), pair->axis, framing);
}

ga_array *ga_csd(ga_array *out, const ga_array *x, const ga_array *y, const ga_spectral_opts *opts)
{
    GA_ENTER();
    signal_pair pair = {.x = x, .y = y};
    const ga_scope scope = GA_LOCAL_SCOPE();
    const bool is_planned = plan_pair(&pair, out, opts) == GA_OK;
    return ga_compose_end(scope, out, is_planned ? cross_spectrum(&pair) : NULL);
}
