/* ga_convolve and ga_correlate: their shapes, and the choice of a method. */
#include <gpuarray/gpuarray.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/options.h"
#include "signal/convolution.h"

static ga_crop crop_for(ga_convolve_mode mode, int64_t n, int64_t m)
{
    if (n == 0 || m == 0)
        return (ga_crop){0, 0};
    if (mode == GA_CONVOLVE_SAME)
        return (ga_crop){(m - 1) / 2, n};
    if (mode == GA_CONVOLVE_VALID)
        return (ga_crop){ga_lesser(n, m) - 1, ga_magnitude(n - m) + 1};
    return (ga_crop){0, n + m - 1};
}

static ga_status refuse_shapes(const ga_array *a, const ga_array *b, const char *fault)
{
    return ga_fail(GA_ERR_SHAPE, "shapes %s and %s %s", ga_layout_text(&a->view.layout).text,
                   ga_layout_text(&b->view.layout).text, fault);
}

static ga_status plan_convolution(ga_convolution *plan, const ga_array *a, const ga_array *b,
                                  const ga_convolve_opts *opts)
{
    ga_convolve_opts options;
    GA_TRY(ga_handle_check(a, "a"));
    GA_TRY(ga_handle_check(b, "b"));
    GA_TRY(ga_options_read(&options, sizeof options, opts));
    if ((unsigned)options.mode > GA_CONVOLVE_VALID)
        return ga_fail(GA_ERR_ARGUMENT, "%d is not a ga_convolve_mode", (int)options.mode);
    if ((unsigned)options.method > GA_CONVOLVE_FFT)
        return ga_fail(GA_ERR_ARGUMENT, "%d is not a ga_convolve_method", (int)options.method);

    plan->method = options.method;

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
        plan->kept[axis] = crop_for(options.mode, n, m);
        if (n > 1 && m > 1) {
            plan->transformed[plan->transformed_count++] = axis;
            a_longer |= n > m;
            b_longer |= m > n;
        }
    }
    if (options.method == GA_CONVOLVE_DIRECT && plan->transformed_count > GA_MAX_FIR_AXES)
        return ga_fail(GA_ERR_LIMIT, "a direct convolution has at most %d axes, not %d",
                       GA_MAX_FIR_AXES, plan->transformed_count);
    if (options.mode == GA_CONVOLVE_VALID && a_longer && b_longer)
        return refuse_shapes(a, b, "have no valid part: neither fits inside the other");
    return GA_OK;
}

static ga_array *empty_result(const ga_array *a, const ga_array *b, const ga_convolution *plan,
                              ga_dtype dtype)
{
    ga_layout shape = a->view.layout;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (plan->axes.set & GA_AXIS_BIT(axis))
            shape.shape[axis] = plan->kept[axis].count;
        else if (shape.shape[axis] == 1)
            shape.shape[axis] = ga_extent(b, axis);
    }
    return ga_zeros_as(a->queue, dtype, &shape);
}

static ga_array *convolved(const ga_array *a, const ga_array *b, const ga_convolution *plan)
{
    if (!a || !b)
        return NULL;
    const ga_dtype precision = ga_common_precision(a, b);
    if (ga_size(a) == 0 || ga_size(b) == 0)
        return empty_result(a, b, plan, plan->real ? precision : ga_dtype_complex(precision));

    const bool exact = !ga_dtype_is_float(a->view.dtype) && !ga_dtype_is_float(b->view.dtype);
    for (int k = 0; k < plan->axes.count; k++) {
        const int axis = plan->axes.axes[k];
        if (ga_extent(a, axis) == 1)
            b = ga_narrowed(b, axis, plan->kept[axis].first, plan->kept[axis].count);
    }
    if (exact)
        return ga_convolve_integers(a, b, plan, precision);
    return ga_convolve_floats(ga_in_precision(a, a->queue, precision),
                              ga_in_precision(b, a->queue, precision), plan);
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
    ga_convolution plan;
    ga_queue *queue;
    if (plan_convolution(&plan, a, b, opts) != GA_OK ||
        ga_submit_queue(out, (const ga_array *[]){a, b}, 2, &queue) != GA_OK)
        return NULL;

    const ga_scope scope = GA_LOCAL_SCOPE();
    a = ga_on_queue(a, queue);
    b = ga_on_queue(b, queue);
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
