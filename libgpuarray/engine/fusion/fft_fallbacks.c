#include "engine/fusion/fallbacks.h"

#include "base/error.h"
#include "engine/fft/method.h"
#include "engine/fusion/drafts.h"

/* A complex one. */
static const ga_view *transform(const drafter *b, const ga_view *input, ga_transform kind,
                                int64_t length, double scale)
{
    if (!input)
        return NULL;
    ga_layout result = input->layout;
    result.shape[b->axis] = length;
    const ga_view *view = draft(b->arena, GA_NODE_FFT, b->complex_dtype, &result, input, 1);
    if (view)
        view->node->fft =
            (ga_fft_node){kind, b->axis, length, scale, .by_clfft = b->node->fft.by_clfft};
    return view;
}

/* As take, with zeros past the view's end. */
static const ga_view *take_padded(const drafter *b, const ga_view *view, const ga_view *places)
{
    if (!view)
        return NULL;
    const ga_view *last = number(b, GA_I64, extent_of(b, view) - 1);
    return APPLY(b, WHERE, view->dtype, is_less(b, places, extent_of(b, view)),
                 take(b, view, APPLY(b, MINIMUM, GA_I64, places, last)), number(b, view->dtype, 0));
}

static const ga_view *root(const drafter *b, const ga_view *k, int64_t n)
{
    return APPLY(b, UNIT_ROOT, b->complex_dtype, k, number(b, GA_I64, n));
}

static const ga_view *times(const drafter *b, const ga_view *x, const ga_view *y)
{
    return APPLY(b, MULTIPLY, b->complex_dtype, x, y);
}

static const ga_view *conjugate_if(const drafter *b, bool wanted, const ga_view *z)
{
    return wanted ? APPLY(b, CONJ, b->complex_dtype, z) : z;
}

static const ga_view *scaled(const drafter *b, const ga_view *view, double factor)
{
    if (factor == 1)
        return view;
    ga_view *scale = leaf(b, GA_SOURCE_NUMBER, b->real);
    if (!view || !scale)
        return NULL;
    scale->number = ga_number_of(b->real, ga_value_real(factor));
    return APPLY(b, MULTIPLY, view->dtype, view, scale);
}

/* Drops the imaginary part where a condition holds. */
static const ga_view *real_where(const drafter *b, const ga_view *condition, const ga_view *z)
{
    return APPLY(b, WHERE, b->complex_dtype, condition,
                 APPLY(b, CAST, b->complex_dtype, APPLY(b, REAL, b->real, z)), z);
}

/* ---- Real transforms that the kernels do not do ---- */

static const ga_view *real_forward_by_complex(const drafter *b)
{
    const ga_fft_node *fft = &b->node->fft;
    const ga_view *spectrum = transform(b, cast_input(b, b->real, fft->length),
                                        GA_TRANSFORM_FORWARD, fft->length, fft->scale);
    return head(b, spectrum, fft->length / 2 + 1);
}

/* The other half of the spectrum only doubles the real part. Frequency 0 and Nyquist's are their
 * own mirror images. */
static const ga_view *real_inverse_by_complex(const drafter *b)
{
    const ga_fft_node *fft = &b->node->fft;
    const ga_view *half = cast_input(b, b->complex_dtype, fft->length / 2 + 1);
    if (!half)
        return NULL;
    const ga_view *k = range(b, extent_of(b, half), 0, 1);
    const ga_view *alone =
        APPLY(b, LOGICAL_OR, GA_BOOL, is_less(b, k, 1),
              APPLY(b, LOGICAL_NOT, GA_BOOL, is_less(b, k, (fft->length + 1) / 2)));
    const ga_view *weighted = APPLY(b, WHERE, b->complex_dtype, alone,
                                    APPLY(b, CAST, b->complex_dtype, APPLY(b, REAL, b->real, half)),
                                    APPLY(b, ADD, b->complex_dtype, half, half));
    return APPLY(b, REAL, b->real,
                 transform(b, weighted, GA_TRANSFORM_INVERSE, fft->length, fft->scale));
}

/* Twice `mirror_mean` in kernels/fft/butterflies.cl; between conjugates for the inverse. */
static const ga_view *mirror_sum(const drafter *b, const ga_view *z, const ga_view *mirror,
                                 int64_t count, bool inverse)
{
    const int64_t half = b->node->fft.length / 2;
    const ga_view *twiddle = conjugate_if(b, inverse, root(b, range(b, count, half, 2), 4 * half));
    mirror = conjugate_if(b, true, mirror);
    return APPLY(b, ADD, b->complex_dtype, APPLY(b, ADD, b->complex_dtype, z, mirror),
                 times(b, APPLY(b, SUBTRACT, b->complex_dtype, z, mirror), twiddle));
}

/* The place `half` wraps to 0. */
static const ga_view *wrapped(const drafter *b, const ga_view *places, int64_t half)
{
    return APPLY(b, WHERE, GA_I64, is_less(b, places, half), places, number(b, GA_I64, 0));
}

/* mirror_sum doubles the spectrum, so the input is halved. The scale comes last: fused into that
 * sum, it would keep the imaginary parts of frequency 0 from cancelling exactly. */
static const ga_view *real_forward_by_pairs(const drafter *b)
{
    const ga_fft_node *fft = &b->node->fft;
    const int64_t half = fft->length / 2;
    const ga_view *samples = scaled(b, cast_input(b, b->real, fft->length), 0.5);
    const ga_view *points =
        APPLY(b, COMPLEX, b->complex_dtype, take_padded(b, samples, range(b, half, 0, 2)),
              take_padded(b, samples, range(b, half, 1, 2)));
    const ga_view *pairs = transform(b, points, GA_TRANSFORM_FORWARD, half, 1);
    const ga_view *z = take(b, pairs, wrapped(b, range(b, half + 1, 0, 1), half));
    const ga_view *mirror = take(b, pairs, wrapped(b, range(b, half + 1, half, -1), half));
    return scaled(b, mirror_sum(b, z, mirror, half + 1, false), fft->scale);
}

/* The input is halved, as a pair of results can overflow where neither does. */
static const ga_view *real_inverse_by_pairs(const drafter *b)
{
    const ga_fft_node *fft = &b->node->fft;
    const int64_t half = fft->length / 2;
    const ga_view *spectrum = scaled(b, cast_input(b, b->complex_dtype, half + 1), 0.5);
    const ga_view *k = range(b, half, 0, 1);
    const ga_view *ends[] = {take_padded(b, spectrum, k),
                             take_padded(b, spectrum, range(b, half, half, -1))};
    for (int end = 0; end < 2; end++)
        ends[end] = real_where(b, is_less(b, k, 1), ends[end]);
    const ga_view *pairs = transform(b, mirror_sum(b, ends[0], ends[1], half, true),
                                     GA_TRANSFORM_INVERSE, half, 2 * fft->scale);

    const ga_view *n = range(b, fft->length, 0, 1);
    const ga_view *place = APPLY(b, QUOTIENT, GA_I64, n, number(b, GA_I64, 2));
    const ga_view *pair = take(b, pairs, place);
    return APPLY(b, WHERE, b->real,
                 APPLY(b, EQUAL, GA_BOOL, n, APPLY(b, ADD, GA_I64, place, place)),
                 APPLY(b, REAL, b->real, pair), APPLY(b, IMAG, b->real, pair));
}

/* ---- Lengths with a large prime factor ---- */

/* exp(-+ pi i k^2 / length) */
static const ga_view *chirp(const drafter *b, const ga_view *k)
{
    const int64_t turn = 2 * b->node->fft.length;
    const ga_view *square = APPLY(b, MULTIPLY, GA_I64, k, k), *modulus = number(b, GA_I64, turn);
    const ga_view *turns =
        APPLY(b, MULTIPLY, GA_I64, APPLY(b, QUOTIENT, GA_I64, square, modulus), modulus);
    return conjugate_if(b, b->node->fft.transform == GA_TRANSFORM_INVERSE,
                        root(b, APPLY(b, SUBTRACT, GA_I64, square, turns), turn));
}

/* Bluestein: a DFT is a convolution with a chirp, between two more chirps. The filter takes the
 * inverse's division and a half more, so that nothing overflows before the result does. */
static const ga_view *by_convolution(const drafter *b)
{
    const ga_fft_node *fft = &b->node->fft;
    const int64_t size = ga_fft_smooth_length(2 * fft->length - 1, 5);
    const ga_view *input = cast_input(b, b->complex_dtype, fft->length);
    if (!input)
        return NULL;

    /* Lags of a whole length or more reach no output, so the chirp may as well go on. */
    const ga_view *lags = APPLY(b, MINIMUM, GA_I64, range(b, size, 0, 1), range(b, size, size, -1));
    const ga_view *filter = transform(b, conjugate_if(b, true, chirp(b, lags)),
                                      GA_TRANSFORM_FORWARD, size, 0.5 / (double)size);
    const ga_view *chirped = times(b, input, chirp(b, range(b, extent_of(b, input), 0, 1)));
    const ga_view *product = times(b, transform(b, chirped, GA_TRANSFORM_FORWARD, size, 1), filter);
    const ga_view *convolved = transform(b, product, GA_TRANSFORM_INVERSE, size, 1);
    const ga_view *halved =
        times(b, head(b, convolved, fft->length), chirp(b, range(b, fft->length, 0, 1)));
    return scaled(b, halved, 2 * fft->scale);
}

/* Whether the node ends a chain of forward transforms, on distinct axes, of a real array. */
static bool is_spectrum_of_reals(const ga_node *node)
{
    for (ga_axes later_axes = 0;; node = node->inputs->node) {
        if (node->kind != GA_NODE_FFT || ga_transform_is_inverse(node->fft.transform) ||
            later_axes & GA_AXIS_BIT(node->fft.axis))
            return false;
        if (!ga_dtype_is_complex(node->inputs->dtype))
            return true;
        if (!ga_view_is_whole_node(node->inputs))
            return false;
        later_axes |= GA_AXIS_BIT(node->fft.axis);
    }
}

/* Where such a spectrum's frequency is 0 or Nyquist's on every axis of the chain. */
static const ga_view *is_own_mirror(const drafter *b)
{
    const ga_view *everywhere = NULL;
    for (const ga_node *node = b->node;; node = node->inputs->node) {
        drafter along = *b;
        along.axis = node->fft.axis;
        const ga_view *k = range(&along, node->shape[along.axis], 0, 1), *here = is_less(b, k, 1);
        if (node->fft.length % 2 == 0)
            here = APPLY(b, LOGICAL_OR, GA_BOOL, here,
                         APPLY(b, EQUAL, GA_BOOL, k, number(b, GA_I64, node->fft.length / 2)));
        everywhere = node == b->node ? here : APPLY(b, LOGICAL_AND, GA_BOOL, everywhere, here);
        if (!ga_dtype_is_complex(node->inputs->dtype))
            return everywhere;
    }
}

/* Butterflies keep those frequencies exactly real, but Bluestein's chirps do not. */
static const ga_view *with_real_ends(const drafter *b)
{
    const ga_fft_node *fft = &b->node->fft;
    return real_where(b, is_own_mirror(b),
                      transform(b, cast_input(b, b->complex_dtype, fft->length),
                                GA_TRANSFORM_FORWARD, fft->length, fft->scale));
}

/* ---- clFFT ---- */

/* Exchanges the transform's axis with the last. */
static const ga_view *swap_axes(const drafter *b, const ga_view *view)
{
    ga_view *swapped = copy_of(b, view);
    const int axes[] = {b->axis, b->node->rank - 1};
    for (int k = 0; swapped && k < 2; k++) {
        swapped->layout.shape[axes[k]] = view->layout.shape[axes[1 - k]];
        swapped->layout.strides[axes[k]] = view->layout.strides[axes[1 - k]];
    }
    return swapped;
}

static const ga_view *by_clfft(const drafter *b)
{
    const ga_fft_node *fft = &b->node->fft;
    const ga_view *input = cast_input(b, b->complex_dtype, fft->length);
    if (input && extent_of(b, input) < fft->length)
        input = take_padded(b, input, range(b, fft->length, 0, 1));

    drafter last = *b;
    last.axis = b->node->rank - 1;
    const ga_view *rows = transform(&last, APPLY(b, CAST, b->complex_dtype, swap_axes(b, input)),
                                    fft->transform, fft->length, 1);
    if (!rows)
        return NULL;
    rows->node->fft.staged = true;
    return scaled(b, swap_axes(b, rows), fft->scale);
}

/* ---- Choosing ---- */

static const ga_view *zeros(const drafter *b)
{
    ga_view *view = copy_of(b, number(b, b->node->dtype, 0));
    if (view)
        ga_layout_broadcast(&view->layout, b->node->rank, b->node->shape);
    return view;
}

/* One point is its own transform. */
static const ga_view *single_point(const drafter *b)
{
    return scaled(b, cast_input(b, b->complex_dtype, 1), b->node->fft.scale);
}

typedef const ga_view *rewriter(const drafter *b);

/* Twins cost two exchanges, which is more than they save on short rows. */
static rewriter *choose_for_real(const ga_fft_node *fft, bool has_kernels)
{
    enum { SHORTEST_TWINS = 15 };
    const bool forward = fft->transform == GA_TRANSFORM_REAL_FORWARD;
    if (ga_fft_takes_twins(fft) && (!has_kernels || fft->length < SHORTEST_TWINS))
        return forward ? real_forward_by_complex : real_inverse_by_complex;
    return has_kernels ? NULL : forward ? real_forward_by_pairs : real_inverse_by_pairs;
}

static rewriter *choose_rewriter(const ga_traits *traits, const ga_node *node)
{
    const ga_fft_node *fft = &node->fft;
    if (node->inputs[0].layout.shape[fft->axis] == 0)
        return zeros;
    int64_t factors[GA_MAX_SWEEPS];
    const bool has_kernels =
        !fft->by_clfft &&
        ga_fft_choose_sweeps(traits, ga_dtype_complex(node->dtype), fft, false, factors) > 0;
    if (ga_fft_is_real(fft))
        return choose_for_real(fft, has_kernels);
    if (fft->length == 1)
        return single_point;
    if (fft->by_clfft)
        return by_clfft;
    if (!ga_fft_is_smooth(fft->length) && is_spectrum_of_reals(node))
        return with_real_ends;
    return has_kernels ? NULL : by_convolution;
}

ga_status ga_replace_fft(ga_arena *arena, const ga_traits *traits, const ga_node *node,
                         const ga_view **replacement)
{
    rewriter *rewrite = choose_rewriter(traits, node);
    const ga_dtype real = ga_dtype_part(node->dtype);
    const drafter b = {arena, node, node->rank, node->fft.axis, real, ga_dtype_complex(real)};
    *replacement = rewrite ? rewrite(&b) : NULL;
    return rewrite && !*replacement ? GA_ERR_MEMORY : GA_OK;
}
