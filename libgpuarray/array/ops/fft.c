/* A transform on several axes is a chain of nodes, one for each. */
#include <gpuarray/fft.h>

#include <inttypes.h>
#include <math.h>

#include "array/draft.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/options.h"
#include "engine/fft/clfft.h"
#include "layout/shape.h"

GA_ASSERT_ENDS_WITH(ga_fft_opts, engine);

typedef struct chain {
    int count;
    ga_fft_node links[GA_MAX_RANK];
    ga_dtype precision; /* f32 or f64 */
} chain;

static ga_status check_options(const ga_fft_opts *options)
{
    if ((unsigned)options->norm > GA_NORM_FORWARD)
        return ga_fail(GA_ERR_ARGUMENT, "%d is not a ga_fft_norm", (int)options->norm);
    if ((unsigned)options->engine > GA_ENGINE_CLFFT)
        return ga_fail(GA_ERR_ARGUMENT, "%d is not a ga_fft_engine", (int)options->engine);
    return ga_ints_check(options->n, "n");
}

static ga_status resolve_axes(const ga_fft_opts *options, int rank, ga_axis_list *axes)
{
    const int wanted = options->n.n ? options->n.n : 1;
    if (!options->axes.v && options->axes.n == 0 && wanted > rank)
        return ga_fail(GA_ERR_SHAPE, "the array has %d axes, too few to transform %d", rank,
                       wanted);
    const ga_axes last = ga_every_axis(rank) & ~ga_every_axis((int)ga_larger(rank - wanted, 0));
    GA_TRY(ga_axes_resolve(options->axes, rank, last, axes));
    if (options->n.n && options->n.n != axes->count)
        return ga_fail(GA_ERR_SHAPE, "n has %d lengths for %d axes", options->n.n, axes->count);
    return GA_OK;
}

static ga_status resolve_link(const ga_fft_opts *options, int index, int64_t extent,
                              ga_fft_node *link)
{
    if (options->n.n)
        link->length = options->n.v[index] == -1 ? extent : options->n.v[index];
    else
        link->length = link->transform == GA_TRANSFORM_REAL_INVERSE ? 2 * (extent - 1) : extent;
    if (link->length < 1)
        return ga_fail(GA_ERR_SHAPE,
                       "the length on axis %d, of extent %" PRId64 ", is %" PRId64
                       ": give an n of 1 or more",
                       link->axis, extent, link->length);

    const ga_fft_norm divided =
        ga_transform_is_inverse(link->transform) ? GA_NORM_BACKWARD : GA_NORM_FORWARD;
    link->scale = options->norm == GA_NORM_ORTHO ? 1 / sqrt((double)link->length)
                  : options->norm == divided     ? 1 / (double)link->length
                                                 : 1;
    link->by_clfft = options->engine == GA_ENGINE_CLFFT;
    return GA_OK;
}

/* An inverse takes the axes in the opposite order, so that in a convolution it begins on the axis
 * where the forward transform ends, and the two fuse. */
static ga_status make_chain(const ga_view *input, ga_transform transform,
                            const ga_fft_opts *options, chain *made)
{
    const bool inverse = ga_transform_is_inverse(transform);
    const ga_transform plain = inverse ? GA_TRANSFORM_INVERSE : GA_TRANSFORM_FORWARD;
    ga_axis_list axes;
    GA_TRY(check_options(options));
    GA_TRY(resolve_axes(options, input->layout.rank, &axes));
    if (transform != plain && axes.count == 0)
        return ga_fail(GA_ERR_SHAPE, "a real transform needs an axis");
    if (transform == GA_TRANSFORM_REAL_FORWARD && ga_dtype_is_complex(input->dtype))
        return ga_fail(GA_ERR_DTYPE, "the input is %s, not real: use ga_fft",
                       ga_dtype_name(input->dtype));

    made->count = axes.count;
    made->precision = ga_dtype_precision(input->dtype);
    for (int k = 0; k < axes.count; k++) {
        ga_fft_node *link = &made->links[inverse ? k : axes.count - 1 - k];
        *link = (ga_fft_node){.transform = k == axes.count - 1 ? transform : plain,
                              .axis = axes.axes[k]};
        GA_TRY(resolve_link(options, k, input->layout.shape[link->axis], link));
        if (link->by_clfft)
            GA_TRY(ga_clfft_check(link->length, ga_dtype_complex(made->precision)));
    }
    return GA_OK;
}

/* A spectrum's extent is the same for an even length and the next, and `out` does not choose. */
static ga_status check_odd_length(const ga_array *out, const ga_fft_node *last)
{
    if (!ga_is_handle(out) || last->axis >= out->view.layout.rank ||
        out->view.layout.shape[last->axis] != last->length + 1)
        return GA_OK;
    return ga_fail(
        GA_ERR_SHAPE,
        "the length on axis %d is %" PRId64
        " by default, but the output has shape %s: give an odd length in the options' .n",
        last->axis, last->length, ga_layout_text(&out->view.layout).text);
}

static ga_array *submit_links(ga_array *out, const ga_array *a, const ga_view *input,
                              const chain *c, int index)
{
    const ga_fft_node *link = &c->links[index];
    ga_layout shape = input->layout;
    shape.shape[link->axis] =
        link->transform == GA_TRANSFORM_REAL_FORWARD ? link->length / 2 + 1 : link->length;
    if (ga_shape_check(ga_layout_shape(&shape)) != GA_OK)
        return NULL;

    const bool is_real = link->transform == GA_TRANSFORM_REAL_INVERSE;
    ga_node draft;
    ga_view value;
    ga_draft(&draft, &value, GA_NODE_FFT, is_real ? c->precision : ga_dtype_complex(c->precision),
             &shape, input, 1);
    draft.fft = *link;
    if (index == c->count - 1)
        return ga_submit_exact(out, &value, GA_CASTING_SAME_KIND, a);
    if (out != GA_LAZY)
        return submit_links(out, a, &value, c, index + 1);

    value.node = ga_node_new(&draft);
    out = value.node ? submit_links(out, a, &value, c, index + 1) : NULL;
    ga_node_release(value.node);
    return out;
}

static ga_array *transform_array(ga_array *out, const ga_array *a, const ga_fft_opts *opts,
                                 ga_transform transform)
{
    ga_fft_opts options;
    chain c;
    if (ga_handle_check(a, "a") != GA_OK ||
        ga_options_read(&options, sizeof options, opts) != GA_OK ||
        make_chain(&a->view, transform, &options, &c) != GA_OK)
        return NULL;
    if (transform == GA_TRANSFORM_REAL_INVERSE && options.n.n == 0 &&
        check_odd_length(out, &c.links[c.count - 1]) != GA_OK)
        return NULL;
    if (c.count > 0)
        return submit_links(out, a, &a->view, &c, 0);

    ga_node draft;
    ga_view value;
    ga_draft_cast(&draft, &value, &a->view, ga_dtype_complex(c.precision));
    return ga_submit_exact(out, &value, GA_CASTING_SAME_KIND, a);
}

#define DEFINE_TRANSFORM(name, transform)                                     \
    ga_array *name(ga_array *out, const ga_array *a, const ga_fft_opts *opts) \
    {                                                                         \
        GA_ENTER();                                                           \
        return transform_array(out, a, opts, transform);                      \
    }

DEFINE_TRANSFORM(ga_fft, GA_TRANSFORM_FORWARD)
DEFINE_TRANSFORM(ga_ifft, GA_TRANSFORM_INVERSE)
DEFINE_TRANSFORM(ga_rfft, GA_TRANSFORM_REAL_FORWARD)
DEFINE_TRANSFORM(ga_irfft, GA_TRANSFORM_REAL_INVERSE)
