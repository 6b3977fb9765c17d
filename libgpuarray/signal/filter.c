/* FIR filters that change the rate, and their design. */
#include "signal/filter.h"

#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/options.h"
#include "layout/shape.h"
#include "recipe/draft.h"

/* ---- Arguments ---- */

static ga_status read_factor(int64_t *factor, const char *name, bool may_resample)
{
    if (*factor < 0 || *factor > GA_MAX_RATE_FACTOR)
        return ga_fail(*factor < 0 ? GA_ERR_ARGUMENT : GA_ERR_LIMIT,
                       "`%s` must be from 1 to 2^24, not %" PRId64, name, *factor);
    if (*factor > 1 && !may_resample)
        return ga_fail(GA_ERR_ARGUMENT, "an IIR filter keeps the rate, but `%s` is %" PRId64, name,
                       *factor);
    *factor = ga_larger(*factor, 1);
    return GA_OK;
}

ga_status ga_filter_options_read(ga_filter_opts *options, const ga_filter_opts *opts,
                                 bool may_resample)
{
    GA_TRY(ga_options_read(options, sizeof *options, opts));
    GA_TRY(ga_ints_check(options->axes, "axes"));
    if (options->axes.n != 1 && (options->axes.n != 0 || options->axes.v))
        return ga_fail(GA_ERR_SHAPE, "a filter runs along one axis, not %d", options->axes.n);
    GA_TRY(read_factor(&options->up, "up", may_resample));
    return read_factor(&options->down, "down", may_resample);
}

ga_status ga_filter_axis(const ga_array *x, const char *what, ga_ints axes, int *axis)
{
    ga_axis_list list;
    GA_TRY(ga_handle_check(x, what));
    if (ga_rank(x) == 0)
        return ga_fail(GA_ERR_SHAPE, "a 0-d array has no axis to filter along");
    GA_TRY(ga_axes_resolve(axes, ga_rank(x), GA_AXIS_BIT(ga_rank(x) - 1), &list));
    *axis = list.axes[0];
    return GA_OK;
}

ga_status ga_taps_check(const ga_array *taps)
{
    GA_TRY(ga_handle_check(taps, "taps"));
    if (ga_rank(taps) != 1 || ga_size(taps) == 0)
        return ga_fail(GA_ERR_SHAPE,
                       "the taps must be a vector that is not empty, but have shape %s",
                       ga_layout_text(&taps->view.layout).text);
    return GA_OK;
}

ga_status ga_upsampling_check(int64_t samples, int64_t up)
{
    if (samples > GA_MAX_SIZE / up)
        return ga_fail(GA_ERR_LIMIT,
                       "%" PRId64 " samples times %" PRId64 " are past the limit of 2^58", samples,
                       up);
    return GA_OK;
}

/* ---- The node ---- */

/* Every work-group reads the taps, so they are stored unless they are little more than a cast. */
ga_array *ga_fir(const ga_array *x, const ga_array *taps, ga_fir_node how, const int64_t *counts)
{
    if (taps && taps->view.source == GA_SOURCE_NODE && taps->view.node->weight > 2)
        taps = ga_stored(taps);
    if (!x || !taps)
        return NULL;
    ga_view inputs[] = {x->view, taps->view};
    ga_layout result = x->view.layout;
    for (int axis = 0; axis < result.rank; axis++) {
        const bool is_filtered = how.axes & GA_AXIS_BIT(axis);
        if (is_filtered || result.shape[axis] == 1)
            result.shape[axis] = is_filtered ? *counts++ : ga_extent(taps, axis);
        for (ga_view *input = inputs; input < inputs + 2 && !is_filtered; input++) {
            input->layout.strides[axis] *= input->layout.shape[axis] > 1;
            input->layout.shape[axis] = result.shape[axis];
        }
    }
    const ga_dtype dtype = ga_dtype_promote(x->view.dtype, taps->view.dtype);
    if (ga_shape_check(ga_layout_shape(&result)) != GA_OK)
        return NULL;
    if (ga_layout_size(&result) == 0)
        return ga_zeros_as(x->queue, dtype, &result);

    ga_node node;
    ga_view value;
    ga_draft(&node, &value, GA_NODE_FIR, dtype, &result, inputs, 2);
    node.fir = how;
    return ga_handle_new(x->queue, &value);
}

/* ---- Changing the rate ---- */

static ga_array *upfirdn(const ga_array *out, const ga_array *x, const ga_array *taps,
                         const ga_filter_opts *opts)
{
    ga_filter_opts options;
    int axis;
    if (ga_filter_options_read(&options, opts, true) != GA_OK ||
        ga_filter_axis(x, "x", options.axes, &axis) != GA_OK || ga_taps_check(taps) != GA_OK ||
        ga_take_pair(out, &x, "x", &taps, "taps") != GA_OK ||
        ga_upsampling_check(ga_extent(x, axis), options.up) != GA_OK)
        return NULL;
    const int64_t samples = ga_extent(x, axis);
    const int64_t count =
        samples ? ((samples - 1) * options.up + ga_size(taps) - 1) / options.down + 1 : 0;
    const ga_dtype precision = ga_common_precision(x, taps);
    return ga_fir(ga_in_precision(x, x->queue, precision),
                  ga_along_axis(ga_in_precision(taps, x->queue, precision), ga_rank(x), axis),
                  (ga_fir_node){GA_AXIS_BIT(axis), options.up, .down = options.down}, &count);
}

ga_array *ga_upfirdn(ga_array *out, const ga_array *x, const ga_array *taps,
                     const ga_filter_opts *opts)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, upfirdn(out, x, taps, opts));
}

static ga_array *resample_poly(const ga_array *out, const ga_array *x, const ga_filter_opts *opts)
{
    ga_filter_opts options;
    ga_queue *queue;
    int axis;
    if (ga_filter_options_read(&options, opts, true) != GA_OK ||
        ga_filter_axis(x, "x", options.axes, &axis) != GA_OK ||
        ga_submit_queue(out, &x, 1, &queue) != GA_OK)
        return NULL;
    const int64_t divisor = ga_greatest_common_divisor(options.up, options.down);
    const int64_t up = options.up / divisor, down = options.down / divisor,
                  factor = ga_larger(up, down);
    const ga_dtype precision = ga_dtype_precision(x->view.dtype);
    ga_array *samples = ga_in_precision(x, queue, precision);
    if (factor == 1 || !samples)
        return samples;
    if (factor > GA_MAX_RESAMPLING)
        return ga_fail_null(GA_ERR_LIMIT,
                            "a change of rate by %" PRId64 " / %" PRId64
                            " is past the limit of 2^18 for each number",
                            up, down);
    if (ga_upsampling_check(ga_extent(x, axis), up) != GA_OK)
        return NULL;

    const ga_array *taps = ga_resampling_taps(queue, precision, up, down);
    const int64_t count = ga_divide_up(ga_extent(x, axis) * up, down);
    return ga_fir(samples, ga_along_axis(taps, ga_rank(x), axis),
                  (ga_fir_node){GA_AXIS_BIT(axis), up, down, {GA_RESAMPLING_ZEROS * factor}},
                  &count);
}

ga_array *ga_resample_poly(ga_array *out, const ga_array *x, const ga_filter_opts *opts)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, resample_poly(out, x, opts));
}

/* ---- Design ---- */

static ga_status check_band(const ga_array *window, double low, double high)
{
    GA_TRY(ga_window_check(window));
    if (!(low >= 0 && low < high && high <= 1))
        return ga_fail(
            GA_ERR_ARGUMENT,
            "the band must rise within 0 to 1, Nyquist's frequency, but goes from %g to %g", low,
            high);
    if (high == 1 && ga_size(window) % 2 == 0)
        return ga_fail(GA_ERR_SHAPE,
                       "%" PRId64 " taps cannot pass Nyquist's frequency: take an odd number",
                       ga_size(window));
    return GA_OK;
}

static ga_array *firwin(const ga_array *window, double low, double high)
{
    if (check_band(window, low, high) != GA_OK)
        return NULL;
    const ga_array *places = ga_astype(GA_LAZY, ga_counting(window->queue, 0, ga_size(window), 0),
                                       ga_widest_real(window->queue));
    const ga_array *lags = ga_subtract(GA_LAZY, places, (double)(ga_size(window) - 1) / 2);
    const ga_array *taps =
        ga_eval(GA_LAZY, "w, m, low, high -> w * (high * sinc(high * m) - low * sinc(low * m))",
                GA_ARGS(window, lags, low, high));
    const double passed = M_PI * (low == 0 ? 0 : high == 1 ? 1 : (low + high) / 2);
    const ga_array *gain =
        ga_sum(GA_LAZY, ga_eval(GA_LAZY, "h, m, f -> h * cos(f * m)", GA_ARGS(taps, lags, passed)),
               GA_ALL_AXES);
    return ga_astype(GA_LAZY, ga_divide(GA_LAZY, taps, gain),
                     ga_dtype_precision(window->view.dtype));
}

ga_array *ga_firwin(ga_array *out, const ga_array *window, double low, double high)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, firwin(window, low, high));
}
