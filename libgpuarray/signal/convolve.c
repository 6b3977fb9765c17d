/* A convolution is a crop of a circular one that is long enough for nothing to wrap into the crop.
 * A signal that is much longer than its filter is cut into overlapping blocks first. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/options.h"
#include "layout/shape.h"
#include "signal/common.h"

GA_ASSERT_ENDS_WITH(ga_convolve_opts, axes);

enum {
    SHORTEST_BLOCK = 1024,
    LONGEST_FUSED_BLOCK = 8192, /* longer ones may not fit a work-group, or a CPU's cache */
};

/* A part of an axis of the full convolution. */
typedef struct crop {
    int64_t first, count;
} crop;

typedef struct convolution {
    ga_axis_list axes;
    crop kept[GA_MAX_RANK]; /* by axis */

    /* The axes on which neither extent is 1. On the others a convolution is a product. */
    int64_t transformed[GA_MAX_RANK];
    int transformed_count;

    bool real;
} convolution;

static crop crop_for(ga_convolve_mode mode, int64_t n, int64_t m)
{
    if (mode == GA_CONVOLVE_SAME)
        return (crop){(m - 1) / 2, n};
    if (mode == GA_CONVOLVE_VALID)
        return (crop){ga_lesser(n, m) - 1, ga_magnitude(n - m) + 1};
    return (crop){0, n + m - 1};
}

static ga_status refuse_shapes(const ga_array *a, const ga_array *b, const char *fault)
{
    return ga_fail(GA_ERR_SHAPE, "shapes %s and %s %s", ga_layout_text(&a->view.layout).text,
                   ga_layout_text(&b->view.layout).text, fault);
}

static ga_status plan_convolution(convolution *plan, const ga_array *a, const ga_array *b,
                                  const ga_convolve_opts *opts)
{
    ga_convolve_opts options;
    GA_TRY(ga_handle_check(a, "a"));
    GA_TRY(ga_handle_check(b, "b"));
    GA_TRY(ga_options_read(&options, sizeof options, opts));
    if ((unsigned)options.mode > GA_CONVOLVE_VALID)
        return ga_fail(GA_ERR_ARGUMENT, "%d is not a ga_convolve_mode", (int)options.mode);
    const int rank = ga_rank(a);
    if (ga_rank(b) != rank)
        return refuse_shapes(a, b, "differ in their number of axes: add some with ga_expand_dims");
    GA_TRY(ga_axes_resolve(options.axes, rank, ga_every_axis(rank), &plan->axes));

    bool a_longer = false, b_longer = false;
    plan->transformed_count = 0;
    plan->real = !ga_dtype_is_complex(a->view.dtype) && !ga_dtype_is_complex(b->view.dtype);
    for (int axis = 0; axis < rank; axis++) {
        const int64_t n = ga_extent(a, axis), m = ga_extent(b, axis);
        if (!(plan->axes.set & GA_AXIS_BIT(axis))) {
            if (n != m && n != 1 && m != 1)
                return refuse_shapes(a, b, "do not broadcast on the axes that are not convolved");
            continue;
        }
        if (n == 0 || m == 0)
            return refuse_shapes(a, b, "cannot be convolved along an empty axis");
        plan->kept[axis] = crop_for(options.mode, n, m);
        if (n > 1 && m > 1) {
            plan->transformed[plan->transformed_count++] = axis;
            a_longer |= n > m;
            b_longer |= m > n;
        }
    }
    if (options.mode == GA_CONVOLVE_VALID && a_longer && b_longer)
        return refuse_shapes(a, b, "have no valid part: neither fits inside the other");
    return GA_OK;
}

static ga_array *spectrum_of(const ga_array *a, const ga_fft_opts *over, bool real)
{
    return (real ? ga_rfft : ga_fft)(GA_LAZY, a, over);
}

/* The circular convolution with a filter that has this spectrum. */
static ga_array *circular(const ga_array *a, const ga_array *response, const ga_fft_opts *over,
                          bool real)
{
    ga_array *product = ga_multiply(GA_LAZY, spectrum_of(a, over, real), response);
    return (real ? ga_irfft : ga_ifft)(GA_LAZY, product, over);
}

static ga_array *convolve_whole(const ga_array *a, const ga_array *b, const convolution *plan)
{
    const int count = plan->transformed_count;
    if (count == 0)
        return ga_multiply(GA_LAZY, a, b);

    int64_t lengths[GA_MAX_RANK];
    for (int k = 0; k < count; k++) {
        const int axis = (int)plan->transformed[k];
        const int64_t full = ga_extent(a, axis) + ga_extent(b, axis) - 1;

        /* No crop loses more at its beginning than at its end, so this much holds it. */
        lengths[k] = ga_next_fast_len(full - plan->kept[axis].first, k == count - 1 && plan->real);
        if (lengths[k] < 0)
            return NULL;
    }
    const ga_fft_opts *over =
        GA_FFT_OPTS(.axes = {plan->transformed, count}, .n = {lengths, count});
    ga_array *result = circular(a, spectrum_of(b, over, plan->real), over, plan->real);
    for (int k = 0; k < count; k++) {
        const int axis = (int)plan->transformed[k];
        result = ga_narrowed(result, axis, plan->kept[axis].first, plan->kept[axis].count);
    }
    return result;
}

/* ---- Overlap-save ---- */

/* A filter spoils a quarter of a block at most, or a half where that keeps the block fused. */
static int64_t block_length(int64_t taps)
{
    const int64_t ample = ga_larger(ga_pow2_above(4 * taps), SHORTEST_BLOCK);
    return ample == 2 * (int64_t)LONGEST_FUSED_BLOCK ? LONGEST_FUSED_BLOCK : ample;
}

/* Outputs to take from each block. Giving up a few is worth it if then no block is partial. */
static int64_t block_step(int64_t outputs, int64_t unspoilt)
{
    const int64_t most_given_up = ga_lesser(unspoilt, LONGEST_FUSED_BLOCK) / 16;
    for (int64_t step = unspoilt; step >= unspoilt - most_given_up; step--)
        if (outputs % step == 0)
            return step;
    return unspoilt;
}

/* The signal from `start` to `end`, with zeros where that is outside it. */
static ga_array *stretch(const ga_array *signal, int axis, int64_t start, int64_t end)
{
    const int64_t from = ga_larger(start, 0), to = ga_lesser(end, ga_extent(signal, axis));
    return ga_axis_padded(ga_narrowed(signal, axis, from, to - from), axis, from - start, end - to,
                          GA_PAD_CONSTANT);
}

typedef struct blocking {
    const ga_array *signal, *response;
    const ga_fft_opts *over;
    int axis;
    int64_t spoilt; /* outputs that wrap round, at the beginning of each block */
    bool real;
} blocking;

/* A crop that is a whole number of steps. */
static ga_array *filter_blocks(const blocking *job, crop part, int64_t step)
{
    const int axis = job->axis, last = ga_rank(job->signal);
    ga_array *needed =
        stretch(job->signal, axis, part.first - job->spoilt, part.first + part.count);
    ga_array *blocks = ga_windows(needed, axis, job->spoilt + step, step);
    ga_array *filtered = circular(blocks, job->response, job->over, job->real);
    ga_array *saved = ga_narrowed(filtered, last, job->spoilt, step);
    return ga_axes_merged(ga_axis_moved(saved, last, axis + 1), axis);
}

/* Only whole blocks can be stored straight from their transforms, so a partial one goes apart. */
static ga_array *convolve_by_blocks(const ga_array *signal, const ga_array *filter,
                                    const convolution *plan)
{
    const int axis = (int)plan->transformed[0];
    const int64_t taps = ga_extent(filter, axis), length = block_length(taps);
    const ga_fft_opts *over = GA_FFT_OPTS(.n = GA_INTS(length));
    const ga_array *response = spectrum_of(ga_windows(filter, axis, taps, 1), over, plan->real);
    const blocking job = {signal, response, over, axis, taps - 1, plan->real};

    const crop kept = plan->kept[axis];
    const int64_t step = block_step(kept.count, length - job.spoilt);
    const crop whole = {kept.first, kept.count - kept.count % step};
    const crop rest = {whole.first + whole.count, kept.count - whole.count};
    ga_array *body = filter_blocks(&job, whole, step);
    if (rest.count == 0)
        return body;
    return ga_concat(GA_LAZY, GA_ARGS(body, filter_blocks(&job, rest, rest.count)), axis);
}

/* ---- Choosing ---- */

static ga_array *convolve_transformed(const ga_array *a, const ga_array *b, const convolution *plan)
{
    if (plan->transformed_count != 1 || ga_rank(a) == GA_MAX_RANK)
        return convolve_whole(a, b, plan);
    const int axis = (int)plan->transformed[0];
    const bool a_longer = ga_extent(a, axis) >= ga_extent(b, axis);
    const ga_array *signal = a_longer ? a : b, *filter = a_longer ? b : a;
    if (plan->kept[axis].count <= 2 * block_length(ga_extent(filter, axis)))
        return convolve_whole(a, b, plan);
    return convolve_by_blocks(signal, filter, plan);
}

static ga_array *convolved(const ga_array *a, const ga_array *b, const convolution *plan)
{
    if (!a || !b)
        return NULL;
    for (int k = 0; k < plan->axes.count && b; k++) {
        const int axis = plan->axes.axes[k];
        if (ga_extent(a, axis) == 1)
            b = ga_narrowed(b, axis, plan->kept[axis].first, plan->kept[axis].count);
    }
    return b ? convolve_transformed(a, b, plan) : NULL;
}

static const ga_array *mirrored(const ga_array *b, const ga_axis_list *axes)
{
    for (int k = 0; k < axes->count; k++)
        b = ga_flip(b, GA_AXES(axes->axes[k]));
    return b && ga_dtype_is_complex(b->view.dtype) ? ga_conj(GA_LAZY, b) : b;
}

static ga_array *submit_convolution(ga_array *out, const ga_array *a, const ga_array *b,
                                    const ga_convolve_opts *opts, bool correlating)
{
    convolution plan;
    ga_queue *queue;
    if (plan_convolution(&plan, a, b, opts) != GA_OK ||
        ga_submit_queue(out, (const ga_array *[]){a, b}, 2, &queue) != GA_OK)
        return NULL;
    const ga_dtype precision =
        ga_dtype_promote(ga_dtype_precision(a->view.dtype), ga_dtype_precision(b->view.dtype));

    const ga_scope scope = GA_LOCAL_SCOPE();
    a = ga_in_precision(a, queue, precision);
    b = ga_in_precision(b, queue, precision);
    return ga_compose_end(scope, out,
                          convolved(a, correlating ? mirrored(b, &plan.axes) : b, &plan));
}

ga_array *ga_convolve(ga_array *out, const ga_array *a, const ga_array *b,
                      const ga_convolve_opts *opts)
{
    GA_ENTER();
    return submit_convolution(out, a, b, opts, false);
}

ga_array *ga_correlate(ga_array *out, const ga_array *a, const ga_array *b,
                       const ga_convolve_opts *opts)
{
    GA_ENTER();
    return submit_convolution(out, a, b, opts, true);
}
