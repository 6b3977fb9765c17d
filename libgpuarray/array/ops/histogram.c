/* A histogram finds each element's bin, and then counts as ga_bincount does. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>

#include "array/ops/compose.h"
#include "array/ops/gather.h"
#include "array/ops/scatter.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/options.h"
#include "layout/shape.h"
#include "reference/precision.h"

enum { DEFAULT_BINS = 10 };

/* Leaves the data and the options' arrays on the call's queue, and the weights in the data's shape.
 */
static ga_status read_arguments(const ga_array *out, const ga_array **a, const char *name,
                                const ga_histogram_opts *opts, ga_histogram_opts *options)
{
    GA_TRY(ga_options_read(options, sizeof *options, opts));
    GA_TRY(ga_handle_check(*a, name));
    if (options->bins < 0)
        return ga_fail(GA_ERR_ARGUMENT, "there cannot be %" PRId64 " bins", options->bins);
    if (options->edges)
        GA_TRY(ga_take_pair(out, a, name, &options->edges, "edges"));
    if (!options->weights)
        return GA_OK;
    GA_TRY(ga_take_pair(out, a, name, &options->weights, "weights"));
    options->weights = ga_broadcast_to(options->weights, ga_shape(*a));
    return options->weights ? GA_OK : ga_last_status();
}

/* A negative position is in no bin. */
static ga_array *counted(const ga_array *positions, const ga_array *weights, int64_t bins)
{
    if (weights || !positions)
        return ga_totals(positions, weights, bins);
    const ga_operand one = ga_scalar(ga_size(positions) > UINT32_MAX ? GA_I64 : GA_U32, 1);
    const ga_array *ones =
        ga_broadcast_to(ga_operand_handle(positions->queue, &one, GA_AUTO), ga_shape(positions));
    return ga_astype(GA_LAZY, ga_totals(positions, ones, bins), GA_I64);
}

/* ---- Edges ---- */

typedef struct binning {
    int64_t bins;
    const ga_array *edges;
    const ga_array *is_valid; /* if not NULL, a 0-d bool that raises a fault if it is false */

    bool is_even; /* scaling an element finds an edge of its bin */
    double low, high;
} binning;

static ga_dtype edge_dtype(const ga_array *a)
{
    return ga_dtype_is_float(a->view.dtype) ? a->view.dtype : ga_widest_real(a->queue);
}

/* The edges are rounded just as NumPy's, as that decides the bin of an element that lies on one. */
static ga_status fill_edges(char *bytes, ga_dtype dtype, const binning *b)
{
    const double step = (b->high - b->low) / (double)b->bins;
    long double previous = -INFINITY;
    for (int64_t k = 0; k <= b->bins; k++, bytes += ga_dtype_size(dtype)) {
        const double offset = (double)k * step;
        ga_value_store(dtype, bytes, ga_value_real(k < b->bins ? offset + b->low : b->high));
        const long double edge = ga_value_load(dtype, bytes).re;
        if (!(edge > previous) || isinf(edge))
            return ga_fail(GA_ERR_ARGUMENT,
                           "%s cannot hold the edges of %" PRId64 " bins from %.17g to %.17g",
                           ga_dtype_name(dtype), b->bins, b->low, b->high);
        previous = edge;
    }
    return GA_OK;
}

static ga_status bin_range(binning *b, const ga_array *a, double low, double high)
{
    enum { LEAST_ULPS = 16 };
    if (!(low <= high) || !isfinite(high - low))
        return ga_fail(GA_ERR_ARGUMENT,
                       "a histogram needs a finite range that rises, not one from %g to %g", low,
                       high);
    b->low = low < high ? low : low - 0.5;
    b->high = low < high ? high : high + 0.5;
    const ga_dtype dtype = edge_dtype(a);
    char *bytes = ga_allocate((size_t)b->bins + 1, ga_dtype_size(dtype));
    if (bytes && fill_edges(bytes, dtype, b) == GA_OK)
        b->edges = ga_from_host(a->queue, dtype, GA_SHAPE(b->bins + 1), bytes);
    free(bytes);

    const ga_precision *precision = ga_precision_of(dtype);
    const long double size = fmaxl(fmax(-b->low, b->high), sqrtl(precision->least_normal));
    b->is_even = (b->high - b->low) / (double)b->bins > LEAST_ULPS * precision->epsilon * size &&
                 size < precision->greatest / 4;
    b->low = (double)ga_value_cast(dtype, ga_value_real(b->low)).re;
    b->high = (double)ga_value_cast(dtype, ga_value_real(b->high)).re;
    return b->edges ? GA_OK : ga_last_status();
}

static ga_array *all_rise(const ga_array *edges, bool strictly)
{
    const ga_array *lower = ga_slice(edges, ":-1"), *upper = ga_slice(edges, "1:");
    return ga_all(GA_LAZY,
                  strictly ? ga_less(GA_LAZY, lower, upper) : ga_less_equal(GA_LAZY, lower, upper),
                  GA_ALL_AXES);
}

/* `maximum` keeps the compiler from fusing a product and a sum that NumPy rounds apart. If the
 * range is not finite, the first edge is NaN. */
static ga_status bin_extremes(binning *b, const ga_array *a)
{
    const ga_dtype dtype = edge_dtype(a), working = ga_dtype_precision(dtype);
    const ga_array *least = ga_astype(GA_LAZY, ga_min(GA_LAZY, a, GA_ALL_AXES), working);
    const ga_array *most = ga_astype(GA_LAZY, ga_max(GA_LAZY, a, GA_ALL_AXES), working);
    const ga_array *low = ga_eval(GA_LAZY, "a, b -> a if a < b else a - 0.5", GA_ARGS(least, most));
    const ga_array *high =
        ga_eval(GA_LAZY, "a, b -> b if a < b else b + 0.5", GA_ARGS(least, most));
    const ga_array *place = ga_counting(a->queue, 0, b->bins + 1, 0);
    const ga_array *edges =
        ga_eval(GA_LAZY,
                "place, k, n, low, high -> minimum(maximum(k * ((high - low) / n), 0) + low, high) "
                "if place < n else high",
                GA_ARGS(place, ga_astype(GA_LAZY, place, working), b->bins, low, high));
    b->edges = ga_stored(ga_astype(GA_LAZY, edges, dtype));
    b->is_valid = ga_required(all_rise(b->edges, true), GA_FAULT_RANGE, ga_operand_int(0));
    return b->is_valid ? GA_OK : ga_last_status();
}

static ga_status bin_by_edges(binning *b, const ga_histogram_opts *options)
{
    const ga_array *edges = options->edges;
    if (options->bins != 0 || options->low != 0 || options->high != 0)
        return ga_fail(GA_ERR_ARGUMENT, "`edges` takes the place of `bins`, `low` and `high`");
    if (ga_dtype_is_complex(edges->view.dtype))
        return ga_fail(GA_ERR_DTYPE, "the edges must be real, not %s",
                       ga_dtype_name(edges->view.dtype));
    if (ga_rank(edges) != 1 || ga_size(edges) < 2)
        return ga_fail(GA_ERR_SHAPE, "the edges must be a vector of two or more, not of shape %s",
                       ga_layout_text(&edges->view.layout).text);
    b->bins = ga_size(edges) - 1;
    b->edges = ga_stored(edges);
    b->is_valid = ga_required(all_rise(b->edges, false), GA_FAULT_EDGES, ga_operand_int(0));
    return b->is_valid ? GA_OK : ga_last_status();
}

static ga_status find_edges(binning *b, const ga_array *a, const ga_histogram_opts *options)
{
    *b = (binning){.bins = options->bins ? options->bins : DEFAULT_BINS};
    if (ga_dtype_is_complex(a->view.dtype))
        return ga_fail(GA_ERR_DTYPE, "a histogram's data must be real, not %s",
                       ga_dtype_name(a->view.dtype));
    if (options->edges)
        return bin_by_edges(b, options);
    if (b->bins > GA_MAX_BINS)
        return ga_fail(GA_ERR_LIMIT, "%" PRId64 " bins are more than the limit of %d", b->bins,
                       GA_MAX_BINS);
    if (options->low != 0 || options->high != 0)
        return bin_range(b, a, options->low, options->high);
    return ga_size(a) == 0 ? bin_range(b, a, 0, 1) : bin_extremes(b, a);
}

/* The values, in a recipe that also checks the edges. */
static const ga_array *with_check(const binning *b, const ga_array *values)
{
    return b->is_valid ? ga_where(GA_LAZY, b->is_valid, values, (bool)false) : values;
}

/* ---- Bins ---- */

/* Scaling finds the nearest edge, and one comparison tells on which side of it the element is. */
static ga_array *scaled_bins(const binning *b, const ga_array *a)
{
    const ga_array *x = ga_astype(GA_LAZY, a, ga_dtype_precision(b->edges->view.dtype));
    const ga_array *nearest =
        ga_eval(GA_LAZY, "x, low, scale, n -> clip(i32((x - low) * scale + 0.5), 0, n)",
                GA_ARGS(x, b->low, (double)b->bins / (b->high - b->low), b->bins));
    return ga_eval(
        GA_LAZY,
        "x, k, edge, high, last -> i64(minimum(k - i32(x < edge), last) if x <= high else -1)",
        GA_ARGS(x, nearest, ga_taken(b->edges, nearest, 0), b->high, b->bins - 1));
}

static ga_array *searched_bins(const binning *b, const ga_array *a)
{
    const ga_array *passed = ga_searchsorted(GA_LAZY, ga_slice(b->edges, ":-1"), a, GA_SIDE_RIGHT);
    return ga_eval(GA_LAZY, "x, passed, high -> passed - 1 if x <= high else -1",
                   GA_ARGS(a, passed, ga_slice(b->edges, "-1")));
}

static const ga_array *histogram(const ga_array *out, const ga_array *a,
                                 const ga_histogram_opts *opts, bool gives_edges)
{
    ga_histogram_opts options;
    binning b;
    if (read_arguments(out, &a, "a", opts, &options) != GA_OK ||
        find_edges(&b, a, &options) != GA_OK)
        return NULL;
    if (gives_edges)
        return with_check(&b, b.edges);
    const ga_array *positions = b.is_even ? scaled_bins(&b, a) : searched_bins(&b, a);
    return with_check(&b, counted(positions, options.weights, b.bins));
}

ga_array *ga_histogram(ga_array *out, const ga_array *a, const ga_histogram_opts *opts)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, histogram(out, a, opts, false));
}

ga_array *ga_histogram_bin_edges(ga_array *out, const ga_array *a, const ga_histogram_opts *opts)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, histogram(out, a, opts, true));
}

/* ---- Indices ---- */

static ga_status count_bins(const ga_array *out, const ga_array *indices, int64_t *bins)
{
    int64_t greatest = 0;
    if (ga_is_handle(out) && ga_rank(out) != 1)
        return ga_fail(GA_ERR_SHAPE, "the output must be a vector, not of shape %s",
                       ga_layout_text(&out->view.layout).text);
    if (*bins == 0 && ga_is_handle(out))
        *bins = ga_size(out);
    if (*bins > 0 || ga_size(indices) == 0)
        return ga_shape_check(GA_SHAPE(*bins));
    GA_TRY(ga_read(&greatest, sizeof greatest, GA_AUTO, ga_max(GA_LAZY, indices, GA_ALL_AXES)));
    if (greatest < 0)
        return ga_fail_for_fault(GA_FAULT_BIN, greatest);
    if (greatest >= GA_MAX_SIZE)
        return ga_fail(GA_ERR_LIMIT, "the index %" PRId64 " needs more than the limit of 2^58 bins",
                       greatest);
    *bins = greatest + 1;
    return GA_OK;
}

static ga_dtype weighted_dtype(const ga_array *out, const ga_array *weights)
{
    const bool is_single = ga_is_handle(out) && ga_dtype_precision(out->view.dtype) == GA_F32;
    const ga_dtype real = is_single ? GA_F32 : ga_widest_real(weights->queue);
    return ga_dtype_is_complex(weights->view.dtype) ? ga_dtype_complex(real) : real;
}

static ga_array *bincount(const ga_array *out, const ga_array *indices,
                          const ga_histogram_opts *opts)
{
    ga_histogram_opts options;
    if (read_arguments(out, &indices, "indices", opts, &options) != GA_OK)
        return NULL;
    if (options.edges || options.low != 0 || options.high != 0)
        return ga_fail_null(GA_ERR_ARGUMENT,
                            "indices have no `edges`, `low` or `high`: use ga_histogram");
    if (indices->view.dtype != GA_BOOL && ga_indices_check(indices, 1) != GA_OK)
        return NULL;
    const ga_array *k = ga_astype(GA_LAZY, indices, GA_I64), *weights = options.weights;
    if (!k || count_bins(out, k, &options.bins) != GA_OK ||
        (weights && !(weights = ga_astype(GA_LAZY, weights, weighted_dtype(out, weights)))))
        return NULL;
    const ga_array *has_bin = ga_less(GA_LAZY, ga_astype(GA_LAZY, k, GA_U64), options.bins);
    return counted(ga_where(GA_LAZY, ga_required(has_bin, GA_FAULT_BIN, GA_OPERAND(k)), k, -1),
                   weights, options.bins);
}

ga_array *ga_bincount(ga_array *out, const ga_array *indices, const ga_histogram_opts *opts)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, bincount(out, indices, opts));
}
