/* A transform on several axes is a chain of nodes, one for each. */
#include "array/ops/fft.h"

#include <inttypes.h>
#include <math.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/options.h"
#include "engine/library/clfft.h"
#include "recipe/draft.h"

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

static ga_status resolve_length(ga_fft_request *request, int index, int64_t extent, bool is_halved)
{
    const ga_ints n = request->options.n;
    int64_t *length = &request->lengths[index];
    if (n.n)
        *length = n.v[index] == -1 ? extent : n.v[index];
    else
        *length = is_halved ? 2 * (extent - 1) : extent;
    if (*length < 1)
        return ga_fail(GA_ERR_SHAPE,
                       "the length on axis %d, of extent %" PRId64 ", is %" PRId64
                       ": give an n of 1 or more",
                       request->axes.axes[index], extent, *length);
    return GA_OK;
}

ga_status ga_fft_request_read(ga_fft_request *request, const ga_array *a, const ga_fft_opts *opts,
                              bool is_halved)
{
    ga_axis_list *axes = &request->axes;
    GA_TRY(ga_handle_check(a, "a"));
    GA_TRY(ga_options_read(&request->options, sizeof request->options, opts));
    GA_TRY(check_options(&request->options));
    GA_TRY(resolve_axes(&request->options, a->view.layout.rank, axes));
    for (int k = 0; k < axes->count; k++)
        GA_TRY(resolve_length(request, k, a->view.layout.shape[axes->axes[k]],
                              is_halved && k == axes->count - 1));
    return GA_OK;
}

double ga_fft_norm_scale(ga_fft_norm norm, bool inverse, int64_t period)
{
    if (norm == GA_NORM_ORTHO)
        return 1 / sqrt((double)period);
    return norm == (inverse ? GA_NORM_BACKWARD : GA_NORM_FORWARD) ? 1 / (double)period : 1;
}

/* An inverse takes the axes in the opposite order, so that in a convolution it begins on the axis
 * where the forward transform ends, and the two fuse. */
static ga_status make_chain(ga_dtype input, ga_transform transform, const ga_fft_request *request,
                            chain *made)
{
    const bool inverse = ga_transform_is_inverse(transform);
    const ga_transform plain = inverse ? GA_TRANSFORM_INVERSE : GA_TRANSFORM_FORWARD;
    const int count = request->axes.count;
    if (transform != plain && count == 0)
        return ga_fail(GA_ERR_SHAPE, "a real transform needs an axis");
    if (transform == GA_TRANSFORM_REAL_FORWARD && ga_dtype_is_complex(input))
        return ga_fail(GA_ERR_DTYPE, "the input is %s, not real: use ga_fft", ga_dtype_name(input));

    made->count = count;
    made->precision = ga_dtype_precision(input);
    for (int k = 0; k < count; k++) {
        ga_fft_node *link = &made->links[inverse ? k : count - 1 - k];
        *link = (ga_fft_node){
            .transform = k == count - 1 ? transform : plain,
            .axis = request->axes.axes[k],
            .length = request->lengths[k],
            .scale = ga_fft_norm_scale(request->options.norm, inverse, request->lengths[k]),
            .by_clfft = request->options.engine == GA_ENGINE_CLFFT,
        };
        if (link->by_clfft)
            GA_TRY(ga_clfft_check(link->length, ga_dtype_complex(made->precision)));
    }
    return GA_OK;
}

/* An even length and the odd one after it have spectra of the same extent. The default is the even
 * one, whatever the shape of `out`, so this explains that mismatch. */
static ga_status check_odd_length(const ga_array *out, const ga_fft_request *request)
{
    const int last = request->axes.count - 1, axis = request->axes.axes[last];
    if (!ga_is_handle(out) || axis >= out->view.layout.rank ||
        out->view.layout.shape[axis] != request->lengths[last] + 1)
        return GA_OK;
    return ga_fail(
        GA_ERR_SHAPE,
        "the length on axis %d is %" PRId64
        " by default, but the output has shape %s: give an odd length in the options' .n",
        axis, request->lengths[last], ga_layout_text(&out->view.layout).text);
}

/* A link's node, and the view of its result that the next link reads. */
typedef struct drafted_link {
    ga_node node;
    ga_view value;
} drafted_link;

static ga_status draft_link(drafted_link *draft, const ga_view *input, const chain *c, int index)
{
    const ga_fft_node *link = &c->links[index];
    ga_layout shape = input->layout;
    shape.shape[link->axis] =
        link->transform == GA_TRANSFORM_REAL_FORWARD ? link->length / 2 + 1 : link->length;
    GA_TRY(ga_shape_check(ga_layout_shape(&shape)));

    const bool is_real = link->transform == GA_TRANSFORM_REAL_INVERSE;
    ga_draft(&draft->node, &draft->value, GA_NODE_FFT,
             is_real ? c->precision : ga_dtype_complex(c->precision), &shape, input, 1);
    draft->node.fft = *link;
    return GA_OK;
}

/* A recipe outlives the drafts, so its inner links become counted nodes. Each holds the one before,
 * so this keeps a reference only to the latest. */
static ga_array *submit_links(ga_array *out, const ga_array *a, const chain *c,
                              drafted_link *drafts)
{
    ga_node *counted = NULL;
    ga_status status = draft_link(&drafts[0], &a->view, c, 0);
    for (int k = 1; k < c->count && status == GA_OK; k++) {
        drafted_link *previous = &drafts[k - 1];
        if (out == GA_LAZY) {
            previous->value.node = ga_node_new(&previous->node);
            ga_node_release(counted);
            counted = previous->value.node;
            if (!counted)
                return NULL;
        }
        status = draft_link(&drafts[k], &previous->value, c, k);
    }
    const ga_view *value = &drafts[c->count - 1].value;
    out = status == GA_OK ? ga_submit_exact(out, value, GA_CASTING_SAME_KIND, a) : NULL;
    ga_node_release(counted);
    return out;
}

/* A draft takes about a kilobyte, so only a short chain keeps its drafts on the stack. */
static ga_array *submit_chain(ga_array *out, const ga_array *a, const chain *c)
{
    drafted_link room[4];
    if (c->count <= GA_LENGTH(room))
        return submit_links(out, a, c, room);
    drafted_link *drafts = ga_reallocate(NULL, (size_t)c->count, sizeof *drafts);
    out = drafts ? submit_links(out, a, c, drafts) : NULL;
    free(drafts);
    return out;
}

static ga_array *transform_array(ga_array *out, const ga_array *a, const ga_fft_opts *opts,
                                 ga_transform transform)
{
    const bool is_halved = transform == GA_TRANSFORM_REAL_INVERSE;
    ga_fft_request request;
    chain c;
    if (ga_fft_request_read(&request, a, opts, is_halved) != GA_OK ||
        make_chain(a->view.dtype, transform, &request, &c) != GA_OK)
        return NULL;
    if (is_halved && request.options.n.n == 0 && check_odd_length(out, &request) != GA_OK)
        return NULL;
    if (c.count > 0)
        return submit_chain(out, a, &c);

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
