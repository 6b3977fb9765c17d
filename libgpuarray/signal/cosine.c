/* Cosine and sine transforms. On each axis, one FFT lies between a reordering and twiddle factors.
 *
 * A scale below 1 is applied before the FFT, and a factor above 1 after it. The FFT's results are
 * then no larger than the transform's, so they do not overflow first. */
#include <gpuarray/gpuarray.h>

#include <math.h>

#include "array/ops/fft.h"
#include "array/ops/gather.h"
#include "array/submit.h"
#include "base/error.h"
#include "runtime/queue/queue.h"
#include "signal/roots.h"

enum { LARGEST_FUSED_PLANE = 64 * 64 };

typedef enum wave { COSINE, SINE } wave;

/* The forward transform along one axis. */
typedef struct line {
    ga_queue *queue;
    ga_dtype precision;
    ga_fft_engine engine;
    wave wave;
    int type;
    int axis, later_axes;
    int64_t length;
    double scale;
    bool is_orthogonal;
} line;

/* ---- Parts of the methods ---- */

static ga_array *steps(const line *l, int64_t first, int64_t step, int64_t count)
{
    return ga_stepping(l->queue, first, step, count, l->later_axes);
}

/* Elements `first`, `first + step` and so on, as a view. */
static ga_array *stepped(const line *l, const ga_array *a, int64_t first, int64_t step,
                         int64_t count)
{
    if (!a)
        return NULL;
    ga_view part = a->view;
    part.layout.offset += first * part.layout.strides[l->axis];
    part.layout.strides[l->axis] *= count > 1 ? step : 1;
    part.layout.shape[l->axis] = count;
    return ga_handle_new(a->queue, &part);
}

static ga_array *flipped(const line *l, const ga_array *a)
{
    return ga_flip(a, GA_AXES(l->axis));
}

static ga_array *negated_where(const ga_array *condition, const ga_array *a)
{
    return ga_where(GA_LAZY, condition, ga_negative(GA_LAZY, a), a);
}

/* The product with scale x exp(-2 pi i (first + k x step) / turn) at each place k. A
 * `first_scale` of 0 stands for `scale`. */
static ga_array *twiddled(const line *l, const ga_array *a, ga_root_table roots)
{
    if (!a)
        return NULL;
    roots.count = ga_extent(a, l->axis);
    roots.dtype = ga_dtype_complex(l->precision);
    if (roots.first_scale == 0)
        roots.first_scale = roots.scale;
    return ga_multiply(GA_LAZY, a, ga_roots_along(l->queue, &roots, l->later_axes));
}

typedef ga_array *fourier_transform(ga_array *out, const ga_array *a, const ga_fft_opts *opts);

/* Neither direction is divided by the length. */
static ga_array *plain_sums(const line *l, fourier_transform *transform, const ga_array *a,
                            int64_t length)
{
    const ga_fft_norm norm = transform == ga_irfft ? GA_NORM_FORWARD : GA_NORM_BACKWARD;
    return transform(GA_LAZY, a,
                     GA_FFT_OPTS(.axes = GA_AXES(l->axis), .n = GA_INTS(length), .norm = norm,
                                 .engine = l->engine));
}

/* Makhoul's order: the even samples rising, then the odd ones falling, as in 0 2 4 5 3 1. */
static ga_array *evens_then_odds(const line *l, const ga_array *x, bool negates_odds)
{
    const int64_t n = l->length;
    ga_array *rising = steps(l, 0, 2, n), *falling = steps(l, 2 * n - 1, -2, n);
    const ga_dtype narrowest = 2 * n <= INT32_MAX ? GA_I32 : GA_I64;
    rising = ga_astype(GA_LAZY, rising, narrowest);
    falling = ga_astype(GA_LAZY, falling, narrowest);
    ga_array *ordered = ga_gathered(x, l->axis, ga_minimum(GA_LAZY, rising, falling));
    return negates_odds ? negated_where(ga_less(GA_LAZY, falling, rising), ordered) : ordered;
}

static ga_array *is_odd_place(const line *l)
{
    return ga_not_equal(GA_LAZY, ga_bitwise_and(GA_LAZY, steps(l, 0, 1, l->length), 1), 0);
}

/* A whole line, taken in turn from the front and the back of `a`. This undoes Makhoul's order. */
static ga_array *from_both_ends(const line *l, const ga_array *a)
{
    if (!a)
        return NULL;
    ga_array *front = ga_bitwise_right_shift(GA_LAZY, steps(l, 0, 1, l->length), 1);
    ga_array *back = ga_subtract(GA_LAZY, ga_extent(a, l->axis) - 1, front);
    return ga_gathered(a, l->axis, ga_where(GA_LAZY, is_odd_place(l), back, front));
}

/* ---- Type 1: the real FFT of a whole period ---- */

/* By this a plain round trip multiplies the data. */
static int64_t period_of(const line *l)
{
    return 2 * (l->length + (l->type != 1 ? 0 : l->wave == SINE ? 1 : -1));
}

static ga_array *mirrored(const line *l, const ga_array *half)
{
    const int64_t period = period_of(l);
    return ga_gathered(half, l->axis,
                       ga_minimum(GA_LAZY, steps(l, 0, 1, period), steps(l, period, -1, period)));
}

static ga_array *scaled_between_ends(const line *l, const ga_array *a, double factor)
{
    return ga_eval(GA_LAZY, "a, k, last, factor -> a * factor if 0 < k < last else a",
                   GA_ARGS(a, steps(l, 0, 1, l->length), l->length - 1, factor));
}

static ga_array *cosine_1(const line *l, ga_array *x)
{
    x = ga_scaled(l->is_orthogonal ? scaled_between_ends(l, x, M_SQRT1_2) : x, l->scale);
    ga_array *y = ga_real(GA_LAZY, plain_sums(l, ga_rfft, mirrored(l, x), period_of(l)));
    return l->is_orthogonal ? scaled_between_ends(l, y, M_SQRT2) : y;
}

static ga_array *sine_1(const line *l, ga_array *x)
{
    const int64_t period = period_of(l);
    ga_array *half = ga_axis_padded(ga_scaled(x, l->scale), l->axis, 1, 1, GA_PAD_CONSTANT);
    ga_array *is_first_half = ga_less(GA_LAZY, steps(l, 0, 1, period), period / 2);
    ga_array *odd = negated_where(is_first_half, mirrored(l, half));
    ga_array *spectrum = plain_sums(l, ga_rfft, odd, period);
    return ga_imag(GA_LAZY, ga_narrowed(spectrum, l->axis, 1, l->length));
}

static ga_array *type_1(const line *l, ga_array *x)
{
    return l->wave == SINE ? sine_1(l, x) : cosine_1(l, x);
}

/* ---- Types 2 and 3: Makhoul's method, and its steps in reverse ----
 *
 * Bin k of the reordered samples, turned by k / 4N of a circle, is (y[k] - i y[N - k]) / 2. The
 * sine transform has the other sign at the odd samples, and its frequencies in the other order. */

static ga_array *type_2(const line *l, ga_array *x)
{
    const int64_t n = l->length;
    const ga_root_table roots = {
        .step = 1, .turn = 4 * n, .scale = 2, .first_scale = l->is_orthogonal ? M_SQRT2 : 2};
    ga_array *ordered = evens_then_odds(l, ga_scaled(x, l->scale), l->wave == SINE);
    ga_array *bins = twiddled(l, plain_sums(l, ga_rfft, ordered, n), roots);
    ga_array *mirrors = flipped(l, ga_narrowed(bins, l->axis, 1, (n - 1) / 2));
    ga_array *low = ga_real(GA_LAZY, bins), *high = ga_negative(GA_LAZY, ga_imag(GA_LAZY, mirrors));
    ga_array *y = ga_concat(GA_LAZY, GA_ARGS(low, high), l->axis);
    return l->wave == SINE ? flipped(l, y) : y;
}

/* There is no x[N]. Any sample can stand in for it, as bin 0 has its imaginary part ignored. */
static ga_array *type_3(const line *l, ga_array *x)
{
    const int64_t n = l->length, count = n / 2 + 1;
    const ga_root_table roots = {.step = 1,
                                 .turn = 4 * n,
                                 .scale = l->scale,
                                 .first_scale = l->scale * (l->is_orthogonal ? M_SQRT2 : 1)};
    x = l->wave == SINE ? flipped(l, x) : x;
    ga_array *mirrors = ga_gathered(x, l->axis, ga_minimum(GA_LAZY, steps(l, n, -1, count), n - 1));
    ga_array *pairs = ga_complex(GA_LAZY, ga_narrowed(x, l->axis, 0, count), mirrors);
    ga_array *bins = ga_conj(GA_LAZY, twiddled(l, pairs, roots));
    ga_array *y = from_both_ends(l, plain_sums(l, ga_irfft, bins, n));
    return l->wave == SINE ? negated_where(is_odd_place(l), y) : y;
}

/* ---- Type 4: a complex FFT between two twiddles ---- */

/* The points x[2j] + i x[N - 1 - 2j] give y[2k] - i y[N - 1 - 2k]. The sine transform takes the
 * samples in the other order, and has the other sign at the odd frequencies. */
static ga_array *even_type_4(const line *l, ga_array *x)
{
    const int64_t n = l->length, half = n / 2;
    const ga_root_table before = {.first = 1, .step = 8, .turn = 16 * n, .scale = l->scale};
    const ga_root_table after = {.first = 1, .step = 8, .turn = 16 * n, .scale = 2};
    x = l->wave == SINE ? flipped(l, x) : x;
    ga_array *points =
        ga_complex(GA_LAZY, stepped(l, x, 0, 2, half), stepped(l, x, n - 1, -2, half));
    ga_array *bins = twiddled(l, plain_sums(l, ga_fft, twiddled(l, points, before), half), after);
    ga_array *pairs = from_both_ends(l, l->wave == SINE ? bins : ga_conj(GA_LAZY, bins));
    return ga_where(GA_LAZY, is_odd_place(l), ga_imag(GA_LAZY, pairs), ga_real(GA_LAZY, pairs));
}

/* In Makhoul's order, sample j has the phase (j + 1/4) (k + 1/2) / N of a circle at frequency k.
 * That reflects the odd samples' phases, which changes the sign of their cosines alone. */
static ga_array *odd_type_4(const line *l, ga_array *x)
{
    const int64_t n = l->length;
    const ga_root_table before = {.step = 1, .turn = 2 * n, .scale = l->scale};
    const ga_root_table after = {.first = 1, .step = 2, .turn = 8 * n, .scale = 2};
    ga_array *points = twiddled(l, evens_then_odds(l, x, l->wave == COSINE), before);
    ga_array *bins = twiddled(l, plain_sums(l, ga_fft, points, n), after);
    return l->wave == SINE ? ga_negative(GA_LAZY, ga_imag(GA_LAZY, bins)) : ga_real(GA_LAZY, bins);
}

static ga_array *type_4(const line *l, ga_array *x)
{
    return l->length % 2 ? odd_type_4(l, x) : even_type_4(l, x);
}

/* ---- Any of them, on several axes ---- */

static ga_array *transformed(const line *l, ga_array *a)
{
    static ga_array *(*const methods[])(const line *,
                                        ga_array *) = {[1] = type_1, type_2, type_3, type_4};
    if (!a)
        return NULL;
    if (!ga_dtype_is_complex(a->view.dtype))
        return methods[l->type](l, a);
    ga_array *real = methods[l->type](l, ga_real(GA_LAZY, a));
    return ga_complex(GA_LAZY, real, methods[l->type](l, ga_imag(GA_LAZY, a)));
}

typedef struct job {
    ga_fft_request request;
    bool inverse;
    line common;      /* what all the axes share */
    ga_layout result; /* only its shape is meant */
} job;

static line line_of(const job *j, int index)
{
    line l = j->common;
    l.axis = j->request.axes.axes[index];
    l.later_axes = j->result.rank - 1 - l.axis;
    l.length = j->request.lengths[index];
    l.scale = ga_fft_norm_scale(j->request.options.norm, j->inverse, period_of(&l));
    return l;
}

static ga_status check_line(const job *j, int index)
{
    const line l = line_of(j, index);
    if (l.type != 1)
        return GA_OK;
    if (period_of(&l) == 0)
        return ga_fail(GA_ERR_SHAPE, "type 1 needs a length of 2 or more, but has 1 on axis %d",
                       l.axis);
    ga_layout whole_periods = j->result;
    whole_periods.shape[l.axis] = period_of(&l);
    return ga_shape_check(ga_layout_shape(&whole_periods));
}

/* Types 2 and 3 undo each other, and types 1 and 4 undo themselves. */
static ga_status plan_job(job *j, const ga_array *out, const ga_array *a, const ga_fft_opts *opts)
{
    line *common = &j->common;
    GA_TRY(ga_fft_request_read(&j->request, a, opts, false));
    if (common->type < 1 || common->type > 4)
        return ga_fail(GA_ERR_ARGUMENT, "the type must be 1, 2, 3 or 4, not %d", common->type);
    if (j->inverse && (common->type == 2 || common->type == 3))
        common->type = 5 - common->type;
    common->precision = ga_dtype_precision(a->view.dtype);
    common->engine = j->request.options.engine;
    common->is_orthogonal = j->request.options.norm == GA_NORM_ORTHO;

    j->result = a->view.layout;
    for (int k = 0; k < j->request.axes.count; k++)
        j->result.shape[j->request.axes.axes[k]] = j->request.lengths[k];
    GA_TRY(ga_shape_check(ga_layout_shape(&j->result)));
    for (int k = 0; k < j->request.axes.count; k++)
        GA_TRY(check_line(j, k));
    return ga_submit_queue(out, &a, 1, &common->queue);
}

/* A GPU does both axes of a small plane in one kernel, but only type 2 reads each row at one place,
 * as that needs. Otherwise the planner would store the first axis's FFT, and leave its twiddles and
 * its reordering to the strided reads of the second. */
static bool stores_each_axis(const job *j)
{
    const ga_fft_request *request = &j->request;
    return j->common.type != 2 || ga_queue_traits(j->common.queue)->style != GA_STYLE_GPU ||
           request->axes.count != 2 ||
           request->lengths[0] * request->lengths[1] > LARGEST_FUSED_PLANE;
}

/* The axes come in ga_fft's order and ga_ifft's, so that an inverse fuses with the end of a forward
 * transform. */
static const ga_array *on_all_axes(const job *j, const ga_array *a)
{
    const int count = j->request.axes.count;
    for (int k = 0; k < count; k++) {
        const line l = line_of(j, j->inverse ? k : count - 1 - k);
        a = k > 0 && stores_each_axis(j) ? ga_stored(a) : a;
        a = transformed(&l, ga_axis_resized(a, l.axis, l.length));
    }
    return a;
}

static ga_array *transform_array(ga_array *out, const ga_array *a, const ga_fft_opts *opts, job *j)
{
    if (plan_job(j, out, a, opts) != GA_OK)
        return NULL;
    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *samples = ga_in_precision(a, j->common.queue, j->common.precision);
    return ga_compose_end(scope, out,
                          ga_layout_size(&j->result) ? on_all_axes(j, samples)
                                                     : ga_zeros_shaped(samples, &j->result));
}

#define DEFINE_TRANSFORM(name, its_wave, is_inverse)                                     \
    ga_array *name(ga_array *out, const ga_array *a, int type, const ga_fft_opts *opts)  \
    {                                                                                    \
        GA_ENTER();                                                                      \
        job j = {.inverse = (is_inverse), .common = {.wave = (its_wave), .type = type}}; \
        return transform_array(out, a, opts, &j);                                        \
    }

DEFINE_TRANSFORM(ga_dct, COSINE, false)
DEFINE_TRANSFORM(ga_idct, COSINE, true)
DEFINE_TRANSFORM(ga_dst, SINE, false)
DEFINE_TRANSFORM(ga_idst, SINE, true)
