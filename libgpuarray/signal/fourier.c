/* The analytic signal and resampling: a transform, a change to the spectrum, and an inverse. The
 * samples are divided by their count first, so that no bin is larger than they are. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>

#include "array/ops/fft.h"
#include "array/ops/gather.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "signal/common.h"

/* The amplitude of each frequency. Real samples give only those that are not negative. */
static ga_array *amplitudes_of(ga_array *samples, int axis, ga_fft_engine engine)
{
    if (!samples)
        return NULL;
    ga_array *shares = ga_scaled(samples, 1 / (double)ga_extent(samples, axis));
    return (ga_dtype_is_complex(samples->view.dtype) ? ga_fft : ga_rfft)(
        GA_LAZY, shares, GA_FFT_OPTS(.axes = GA_AXES(axis), .engine = engine));
}

static ga_array *sum_of_tones(const ga_array *amplitudes, bool is_real, int axis, int64_t length,
                              ga_fft_engine engine)
{
    return (is_real ? ga_irfft : ga_ifft)(GA_LAZY, amplitudes,
                                          GA_FFT_OPTS(.axes = GA_AXES(axis), .n = GA_INTS(length),
                                                      .norm = GA_NORM_FORWARD, .engine = engine));
}

/* ---- The analytic signal ---- */

static ga_status plan_hilbert(ga_fft_request *request, const ga_array *a, const ga_fft_opts *opts)
{
    GA_TRY(ga_fft_request_read(request, a, opts, false));
    if (request->axes.count != 1)
        return ga_fail(GA_ERR_SHAPE, "the signal lies along one axis, not %d", request->axes.count);
    if (ga_dtype_is_complex(a->view.dtype))
        return ga_fail(GA_ERR_DTYPE, "the input is %s, not real", ga_dtype_name(a->view.dtype));
    return GA_OK;
}

/* Each bin is multiplied by -i. Bin 0 and Nyquist's become imaginary, so the inverse drops them. */
ga_array *ga_hilbert(ga_array *out, const ga_array *a, const ga_fft_opts *opts)
{
    GA_ENTER();
    ga_fft_request request;
    ga_queue *queue;
    if (plan_hilbert(&request, a, opts) != GA_OK || ga_submit_queue(out, &a, 1, &queue) != GA_OK)
        return NULL;
    const int axis = request.axes.axes[0];
    const int64_t length = request.lengths[0];

    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *samples =
        ga_axis_resized(ga_in_precision(a, queue, ga_dtype_precision(a->view.dtype)), axis, length);
    ga_array *bins = amplitudes_of(samples, axis, request.options.engine);
    ga_array *turned =
        ga_complex(GA_LAZY, ga_imag(GA_LAZY, bins), ga_negative(GA_LAZY, ga_real(GA_LAZY, bins)));
    ga_array *quadrature = sum_of_tones(turned, true, axis, length, request.options.engine);
    return ga_compose_end(scope, out, ga_complex(GA_LAZY, samples, quadrature));
}

/* ---- Resampling ----
 *
 * If the shorter length is even, its Nyquist's bin stands for two bins of the longer one. It is
 * their sum on the way down, and each gets half of it on the way up. */

typedef struct resampling {
    int axis;
    int64_t from, to;
} resampling;

static ga_array *bin_numbers(const ga_array *bins, int axis, int64_t count)
{
    return ga_counting(bins->queue, 0, count, ga_rank(bins) - 1 - axis);
}

/* The inverse transform pads these with zeros, and supplies their mirror images. */
static ga_array *one_sided_bins(const resampling *r, const ga_array *bins)
{
    const int64_t shorter = ga_lesser(r->from, r->to), count = shorter / 2 + 1;
    ga_array *kept = ga_narrowed(bins, r->axis, 0, count);
    if (!kept || shorter % 2)
        return kept;
    return ga_eval(
        GA_LAZY, "z, k, nyquist, weight -> z * weight if k == nyquist else z",
        GA_ARGS(kept, bin_numbers(kept, r->axis, count), shorter / 2, r->to < r->from ? 2.0 : 0.5));
}

static ga_array *two_sided_bins(const resampling *r, const ga_array *bins)
{
    if (!bins)
        return NULL;
    const int64_t shorter = ga_lesser(r->from, r->to), highest = shorter / 2;
    ga_array *k = bin_numbers(bins, r->axis, r->to);
    ga_array *sources =
        ga_eval(GA_LAZY, "k, highest, shift -> k if k <= highest else maximum(k + shift, 0)",
                GA_ARGS(k, highest, r->from - r->to));
    ga_array *moved = ga_gathered(bins, r->axis, sources);
    if (r->to > r->from) {
        ga_array *twice = ga_eval(GA_LAZY, "k, n -> 2 * minimum(k, n - k)", GA_ARGS(k, r->to));
        return ga_eval(GA_LAZY, "z, twice, n -> z if twice < n else z * 0.5 if twice == n else 0",
                       GA_ARGS(moved, twice, shorter));
    }
    if (shorter % 2)
        return moved;
    return ga_eval(GA_LAZY, "z, mirror, k, nyquist -> z + mirror if k == nyquist else z",
                   GA_ARGS(moved, ga_narrowed(bins, r->axis, r->from - highest, 1), k, highest));
}

static ga_array *resampled(const resampling *r, ga_array *samples)
{
    if (!samples || r->from == r->to)
        return samples;
    const bool is_real = !ga_dtype_is_complex(samples->view.dtype);
    ga_array *bins = amplitudes_of(samples, r->axis, GA_ENGINE_AUTO);
    bins = is_real ? one_sided_bins(r, bins) : two_sided_bins(r, bins);
    return sum_of_tones(bins, is_real, r->axis, r->to, GA_ENGINE_AUTO);
}

static ga_status plan_resampling(resampling *r, const ga_array *a, int64_t length, int axis)
{
    GA_TRY(ga_handle_check(a, "a"));
    GA_TRY(ga_axis_resolve(axis, ga_rank(a), &r->axis));
    r->from = ga_extent(a, r->axis);
    r->to = length;
    if (length < 1)
        return ga_fail(GA_ERR_SHAPE, "the length must be 1 or more, not %" PRId64, length);
    if (r->from == 0)
        return ga_fail(GA_ERR_SHAPE, "axis %d of shape %s has no samples", r->axis,
                       ga_layout_text(&a->view.layout).text);
    ga_layout result = a->view.layout;
    result.shape[r->axis] = length;
    return ga_shape_check(ga_layout_shape(&result));
}

ga_array *ga_resample(ga_array *out, const ga_array *a, int64_t length, int axis)
{
    GA_ENTER();
    resampling r;
    ga_queue *queue;
    if (plan_resampling(&r, a, length, axis) != GA_OK ||
        ga_submit_queue(out, &a, 1, &queue) != GA_OK)
        return NULL;
    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *samples = ga_in_precision(a, queue, ga_dtype_precision(a->view.dtype));
    return ga_compose_end(scope, out, resampled(&r, samples));
}
