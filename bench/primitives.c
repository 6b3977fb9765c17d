/* Each primitive as a user of gpuarray writes it, with the shapes and the values of its operands.
 */
#include "primitives.h"

#include <gpuarray/gpuarray.h>

#include "references.h"

enum { TOP_OF_A_ROW = 8, TOP_OF_ALL = 1000 };
enum { HISTOGRAM_BINS = 256, BINCOUNT_BINS = 4096, SORTED_LENGTH = 4096 };
enum { ANTENNAS = 32, BEAMS = 32, CLIP_LENGTH = 480000, MELS = 80 };

/* 256 clips at a size of 1 GiB. */
#define CLIPS_SHARE (256.0 * CLIP_LENGTH * sizeof(float) / (1 << 30))

static double complex uniform_x(const bench_case *c, int64_t index)
{
    (void)c;
    return aperiodic(index);
}

/* The stream goes on where x ends. */
static double complex uniform_y(const bench_case *c, int64_t index)
{
    return aperiodic(type_size(&c->x) + index);
}

/* ---- sort, sort-rows and argsort ---- */

static ga_array *sort(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_sort(z, x, NULL);
}

static void argsort_types(bench_case *c)
{
    c->z.dtype = GA_I64;
}

static ga_array *argsort(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_argsort(z, x, NULL);
}

/* ---- median-rows and median-filter ---- */

static void median_types(bench_case *c)
{
    c->z = vector_type(GA_F32, c->x.shape[0]);
}

static ga_array *median(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_median(z, x, GA_AXES(-1));
}

static void median_filter_types(bench_case *c)
{
    c->z.shape[0] -= FILTER_WIDTH - 1;
    c->z.shape[1] -= FILTER_WIDTH - 1;
}

static ga_array *median_filter(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    ga_array *windows = ga_windows(ga_windows(x, 0, FILTER_WIDTH, 1), 1, FILTER_WIDTH, 1);
    return ga_median(z, windows, GA_AXES(2, 3));
}

/* ---- top-k-rows and top-k ---- */

static void top_k_types(bench_case *c)
{
    c->z.shape[c->z.rank - 1] = c->x.rank > 1 ? TOP_OF_A_ROW : TOP_OF_ALL;
}

static ga_array *top_k(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_top_k(z, x, ga_extent(z, -1), NULL);
}

/* ---- select and nonzero ---- */

static void select_types(bench_case *c)
{
    c->z = vector_type(GA_F32, count_above(c, SELECT_ABOVE));
}

static ga_array *masked_select(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_masked_select(z, x, ga_greater(GA_LAZY, x, SELECT_ABOVE), NULL);
}

static void nonzero_types(bench_case *c)
{
    c->z = vector_type(GA_I64, count_above(c, NONZERO_ABOVE));
}

static ga_array *nonzero(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_flatnonzero(z, ga_greater(GA_LAZY, x, NONZERO_ABOVE), NULL);
}

/* ---- histogram and bincount ---- */

static void histogram_types(bench_case *c)
{
    c->z = vector_type(GA_I64, HISTOGRAM_BINS);
}

static ga_array *histogram(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_histogram(z, x, GA_HISTOGRAM_OPTS(.bins = HISTOGRAM_BINS, .low = 0, .high = 1));
}

static void bincount_types(bench_case *c)
{
    c->y = vector_type(GA_F32, type_size(&c->x));
    c->z = vector_type(GA_F32, BINCOUNT_BINS);
}

static double complex bin_indices(const bench_case *c, int64_t index)
{
    return (double)bin_of(index, type_size(&c->z));
}

static ga_array *bincount(ga_array *z, const ga_array *indices, const ga_array *weights)
{
    return ga_bincount(z, indices, GA_HISTOGRAM_OPTS(.weights = weights));
}

/* ---- searchsorted ---- */

static void searchsorted_types(bench_case *c)
{
    c->y = vector_type(GA_F32, SORTED_LENGTH);
    c->z.dtype = GA_I64;
}

/* A random point in each of SORTED_LENGTH equal parts of [0, 1). */
static double complex ascending_y(const bench_case *c, int64_t index)
{
    return (float)(((double)index + creal(uniform_y(c, index))) / SORTED_LENGTH);
}

static ga_array *searchsorted(ga_array *z, const ga_array *values, const ga_array *sorted)
{
    return ga_searchsorted(z, sorted, values, GA_SIDE_LEFT);
}

/* ---- uniform and normal: every call starts the stream anew, so the host knows its numbers ---- */

static void random_types(bench_case *c)
{
    c->x = (array_type){.dtype = GA_AUTO};
}

static ga_array *uniform(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)x;
    (void)y;
    ga_rng rng = {.seed = RANDOM_SEED};
    return ga_random_uniform(z, ga_queue_of(z), GA_F32, GA_SHAPE(ga_size(z)), &rng);
}

static ga_array *normal(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)x;
    (void)y;
    ga_rng rng = {.seed = RANDOM_SEED};
    return ga_random_normal(z, ga_queue_of(z), GA_F32, GA_SHAPE(ga_size(z)), &rng);
}

/* ---- matmul and matvec ---- */

static void matmul_types(bench_case *c)
{
    const int64_t depth = type_row_length(&c->x);
    c->y = (array_type){GA_F32, 2, {depth, depth}};
}

static void matvec_types(bench_case *c)
{
    c->y = vector_type(GA_F32, c->x.shape[1]);
    c->z = vector_type(GA_F32, c->x.shape[0]);
}

static ga_array *matmul(ga_array *z, const ga_array *x, const ga_array *y)
{
    return ga_matmul(z, x, y);
}

/* ---- beamform: the power of each beam, with a matrix of weights for each channel ---- */

static void beamform_types(bench_case *c)
{
    const int64_t channels = c->x.shape[0];
    c->y = (array_type){GA_C64, 3, {channels, BEAMS, ANTENNAS}};
    c->z = (array_type){GA_F32, 3, {channels, BEAMS, type_row_length(&c->x)}};
}

static ga_array *beamform(ga_array *z, const ga_array *x, const ga_array *weights)
{
    return ga_abs2(z, ga_matmul(GA_LAZY, weights, x));
}

/* ---- log-mel: y holds a periodic Hann window, and then a filter bank of FRAME_BINS x MELS ---- */

static void log_mel_types(bench_case *c)
{
    const int64_t frames = (type_row_length(&c->x) - FRAME_LENGTH) / FRAME_HOP + 1;
    c->y = vector_type(GA_F32, FRAME_LENGTH + FRAME_BINS * MELS);
    c->z = (array_type){GA_F32, 3, {c->x.shape[0], frames, MELS}};
}

/* The filters are random and not triangular, so that the check sees every term of the product. */
static double complex window_and_filters(const bench_case *c, int64_t index)
{
    return index < FRAME_LENGTH ? hann(index, FRAME_LENGTH) : uniform_y(c, index);
}

static ga_array *log_mel(ga_array *z, const ga_array *x, const ga_array *y)
{
    ga_array *window = ga_slice(y, ":%d", FRAME_LENGTH);
    ga_array *filters = ga_reshape(ga_slice(y, "%d:", FRAME_LENGTH), GA_SHAPE(FRAME_BINS, MELS));
    ga_array *frames = ga_multiply(GA_LAZY, ga_windows(x, 1, FRAME_LENGTH, FRAME_HOP), window);
    ga_array *power = ga_abs2(GA_LAZY, ga_rfft(GA_LAZY, frames, NULL));
    return ga_log10(z, ga_maximum(GA_LAZY, ga_matmul(GA_LAZY, power, filters), LEAST_POWER));
}

/* clang-format off */
const primitive primitives[] = {
    {"sort", {GA_F32, 1, {0}}, 1, NULL, sort,
     .x_value = uniform_x, .elements = host_sort},
    {"argsort", {GA_F32, 1, {0}}, 0.5, argsort_types, argsort,
     .x_value = uniform_x, .elements = host_sort},
    {"sort-rows", {GA_F32, 2, {0, 1024}}, 1, NULL, sort,
     .x_value = uniform_x, .elements = host_sort},
    {"median-rows", {GA_F32, 2, {0, 1023}}, 1, median_types, median,
     .x_value = uniform_x, .elements = host_median, .run_length = 64},
    {"median-filter", {GA_F32, 2, {0, 0}}, 1, median_filter_types, median_filter,
     .x_value = uniform_x, .element = host_median_filter},
    {"top-k-rows", {GA_F32, 2, {0, 4096}}, 1, top_k_types, top_k,
     .x_value = uniform_x, .elements = host_top_k},
    {"top-k", {GA_F32, 1, {0}}, 1, top_k_types, top_k,
     .x_value = uniform_x, .elements = host_top_k},
    {"select", {GA_F32, 1, {0}}, 1, select_types, masked_select, .makes_output = true,
     .x_value = uniform_x, .elements = host_select},
    {"nonzero", {GA_F32, 1, {0}}, 1, nonzero_types, nonzero, .makes_output = true,
     .x_value = uniform_x, .elements = host_nonzero},
    {"histogram", {GA_F32, 1, {0}}, 1, histogram_types, histogram,
     .x_value = uniform_x, .elements = host_bins},
    {"bincount", {GA_I64, 1, {0}}, 1, bincount_types, bincount,
     .x_value = bin_indices, .y_value = uniform_y, .elements = host_bins},
    {"searchsorted", {GA_F32, 1, {0}}, 0.5, searchsorted_types, searchsorted,
     .x_value = uniform_x, .y_value = ascending_y, .element = host_searchsorted},
    {"uniform", {GA_F32, 1, {0}}, 1, random_types, uniform,
     .element = host_uniform},
    {"normal", {GA_F32, 1, {0}}, 1, random_types, normal,
     .element = host_normal},
    {"matmul", {GA_F32, 2, {0, 0}}, 1.0 / 16, matmul_types, matmul,
     .element = host_matmul},
    {"matvec", {GA_F32, 2, {0, 0}}, 1, matvec_types, matmul,
     .element = host_matmul, .run_length = 64},
    {"beamform", {GA_C64, 3, {0, ANTENNAS, 16384}}, 1, beamform_types, beamform,
     .element = host_beamform},
    {"log-mel", {GA_F32, 2, {0, CLIP_LENGTH}}, CLIPS_SHARE, log_mel_types, log_mel,
     .y_value = window_and_filters, .element = host_log_mel, .run_length = 4},
    {0},
};
/* clang-format on */
